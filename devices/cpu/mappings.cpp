#include "mappings.h"

#include <sys/mman.h>

namespace weft::cpu {
namespace {

/// Enough for a buffer of 32 MB with its padding.
constexpr size_t maxKeptBytes = 18 * hugePage;

constinit KeptBlocks kept;

void unmap(Block mapping) {
  if (mapping.start) munmap(mapping.start, mapping.bytes);
}

void *map(size_t bytes) {
  void *start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return start == MAP_FAILED ? nullptr : start;
}

} // namespace

Block takeMapping(size_t hugePages, uint64_t context) {
  const size_t bytes = hugePages * hugePage;
  if (const Block mapping = kept.take(context, bytes, bytes); mapping.start) return mapping;
  if (void *start = map(bytes)) return {start, bytes, context};
  for (const Block &mapping : kept.takeAll()) unmap(mapping);
  return {map(bytes), bytes, context};
}

void giveBackMapping(Block mapping) {
  if (mapping.bytes > maxKeptBytes) return unmap(mapping);
  madvise(mapping.start, mapping.bytes, MADV_FREE);
  unmap(kept.keep(mapping));
}

} // namespace weft::cpu
