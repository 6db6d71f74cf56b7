#pragma once

#include "runtime/object.h"
#include "runtime/printf_buffers.h"
#include "runtime/staging.h"

namespace weft {

class Device : public Object<_cl_device_id> {
public:
  static constexpr std::string_view noun = "device";
  static constexpr size_t printfBufferBytes = size_t{4} << 20;

  Device(std::string selector, std::unique_ptr<driver::Device> driver)
      : selector_(std::move(selector)), driver_(std::move(driver)) {}
  /// A sub-device. `partitionType` is the property list that made it.
  Device(Device &parent, std::string selector, std::unique_ptr<driver::Device> driver,
         std::vector<cl_device_partition_property> partitionType)
      : parent_(parent), partitionType_(std::move(partitionType)), selector_(std::move(selector)),
        driver_(std::move(driver)) {}

  /// Null for a root device.
  Device *parent() const { return parent_.get(); }
  const std::vector<cl_device_partition_property> &partitionType() const { return partitionType_; }
  /// Its name in WEFT_DEVICES, such as `cpu:0`.
  const std::string &selector() const { return selector_; }
  const driver::Properties &properties() const { return driver_->properties(); }
  driver::Device &driver() const { return *driver_; }

  /// Copies outside any queue, and waits for the end.
  void copyNow(const driver::Copy &copy) const;
  /// Gives the device bytes of the host's before any later command can see their place. It may not
  /// wait for the copy, but `from` can be used again at once.
  void upload(driver::Address to, const void *from, size_t bytes) const;

  Staging &staging() const { return staging_; }
  PrintfBuffers &printfBuffers() const { return printfBuffers_; }

private:
  Ref<Device> parent_;
  std::vector<cl_device_partition_property> partitionType_;
  std::string selector_;
  std::unique_ptr<driver::Device> driver_;
  mutable Staging staging_{*driver_};
  mutable PrintfBuffers printfBuffers_{*this};
};

/// The time that profiling and the timer queries report.
inline cl_ulong nanoseconds(driver::Clock::time_point time = driver::Clock::now()) {
  return std::chrono::nanoseconds(time.time_since_epoch()).count();
}

} // namespace weft
