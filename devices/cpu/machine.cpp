#include "machine.h"

#include "weft/support/cgroup.h"
#include "weft/support/setting_values.h"

#include <fmt/core.h>
#include <hwloc.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace weft::cpu {
namespace {

/// What Linux says of the first processor. hwloc may have been given another machine's topology.
std::string processorInfo(std::string_view name, const char *otherwise) {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();)
    if (line.starts_with(name))
      return std::string(settings::trimmed(std::string_view(line).substr(line.find(':') + 1)));
  return otherwise;
}

unsigned readMegahertz(unsigned processor) {
  if (const auto kilohertz = readNumber(
          fmt::format("/sys/devices/system/cpu/cpu{}/cpufreq/cpuinfo_max_freq", processor)))
    return *kilohertz / 1000;
  // A virtual machine has no cpufreq.
  return std::strtoul(processorInfo("cpu MHz", "0").c_str(), nullptr, 10);
}

/// Null if hwloc cannot read one, as when HWLOC_XMLFILE names a damaged file.
std::shared_ptr<hwloc_topology> loadTopology() {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) return nullptr;
  std::shared_ptr<hwloc_topology> owner(topology, hwloc_topology_destroy);
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  return hwloc_topology_load(topology) == 0 ? owner : nullptr;
}

bool isSynthetic(hwloc_topology_t topology) {
  const char *source = hwloc_obj_get_info_by_name(hwloc_get_root_obj(topology), "Backend");
  return source && std::string_view(source) == "Synthetic";
}

/// Every processor of the mask and no other, whatever the topology says.
///
/// The processors of a synthetic topology are spread over them. A topology that lacks one of them
/// is another machine's, and gives none a place.
std::vector<Processors::Member> placeProcessors(const AffinityMask &mask,
                                                hwloc_topology_t topology) {
  const std::vector<unsigned> numbers = mask.processors();
  const size_t places = topology ? hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU) : 0;
  const auto placeAt = [&](size_t index) {
    return hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, index);
  };

  std::vector<Processors::Member> members;
  if (places && isSynthetic(topology)) {
    const size_t count = std::max(places, numbers.size());
    for (size_t i = 0; i < count; ++i)
      members.push_back({numbers.at(i * numbers.size() / count), placeAt(i * places / count)});
    return members;
  }
  for (size_t i = 0; i < places; ++i)
    if (hwloc_obj_t place = placeAt(i); mask.has(place->os_index))
      members.push_back({place->os_index, place});
  if (members.size() == numbers.size()) return members;
  members.clear();
  for (const unsigned number : numbers) members.push_back({number, nullptr});
  return members;
}

} // namespace

Machine::Machine() {
  const std::shared_ptr<hwloc_topology> topology = loadTopology();
  const AffinityMask mask = AffinityMask::ofProcess();
  std::vector<Processors::Member> members = placeProcessors(mask, topology.get());
  const Processors::Member first = members.at(0);
  allowed = {topology, std::move(members)};

  const CgroupLimits limits = readCgroupLimits("/");
  processors = std::min<uint64_t>(mask.processors().size(), limits.processors.value_or(~0U));
  memoryBytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  // hwloc leaves out the NUMA nodes that the process may not use.
  if (topology && hwloc_topology_is_thissystem(topology.get()))
    if (const uint64_t usable = hwloc_get_root_obj(topology.get())->total_memory)
      memoryBytes = std::min(memoryBytes, usable);
  memoryBytes = std::min(memoryBytes, limits.memoryBytes.value_or(memoryBytes));

  model = processorInfo("model name", "CPU");
  vendor = processorInfo("vendor_id", "Unknown");
  megahertz = readMegahertz(first.number);
  for (hwloc_obj_t object = first.place; object; object = object->parent) {
    if (!hwloc_obj_type_is_dcache(object->type)) continue;
    cacheBytes = object->attr->cache.size;
    if (object->attr->cache.linesize) cacheLineBytes = object->attr->cache.linesize;
  }
}

} // namespace weft::cpu
