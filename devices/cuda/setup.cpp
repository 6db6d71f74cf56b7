#include "setup.h"

namespace weft::cuda {

CUstream Setup::stream() {
  if (!stream_) call::cuStreamCreate(&stream_, streamNonBlocking);
  return stream_;
}

CUresult Setup::allocate(CUdeviceptr &address, size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (!pool_) {
    call::cuDeviceTotalMem(&maxIdleBytes_, card_.device());
    maxIdleBytes_ /= 8;
    const CUmemPoolProps properties{.allocType = allocationTypePinned,
                                    .location = {locationTypeDevice, card_.device()}};
    call::cuMemPoolCreate(&pool_, &properties);
    // Otherwise it would give up its idle memory whenever the application waits for a stream.
    uint64_t never = UINT64_MAX;
    call::cuMemPoolSetAttribute(pool_, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &never);
  }
  const CUresult result = call::cuMemAllocFromPoolAsync.attempt(&address, bytes, pool_, stream());
  if (result != CUDA_SUCCESS) return result;
  ++started_;
  peakBytes_ = std::max(peakBytes_, liveBytes_ += bytes);
  return result;
}

void Setup::free(CUdeviceptr address, size_t bytes) {
  const std::lock_guard lock(mutex_);
  call::cuMemFreeAsync(address, stream_);
  liveBytes_ -= bytes;
  if (peakBytes_ - liveBytes_ > maxIdleBytes_) shrinkTo(maxIdleBytes_ / 2);
}

void Setup::shrink() {
  const std::lock_guard lock(mutex_);
  if (pool_) shrinkTo(0);
}

/// A pool gives up only the memory whose freeing the host has seen end. No kernel is in the way.
void Setup::shrinkTo(size_t idleBytes) {
  call::cuStreamSynchronize(stream_);
  call::cuMemPoolTrimTo(pool_, liveBytes_ + idleBytes);
  peakBytes_ = std::min(peakBytes_, liveBytes_ + idleBytes);
}

void Setup::clear(driver::Address address, size_t bytes) {
  const std::lock_guard lock(mutex_);
  call::cuMemsetD8Async(address, 0, bytes, stream());
  ++started_;
}

void Setup::upload(driver::Address to, const std::shared_ptr<const std::byte> &from, size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (!sources_.empty()) isIdle();
  sources_.push_back(from);
  call::cuMemcpyHtoDAsync(to, from.get(), bytes, stream());
  ++started_;
}

bool Setup::isIdle() {
  if (call::cuStreamQuery.attempt(stream_) != CUDA_SUCCESS) return false;
  ended_ = started_.load();
  sources_.clear();
  return true;
}

void Setup::addWait(CUstream stream, uint64_t &seen) {
  const std::lock_guard lock(mutex_);
  if (!isIdle()) {
    if (!latest_) call::cuEventCreate(&latest_, eventDisableTiming);
    if (recorded_ != started_) call::cuEventRecord(latest_, stream_);
    recorded_ = started_;
    call::cuStreamWaitEvent(stream, latest_, 0);
  }
  seen = started_;
}

void Setup::finish() {
  if (started_ != ended_) call::cuStreamSynchronize(stream_);
}

} // namespace weft::cuda
