#include "runtime/reachable.h"

#include <cstdio>

namespace weft {
namespace {

driver::Reachable describe(const SharedBlock &block) {
  return {.start = block.start, .bytes = block.size, .readOnly = block.isReadOnly};
}

driver::Reachable describe(const Kernel::Argument &argument, const SharedMemory &shared) {
  if (argument.pointer) {
    const SharedHold block = shared.find(argument.pointer);
    return block ? describe(*block) : driver::Reachable{.bytes = SIZE_MAX};
  }
  const Buffer *buffer = argument.buffer;
  if (!buffer) return {.bytes = argument.localBytes};
  return {.bytes = buffer->size(),
          .readOnly = (buffer->flags() & CL_MEM_READ_ONLY) != 0,
          .wrapsHostMemory = buffer->hostPointer() || buffer->parent()};
}

} // namespace

void listReachableMemory(const Kernel &kernel, const Kernel::Code &code, driver::Launch &launch,
                         std::vector<SharedHold> &holds) {
  if (code.device->properties().target.kind != TargetKind::Cpu) {
    static std::atomic_flag hasSaid;
    if (!hasSaid.test_and_set())
      std::fprintf(stderr,
                   "weft: kernels on %s are not checked; WEFT_DEVICES=cpu offers only the CPU\n",
                   code.device->selector().c_str());
    return;
  }

  const SharedMemory &shared = kernel.context().sharedMemory();
  launch.reachable.emplace_back();
  for (size_t index = 0; index < kernel.arguments().size(); ++index)
    if (const ArgumentKind kind = code.info->arguments[index].kind;
        kind == ArgumentKind::Buffer || kind == ArgumentKind::Local)
      launch.reachable.emplace_back(describe(kernel.arguments()[index], shared)).argument = index;
  if (!code.info->uses.storedPointers) return;
  // A block that was freed meanwhile would leave its bounds on whatever took its place.
  for (SharedHold &block : shared.blocks())
    launch.reachable.push_back(describe(*holds.emplace_back(std::move(block))));
}

} // namespace weft
