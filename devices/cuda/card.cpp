#include "card.h"

namespace weft::cuda {

size_t Card::attribute(CUdevice_attribute which) const {
  int value = 0;
  call::cuDeviceGetAttribute(&value, which, device_);
  return value;
}

CUcontext Card::context() {
  if (CUcontext context = context_) return context;
  const std::lock_guard lock(mutex_);
  CUcontext context = context_;
  if (!context) call::cuDevicePrimaryCtxRetain(&context, device_);
  return context_ = context;
}

Card::Scope::Scope(Card &card) {
  call::cuThreadExchangeStreamCaptureMode(&captureMode_);
  try {
    call::cuCtxPushCurrent(card.context());
  } catch (const std::exception &) {
    call::cuThreadExchangeStreamCaptureMode.attempt(&captureMode_);
    throw;
  }
}

Card::Scope::~Scope() {
  CUcontext popped = nullptr;
  call::cuCtxPopCurrent.attempt(&popped);
  call::cuThreadExchangeStreamCaptureMode.attempt(&captureMode_);
}

} // namespace weft::cuda
