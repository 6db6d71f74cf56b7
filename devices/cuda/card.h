#pragma once

#include "disposal.h"
#include "library.h"

#include <atomic>
#include <mutex>
#include <vector>

namespace weft::cuda {

/// Handles that have been used and can be used again, which is much cheaper than making new ones.
template <class Handle> class HandlePool {
public:
  /// Null if there is none.
  Handle take() {
    const std::lock_guard lock(mutex_);
    if (handles_.empty()) return nullptr;
    const Handle handle = handles_.back();
    handles_.pop_back();
    return handle;
  }

  /// False if there are enough already.
  bool keep(Handle handle) noexcept {
    const std::lock_guard lock(mutex_);
    if (handles_.size() == handles_.capacity()) return false;
    handles_.push_back(handle);
    return true;
  }

  explicit HandlePool(size_t limit) { handles_.reserve(limit); }

private:
  std::mutex mutex_;
  std::vector<Handle> handles_;
};

/// One GPU and its primary context, which is retained at first need and never released.
class Card {
public:
  explicit Card(int ordinal) { call::cuDeviceGet(&device_, ordinal); }

  CUdevice device() const { return device_; }
  size_t attribute(CUdevice_attribute which) const;

  /// Makes the card's context current on this thread for a while, and then puts back what the
  /// application had. A stream capture of the application's neither stops Weft nor is spoilt by it.
  class Scope {
  public:
    explicit Scope(Card &card);
    Scope(const Scope &) = delete;
    ~Scope();

  private:
    CUstreamCaptureMode captureMode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
  };

  /// Frees a handle, for a destructor. If that fails, it was destroyed with the context.
  template <class Handle>
  void release(const EntryPoint<CUresult(Handle)> &function, Handle handle) noexcept try {
    const Scope scope(*this);
    function(handle);
  } catch (const std::exception &) { // NOLINT(bugprone-empty-catch)
  }

  Disposal disposal;
  HandlePool<CUstream> spareStreams{16};
  HandlePool<CUevent> spareEvents{4096}, spareTimedEvents{4096};

private:
  CUcontext context();

  CUdevice device_ = 0;
  std::mutex mutex_;
  std::atomic<CUcontext> context_{nullptr};
};

} // namespace weft::cuda
