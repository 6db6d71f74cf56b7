#pragma once

#include "weft/driver/driver.h"

#include <list>
#include <mutex>

namespace weft {

class Device;

/// The printf buffers in a device's own memory. Each launch in a stream has one to itself, so none
/// loses output to another. The host touches a buffer only if it has been printed to.
class PrintfBuffers {
public:
  struct Buffer {
    std::unique_ptr<driver::Memory> memory; ///< A `PrintfHeader` and its records.
    uint32_t *printed;                      ///< The header's, or null if no memory can be pinned.
    bool isClean = false;                   ///< Its header says that it is empty.
  };
  /// A list of one, so that giving it back allocates nothing.
  using Loan = std::list<Buffer>;

  explicit PrintfBuffers(const Device &device) : device_(device) {}

  /// False if the buffers on loan are all that the device should spend. `take` works even then.
  bool hasRoom();
  Loan take();
  void giveBack(Loan &loan) noexcept;

private:
  static constexpr size_t maxBuffers = 256;

  size_t budget() const;
  uint32_t *nextFlag();

  const Device &device_;
  std::mutex mutex_;
  std::list<Buffer> spare_;
  size_t count_ = 0;
  std::unique_ptr<driver::Memory> flags_;
};

} // namespace weft
