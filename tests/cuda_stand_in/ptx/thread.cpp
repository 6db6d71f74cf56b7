#include "cuda_stand_in/ptx/thread.h"

#include "cuda_stand_in/failure.h"

namespace weft::standin {
namespace {

constexpr std::size_t depthLimit = 1024;

Touched *touch(Block &block, std::uint64_t address) {
  Touched *&recent = block.recent[(address >> 16) % block.recent.size()];
  if (recent && recent->region->holds(address, 1)) return recent;
  const auto region = block.memory.find(address);
  if (!region) return nullptr;
  recent = &block.touched[region->address];
  if (!recent->region) {
    recent->region = region;
    recent->history.reset(static_cast<Access *>(std::calloc(region->size, sizeof(Access))));
    if (!recent->history) throw Failure(OutOfMemory, "the host is out of memory");
  }
  return recent;
}

Region globalRegion(Block &block, std::uint64_t address) {
  const Touched *touched = touch(block, address);
  return touched ? *touched->region : Region();
}

/// Notes an access, and says whether it agrees with the earlier ones.
bool isCoherent(const Touched &touched, std::uint64_t address, std::uint64_t size, Access access) {
  for (Access &last :
       std::span(touched.history.get() + (address - touched.region->address), size)) {
    if (last != Access::Read && last != access) return false;
    last = access;
  }
  return true;
}

/// The only region of `space` that could hold `address`.
Region regionOf(Thread &thread, Space space, std::uint64_t address) {
  Block &block = *thread.block;
  switch (space) {
  case Space::Local: {
    const std::size_t first = thread.activations[0].firstByte;
    return {localOrigin + first, thread.local.size() - first, thread.local.data() + first};
  }
  case Space::Shared: {
    const std::uint64_t index = (address - sharedOrigin) / sharedStride;
    return index < block.shared.size() ? block.shared[index] : Region();
  }
  case Space::Param: {
    const auto &bytes = block.launch.parameters;
    return {paramOrigin, bytes.size(), const_cast<std::byte *>(bytes.data()), true};
  }
  case Space::Const: {
    Region region = globalRegion(block, address + window(Space::Const));
    region.address -= window(Space::Const);
    return region.constant ? region : Region();
  }
  default: return globalRegion(block, address);
  }
}

[[noreturn]] void fault(Result result, const char *why, Space space, std::uint64_t address,
                        std::uint64_t size, Access access) {
  constexpr const char *names[] = {"generic", "global", "const", "shared", "local", "param"};
  throw Failure(result, "a {} of {} bytes at {} address {:#x} is {}",
                access == Access::Write ? "write" : "read", size, names[int(space)], address, why);
}

} // namespace

std::byte *Thread::locate(const Instruction &instruction, std::uint64_t size,
                          std::uint64_t alignment, Access access) {
  std::uint64_t start = address(instruction);
  Space space = instruction.space;
  if (space == Space::Generic) {
    space = spaceOf(start);
    start -= window(space);
  }
  const Region region = regionOf(*this, space, start);
  if (!region.holds(start, size))
    fault(IllegalAddress, "out of bounds", space, start, size, access);
  if (start & (alignment - 1)) fault(MisalignedAddress, "misaligned", space, start, size, access);
  if (access == Access::Write && region.constant)
    fault(IllegalAddress, "to read-only memory", space, start, size, access);
  if (space == Space::Global && access != Access::Read &&
      !isCoherent(*touch(*block, start), start, size, access))
    fault(LaunchFailed, "of memory that is both written and read with .nc", space, start, size,
          access);
  return region.at(start);
}

void Thread::enter(const Function &callee) {
  // The gap leaves a kernel's frame no better aligned than it asked to be.
  const std::size_t firstByte = alignUp(local.size() + 1, callee.localAlignment);
  if (activations.size() == depthLimit || local.size() + callee.localBytes > localLimit)
    throw Failure(HardwareStackError, "there is no room on the stack for '{}'", callee.name);
  const std::size_t firstSlot = slotStack.size();
  activations.push_back({&callee, next, firstSlot, firstByte, local.size()});
  local.resize(firstByte + callee.localBytes, std::byte(garbageByte));
  slotStack.insert(slotStack.end(), callee.frame.begin(), callee.frame.end());
  slots = &slotStack[firstSlot];
  for (const Slot slot : callee.localAddresses) slots[slot] += localOrigin + firstByte;
  function = &callee;
  next = callee.code.data();
}

void Thread::leave() {
  if (activations.size() == 1) {
    state = State::Exited;
    return;
  }
  const Activation callee = activations.back();
  activations.pop_back();
  const Activation &caller = activations.back();
  function = caller.function;
  next = callee.returnTo;
  if (const auto &result = function->callSites[next[-1].offset].result)
    std::memcpy(&local[caller.firstByte + result->offset],
                &local[callee.firstByte + callee.function->result->offset], result->size);
  local.resize(callee.callerBytes);
  slotStack.resize(callee.firstSlot);
  slots = &slotStack[caller.firstSlot];
}

} // namespace weft::standin
