#include "allocation.h"

#include "mappings.h"
#include "weft/support/error.h"

#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

namespace weft::cpu {
namespace {

/// Kernels that write a little past a buffer's end get away with it on GPUs, which allocate in
/// units at least as large. Here they would damage the application's heap.
constexpr size_t granule = 256;
constexpr size_t page = 4096, offsets = 16, smallStep = size_t{5} * 256,
                 largeStep = smallStep + page;
/// A block below this size is cleared in less time than a launch takes.
constexpr size_t smallBytes = 32 << 10;

constinit KeptBlocks keptFromHeap;

size_t roundUp(size_t bytes, size_t step) { return (bytes + step - 1) / step * step; }

std::byte *alignUp(void *start, size_t alignment) {
  return static_cast<std::byte *>(start) + -reinterpret_cast<uintptr_t>(start) % alignment;
}

/// Steps through the sets of both the first-level cache, which repeat every 4 KB, and the second.
size_t nextOffset(size_t bytes) {
  static std::atomic<unsigned> count{0};
  const size_t turn = count++ % offsets;
  return bytes < hugePage ? turn * smallStep % page : turn * largeStep;
}

} // namespace

Allocation::Allocation(size_t bytes, driver::Recipient recipient) : size_(bytes) {
  if (bytes < smallBytes)
    takeSmall(recipient);
  else if (bytes < hugePage)
    takeFromHeap(recipient);
  else if (bytes < SIZE_MAX / 2)
    takePages(recipient);
  if (!data_)
    throw Error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the system cannot give {} bytes of memory",
                bytes);
  // A kernel that reads a little past the end must not find another context's bytes either.
  if (recipient.overwrites) std::memset(data_ + bytes, 0, -bytes % granule);
}

void Allocation::takeSmall(driver::Recipient recipient) {
  const size_t bytes = roundUp(size_, granule);
  if (posix_memalign(&block_.start, maxAlignment, bytes) != 0) return;
  data_ = static_cast<std::byte *>(block_.start);
  if (!recipient.overwrites) std::memset(data_, 0, bytes);
}

void Allocation::takeFromHeap(driver::Recipient recipient) {
  // With room for alignment and for any offset, so that equal buffers can take each other's.
  const size_t bytes = roundUp(size_, granule) + page;
  block_ = keptFromHeap.take(recipient.context, bytes, 2 * bytes);
  // Unlike memset, calloc leaves alone the pages that are fresh from the system.
  if (!block_.start)
    block_ = recipient.overwrites ? Block{std::malloc(bytes)}
                                  : Block{std::calloc(bytes, 1), bytes, recipient.context};
  if (block_.start) data_ = alignUp(block_.start, maxAlignment) + nextOffset(size_);
}

void Allocation::takePages(driver::Recipient recipient) {
  block_ = takeMapping((size_ + offsets * largeStep) / hugePage + 2, recipient.context);
  if (!block_.start) return;
  std::byte *start = alignUp(block_.start, hugePage);
  data_ = start + nextOffset(size_);
  madvise(start, data_ - start + size_, MADV_HUGEPAGE);
}

Allocation::~Allocation() {
  if (size_ >= hugePage)
    giveBackMapping(block_);
  else
    std::free((block_.context ? keptFromHeap.keep(block_) : block_).start);
}

} // namespace weft::cpu
