#include "runtime/shared_arguments.h"

namespace weft {
namespace {

/// Null for the application's own memory. Only an SVM pointer has to lead anywhere.
SharedHold blockOf(const Kernel &kernel, size_t index, const Device &device) {
  const Kernel::Argument &argument = kernel.arguments()[index];
  if (argument.pointerKind == PointerKind::Svm &&
      !kernel.isAlignedFor(device, index, argument.pointer))
    throw kernel.misalignment(CL_INVALID_KERNEL_ARGS, index, argument.pointer);
  SharedHold block = kernel.context().sharedMemory().find(argument.pointer);
  if (block || argument.pointerKind != PointerKind::Svm) return block;
  if (argument.wasInBlock)
    throw Error(CL_INVALID_KERNEL_ARGS, "the memory in {} has been freed",
                kernel.describeArgument(index));
  if (!(device.properties().svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM))
    throw Error(CL_INVALID_OPERATION, "{} is not from clSVMAlloc, as device {} needs",
                kernel.describeArgument(index), device.selector());
  return nullptr;
}

/// For `Launch::largestBuffer`. Unlike a block, a buffer may have nothing to read behind its end.
size_t extentOf(const Buffer &buffer, const Device &device, const void *pointer) {
  const size_t offset = addressOf(pointer) - buffer.addressOn(device);
  return offset == 0 || buffer.size() - offset >= maxAlignment ? buffer.size() : SIZE_MAX;
}

/// Whether two of the arguments lead into the same block or buffer.
bool overlaps(const Kernel &kernel, const PointedMemory &pointed) {
  const auto isInBlock = [&](const Buffer &buffer) {
    return std::ranges::count(pointed.blocks, buffer.storage().sharedBlock()) > 0;
  };
  const auto meetsAnother = [&](const Buffer &buffer, size_t first) {
    return isInBlock(buffer) ||
           std::any_of(pointed.buffers.begin() + first, pointed.buffers.end(),
                       [&](const Ref<Buffer> &other) { return buffer.overlaps(*other); });
  };
  for (const Kernel::Argument &argument : kernel.arguments())
    if (argument.buffer && meetsAnother(*argument.buffer, 0)) return true;
  for (size_t index = 0; index < pointed.buffers.size(); ++index)
    if (meetsAnother(*pointed.buffers[index], index + 1)) return true;
  return std::ranges::any_of(pointed.blocks, [&](const SharedHold &block) {
    return std::ranges::count(pointed.blocks, block) > 1;
  });
}

} // namespace

PointedMemory bindSharedArguments(const Kernel &kernel, const Kernel::Code &code,
                                  driver::Launch &launch) {
  const Device &device = *code.device;
  const DeviceAddresses &addresses = kernel.context().deviceAddresses();
  PointedMemory pointed;
  // Those whose addresses the application knows, and of them, those of no known extent.
  size_t exposed = 0, unbounded = 0;
  for (size_t index = 0; index < kernel.arguments().size(); ++index) {
    const Kernel::Argument &argument = kernel.arguments()[index];
    exposed += argument.pointer || (argument.buffer && (argument.buffer->hostPointer() ||
                                                        argument.buffer->hasDeviceAddress()));
    if (!argument.pointer) continue;
    size_t extent = SIZE_MAX;
    if (Ref<Buffer> buffer = argument.pointerKind == PointerKind::DeviceAddress
                                 ? addresses.find(device, addressOf(argument.pointer))
                                 : Ref<Buffer>()) {
      extent = extentOf(*buffer, device, argument.pointer);
      pointed.buffers.push_back(std::move(buffer));
    } else if (SharedHold block = blockOf(kernel, index, device)) {
      extent = block->size;
      pointed.blocks.push_back(std::move(block));
    } else {
      ++unbounded;
    }
    launch.largestBuffer = std::max(launch.largestBuffer, extent);
  }
  launch.buffersOverlap |= overlaps(kernel, pointed) || (unbounded > 0 && exposed > 1) ||
                           (code.info->uses.storedPointers && exposed > 0);

  for (const driver::Address address : kernel.indirectAddresses)
    if (Ref<Buffer> buffer = addresses.find(device, address))
      pointed.buffers.push_back(std::move(buffer));
  return pointed;
}

} // namespace weft
