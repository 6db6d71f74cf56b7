#include "mappings.h"

#include <sys/mman.h>

#include <array>
#include <atomic>
#include <cstdint>

namespace weft::cpu {
namespace {

/// Enough for a buffer of 32 MB with its padding.
constexpr size_t maxKeptPages = 18;
constexpr uintptr_t countMask = 0xfff;

/// Each is zero, or a mapping's address plus its number of huge pages. There is no lock that a fork
/// could leave held.
std::array<std::atomic<uintptr_t>, 8> kept;
std::atomic<size_t> nextToEvict;

void *startOf(uintptr_t entry) { return reinterpret_cast<void *>(entry & ~countMask); }

void unmap(uintptr_t entry) {
  if (entry) munmap(startOf(entry), (entry & countMask) * hugePage);
}

void *map(size_t hugePages) {
  void *start = mmap(nullptr, hugePages * hugePage, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return start == MAP_FAILED ? nullptr : start;
}

} // namespace

void *takeMapping(size_t hugePages) {
  for (auto &slot : kept)
    if (uintptr_t entry = slot;
        (entry & countMask) == hugePages && slot.compare_exchange_strong(entry, 0))
      return startOf(entry);
  if (void *start = map(hugePages)) return start;
  for (auto &slot : kept) unmap(slot.exchange(0));
  return map(hugePages);
}

void giveBackMapping(void *start, size_t hugePages) {
  if (hugePages > maxKeptPages) {
    munmap(start, hugePages * hugePage);
    return;
  }
  madvise(start, hugePages * hugePage, MADV_FREE);
  const uintptr_t entry = reinterpret_cast<uintptr_t>(start) + hugePages;
  for (auto &slot : kept)
    if (uintptr_t empty = 0; slot.compare_exchange_strong(empty, entry)) return;
  unmap(kept[nextToEvict++ % kept.size()].exchange(entry));
}

} // namespace weft::cpu
