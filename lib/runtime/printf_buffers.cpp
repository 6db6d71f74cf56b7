#include "runtime/printf_buffers.h"

#include "runtime/device.h"
#include "weft/abi/printf_buffer.h"

#include <algorithm>

namespace weft {

size_t PrintfBuffers::budget() const {
  return std::clamp<size_t>(device_.properties().globalBytes / 64 / Device::printfBufferBytes, 2,
                            maxBuffers / 2);
}

bool PrintfBuffers::hasRoom() {
  const std::lock_guard lock(mutex_);
  return count_ - spare_.size() < budget();
}

uint32_t *PrintfBuffers::nextFlag() try {
  if (count_ >= maxBuffers) return nullptr;
  if (!flags_)
    flags_ = device_.driver().allocate(maxBuffers * sizeof(uint32_t), driver::Placement::Host,
                                       driver::weftItself);
  return reinterpret_cast<uint32_t *>(flags_->address()) + count_;
} catch (const Error &error) {
  if (error.code() != CL_MEM_OBJECT_ALLOCATION_FAILURE) throw;
  return nullptr;
}

PrintfBuffers::Loan PrintfBuffers::take() {
  const std::lock_guard lock(mutex_);
  if (spare_.empty()) {
    auto memory = device_.driver().allocate(sizeof(PrintfHeader) + Device::printfBufferBytes,
                                            driver::Placement::Device, driver::weftItself);
    spare_.push_back({std::move(memory), nextFlag()});
    ++count_;
  }
  if (Buffer &buffer = spare_.front(); !buffer.isClean) {
    const PrintfHeader header{.capacity = Device::printfBufferBytes,
                              .printed = reinterpret_cast<uint64_t>(buffer.printed)};
    device_.upload(buffer.memory->address(), &header, sizeof header);
    if (buffer.printed) *buffer.printed = 0;
  }
  Loan loan;
  loan.splice(loan.end(), spare_, spare_.begin());
  loan.front().isClean = false;
  return loan;
}

void PrintfBuffers::giveBack(Loan &loan) noexcept {
  const std::lock_guard lock(mutex_);
  spare_.splice(spare_.begin(), loan);
}

} // namespace weft
