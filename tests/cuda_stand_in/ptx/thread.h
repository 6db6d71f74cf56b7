/// The state of a running thread, and its view of memory.
#pragma once

#include "cuda_stand_in/ptx/grid.h"

#include <bit>
#include <cstdlib>
#include <cstring>
#include <span>

namespace weft::standin {

constexpr unsigned warpSize = 32;

/// Write and ReadOnlyPath, which is `ld.global.nc`, may not meet on a byte during one kernel.
enum class Access : std::uint8_t { Read = 0, Write = 1, ReadOnlyPath = 2 };

/// Global memory that a kernel has touched.
struct Touched {
  std::shared_ptr<Region> region;
  /// The last Access to each byte. From calloc, which spends nothing on untouched pages.
  std::unique_ptr<Access, void (*)(void *)> history{nullptr, std::free};
};

/// What the threads of a block share.
struct Block {
  const Launch &launch;
  GlobalMemory &memory;
  Dimensions id{};
  std::vector<Region> shared;               ///< As Module::shared, with bytes.
  std::map<std::uint64_t, Touched> touched; ///< By address.
  std::array<Touched *, 64> recent{};       ///< By a hash of the address.
};

/// The threads that have met at a barrier or a warp's instruction.
struct Meeting {
  std::span<Thread> threads; ///< The block or the warp.
  std::uint32_t lanes;       ///< Which threads of a warp take part.
  std::uint32_t count;       ///< How many take part.
  std::uint32_t votes;       ///< How many of them offer something other than zero.
};

struct Thread {
  enum class State : std::uint8_t { Running, Yielded, AtBarrier, AtWarp, Converging, Exited };
  using Resume = void (*)(Thread &, const Instruction &, const Meeting &);

  struct Activation {
    const Function *function;
    const Instruction *returnTo;
    std::size_t firstSlot;
    std::size_t firstByte;
    std::size_t callerBytes;
  };

  const Instruction *next = nullptr;
  std::uint64_t *slots = nullptr;
  const Function *function = nullptr;
  State state = State::Exited;
  std::uint32_t jumps = 0;
  Block *block = nullptr;
  Dimensions id{};
  std::uint32_t lane = 0;

  // While it waits for others:
  std::uint32_t meetingKey = 0; ///< The barrier's number or the member mask.
  std::uint64_t offer = 0;
  Resume resume = nullptr;

  std::vector<Activation> activations;
  std::vector<std::uint64_t> slotStack;
  std::vector<std::byte> local;

  template <class T> T get(Slot slot) const {
    if constexpr (std::is_same_v<T, bool>) {
      return slots[slot] & 1;
    } else {
      T value;
      std::memcpy(&value, &slots[slot], sizeof value);
      return value;
    }
  }

  /// Signed values are extended, as `ld` and `cvt` do when the register is wider than the type.
  template <class T> void set(Slot slot, T value) {
    std::uint64_t bits = 0;
    if constexpr (std::is_integral_v<T>)
      bits = +value;
    else
      std::memcpy(&bits, &value, sizeof value);
    slots[slot] = bits;
  }

  void wait(State reason, std::uint32_t key, std::uint64_t value, Resume then) {
    state = reason;
    meetingKey = key;
    offer = value;
    resume = then;
  }

  /// Starts `callee` with garbage in its registers and local memory.
  void enter(const Function &callee);
  /// Returns to the caller, or exits.
  void leave();

  /// The `size` bytes at the address of `instruction`. Throws Failure unless all of them exist,
  /// are aligned to `size` and allow `access`.
  std::byte *locate(const Instruction &instruction, std::uint64_t size, Access access) {
    return locate(instruction, size, size, access);
  }
  std::byte *locate(const Instruction &instruction, std::uint64_t size, std::uint64_t alignment,
                    Access access);
  std::uint64_t address(const Instruction &instruction) const {
    const std::uint64_t sum = slots[instruction.base] + instruction.offset;
    return instruction.shortAddress ? std::uint32_t(sum) : sum;
  }
};

static_assert(std::endian::native == std::endian::little);

/// The space into whose window a generic address points.
inline Space spaceOf(std::uint64_t address) {
  const auto space = Space(address >> windowShift);
  return space >= Space::Shared && space <= Space::Param ? space : Space::Global;
}

} // namespace weft::standin
