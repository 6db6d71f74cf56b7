#include "api/entry.h"

#include <bit>

using namespace weft;

namespace {

using Property = cl_device_partition_property;

struct Partition {
  driver::Device::Parts parts;
  std::vector<Property> type; ///< What CL_DEVICE_PARTITION_TYPE will answer.
};

/// The one value of a scheme, after which the list must end.
Property valueOf(const Property *list) {
  if (list[1] == 0) throw Error(CL_INVALID_VALUE, "the partition scheme's value is 0");
  if (list[2] != 0) throw Error(CL_INVALID_VALUE, "the properties go on after one scheme");
  return list[1];
}

void checkCount(Property count, cl_uint left, cl_uint units) {
  if (count < 0)
    throw Error(CL_INVALID_DEVICE_PARTITION_COUNT, "a sub-device cannot have {} compute units",
                count);
  if (count > left)
    throw Error(CL_INVALID_DEVICE_PARTITION_COUNT,
                "the sub-devices need more than the device's {} compute units", units);
}

Partition equally(const Device &device, const Property *list) {
  const cl_uint units = device.properties().computeUnits;
  const Property each = valueOf(list);
  checkCount(each, units, units);
  if (each == units)
    throw Error(CL_DEVICE_PARTITION_FAILED, "parts of {} compute units leave the device whole",
                each);
  return {device.driver().partition(std::vector<cl_uint>(units / each, each)), {list, list + 3}};
}

Partition byCounts(const Device &device, const Property *list) {
  const cl_uint units = device.properties().computeUnits;
  std::vector<cl_uint> counts;
  const Property *next = list + 1;
  for (cl_uint left = units; *next != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; ++next) {
    checkCount(*next, left, units);
    left -= counts.emplace_back(*next);
  }
  if (counts.empty()) throw Error(CL_INVALID_VALUE, "the list of counts is empty");
  // Applications often let one zero end both lists, so the second is not read.
  std::vector<Property> type(list, next + 1);
  type.push_back(0);
  return {device.driver().partition(counts), std::move(type)};
}

Partition byAffinity(const Device &device, const Property *list) {
  const cl_device_affinity_domain offered = device.properties().affinityDomains;
  cl_device_affinity_domain kind = valueOf(list);
  // The bits go from NUMA nodes down to the smallest cache.
  if (kind == CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE) kind = offered & -offered;
  if (!std::has_single_bit(kind) || !(kind & offered))
    throw Error(CL_INVALID_VALUE,
                "the affinity domain {} does not divide the device; those that do are {}",
                namesOf("CL_DEVICE_AFFINITY_DOMAIN_", list[1]),
                namesOf("CL_DEVICE_AFFINITY_DOMAIN_", offered));
  return {device.driver().partitionByAffinity(kind), {list[0], static_cast<Property>(kind), 0}};
}

Partition partition(const Device &device, const Property *list) {
  const auto scheme = list[0] == CL_DEVICE_PARTITION_EQUALLY              ? equally
                      : list[0] == CL_DEVICE_PARTITION_BY_COUNTS          ? byCounts
                      : list[0] == CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN ? byAffinity
                                                                          : nullptr;
  if (!scheme)
    throw Error(CL_INVALID_VALUE, "{} is no partition scheme that Weft takes", nameOf(list[0]));
  if (!device.properties().partitions)
    throw Error(CL_INVALID_VALUE, "device {} cannot be partitioned", device.selector());
  if (device.properties().computeUnits == 1)
    throw Error(CL_DEVICE_PARTITION_FAILED, "device {} has one compute unit", device.selector());
  return scheme(device, list);
}

} // namespace

cl_int clCreateSubDevices(cl_device_id handle, const Property *list, cl_uint room,
                          cl_device_id *devicesOut, cl_uint *countOut) {
  return guarded(handle, [&](Device &parent) {
    Partition made = partition(parent, required(list, "properties"));
    const size_t count = made.parts.size();
    if (devicesOut) {
      if (room < count)
        throw Error(CL_INVALID_VALUE, "there are {} sub-devices, but num_devices is {}", count,
                    room);
      std::vector<Ref<Device>> devices;
      devices.reserve(count);
      for (auto &part : made.parts)
        devices.push_back(make<Device>(parent,
                                       fmt::format("{}/{}", parent.selector(), devices.size()),
                                       std::move(part), made.type));
      for (const Ref<Device> &device : devices) *devicesOut++ = device->retain();
    }
    give(countOut, count);
  });
}

// Root devices are not counted.
cl_int clRetainDevice(cl_device_id handle) {
  return guarded(handle, [](Device &device) {
    if (device.parent()) device.retain();
  });
}

cl_int clReleaseDevice(cl_device_id handle) {
  return guarded(handle, [](Device &device) {
    if (device.parent()) device.release();
  });
}
