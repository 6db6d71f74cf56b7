#include "api/shared_memory.h"
#include "runtime/host_command.h"

#include <bit>

using namespace weft;

namespace {

void checkAllocation(const Context &context, cl_svm_mem_flags flags, size_t size) {
  checkFlags(flags, kernelAccess | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
  const bool isFine = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER, isAtomic = flags & CL_MEM_SVM_ATOMICS;
  if (isAtomic && !isFine)
    throw Error(CL_INVALID_VALUE, "CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER");
  const cl_device_svm_capabilities needed = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER |
                                            (isFine ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : 0) |
                                            (isAtomic ? CL_DEVICE_SVM_ATOMICS : 0);
  for (const Device *device : context.devices()) {
    const driver::Properties &has = device->properties();
    if (needed & ~has.svm)
      throw Error(CL_INVALID_OPERATION, "device {} has no {}shared virtual memory",
                  device->selector(), isFine ? "fine-grained " : "");
    if (size == 0 || size > has.maxAllocationBytes)
      throw Error(CL_INVALID_BUFFER_SIZE, "the size is {}, but must be from 1 to {}", size,
                  has.maxAllocationBytes);
  }
}

/// As `rangeAt`, in memory that the queue's device can reach.
SharedRange deviceRangeAt(const Queue &queue, const void *pointer, size_t size,
                          std::string_view name = "svm_ptr") {
  SharedRange range = rangeAt(queue, pointer, size, name);
  const Device &device = queue.device();
  if (!range.block && !(device.properties().svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM))
    throw Error(CL_INVALID_VALUE, "{} is not from clSVMAlloc or its kin, as device {} needs", name,
                device.selector());
  if (!range.isReachedBy(device))
    throw Error(CL_INVALID_VALUE, "{} is in the memory of device {}, which {} cannot reach", name,
                range.owner()->selector(), device.selector());
  return range;
}

} // namespace

// A device that works in host memory can use any other's shared memory, but not the reverse.
const Device &weft::allocatorOf(const Context &context) {
  for (const Device *device : context.devices())
    if (!device->properties().sharesHostMemory) return *device;
  return *context.devices().front();
}

SharedRange weft::rangeAt(const Queue &queue, const void *pointer, size_t size,
                          std::string_view name) {
  SharedRange range{queue.context().sharedMemory().find(required(pointer, name)),
                    addressOf(pointer), size};
  if (range.block && !range.block->holds(range.start, size))
    throw Error(CL_INVALID_VALUE, "{}: {} bytes at offset {} do not fit in an allocation of {}",
                name, size, range.start - range.block->start, range.block->size);
  if (range.start + size < range.start)
    throw Error(CL_INVALID_VALUE, "{}: {} bytes reach beyond the address space", name, size);
  return range;
}

std::unique_ptr<Command> weft::copyBetweenPointers(const Queue &queue, void *destination,
                                                   const void *source, size_t size) {
  SharedRange to = rangeAt(queue, destination, size, "dst_ptr");
  SharedRange from = rangeAt(queue, source, size, "src_ptr");
  if (from.start < to.start + size && to.start < from.start + size)
    throw Error(CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
  return sharedCopyCommand(std::move(from), std::move(to));
}

std::unique_ptr<Command> weft::fillAtPointer(const Queue &queue, void *pointer,
                                             std::string_view name, const void *pattern,
                                             size_t patternSize, size_t size) {
  SharedRange range = deviceRangeAt(queue, pointer, size, name);
  const auto bytes = patternOf(pattern, patternSize, range.start, size);
  return sharedFillCommand(std::move(range), bytes);
}

void *clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return creating(handle, nullptr, [&](Context &context) {
    checkAllocation(context, flags, size);
    if (alignment && !std::has_single_bit(alignment))
      throw Error(CL_INVALID_VALUE, "the alignment {} is not a power of two", alignment);
    return context.sharedMemory().allocate(allocatorOf(context), driver::Placement::Shared, size,
                                           std::max<size_t>(alignment, maxAlignment),
                                           {.isReadOnly = (flags & CL_MEM_READ_ONLY) != 0});
  });
}

void clSVMFree(cl_context handle, void *pointer) {
  guarded(handle, [&](Context &context) { context.sharedMemory().free(pointer); });
}

cl_int clEnqueueSVMFree(cl_command_queue handle, cl_uint count, void **list,
                        void(CL_CALLBACK *function)(cl_command_queue, cl_uint, void **, void *),
                        void *data, cl_uint waitCount, const cl_event *waitList,
                        cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    SharedMemory &memory = queue.context().sharedMemory();
    for (const void *pointer : listOf(count, list, "svm_pointers"))
      if (!function) memory.checkFreeable(pointer);
    auto free = [=, &memory, pointers = std::vector(list, list + count)]() mutable {
      if (function) return function(handle, count, pointers.data(), data);
      for (const void *pointer : pointers) memory.free(pointer);
    };
    submit(CL_COMMAND_SVM_FREE, hostCommand("freeing shared memory", std::move(free)));
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue handle, cl_bool blocking, void *destination,
                          const void *source, size_t size, cl_uint waitCount,
                          const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    submit(CL_COMMAND_SVM_MEMCPY, copyBetweenPointers(queue, destination, source, size),
           blockingIf(blocking));
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue handle, void *pointer, const void *pattern,
                           size_t patternSize, size_t size, cl_uint waitCount,
                           const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    submit(CL_COMMAND_SVM_MEMFILL,
           fillAtPointer(queue, pointer, "svm_ptr", pattern, patternSize, size));
  });
}

cl_int clEnqueueSVMMap(cl_command_queue handle, cl_bool blocking, cl_map_flags flags, void *pointer,
                       size_t size, cl_uint waitCount, const cl_event *waitList,
                       cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    const SharedRange range = deviceRangeAt(queue, pointer, size);
    if (size == 0) throw Error(CL_INVALID_VALUE, "the size is 0");
    if (range.owner()) throw Error(CL_INVALID_VALUE, "svm_ptr is in a device's own memory");
    checkMapFlags(flags);
    if (range.block) queue.context().sharedMemory().addMapping(pointer, size);
    submit(CL_COMMAND_SVM_MAP, prefetchCommand({range}, true), blockingIf(blocking));
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue handle, void *pointer, cl_uint waitCount,
                         const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    const size_t size = queue.context().sharedMemory().takeMapping(pointer);
    submit(CL_COMMAND_SVM_UNMAP, prefetchCommand({deviceRangeAt(queue, pointer, size)}, false));
  });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue handle, cl_uint count, const void **pointers,
                              const size_t *sizes, cl_mem_migration_flags flags, cl_uint waitCount,
                              const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    checkMigrationFlags(flags);
    std::vector<SharedRange> ranges;
    for (const void *pointer : nonEmptyListOf(count, pointers, "svm_pointers")) {
      const size_t size = sizes ? sizes[ranges.size()] : 0;
      SharedRange &range = ranges.emplace_back(rangeAt(queue, pointer, size, "an SVM pointer"));
      if (!range.block) throw Error(CL_INVALID_VALUE, "{} is not from clSVMAlloc", pointer);
      if (size == 0) range.start = range.block->start, range.size = range.block->size;
    }
    submit(CL_COMMAND_SVM_MIGRATE_MEM,
           prefetchCommand(std::move(ranges), flags & CL_MIGRATE_MEM_OBJECT_HOST));
  });
}
