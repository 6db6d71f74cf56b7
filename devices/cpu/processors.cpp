#include "processors.h"

#include <hwloc.h>

#include <algorithm>
#include <array>

namespace weft::cpu {
namespace {

struct DomainKind {
  cl_device_affinity_domain name;
  hwloc_obj_type_t type;
};

constexpr std::array<DomainKind, 5> domainKinds{{
    {CL_DEVICE_AFFINITY_DOMAIN_NUMA, HWLOC_OBJ_NUMANODE},
    {CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE, HWLOC_OBJ_L4CACHE},
    {CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE, HWLOC_OBJ_L3CACHE},
    {CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE, HWLOC_OBJ_L2CACHE},
    {CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE, HWLOC_OBJ_L1CACHE},
}};

/// Null if there is none. A NUMA node is no ancestor, but hangs from the object that it serves.
hwloc_obj_t domainOf(hwloc_obj_t object, hwloc_obj_type_t type) {
  while (object && (type == HWLOC_OBJ_NUMANODE ? object->memory_arity == 0 : object->type != type))
    object = object->parent;
  return object;
}

} // namespace

Processors::Processors(std::shared_ptr<hwloc_topology> topology, std::vector<Member> members)
    : topology_(std::move(topology)), members_(std::move(members)) {
  for (const Member &member : members_) mask_.add(member.number);
}

Processors Processors::slice(size_t first, size_t end) const {
  return {topology_, {members_.data() + first, members_.data() + end}};
}

std::vector<Processors> Processors::domains(cl_device_affinity_domain kind) const {
  const hwloc_obj_type_t type = std::ranges::find(domainKinds, kind, &DomainKind::name)->type;
  std::vector<Processors> all;
  for (size_t first = 0, end = 1; end <= count(); ++end)
    if (end == count() ||
        domainOf(members_[end].place, type) != domainOf(members_[first].place, type)) {
      all.push_back(slice(first, end));
      first = end;
    }
  return all;
}

std::vector<Units> Units::split(std::span<const cl_uint> counts) const {
  std::vector<Units> parts;
  cl_uint used = 0;
  for (const cl_uint units : counts) {
    const size_t begin = used * processors.count() / count;
    const size_t end = std::max(begin + 1, (used + units) * processors.count() / count);
    parts.push_back({processors.slice(begin, end), first + used, units});
    used += units;
  }
  return parts;
}

std::vector<Units> Units::splitByAffinity(cl_device_affinity_domain kind) const {
  std::vector<Units> parts;
  size_t covered = 0;
  cl_uint used = 0;
  for (Processors &domain : processors.domains(kind)) {
    covered += domain.count();
    const cl_uint units = covered * count / processors.count() - used;
    if (units > 0) parts.push_back({std::move(domain), first + used, units});
    used += units;
  }
  return parts;
}

cl_device_affinity_domain Units::affinityDomains() const {
  cl_device_affinity_domain kinds = 0;
  for (const DomainKind &kind : domainKinds)
    if (splitByAffinity(kind.name).size() > 1) kinds |= kind.name;
  return kinds;
}

} // namespace weft::cpu
