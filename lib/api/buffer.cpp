#include "runtime/buffer.h"
#include "api/memory.h"
#include "weft/support/newer_opencl.h"

using namespace weft;

namespace {

cl_mem createBuffer(Context &context, const cl_mem_properties *list, cl_mem_flags flags,
                    size_t size, void *hostPointer) {
  bool hasAddress = false;
  auto properties = readProperties(list, CL_INVALID_PROPERTY, [&](auto name, auto value) {
    if (name != CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT)
      throw Error(CL_INVALID_PROPERTY, "{} is no memory property that Weft takes", nameOf(name));
    if (value > CL_TRUE)
      throw Error(CL_INVALID_PROPERTY, "CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT is {}, not a cl_bool",
                  value);
    hasAddress = value;
  });
  checkFlags(flags, kernelAccess | hostAccess | hostMemory);
  if (const cl_ulong limit = allocationLimit(context); size == 0 || size > limit)
    throw Error(CL_INVALID_BUFFER_SIZE, "the size is {}, but must be from 1 to {}", size, limit);
  checkHostPointer(flags, hostPointer);
  if (flags == 0) flags = CL_MEM_READ_WRITE;
  const Ref<Buffer> buffer = make<Buffer>(context, flags, size, hostPointer, std::move(properties));
  if (hasAddress) buffer->exposeAddresses();
  return buffer->retain();
}

std::vector<cl_mem_device_address_ext> addressesOf(const Buffer &buffer) {
  if (buffer.image() || !buffer.hasDeviceAddress())
    throw Error(CL_INVALID_OPERATION,
                "the memory object is not a buffer with CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT");
  std::vector<cl_mem_device_address_ext> addresses;
  for (const Device *device : buffer.context().devices())
    addresses.push_back(buffer.addressOn(*device));
  return addresses;
}

bool usesSvmPointer(const Buffer &buffer) {
  const SharedHold &block = buffer.storage().sharedBlock();
  return block && !block->isUnified();
}

} // namespace

cl_mem clCreateBuffer(cl_context handle, cl_mem_flags flags, size_t size, void *hostPointer,
                      cl_int *codeOut) {
  return creating(handle, codeOut, [&](Context &context) {
    return createBuffer(context, nullptr, flags, size, hostPointer);
  });
}

cl_mem clCreateBufferWithProperties(cl_context handle, const cl_mem_properties *list,
                                    cl_mem_flags flags, size_t size, void *hostPointer,
                                    cl_int *codeOut) {
  return creating(handle, codeOut, [&](Context &context) {
    return createBuffer(context, list, flags, size, hostPointer);
  });
}

cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *info, cl_int *codeOut) {
  return creating(handle, codeOut, [&](Buffer &parent) {
    if (parent.image()) throw Error(CL_INVALID_MEM_OBJECT, "an image cannot have sub-buffers");
    if (parent.parent()) throw Error(CL_INVALID_MEM_OBJECT, "the buffer is itself a sub-buffer");
    flags = inheritFlags(flags, parent.flags());
    if (type != CL_BUFFER_CREATE_TYPE_REGION)
      throw Error(CL_INVALID_VALUE, "{} is no buffer_create_type", nameOf(type));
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
    case CL_MEM_TYPE: return reply(buffer.type());
    case CL_MEM_FLAGS: return reply(buffer.flags());
    case CL_MEM_SIZE: return reply(buffer.size());
    case CL_MEM_HOST_PTR: return reply(buffer.hostPointer());
    case CL_MEM_MAP_COUNT: return reply(buffer.mapCount());
    case CL_MEM_REFERENCE_COUNT: return reply(buffer.references());
    case CL_MEM_CONTEXT: return reply(buffer.context().handle());
    case CL_MEM_ASSOCIATED_MEMOBJECT:
      return reply(buffer.parent() ? buffer.parent()->handle() : nullptr);
    case CL_MEM_OFFSET: return reply(buffer.image() ? 0 : buffer.origin());
    case CL_MEM_USES_SVM_POINTER: return reply(cl_bool{usesSvmPointer(buffer)});
    case CL_MEM_DEVICE_ADDRESS_EXT: return reply(addressesOf(buffer));
    case CL_MEM_PROPERTIES: return reply(buffer.properties());
    default: throw unknownQuery(name);
    }
  });
}
