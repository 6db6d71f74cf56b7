#include "runtime/reachable.h"

#include <cstdio>

namespace weft {
namespace {

driver::Reachable describe(const SharedBlock &block) {
  return {.start = block.start, .bytes = block.size, .readOnly = block.use.isReadOnly};
}

driver::Reachable describe(const Buffer &buffer, driver::Address start) {
  return {.start = start,
          .bytes = buffer.size(),
          .readOnly = (buffer.flags() & CL_MEM_READ_ONLY) != 0,
          .wrapsHostMemory = buffer.hostPointer() || buffer.parent()};
}

driver::Reachable describe(const Kernel::Argument &argument, Context &context,
                           const Device &device) {
  if (argument.buffer) return describe(*argument.buffer, 0);
  if (!argument.pointer) return {.bytes = argument.localBytes};
  if (argument.pointerKind == PointerKind::DeviceAddress)
    if (const Ref<Buffer> buffer =
            context.deviceAddresses().find(device, addressOf(argument.pointer)))
      return describe(*buffer, buffer->addressOn(device));
  const SharedHold block = context.sharedMemory().find(argument.pointer);
  return block ? describe(*block) : driver::Reachable{.bytes = SIZE_MAX};
}

} // namespace

void listReachableMemory(const Kernel &kernel, const Kernel::Code &code, driver::Launch &launch,
                         PointedMemory &holds) {
  if (!code.device->properties().checksKernels) {
    static std::atomic_flag hasSaid;
    if (!hasSaid.test_and_set())
      std::fprintf(stderr,
                   "weft: kernels on %s are not checked; WEFT_DEVICES=cpu offers only the CPU\n",
                   code.device->selector().c_str());
    return;
  }

  Context &context = kernel.context();
  const Device &device = *code.device;
  launch.reachable.emplace_back();
  for (size_t index = 0; index < kernel.arguments().size(); ++index)
    if (const ArgumentKind kind = code.info->arguments[index].kind;
        kind == ArgumentKind::Buffer || kind == ArgumentKind::Local)
      launch.reachable.emplace_back(describe(kernel.arguments()[index], context, device)).argument =
          index;
  if (!code.info->uses.storedPointers) return;
  // A block that was freed meanwhile would leave its bounds on whatever took its place.
  for (SharedHold &block : context.sharedMemory().blocks())
    launch.reachable.push_back(describe(*holds.blocks.emplace_back(std::move(block))));
  for (Ref<Buffer> &buffer : context.deviceAddresses().all(device)) {
    // Those over the application's memory may overlap, and what lies around them is allowed anyway.
    if (buffer->hostPointer()) continue;
    launch.reachable.push_back(describe(*buffer, buffer->addressOn(device)));
    holds.unlisted.push_back(std::move(buffer));
  }
}

} // namespace weft
