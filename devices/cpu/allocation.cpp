#include "allocation.h"

#include "mappings.h"
#include "weft/error.h"

#include <sys/mman.h>

#include <atomic>
#include <cstdlib>

namespace weft::cpu {
namespace {

/// Kernels that write a little past a buffer's end get away with it on GPUs, which allocate in
/// units at least as large. Here they would damage the application's heap.
constexpr size_t granule = 256;
constexpr size_t offsets = 16, smallStep = size_t{5} * 256, largeStep = smallStep + 4096;

/// Steps through the sets of both the first-level cache, which repeat every 4 KB, and the second.
size_t nextOffset(size_t bytes) {
  static std::atomic<unsigned> count{0};
  if (bytes < 32 << 10) return 0;
  const size_t turn = count++ % offsets;
  return bytes < hugePage ? turn * smallStep % 4096 : turn * largeStep;
}

} // namespace

Allocation::Allocation(size_t bytes) : size_(bytes) {
  const size_t offset = nextOffset(bytes);
  if (bytes < hugePage) {
    if (posix_memalign(&block_, maxAlignment, offset + (bytes + granule - 1) / granule * granule) ==
        0)
      data_ = static_cast<std::byte *>(block_) + offset;
  } else if (bytes < SIZE_MAX / 2) {
    // With room for alignment and for any offset, so that equal buffers can take each other's.
    mappedPages_ = (bytes + offsets * largeStep) / hugePage + 2;
    block_ = takeMapping(mappedPages_);
    if (block_) {
      std::byte *start =
          static_cast<std::byte *>(block_) + -reinterpret_cast<uintptr_t>(block_) % hugePage;
      madvise(start, offset + bytes, MADV_HUGEPAGE);
      data_ = start + offset;
    }
  }
  if (!data_)
    throw Error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the system cannot give {} bytes of memory",
                bytes);
}

Allocation::~Allocation() {
  if (mappedPages_)
    giveBackMapping(block_, mappedPages_);
  else
    std::free(block_);
}

} // namespace weft::cpu
