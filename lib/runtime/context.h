#pragma once

#include "runtime/device.h"
#include "runtime/device_addresses.h"
#include "runtime/log.h"
#include "runtime/pending_reads.h"
#include "runtime/scheduler.h"
#include "runtime/shared_memory.h"

#include <algorithm>

namespace weft {

class Context : public Object<_cl_context> {
public:
  static constexpr std::string_view noun = "context";
  using Notify = decltype(Listener::function);

  Context(std::vector<Device *> devices, std::vector<cl_context_properties> properties,
          Notify notify, void *notifyData)
      : devices_(std::move(devices)), properties_(std::move(properties)), notify_(notify),
        notifyData_(notifyData) {
    for (Device *device : devices_) held_.emplace_back(*device);
  }

  const std::vector<Device *> &devices() const { return devices_; }
  const std::vector<cl_context_properties> &properties() const { return properties_; }
  /// For `driver::Recipient`.
  uint64_t number() const { return number_; }
  Scheduler &scheduler() { return scheduler_; }
  SharedMemory &sharedMemory() { return sharedMemory_; }
  const SharedMemory &sharedMemory() const { return sharedMemory_; }
  DeviceAddresses &deviceAddresses() { return deviceAddresses_; }
  PendingReads &pendingReads() { return pendingReads_; }

  void addQueue(Queue &queue);
  void removeQueue(Queue &queue);
  /// Whether it has several queues, or one that is out of order.
  bool mayOverlapCommands();
  /// Waits for the commands that its queues have now.
  void finishQueues();

  /// One of its devices, or CL_INVALID_DEVICE.
  Device &device(cl_device_id handle) const {
    Device &device = Device::from(handle);
    if (std::ranges::count(devices_, &device)) return device;
    throw Error(CL_INVALID_DEVICE, "device {} is not in the context", device.selector());
  }

  /// Returns `object`, or throws CL_INVALID_CONTEXT if it belongs to another context.
  template <class T> T &own(T &object) const {
    if (&object.context() == this) return object;
    throw Error(CL_INVALID_CONTEXT, "the {} belongs to another context", T::noun);
  }

  Listener listener() const { return {notify_, notifyData_}; }

  /// Under WEFT_VERIFY, held for the whole of each command on an asynchronous device.
  std::mutex turnOnCards;
  DestructorCallbacks<_cl_context> destructorCallbacks{this};

private:
  static inline std::atomic<uint64_t> count{0};
  uint64_t number_ = ++count;
  std::vector<Device *> devices_;
  std::vector<Ref<Device>> held_;
  std::vector<cl_context_properties> properties_;
  Notify notify_;
  void *notifyData_;
  Scheduler scheduler_;
  SharedMemory sharedMemory_{number_};
  DeviceAddresses deviceAddresses_;
  PendingReads pendingReads_;
  std::mutex queuesMutex_;
  std::vector<Queue *> queues_;
};

} // namespace weft
