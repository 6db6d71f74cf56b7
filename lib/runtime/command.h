#pragma once

#include "runtime/device.h"

namespace weft {

/// The work behind an event. It holds what it uses, and is destroyed before the event completes.
class Command {
public:
  virtual ~Command() = default;

  /// For error messages.
  virtual std::string_view name() const = 0;
  /// For the timeline: the bytes that a transfer moves, and the range of a launch in words.
  virtual size_t bytes() const { return 0; }
  virtual std::string_view range() const { return {}; }
  /// Called as it is enqueued on an asynchronous device, before all that follow.
  virtual void plan(Queue & /*queue*/, bool /*isBlocking*/) {}
  /// False if `issue` does the work itself, which must then wait for its dependencies to complete.
  virtual bool usesStream(const Device & /*device*/) const { return true; }
  /// False if it should wait until it is due: for its code, or for memory that its dependencies
  /// hold.
  virtual bool canIssueNow(const Device & /*device*/) const { return true; }
  /// Awaits its code and brings its buffers to the device, which does not count towards its own
  /// time.
  virtual void gather(Device & /*device*/) {}
  /// Whether it has failed because its code could not be generated.
  virtual bool lacksCode() const { return false; }
  /// Gives the work to the stream.
  virtual void issue(Device &device, driver::Stream &stream) = 0;
  /// Called once the stream has done it.
  virtual void finish() {}
};

} // namespace weft
