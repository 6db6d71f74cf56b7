// cl_intel_unified_shared_memory. Its allocations are blocks like those of clSVMAlloc.

#include "api/shared_memory.h"

#include <CL/cl_ext.h>

#include <bit>

using namespace weft;

namespace {

using driver::Placement;

cl_mem_alloc_flags_intel readFlags(const cl_mem_properties_intel *properties, cl_uint type) {
  constexpr cl_bitfield placements =
      CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
  const cl_bitfield allowed =
      CL_MEM_ALLOC_WRITE_COMBINED_INTEL | (type == CL_MEM_TYPE_SHARED_INTEL ? placements : 0);
  cl_bitfield flags = 0;
  readProperties(properties, CL_INVALID_PROPERTY, [&](auto name, auto value) {
    if (name != CL_MEM_ALLOC_FLAGS_INTEL)
      throw Error(CL_INVALID_PROPERTY, "{} is no allocation property that Weft takes",
                  nameOf(name));
    flags = value;
  });
  if ((flags & ~allowed) || (flags & placements) == placements)
    throw Error(CL_INVALID_PROPERTY, "the flags {} are not allowed here, or exclude each other",
                namesOf("CL_MEM_ALLOC_", flags));
  return flags;
}

/// `device` is null if the allocation belongs to none.
void *allocate(Context &context, cl_uint type, const Device *device,
               const cl_mem_properties_intel *properties, size_t size, cl_uint alignment) {
  const SharedUse use{.type = type, .device = device, .flags = readFlags(properties, type)};
  if (alignment && (!std::has_single_bit(alignment) || alignment > maxAlignment))
    throw Error(CL_INVALID_VALUE, "the alignment {} is not a power of two up to {}", alignment,
                maxAlignment);
  for (const Device *user : context.devices())
    if (const cl_ulong limit = user->properties().maxAllocationBytes;
        (!device || user == device) && (size == 0 || size > limit))
      throw Error(CL_INVALID_BUFFER_SIZE, "the size is {}, but must be from 1 to {}", size, limit);

  SharedMemory &memory = context.sharedMemory();
  if (type == CL_MEM_TYPE_DEVICE_INTEL)
    return memory.allocate(*device, Placement::Device, size, maxAlignment, use);
  // A card's own shared memory should be that card's to manage.
  const Device &owner =
      device && !device->properties().sharesHostMemory ? *device : allocatorOf(context);
  const Placement placement = type == CL_MEM_TYPE_HOST_INTEL ? Placement::Host : Placement::Shared;
  return memory.allocate(owner, placement, size, maxAlignment, use);
}

} // namespace

bool weft::replyForUnifiedMemory(const Device &device, cl_device_info name,
                                 const InfoReply &reply) {
  const cl_device_svm_capabilities svm = device.properties().svm;
  cl_bitfield access =
      CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL;
  if (svm & CL_DEVICE_SVM_ATOMICS)
    access |= CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL |
              CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;
  switch (name) {
  case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
  case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
  case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
  case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL: reply(access); break;
  case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
    reply(svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM ? access : 0);
    break;
  default: return false;
  }
  return true;
}

void *clHostMemAllocINTEL(cl_context handle, const cl_mem_properties_intel *properties, size_t size,
                          cl_uint alignment, cl_int *codeOut) {
  return creating(handle, codeOut, [&](Context &context) {
    return allocate(context, CL_MEM_TYPE_HOST_INTEL, nullptr, properties, size, alignment);
  });
}

void *clDeviceMemAllocINTEL(cl_context handle, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t size,
                            cl_uint alignment, cl_int *codeOut) {
  return creating(handle, codeOut, [&](Context &context) {
    return allocate(context, CL_MEM_TYPE_DEVICE_INTEL, &context.device(device), properties, size,
                    alignment);
  });
}

void *clSharedMemAllocINTEL(cl_context handle, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t size,
                            cl_uint alignment, cl_int *codeOut) {
  return creating(handle, codeOut, [&](Context &context) {
    return allocate(context, CL_MEM_TYPE_SHARED_INTEL, device ? &context.device(device) : nullptr,
                    properties, size, alignment);
  });
}

cl_int clMemFreeINTEL(cl_context handle, void *pointer) {
  return guarded(handle, [&](Context &context) { context.sharedMemory().free(pointer); });
}

// Any command may use the memory: through a stored pointer, a buffer around it, or as host memory.
cl_int clMemBlockingFreeINTEL(cl_context handle, void *pointer) {
  return guarded(handle, [&](Context &context) {
    context.sharedMemory().checkFreeable(pointer);
    if (pointer) context.finishQueues();
    context.sharedMemory().free(pointer);
  });
}

cl_int clGetMemAllocInfoINTEL(cl_context handle, const void *pointer, cl_mem_info_intel name,
                              size_t size, void *value, size_t *sizeOut) {
  return guarded(handle, [&](Context &context) {
    const SharedHold found = context.sharedMemory().find(pointer);
    const SharedBlock unknown{};
    const SharedBlock &block =
        found && found->isUnified() && found->holds(addressOf(pointer), 1) ? *found : unknown;
    const InfoReply reply(size, value, sizeOut);
    switch (name) {
    case CL_MEM_ALLOC_TYPE_INTEL: return reply(block.use.type);
    case CL_MEM_ALLOC_BASE_PTR_INTEL: return reply(reinterpret_cast<void *>(block.start));
    case CL_MEM_ALLOC_SIZE_INTEL: return reply(block.size);
    case CL_MEM_ALLOC_DEVICE_INTEL:
      return reply(block.use.device ? block.use.device->handle() : nullptr);
    case CL_MEM_ALLOC_FLAGS_INTEL: return reply(block.use.flags);
    default: throw unknownQuery(name);
    }
  });
}

cl_int clEnqueueMemFillINTEL(cl_command_queue handle, void *pointer, const void *pattern,
                             size_t patternSize, size_t size, cl_uint waitCount,
                             const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    submit(CL_COMMAND_MEMFILL_INTEL,
           fillAtPointer(queue, pointer, "dst_ptr", pattern, patternSize, size));
  });
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue handle, cl_bool blocking, void *destination,
                            const void *source, size_t size, cl_uint waitCount,
                            const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    submit(CL_COMMAND_MEMCPY_INTEL, copyBetweenPointers(queue, destination, source, size),
           blockingIf(blocking));
  });
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue handle, const void *pointer, size_t size,
                                cl_mem_migration_flags flags, cl_uint waitCount,
                                const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    checkMigrationFlags(flags);
    submit(CL_COMMAND_MIGRATEMEM_INTEL, prefetchCommand({rangeAt(queue, pointer, size, "ptr")},
                                                        flags & CL_MIGRATE_MEM_OBJECT_HOST));
  });
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue handle, const void *pointer, size_t size,
                               cl_mem_advice_intel advice, cl_uint waitCount,
                               const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    rangeAt(queue, pointer, size, "ptr");
    // The extension defines no advice.
    if (advice != 0) throw Error(CL_INVALID_VALUE, "unknown advice {:#x}", advice);
    submit(CL_COMMAND_MEMADVISE_INTEL, nullptr);
  });
}
