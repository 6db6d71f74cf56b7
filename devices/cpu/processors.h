#pragma once

#include "weft/support/affinity.h"

#include <CL/cl.h>

#include <memory>
#include <span>
#include <vector>

struct hwloc_topology;
struct hwloc_obj;

namespace weft::cpu {

/// Some of the machine's processors, in an order that keeps those which share a cache together.
class Processors {
public:
  struct Member {
    unsigned number;  ///< Linux's.
    hwloc_obj *place; ///< In the topology. Null if that does not have it.
  };

  Processors() = default;
  Processors(std::shared_ptr<hwloc_topology> topology, std::vector<Member> members);

  size_t count() const { return members_.size(); }
  bool has(unsigned number) const { return mask_.has(number); }
  Processors slice(size_t first, size_t end) const;
  /// Those of each NUMA node, or of each data cache at one level. `kind` is one bit.
  std::vector<Processors> domains(cl_device_affinity_domain kind) const;

  /// Lets the calling thread run on these and no others.
  void bindThisThread() const { mask_.bindThisThread(); }

  /// Does the same for a while, and then gives the thread back the processors that it had.
  class Confinement {
  public:
    explicit Confinement(const Processors &processors) { processors.bindThisThread(); }
    Confinement(const Confinement &) = delete;
    ~Confinement() { before_.bindThisThread(); }

  private:
    AffinityMask before_ = AffinityMask::ofThread();
  };

private:
  std::shared_ptr<hwloc_topology> topology_;
  std::vector<Member> members_;
  AffinityMask mask_;
};

/// A device's compute units and the processors that they are spread over. The two counts differ
/// under a cgroup's quota or WEFT_CPU_THREADS.
struct Units {
  Processors processors;
  cl_uint first = 0, count = 1; ///< Among the root device's.

  /// Consecutive parts. They share a processor only if there are more units than processors.
  std::vector<Units> split(std::span<const cl_uint> counts) const;
  /// A part for each domain that is large enough to get a unit.
  std::vector<Units> splitByAffinity(cl_device_affinity_domain kind) const;
  /// The kinds of domain that give more than one part.
  cl_device_affinity_domain affinityDomains() const;
};

} // namespace weft::cpu
