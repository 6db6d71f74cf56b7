#pragma once

#include "support/handle.h"

#include <mutex>
#include <source_location>
#include <string>
#include <type_traits>
#include <vector>

/// OpenCL without the plumbing. Everything here throws if a call fails, which fails the test.
namespace weft::test {

void check(cl_int status, std::source_location where = std::source_location::current());

/// Calls a function whose last parameter receives the status, such as clCreateBuffer.
template <class Function, class... Arguments>
auto create(Function function, const Arguments &...arguments) {
  cl_int status = CL_SUCCESS;
  auto result = function(arguments..., &status);
  check(status);
  return result;
}

/// The answer to a clGet*Info query, as in `info<cl_uint>(clGetDeviceInfo, device, NAME)`.
/// `T` may also be a `std::vector` or a `std::string`.
template <class T, class Query, class... Arguments>
T info(Query query, const Arguments &...arguments) {
  T answer{};
  size_t size = 0;
  check(query(arguments..., 0, nullptr, &size));
  if constexpr (requires { answer.resize(0); }) {
    answer.resize(size / sizeof(typename T::value_type));
    if (size) check(query(arguments..., size, answer.data(), nullptr));
    if constexpr (std::is_same_v<T, std::string>) answer.pop_back();
  } else {
    check(size == sizeof(T) ? CL_SUCCESS : CL_INVALID_VALUE);
    check(query(arguments..., size, &answer, nullptr));
  }
  return answer;
}

/// The first platform, which must be Weft.
cl_platform_id platform();
/// Its devices, of which there must be one at least.
std::vector<cl_device_id> devices();

/// A `local` pointer argument.
struct Local {
  size_t bytes;
};

/// The sizes of a launch. `local` and `offset` may be left empty.
struct Range {
  std::vector<size_t> global, local, offset;
};

/// Sets an argument from a `Buffer`, a `Local` or the bytes of any other value.
template <class T> void setArgument(cl_kernel kernel, cl_uint index, const T &value) {
  if constexpr (std::is_same_v<T, Local>)
    check(clSetKernelArg(kernel, index, value.bytes, nullptr));
  else if constexpr (std::is_same_v<T, Buffer>)
    check(clSetKernelArg(kernel, index, sizeof(cl_mem), value.address()));
  else
    check(clSetKernelArg(kernel, index, sizeof(T), &value));
}

template <class... Arguments>
void setArguments([[maybe_unused]] cl_kernel kernel, const Arguments &...arguments) {
  [[maybe_unused]] cl_uint index = 0;
  (setArgument(kernel, index++, arguments), ...);
}

/// A context and an in-order queue on one device.
class Session {
public:
  explicit Session(cl_device_id device);

  /// A program that has not been built.
  Program makeProgram(const std::string &source) const;
  /// Throws the build log on failure. If WEFT_TEST_TO_SPIRV names a command, the program is built
  /// from the SPIR-V that this makes of the source.
  Program buildProgram(const std::string &source, const std::string &options = "") const;
  std::string buildLog(cl_program program) const;
  /// The only kernel of `source`.
  Kernel buildKernel(const std::string &source, const std::string &options = "") const;
  static Kernel makeKernel(cl_program program, const std::string &name);

  Queue makeQueue(cl_command_queue_properties properties = 0) const;
  Buffer allocate(size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE, void *host = nullptr) const;

  /// A buffer with a copy of `values`.
  template <class T> Buffer makeBuffer(const std::vector<T> &values) const {
    return allocate(values.size() * sizeof(T), CL_MEM_COPY_HOST_PTR,
                    const_cast<T *>(values.data()));
  }

  /// The whole of `buffer`, after the commands in `queue`.
  template <class T> std::vector<T> read(cl_mem buffer) const {
    std::vector<T> values(info<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / sizeof(T));
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, values.size() * sizeof(T), values.data(),
                              0, nullptr, nullptr));
    return values;
  }

  /// The status of clEnqueueNDRangeKernel.
  cl_int enqueue(cl_kernel kernel, const Range &range, cl_event *event = nullptr) const;

  /// Sets the arguments, launches and waits: `run(kernel, {{1024}, {64}}, buffer, 2.0f)`.
  template <class... Arguments>
  void run(cl_kernel kernel, const Range &range, const Arguments &...arguments) const {
    setArguments(kernel, arguments...);
    launchAndWait(kernel, range);
  }

  /// The last sentence that the context's callback received.
  std::string lastMessage() const;
  /// Every one, each on a line.
  std::string messages() const;

private:
  void launchAndWait(cl_kernel kernel, const Range &range) const;

  mutable std::mutex mutex_;
  std::string lastMessage_, messages_;

public:
  cl_device_id device;
  Context context;
  Queue queue;
};

} // namespace weft::test
