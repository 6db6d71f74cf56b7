#include "support/session.h"

#include "support/filter.h"

#include <fmt/core.h>

#include <array>
#include <stdexcept>

namespace weft::test {

void check(cl_int status, std::source_location where) {
  if (status == CL_SUCCESS) return;
  throw std::runtime_error(
      fmt::format("{}:{}: OpenCL error {}", where.file_name(), where.line(), status));
}

cl_platform_id platform() {
  cl_platform_id first = nullptr;
  check(clGetPlatformIDs(1, &first, nullptr));
  const auto name = info<std::string>(clGetPlatformInfo, first, CL_PLATFORM_NAME);
  if (name != "Weft") throw std::runtime_error("the platform is " + name + ", not Weft");
  return first;
}

std::vector<cl_device_id> devices() {
  cl_uint count = 0;
  check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count));
  std::vector<cl_device_id> all(count);
  check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, count, all.data(), nullptr));
  return all;
}

Session::Session(cl_device_id device) : device(device) {
  const auto remember = [](const char *message, const void *, size_t, void *self) {
    auto &session = *static_cast<Session *>(self);
    const std::lock_guard lock(session.mutex_);
    session.lastMessage_ = message;
    session.messages_ += session.lastMessage_ + '\n';
  };
  context = Context(create(clCreateContext, nullptr, 1, &device, +remember, this));
  queue = makeQueue();
}

std::string Session::lastMessage() const {
  const std::lock_guard lock(mutex_);
  return lastMessage_;
}

std::string Session::messages() const {
  const std::lock_guard lock(mutex_);
  return messages_;
}

Program Session::makeProgram(const std::string &source) const {
  const char *text = source.c_str();
  return Program(create(clCreateProgramWithSource, context, 1, &text, nullptr));
}

Program Session::buildProgram(const std::string &source, const std::string &options) const {
  Program program;
  if (const char *compiler = std::getenv("WEFT_TEST_TO_SPIRV")) {
    const std::string module = filter(fmt::format("{} {}", compiler, options), source);
    program = Program(create(clCreateProgramWithIL, context, module.data(), module.size()));
  } else {
    program = makeProgram(source);
  }
  if (const cl_int status = clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr))
    throw std::runtime_error(fmt::format("build error {}:\n{}", status, buildLog(program)));
  return program;
}

std::string Session::buildLog(cl_program program) const {
  return info<std::string>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
}

Kernel Session::buildKernel(const std::string &source, const std::string &options) const {
  Kernel kernel;
  check(clCreateKernelsInProgram(buildProgram(source, options), 1, kernel.out(), nullptr));
  return kernel;
}

Kernel Session::makeKernel(cl_program program, const std::string &name) {
  return Kernel(create(clCreateKernel, program, name.c_str()));
}

Queue Session::makeQueue(cl_command_queue_properties properties) const {
  const std::array<cl_queue_properties, 3> list{CL_QUEUE_PROPERTIES, properties, 0};
  return Queue(create(clCreateCommandQueueWithProperties, context, device, list.data()));
}

Buffer Session::allocate(size_t bytes, cl_mem_flags flags, void *host) const {
  return Buffer(create(clCreateBuffer, context, flags, bytes, host));
}

cl_int Session::enqueue(cl_kernel kernel, const Range &range, cl_event *event) const {
  const auto orNull = [](const std::vector<size_t> &v) { return v.empty() ? nullptr : v.data(); };
  return clEnqueueNDRangeKernel(queue, kernel, range.global.size(), orNull(range.offset),
                                range.global.data(), orNull(range.local), 0, nullptr, event);
}

void Session::launchAndWait(cl_kernel kernel, const Range &range) const {
  Event done;
  cl_int status = enqueue(kernel, range, done.out());
  if (status == CL_SUCCESS) status = clWaitForEvents(1, done.address());
  if (status != CL_SUCCESS)
    throw std::runtime_error(fmt::format("launch error {}: {}", status, lastMessage()));
}

} // namespace weft::test
