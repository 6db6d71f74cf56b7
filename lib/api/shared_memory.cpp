#include "api/memory.h"
#include "runtime/host_command.h"
#include "runtime/kernel.h"
#include "runtime/shared_commands.h"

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

/// A device that works in host memory can use any other's shared memory, but not the reverse.
const Device &allocatorOf(const Context &context) {
  for (const Device *device : context.devices())
    if (!device->properties().sharesHostMemory) return *device;
  return *context.devices().front();
}

/// In one of the context's blocks, or else in any memory of the process.
SharedRange rangeAt(const Queue &queue, const void *pointer, size_t size, std::string_view name) {
  SharedRange range{queue.context().sharedMemory().find(required(pointer, name)),
                    addressOf(pointer), size};
  if (range.block && !range.block->holds(range.start, size))
    throw Error(CL_INVALID_VALUE, "{}: {} bytes at offset {} do not fit in an allocation of {}",
                name, size, range.start - range.block->start, range.block->size);
  if (range.start + size < range.start)
    throw Error(CL_INVALID_VALUE, "{}: {} bytes reach beyond the address space", name, size);
  return range;
}

/// The same, in memory that the queue's device can reach.
SharedRange deviceRangeAt(const Queue &queue, const void *pointer, size_t size) {
  SharedRange range = rangeAt(queue, pointer, size, "svm_ptr");
  if (range.block || (queue.device().properties().svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM))
    return range;
  throw Error(CL_INVALID_VALUE, "svm_ptr is not from clSVMAlloc, as device {} needs",
              queue.device().selector());
}

} // namespace

void *clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return creating(handle, nullptr, [&](Context &context) {
    checkAllocation(context, flags, size);
    if (alignment && !std::has_single_bit(alignment))
      throw Error(CL_INVALID_VALUE, "the alignment {} is not a power of two", alignment);
    return context.sharedMemory().allocate(allocatorOf(context), size,
                                           std::max<size_t>(alignment, maxAlignment),
                                           flags & CL_MEM_READ_ONLY);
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
    SharedRange to = rangeAt(queue, destination, size, "dst_ptr");
    SharedRange from = rangeAt(queue, source, size, "src_ptr");
    if (from.start < to.start + size && to.start < from.start + size)
      throw Error(CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
    submit(CL_COMMAND_SVM_MEMCPY, sharedCopyCommand(std::move(from), std::move(to)),
           blockingIf(blocking));
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue handle, void *pointer, const void *pattern,
                           size_t patternSize, size_t size, cl_uint waitCount,
                           const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    SharedRange range = deviceRangeAt(queue, pointer, size);
    const auto bytes = patternOf(pattern, patternSize, range.start, size);
    submit(CL_COMMAND_SVM_MEMFILL, sharedFillCommand(std::move(range), bytes));
  });
}

cl_int clEnqueueSVMMap(cl_command_queue handle, cl_bool blocking, cl_map_flags flags, void *pointer,
                       size_t size, cl_uint waitCount, const cl_event *waitList,
                       cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    const SharedRange range = deviceRangeAt(queue, pointer, size);
    if (size == 0) throw Error(CL_INVALID_VALUE, "the size is 0");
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

cl_int clSetKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void *pointer) {
  return guarded(handle, [&](Kernel &kernel) {
    const ArgumentInfo &argument = kernel.declaration(index);
    if (argument.kind != ArgumentKind::Buffer)
      throw Error(CL_INVALID_ARG_VALUE, "{} is not a pointer to global or constant memory",
                  kernel.describeArgument(index));
    if (addressOf(pointer) % argument.pointeeAlignment)
      throw Error(CL_INVALID_ARG_VALUE, "{} must be aligned to {} bytes, but is {}",
                  kernel.describeArgument(index), argument.pointeeAlignment, pointer);
    kernel.setPointer(index, pointer);
  });
}

// Every kernel can reach all of the memory that its device can, so there is nothing to remember.
cl_int clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size,
                           const void *value) {
  return guarded(handle, [&](Kernel &kernel) {
    if (size > 0) required(value, "param_value");
    switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
      if (size % sizeof(void *))
        throw Error(CL_INVALID_VALUE, "{} bytes are not a list of pointers", size);
      return;
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
      if (size != sizeof(cl_bool))
        throw Error(CL_INVALID_VALUE, "{} bytes are not a cl_bool", size);
      if (*static_cast<const cl_bool *>(value) &&
          std::ranges::none_of(kernel.context().devices(), [](const Device *device) {
            return device->properties().svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
          }))
        throw Error(CL_INVALID_OPERATION, "no device of the context can use the host's own memory");
      return;
    default: throw Error(CL_INVALID_VALUE, "unknown execution property {:#x}", name);
    }
  });
}
