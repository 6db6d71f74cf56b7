#include "host_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>

namespace weft::cuda {
namespace {

using driver::Address;

struct PinnedRanges {
  std::mutex mutex;
  std::map<Address, Address> ends; ///< By start.
};

// Never destroyed, since the application's exit handlers may still call OpenCL.
PinnedRanges &pinned = *new PinnedRanges;

class HostCopy final : public driver::Memory {
public:
  HostCopy(Card &card, size_t bytes) : card_(card), pages_(std::make_unique<Pages>(card, bytes)) {}

  ~HostCopy() override {
    for (const auto &[start, end] : pages_->windows) removePinned(start);
    if (const size_t bytes = pages_->bytes; !pages_->windows.empty())
      card_.disposal.whenIdle([pages = pages_.release()] { delete pages; }, bytes);
  }

  Address address() const override { return reinterpret_cast<Address>(pages_->start); }

  void expectMapping(size_t offset, size_t bytes) override {
    if (bytes < smallestWindow || !std::exchange(hasBeenMapped_, true)) return;
    const size_t page = getpagesize();
    const Address start = (address() + offset) / page * page;
    const Address end = (address() + offset + bytes + page - 1) / page * page;
    // CUDA refuses to pin a page twice, and to copy across two windows.
    std::map<Address, Address> &windows = pages_->windows;
    if (const auto above = windows.lower_bound(end);
        above != windows.begin() && std::prev(above)->second > start)
      return;

    const Card::Scope scope(card_);
    const auto window = windows.emplace(start, end).first;
    if (call::cuMemHostRegister.attempt(reinterpret_cast<void *>(start), end - start,
                                        hostRegisterPortable) == CUDA_SUCCESS)
      addPinned(start, end - start);
    else
      windows.erase(window);
  }

private:
  static constexpr size_t smallestWindow = size_t{256} << 10;

  struct Pages {
    Pages(Card &card, size_t bytes)
        : card(card), bytes(bytes),
          start(mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
      if (start == MAP_FAILED)
        throw Error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "cannot allocate {} bytes of host memory",
                    bytes);
      madvise(start, bytes, MADV_HUGEPAGE);
    }
    Pages(const Pages &) = delete;
    ~Pages() {
      for (const auto &[first, end] : windows)
        card.release(call::cuMemHostUnregister, reinterpret_cast<void *>(first));
      munmap(start, bytes);
    }

    Card &card;
    size_t bytes;
    void *start;
    std::map<Address, Address> windows; ///< The end of each pinned range, by its start.
  };

  Card &card_;
  std::unique_ptr<Pages> pages_;
  bool hasBeenMapped_ = false;
};

} // namespace

void addPinned(Address start, size_t bytes) {
  const std::lock_guard lock(pinned.mutex);
  pinned.ends[start] = start + bytes;
}

void removePinned(Address start) noexcept {
  const std::lock_guard lock(pinned.mutex);
  pinned.ends.erase(start);
}

bool isPinned(Address start, size_t bytes) {
  const std::lock_guard lock(pinned.mutex);
  const auto above = pinned.ends.upper_bound(start);
  return above != pinned.ends.begin() && start + bytes <= std::prev(above)->second;
}

std::unique_ptr<driver::Memory> allocateHostCopy(Card &card, size_t bytes) {
  return std::make_unique<HostCopy>(card, bytes);
}

} // namespace weft::cuda
