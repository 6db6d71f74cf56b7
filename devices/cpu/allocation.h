#pragma once

#include "weft/driver.h"

namespace weft::cpu {

/// Host memory. A large block asks for huge pages, and starts at an offset from them that differs
/// from its predecessors', so that `a[i]`, `b[i]` and `c[i]` do not compete for one cache set.
class Allocation final : public driver::Memory {
public:
  /// Throws CL_MEM_OBJECT_ALLOCATION_FAILURE.
  explicit Allocation(size_t bytes);
  Allocation(const Allocation &) = delete;
  ~Allocation() override;

  std::byte *data() const { return data_; }
  size_t size() const { return size_; }
  driver::Address address() const override { return reinterpret_cast<driver::Address>(data_); }

private:
  void *block_ = nullptr;
  size_t mappedPages_ = 0; ///< Zero if the block is from the heap.
  std::byte *data_ = nullptr;
  size_t size_;
};

} // namespace weft::cpu
