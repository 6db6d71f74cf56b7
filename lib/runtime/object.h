#pragma once

#include "weft/support/error.h"

#include <atomic>
#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

namespace weft {

/// The entry points, for the ICD loader. `lib/api` defines it.
struct DispatchTable;
extern const DispatchTable dispatchTable;

/// What every handle points to.
struct HandleHeader {
  const DispatchTable *dispatch = &dispatchTable;
  void *loaderData = nullptr; ///< Version 2 of cl_khr_icd gives this slot to the loader.
  volatile uint64_t tag = 0;  ///< Volatile, so that a destructor's store to it is kept.
};

/// The handle of a `T`. `Invalid` is the code for a handle that is not one.
template <class T, cl_int Invalid> struct Handle : HandleHeader {
  using Owner = T;
  static constexpr cl_int invalidCode = Invalid;
  static constexpr uint64_t liveTag = 0x5765'6674'0000'0000 - Invalid;
};

class Platform;
class Device;
class Context;
class Queue;
class Buffer;
class Sampler;
class Program;
class Kernel;
class Event;

} // namespace weft

// NOLINTBEGIN(bugprone-reserved-identifier): Khronos's names
struct _cl_platform_id : weft::Handle<weft::Platform, CL_INVALID_PLATFORM> {};
struct _cl_device_id : weft::Handle<weft::Device, CL_INVALID_DEVICE> {};
struct _cl_context : weft::Handle<weft::Context, CL_INVALID_CONTEXT> {};
struct _cl_command_queue : weft::Handle<weft::Queue, CL_INVALID_COMMAND_QUEUE> {};
struct _cl_mem : weft::Handle<weft::Buffer, CL_INVALID_MEM_OBJECT> {};
struct _cl_sampler : weft::Handle<weft::Sampler, CL_INVALID_SAMPLER> {};
struct _cl_program : weft::Handle<weft::Program, CL_INVALID_PROGRAM> {};
struct _cl_kernel : weft::Handle<weft::Kernel, CL_INVALID_KERNEL> {};
struct _cl_event : weft::Handle<weft::Event, CL_INVALID_EVENT> {};
// NOLINTEND(bugprone-reserved-identifier)

namespace weft {

/// The base of everything that the application has a handle to. The owner has a `noun`.
///
/// The application's references are counted apart from the holds that keep the object alive, so
/// an extra release is an error and cannot take an object from under a command.
template <class Raw> class Object : public Raw {
public:
  using T = typename Raw::Owner;

  Object() { this->tag = Raw::liveTag; }
  Object(const Object &) = delete;
  Object &operator=(const Object &) = delete;

  static bool isValid(const Raw *handle) { return handle && handle->tag == Raw::liveTag; }

  static T &from(Raw *handle, cl_int code = Raw::invalidCode) {
    if (isValid(handle)) return static_cast<T &>(*handle);
    if (!handle) throw Error(code, "the {} is null", T::noun);
    throw Error(code, "{} is not a live {}", static_cast<const void *>(handle), T::noun);
  }

  Raw *handle() const { return const_cast<Object *>(this); }

  cl_uint references() const { return references_; }
  /// Gives the application a reference.
  Raw *retain() {
    if (references_++ == 0) hold();
    return this;
  }
  void release() {
    cl_uint count = references_;
    do {
      if (count == 0) throw Error(Raw::invalidCode, "the {} has already been released", T::noun);
    } while (!references_.compare_exchange_weak(count, count - 1));
    if (count > 1) return;
    static_cast<T *>(this)->abandon();
    drop();
  }
  /// Called when the application has given up its last reference. An owner may hide it.
  void abandon() {}

  void hold() { holds_.fetch_add(1, std::memory_order_relaxed); }
  bool tryHold() {
    for (size_t count = holds_; count > 0;)
      if (holds_.compare_exchange_weak(count, count + 1)) return true;
    return false;
  }
  void drop() {
    if (holds_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete static_cast<T *>(this);
  }

protected:
  ~Object() { this->tag = 0; }

private:
  std::atomic<cl_uint> references_{0};
  std::atomic<size_t> holds_{0};
};

/// Keeps an `Object` alive.
template <class T> class Ref {
public:
  Ref() = default;
  Ref(T &object) : object_(&object) { object.hold(); }
  Ref(const Ref &other) : object_(other.object_) {
    if (object_) object_->hold();
  }
  Ref(Ref &&other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref &operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_) object_->drop();
  }

  /// Null if the object's destructor has begun.
  static Ref ifAlive(T &object) {
    Ref result;
    if (object.tryHold()) result.object_ = &object;
    return result;
  }

  T *get() const { return object_; }
  T *operator->() const { return object_; }
  T &operator*() const { return *object_; }
  explicit operator bool() const { return object_; }

private:
  T *object_ = nullptr;
};

template <class T, class... Arguments> Ref<T> make(Arguments &&...arguments) {
  return *new T(std::forward<Arguments>(arguments)...);
}

/// Calls the application's functions when it is destroyed, the newest first. As an object's first
/// member, it does so after the object's resources are freed.
template <class Raw> class DestructorCallbacks {
public:
  using Function = void(CL_CALLBACK *)(Raw *, void *);

  explicit DestructorCallbacks(Raw *handle) : handle_(handle) {}
  ~DestructorCallbacks() {
    for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry)
      entry->first(handle_, entry->second);
  }

  void add(Function function, void *data) {
    const std::lock_guard lock(mutex_);
    entries_.emplace_back(function, data);
  }

private:
  Raw *handle_;
  std::mutex mutex_;
  std::vector<std::pair<Function, void *>> entries_;
};

} // namespace weft
