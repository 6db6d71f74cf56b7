#pragma once

#include <CL/cl.h>

#include <utility>

namespace weft::test {

/// Owns one reference to an OpenCL object, and converts to its handle.
template <class Raw, cl_int (*Release)(Raw)> class Handle {
public:
  Handle() = default;
  explicit Handle(Raw raw) : raw_(raw) {}
  Handle(Handle &&other) noexcept : raw_(std::exchange(other.raw_, nullptr)) {}
  Handle &operator=(Handle &&other) noexcept {
    std::swap(raw_, other.raw_);
    return *this;
  }
  ~Handle() { reset(); }

  operator Raw() const { return raw_; }
  Raw get() const { return raw_; }
  /// A list of this one handle.
  const Raw *address() const { return &raw_; }
  /// Where a call may store a new reference.
  Raw *out() {
    reset();
    return &raw_;
  }
  void reset() {
    if (raw_) Release(std::exchange(raw_, nullptr));
  }

private:
  Raw raw_ = nullptr;
};

using Context = Handle<cl_context, clReleaseContext>;
using Queue = Handle<cl_command_queue, clReleaseCommandQueue>;
using Buffer = Handle<cl_mem, clReleaseMemObject>;
using Program = Handle<cl_program, clReleaseProgram>;
using Kernel = Handle<cl_kernel, clReleaseKernel>;
using Event = Handle<cl_event, clReleaseEvent>;

} // namespace weft::test
