#pragma once

#include "kept_blocks.h"
#include "weft/driver/driver.h"

namespace weft::cpu {

/// Host memory. A large block asks for huge pages, and starts at an offset from them that differs
/// from its predecessors', so that `a[i]`, `b[i]` and `c[i]` do not compete for one cache set.
class Allocation final : public driver::Memory {
public:
  /// Throws CL_MEM_OBJECT_ALLOCATION_FAILURE.
  explicit Allocation(size_t bytes, driver::Recipient recipient = driver::weftItself);
  Allocation(const Allocation &) = delete;
  ~Allocation() override;

  std::byte *data() const { return data_; }
  size_t size() const { return size_; }
  driver::Address address() const override { return reinterpret_cast<driver::Address>(data_); }

private:
  void takeSmall(driver::Recipient recipient);
  void takeFromHeap(driver::Recipient recipient);
  void takePages(driver::Recipient recipient);

  Block block_; ///< From the heap, it has no context unless it is worth keeping for one.
  std::byte *data_ = nullptr;
  size_t size_;
};

} // namespace weft::cpu
