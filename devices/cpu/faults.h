#pragma once

#include "weft/abi/checked.h"
#include "weft/abi/cpu.h"
#include "weft/driver/kernel_info.h"

#include <string>

/// The reports of checked mode.
namespace weft::cpu {

/// A piece of memory, as a report describes it.
struct Extent {
  uint64_t start = 0, bytes = 0;
  const ArgumentInfo *argument = nullptr;
  const char *name = "a block of shared virtual memory"; ///< Unless it is an argument's.
  bool isWritable = true;
  bool mayBeBlamed = true; ///< Whether a pointer into it may lead nowhere else.

  bool holds(uint64_t address, uint64_t length) const {
    return address - start <= bytes && length <= bytes - (address - start);
  }
};

struct Fault {
  uint64_t group = 0, item = 0; ///< Their linear ids.
  std::string summary;          ///< One sentence, with its place.
  std::string report;           ///< Diagnostics, of which that is the first.
};

/// Puts the faults of one launch into words.
class FaultWriter {
public:
  FaultWriter(const KernelInfo &kernel, const checked::Tables &tables, const LaunchRange &range)
      : kernel_(kernel), tables_(tables), range_(range) {}

  /// An access at `offset` in `object`, which does not allow it.
  Fault refused(uint64_t site, uint64_t item, const Extent &object, uint64_t offset,
                uint64_t bytes) const;
  /// An access at an address where there is no object at all.
  Fault wild(uint64_t site, uint64_t item, uint64_t address, uint64_t bytes) const;
  /// An access at an `offset` in `object` that `alignment` does not divide.
  Fault misaligned(uint64_t site, uint64_t item, const Extent &object, uint64_t offset,
                   uint64_t bytes, uint64_t alignment) const;
  /// An access to local memory that conflicts with the one that left `mark`.
  Fault race(uint64_t site, uint64_t item, uint64_t mark, const Extent *object,
             uint64_t address) const;
  /// Two work-items of a group, of which one is at a barrier and the other elsewhere.
  Fault parted(uint64_t site, uint64_t item, uint64_t otherSite, uint64_t otherItem) const;

private:
  using Id = std::array<uint64_t, 3>;

  Id split(uint64_t item) const;
  std::string show(const Id &id) const;
  std::string showItem(uint64_t item) const;
  std::string showActor(uint64_t mark, uint64_t neighbour) const;
  std::string showObject(const Extent &object) const;
  std::string diagnostic(uint64_t site, std::string_view level, std::string_view text) const;
  Fault write(uint64_t site, uint64_t item, std::string_view deed,
              std::string_view notes = "") const;

  const KernelInfo &kernel_;
  const checked::Tables &tables_;
  const LaunchRange &range_;
};

} // namespace weft::cpu
