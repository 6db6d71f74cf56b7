#include "device.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <span>
#include <stdexcept>

namespace differential {
namespace {

void require(cl_int status, const char *call) {
  if (status != CL_SUCCESS) throw std::runtime_error(fmt::format("{} returned {}", call, status));
}

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

class GuardedBuffer {
public:
  GuardedBuffer(cl_context context, const Bytes &contents, bool atEnd) : size_(contents.size()) {
    const size_t padded = (size_ + alignment - 1) / alignment * alignment;
    const size_t usable = (padded / page_ + 2) * page_;
    void *mapping =
        mmap(nullptr, usable + 2 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    pages_ = {static_cast<unsigned char *>(mapping) + page_, usable};
    mprotect(pages_.data(), usable, PROT_READ | PROT_WRITE);
    std::ranges::fill(pages_, guard);
    start_ = atEnd ? usable - padded : 0;
    std::ranges::copy(contents, &pages_[start_]);
    cl_int status = CL_SUCCESS;
    memory = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, size_, &pages_[start_], &status);
    require(status, "clCreateBuffer");
  }
  GuardedBuffer(const GuardedBuffer &) = delete;
  GuardedBuffer &operator=(const GuardedBuffer &) = delete;
  ~GuardedBuffer() {
    clReleaseMemObject(memory);
    munmap(pages_.data() - page_, pages_.size() + 2 * page_);
  }

  bool guardsAreIntact() const {
    const auto intact = [](auto bytes) {
      return std::ranges::count(bytes, guard) == std::ssize(bytes);
    };
    return intact(pages_.first(start_)) && intact(pages_.subspan(start_ + size_));
  }

  cl_mem memory = nullptr;

private:
  static constexpr size_t alignment = 128;
  static constexpr unsigned char guard = 0xa5;
  size_t page_ = sysconf(_SC_PAGESIZE), size_, start_ = 0;
  std::span<unsigned char> pages_;
};

/// Throws a sentence that names the first wrong element.
void compare(const Bytes &actual, const Bytes &expected, const std::string &name, size_t stride) {
  if (actual == expected) return;
  const size_t first = (std::ranges::mismatch(actual, expected).in1 - actual.begin()) / stride;
  const auto hex = [&](const Bytes &bytes) {
    const auto element = std::span(bytes).subspan(first * stride, stride);
    return fmt::format("{:02x}", fmt::join(element.rbegin(), element.rend(), ""));
  };
  throw std::runtime_error(
      fmt::format("{}[{}] is 0x{}, not 0x{}", name, first, hex(actual), hex(expected)));
}

} // namespace

Device::Device(const std::string &platformName) {
  std::array<cl_platform_id, 16> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    std::array<char, 256> name{};
    if (platform) clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
    if (!platform || std::string_view(name.data()).find(platformName) == std::string::npos)
      continue;
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr), "clGetDeviceIDs");
    cl_int status = CL_SUCCESS;
    context_ = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &status);
    require(status, "clCreateContext");
    queue_ = clCreateCommandQueueWithProperties(context_, device_, nullptr, &status);
    require(status, "clCreateCommandQueueWithProperties");
    return;
  }
  throw std::runtime_error(fmt::format("no OpenCL platform is named '{}'", platformName));
}

Device::~Device() {
  clReleaseCommandQueue(queue_);
  clReleaseContext(context_);
}

void Device::checkLaunch(cl_kernel kernel, const Test &test, size_t index) const {
  const Program &program = test.program;
  const Launch &launch = program.launches[index];
  std::map<int, GuardedBuffer> buffers;
  cl_uint position = 0;
  for (const int id : program.kernel().parameters) {
    const Variable &variable = program.variables[id];
    const auto set = [&](size_t size, const void *value) {
      require(clSetKernelArg(kernel, position++, size, value), "clSetKernelArg");
    };
    if (!variable.type.isPointer) {
      set(launch.arguments.at(id).size(), launch.arguments.at(id).data());
    } else if (variable.type.space == Space::Local) {
      set(program.sizeOf(variable.type.element()) * variable.extent, nullptr);
    } else {
      const int owner = variable.aliasOf < 0 ? id : variable.aliasOf;
      const Bytes &contents = launch.arguments.at(owner);
      const auto buffer =
          buffers.try_emplace(owner, context_, contents, contents[0] % 3 != 0).first;
      set(sizeof(cl_mem), &buffer->second.memory);
    }
  }
  require(clEnqueueNDRangeKernel(
              queue_, kernel, program.dimensions, launch.offset.data(), launch.global.data(),
              launch.hasLocalSize ? launch.local.data() : nullptr, 0, nullptr, nullptr),
          "clEnqueueNDRangeKernel");
  require(clFinish(queue_), "clFinish");

  for (const auto &[id, expected] : test.expected[index]) {
    const Variable &variable = program.variables[id];
    Bytes actual(expected.size());
    require(clEnqueueReadBuffer(queue_, buffers.at(id).memory, CL_TRUE, 0, actual.size(),
                                actual.data(), 0, nullptr, nullptr),
            "clEnqueueReadBuffer");
    compare(actual, expected, variable.name, program.sizeOf(variable.type.element()));
    if (!buffers.at(id).guardsAreIntact())
      throw std::runtime_error(fmt::format("memory beside {} was written", variable.name));
  }
}

std::optional<std::string> Device::check(const Test &test, const char *options) const {
  const std::string source = print(test.program);
  const char *text = source.c_str();
  const Owned<cl_program> program(clCreateProgramWithSource(context_, 1, &text, nullptr, nullptr),
                                  clReleaseProgram);
  if (clBuildProgram(program.get(), 1, &device_, options, nullptr, nullptr) != CL_SUCCESS) {
    size_t size = 0;
    clGetProgramBuildInfo(program.get(), device_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::vector<char> log(size + 1);
    clGetProgramBuildInfo(program.get(), device_, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    return fmt::format("does not build: {}", log.data());
  }
  const Owned<cl_kernel> kernel(clCreateKernel(program.get(), "run", nullptr), clReleaseKernel);
  for (size_t launch = 0; launch < test.program.launches.size(); ++launch) {
    try {
      checkLaunch(kernel.get(), test, launch);
    } catch (const std::runtime_error &error) {
      return fmt::format("is wrong: in launch {}, {}", launch + 1, error.what());
    }
  }
  return std::nullopt;
}

} // namespace differential
