#include "api/entry.h"
#include "api/image.h"
#include "api/language_queries.h"
#include "api/shared_memory.h"
#include "api/versions.h"
#include "runtime/platform.h"
#include "runtime/plugins.h"
#include "runtime/queue.h"
#include "weft/queries.h"
#include "weft/support/newer_opencl.h"
#include "weft/support/uuid.h"

using namespace weft;

namespace {

const Device &rootOf(const Device &device) {
  const Device *root = &device;
  while (root->parent()) root = root->parent();
  return *root;
}

bool divides(const driver::Properties &device) {
  return device.partitions && device.computeUnits > 1;
}

std::vector<cl_device_partition_property> partitionSchemes(const driver::Properties &device) {
  if (!divides(device)) return {0};
  if (!device.affinityDomains) return {CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS};
  return {CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS,
          CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN};
}

/// Answers for the optional features that no device has. Returns false for other queries.
bool replyForAbsentFeature(cl_device_info name, const InfoReply &reply) {
  switch (name) {
  case CL_DEVICE_PIPE_SUPPORT:
  case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: reply(cl_bool{CL_FALSE}); break;

  case CL_DEVICE_MAX_PIPE_ARGS:
  case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
  case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
  case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
  case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
  case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
  case CL_DEVICE_MAX_ON_DEVICE_EVENTS: reply(cl_uint{0}); break;

  case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
  case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES: reply(cl_bitfield{0}); break;

  case CL_DEVICE_BUILT_IN_KERNELS: reply(""); break;
  case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: reply.reserve(0); break;
  default: return false;
  }
  return true;
}

void replyForDevice(const Device &device, cl_device_info name, const InfoReply &reply) {
  const driver::Properties &is = device.properties();
  const auto lanes = [&](cl_uint bytes) { return std::max<cl_uint>(1, is.vectorBytes / bytes); };
  switch (name) {
  case CL_DEVICE_TYPE: return reply(is.type);
  case CL_DEVICE_NAME: return reply(is.name);
  case CL_DEVICE_VENDOR: return reply(is.vendor);
  case CL_DEVICE_VENDOR_ID: return reply(is.vendorId);
  case CL_DEVICE_PLATFORM: return reply(Platform::instance().handle());
  case CL_DEVICE_PROFILE: return reply(profileText);
  case CL_DEVICE_VERSION: return reply(versionText());
  case CL_DEVICE_NUMERIC_VERSION: return reply(openclVersion());
  case CL_DRIVER_VERSION: return reply(WEFT_VERSION);
  case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return reply("v0000-01-01-00"); // None.
  case CL_DEVICE_UUID_KHR: return reply(is.uuid);
  case CL_DRIVER_UUID_KHR: return reply(uuidFor(versionText()));
  // Only Windows has locally unique identifiers.
  case CL_DEVICE_LUID_VALID_KHR: return reply(cl_bool{CL_FALSE});
  case CL_DEVICE_LUID_KHR: return reply(std::array<cl_uchar, CL_LUID_SIZE_KHR>{});
  case CL_DEVICE_NODE_MASK_KHR: return reply(cl_uint{0});
  case deviceSelectorQuery: return reply(rootOf(device).selector());

  case CL_DEVICE_REFERENCE_COUNT: return reply(device.parent() ? device.references() : 1);
  case CL_DEVICE_PARENT_DEVICE: return reply(device.parent() ? device.parent()->handle() : nullptr);
  case CL_DEVICE_PARTITION_TYPE: return reply(device.partitionType());
  case CL_DEVICE_PARTITION_PROPERTIES: return reply(partitionSchemes(is));
  case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: return reply(divides(is) ? is.computeUnits : 0);
  case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
    return reply(
        is.affinityDomains ? is.affinityDomains | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE : 0);

  case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT: return reply(cl_bool{CL_TRUE});
  case CL_DEVICE_MAX_NUM_SUB_GROUPS: return reply(cl_uint(is.target.maxSubGroups));
  case CL_DEVICE_SUB_GROUP_SIZES_INTEL: return reply(is.target.subGroupSizes);
  case CL_DEVICE_EXTENSIONS: return reply(spaceSeparated(extensionsOf(is.target)));
  case CL_DEVICE_EXTENSIONS_WITH_VERSION: return reply(extensionsOf(is.target));
  case CL_DEVICE_COMPILER_AVAILABLE:
  case CL_DEVICE_LINKER_AVAILABLE: return reply(cl_bool{compilerIsInstalled()});
  case CL_DEVICE_AVAILABLE:
  case CL_DEVICE_ENDIAN_LITTLE:
  case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return reply(cl_bool{CL_TRUE});
  case CL_DEVICE_ADDRESS_BITS: return reply(cl_uint{64});
  case CL_DEVICE_HALF_FP_CONFIG: return reply(is.halfConfig);
  case CL_DEVICE_SINGLE_FP_CONFIG: return reply(is.singleConfig);
  case CL_DEVICE_DOUBLE_FP_CONFIG: return reply(is.target.hasDoubles ? is.doubleConfig : 0);
  case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
    return reply(cl_bitfield{CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR |
                             CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR});
  case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
  case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR: {
    const cl_bool fast = is.hasByteDotProduct;
    return reply(cl_device_integer_dot_product_acceleration_properties_khr{fast, fast, fast, fast,
                                                                           fast, fast});
  }

  case CL_DEVICE_MAX_COMPUTE_UNITS: return reply(is.computeUnits);
  case CL_DEVICE_MAX_CLOCK_FREQUENCY: return reply(is.clockMegahertz);
  case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return reply(cl_uint{3});
  case CL_DEVICE_MAX_WORK_ITEM_SIZES: return reply(is.maxGroupSize);
  case CL_DEVICE_MAX_WORK_GROUP_SIZE: return reply(is.maxGroupItems);
  case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return reply(is.groupSizeMultiple);
  case CL_DEVICE_MAX_PARAMETER_SIZE: return reply(is.maxArgumentBytes);
  case CL_DEVICE_MAX_CONSTANT_ARGS: return reply(cl_uint(is.maxArgumentBytes / sizeof(cl_mem)));
  case CL_DEVICE_PRINTF_BUFFER_SIZE: return reply(Device::printfBufferBytes);
  case CL_DEVICE_EXECUTION_CAPABILITIES:
    return reply(cl_bitfield{CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL});
  case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
  case CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR: return reply(Queue::supportedFlags);
  case CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR: return reply(cl_bitfield{0});
  case CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR:
    return reply(cl_bitfield{CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR});
  case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return reply(size_t{1});

  // Work-items fill the lanes, so scalar code is best.
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT: return reply(cl_uint{1});
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: return reply(cl_uint{is.target.hasDoubles});
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR: return reply(lanes(1));
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT: return reply(lanes(2));
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: // Halves are computed as floats.
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return reply(lanes(4));
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return reply(is.target.hasDoubles ? lanes(8) : 0);

  case CL_DEVICE_GLOBAL_MEM_SIZE: return reply(is.globalBytes);
  case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
  case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return reply(is.maxAllocationBytes);
  case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return reply(cl_device_mem_cache_type{CL_READ_WRITE_CACHE});
  case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return reply(is.cacheBytes);
  case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return reply(is.cacheLineBytes);
  case CL_DEVICE_LOCAL_MEM_SIZE: return reply(is.localBytes);
  case CL_DEVICE_LOCAL_MEM_TYPE:
    return reply(cl_device_local_mem_type(is.dedicatedLocalMemory ? CL_LOCAL : CL_GLOBAL));
  case CL_DEVICE_ERROR_CORRECTION_SUPPORT: return reply(cl_bool{is.errorCorrection});
  case CL_DEVICE_HOST_UNIFIED_MEMORY: return reply(cl_bool{is.sharesHostMemory});
  case CL_DEVICE_SVM_CAPABILITIES: return reply(is.svm);
  case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return reply(cl_uint{8 * maxAlignment});
  case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return reply(cl_uint{maxAlignment});

  case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: return reply(cl_uint{0}); // The type's own.
  default:
    if (const auto own = is.answers.find(name); own != is.answers.end()) return reply(own->second);
    if (!replyForLanguage(is.target, name, reply) && !replyForImages(is.target, name, reply) &&
        !replyForUnifiedMemory(device, name, reply) && !replyForAbsentFeature(name, reply))
      throw unknownQuery(name);
  }
}

} // namespace

cl_int clGetDeviceInfo(cl_device_id handle, cl_device_info name, size_t size, void *value,
                       size_t *sizeOut) {
  return guarded(handle,
                 [&](Device &device) { replyForDevice(device, name, {size, value, sizeOut}); });
}

cl_int clGetHostTimer(cl_device_id handle, cl_ulong *hostTime) {
  return guarded(handle, [&](Device &) { *required(hostTime, "host_timestamp") = nanoseconds(); });
}

cl_int clGetDeviceAndHostTimer(cl_device_id handle, cl_ulong *deviceTime, cl_ulong *hostTime) {
  return guarded(handle, [&](Device &) {
    required(deviceTime, "device_timestamp");
    required(hostTime, "host_timestamp");
    *deviceTime = *hostTime = nanoseconds();
  });
}
