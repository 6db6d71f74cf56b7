#include "runtime/buffer.h"
#include "api/entry.h"

#include <bit>

using namespace weft;

namespace {

constexpr cl_mem_flags kernelAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags hostAccess =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags hostMemory =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

void checkFlags(cl_mem_flags flags, cl_mem_flags allowed) {
  if (flags & ~allowed)
    throw Error(CL_INVALID_VALUE, "the flags {:#x} are not allowed here", flags & ~allowed);
  for (const cl_mem_flags exclusive :
       {kernelAccess, hostAccess, cl_mem_flags{CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR},
        cl_mem_flags{CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR}})
    if (std::popcount(flags & exclusive) > 1)
      throw Error(CL_INVALID_VALUE, "the flags {:#x} exclude each other", flags & exclusive);
}

cl_mem createBuffer(Context &context, std::vector<cl_mem_properties> properties, cl_mem_flags flags,
                    size_t size, void *hostPointer) {
  checkFlags(flags, kernelAccess | hostAccess | hostMemory);
  cl_ulong limit = 0;
  for (const Device *device : context.devices())
    limit = std::max(limit, device->properties().maxAllocationBytes);
  if (size == 0 || size > limit)
    throw Error(CL_INVALID_BUFFER_SIZE, "the size is {}, but must be from 1 to {}", size, limit);
  if (const bool wanted = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
      wanted != (hostPointer != nullptr))
    throw Error(CL_INVALID_HOST_PTR, "host_ptr is {} CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR",
                wanted ? "null despite" : "given without");
  if (flags == 0) flags = CL_MEM_READ_WRITE;
  return make<Buffer>(context, flags, size, hostPointer, std::move(properties))->retain();
}

/// A sub-buffer may narrow its parent's access, and inherits what it does not name.
cl_mem_flags inheritFlags(cl_mem_flags flags, cl_mem_flags parent) {
  checkFlags(flags, kernelAccess | hostAccess);
  const auto inherit = [&](cl_mem_flags group, bool mayDiffer) {
    if (!(flags & group))
      flags |= parent & group;
    else if (!mayDiffer && (flags & group) != (parent & group))
      throw Error(CL_INVALID_VALUE, "the flag {:#x} allows what the parent's {:#x} forbids",
                  flags & group, parent & group);
  };
  inherit(kernelAccess, !(parent & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)));
  inherit(hostAccess, !(parent & hostAccess) || (flags & CL_MEM_HOST_NO_ACCESS));
  return flags | (parent & hostMemory);
}

} // namespace

cl_mem clCreateBuffer(cl_context handle, cl_mem_flags flags, size_t size, void *hostPointer,
                      cl_int *codeOut) {
  return creating(handle, codeOut, [&](Context &context) {
    return createBuffer(context, {}, flags, size, hostPointer);
  });
}

cl_mem clCreateBufferWithProperties(cl_context handle, const cl_mem_properties *list,
                                    cl_mem_flags flags, size_t size, void *hostPointer,
                                    cl_int *codeOut) {
  return creating(handle, codeOut, [&](Context &context) {
    auto properties = readProperties(list, CL_INVALID_PROPERTY, [](auto name, auto) {
      throw Error(CL_INVALID_PROPERTY, "unknown buffer property {:#x}", name);
    });
    return createBuffer(context, std::move(properties), flags, size, hostPointer);
  });
}

cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *info, cl_int *codeOut) {
  return creating(handle, codeOut, [&](Buffer &parent) {
    if (parent.parent()) throw Error(CL_INVALID_MEM_OBJECT, "the buffer is itself a sub-buffer");
    flags = inheritFlags(flags, parent.flags());
    if (type != CL_BUFFER_CREATE_TYPE_REGION)
      throw Error(CL_INVALID_VALUE, "unknown buffer_create_type {:#x}", type);
    const auto [origin, size] =
        *static_cast<const cl_buffer_region *>(required(info, "buffer_create_info"));
    if (size == 0) throw Error(CL_INVALID_BUFFER_SIZE, "the region's size is 0");
    if (origin > parent.size() || size > parent.size() - origin)
      throw Error(CL_INVALID_VALUE, "{} bytes at offset {} do not fit in a buffer of {}", size,
                  origin, parent.size());
    if (origin % maxAlignment)
      throw Error(CL_MISALIGNED_SUB_BUFFER_OFFSET, "the origin {} is not a multiple of {}", origin,
                  maxAlignment);
    return make<Buffer>(parent, flags, origin, size)->retain();
  });
}

cl_int clRetainMemObject(cl_mem handle) {
  return guarded(handle, [](Buffer &buffer) { buffer.retain(); });
}

cl_int clReleaseMemObject(cl_mem handle) {
  return guarded(handle, [](Buffer &buffer) { buffer.release(); });
}

cl_int clSetMemObjectDestructorCallback(cl_mem handle, void(CL_CALLBACK *notify)(cl_mem, void *),
                                        void *data) {
  return guarded(handle, [&](Buffer &buffer) {
    buffer.addDestructorCallback(required(notify, "pfn_notify"), data);
  });
}

cl_int clGetMemObjectInfo(cl_mem handle, cl_mem_info name, size_t size, void *value,
                          size_t *sizeOut) {
  return guarded(handle, [&](Buffer &buffer) {
    const InfoReply reply(size, value, sizeOut);
    switch (name) {
    case CL_MEM_TYPE: return reply(cl_mem_object_type{CL_MEM_OBJECT_BUFFER});
    case CL_MEM_FLAGS: return reply(buffer.flags());
    case CL_MEM_SIZE: return reply(buffer.size());
    case CL_MEM_HOST_PTR: return reply(buffer.hostPointer());
    case CL_MEM_MAP_COUNT: return reply(buffer.mapCount());
    case CL_MEM_REFERENCE_COUNT: return reply(buffer.references());
    case CL_MEM_CONTEXT: return reply(buffer.context().handle());
    case CL_MEM_ASSOCIATED_MEMOBJECT:
      return reply(buffer.parent() ? buffer.parent()->handle() : nullptr);
    case CL_MEM_OFFSET: return reply(buffer.origin());
    case CL_MEM_USES_SVM_POINTER: return reply(cl_bool{CL_FALSE});
    case CL_MEM_PROPERTIES: return reply(buffer.properties());
    default: throw unknownQuery(name);
    }
  });
}
