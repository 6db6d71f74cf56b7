#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

/// How checked code (`Variant::checked`) talks to the CPU driver.
///
/// The code makes the common tests itself, and calls a hook for the rest. A hook that finds a fault
/// does not return, so an access that is out of bounds never happens.
namespace weft::checked {

enum class Action : uint64_t {
  Read,
  VolatileRead,
  AtomicRead,
  Write,
  AtomicWrite,
  Barrier,
  Return,
};

/// A place in the kernel at which something is tested.
struct Site {
  Action action;
  const char *place; ///< `file:line:column`, or empty.
  const char *quote; ///< Lines to print below a diagnostic: the source, and who called it.
};

/// What a pointer can be made from.
struct Object {
  const char *name; ///< Such as "the private variable 'sums'". Empty for a pointer argument.
  uint64_t bytes;   ///< Unless it is an argument.
  uint64_t slot;    ///< For an argument, its `ArgumentInfo::offset`.
  uint64_t isConstant;
};

/// Objects that every kernel has.
enum : uint64_t {
  Nothing, ///< That of a null or uninitialised pointer.
  /// That of a pointer that was read from memory or made of an integer. Its offset counts from an
  /// `origin`, which is that pointer, or the one from which the integer was made.
  Stray,
};

/// The code exports this, beside the symbols of `abi/cpu.h`.
struct Tables {
  const Site *sites;
  const Object *objects;
  uint64_t cellBytes; ///< Local memory is watched for races in cells of this size.
  /// If not zero, sub-groups of this size synchronise, so that only different ones can race.
  uint64_t subGroupWidth;
};
inline constexpr const char *tablesSymbol = "weft_check_tables";

/// The memory of one pointer argument.
struct Bounds {
  uint64_t offset = 0; ///< Of the pointer, from the start of the object.
  uint64_t readable = 0, writable = 0;
};

/// A cell of local memory is marked with its last write, or else its first read, in an *interval*:
/// the time between two barriers. From the top, a mark holds the interval, whether the cell has
/// been written, the work-item's local linear id or its sub-group, and the site.
struct Mark {
  static constexpr unsigned siteBits = 19, actorBits = 12;
  static constexpr uint64_t siteMask = (1U << siteBits) - 1;
  static constexpr uint64_t actorMask = uint64_t{(1U << actorBits) - 1} << siteBits;
  static constexpr uint64_t written = uint64_t{1} << (siteBits + actorBits);
  static constexpr uint64_t nextInterval = written << 1;
};

/// One thread's part in a launch. A pointer to it follows the kernel's own arguments.
///
/// An `item` is the work-item's global linear id.
struct State {
  static constexpr uint64_t noSite = UINT64_MAX;

  const Bounds *arguments;        ///< By `ArgumentInfo::offset`, over the size of a pointer.
  const std::atomic<bool> *fault; ///< Whether any thread has found one.
  uint64_t localStart, localBytes;
  /// The addresses of two arrays of words, indexed by a cell's address over its size: its mark, and
  /// what was last written to it.
  uint64_t marks, values;
  uint64_t interval; ///< As in a `Mark`.
  uint64_t barrier;  ///< The site that the interval's first work-item ended at.
  uint64_t exposed;  ///< Whether the variables other than private ones have been exposed.

  /// An access that lies outside its object. It is a fault unless the object is `Stray`.
  void (*access)(State *, uint64_t site, uint64_t item, uint64_t object, uint64_t offset,
                 uint64_t bytes, uint64_t origin);
  /// An access inside its object, at an offset that `alignment` does not divide. For `Stray`, the
  /// offset is the address. It is no fault in the application's own memory, which has no start.
  void (*misaligned)(State *, uint64_t site, uint64_t item, uint64_t object, uint64_t offset,
                     uint64_t bytes, uint64_t alignment);
  /// Says where a variable is that stray pointers may lead to.
  void (*expose)(State *, uint64_t object, uint64_t address, uint64_t isPrivate);
  /// Starts an interval, in a group whose local memory lies between these addresses.
  void (*begin)(State *, uint64_t localStart, uint64_t localEnd);
  /// Forgets all marks, when work-items may have synchronised through an atomic object.
  void (*forget)(State *);
  /// An access that may have been to local memory has just happened. `mark` lacks its interval.
  void (*touch)(State *, uint64_t mark, uint64_t item, uint64_t address, uint64_t bytes);
  /// A work-item has reached a barrier or its end, and `barrier` is not that site.
  void (*arrive)(State *, uint64_t site, uint64_t item);
  /// Leaves the kernel, which may be waiting for a work-item that has stopped.
  void (*leave)(State *);
};

/// Where the pointer to the `State` lies in an argument block of this size.
constexpr size_t stateSlot(size_t argumentBytes) { return (argumentBytes + 7) / 8 * 8; }

} // namespace weft::checked
