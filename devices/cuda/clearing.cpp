#include "clearing.h"

namespace weft::cuda {

void Clearing::start(driver::Address address, size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (!stream_) call::cuStreamCreate(&stream_, streamNonBlocking);
  if (!latest_) call::cuEventCreate(&latest_, eventDisableTiming);
  call::cuMemsetD8Async(address, 0, bytes, stream_);
  if (const CUresult result = call::cuEventRecord.attempt(latest_, stream_)) {
    call::cuStreamSynchronize.attempt(stream_); // Nothing else could wait for it.
    call::cuEventRecord.check(result);
  }
  ++started_;
}

void Clearing::addWait(CUstream stream, uint64_t &seen) {
  const std::lock_guard lock(mutex_);
  if (call::cuEventQuery.attempt(latest_) == CUDA_SUCCESS)
    ended_ = started_.load();
  else
    call::cuStreamWaitEvent(stream, latest_, 0);
  seen = started_;
}

void Clearing::finish() {
  if (started_ != ended_) call::cuStreamSynchronize(stream_);
}

} // namespace weft::cuda
