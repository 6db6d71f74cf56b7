#include "device.h"

#include <fmt/ranges.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>

namespace differential {
namespace {

constexpr unsigned char guard = 0xa5;
const size_t pageBytes = sysconf(_SC_PAGESIZE);

std::string toSpirv(const std::string &source, const std::string &options) {
  const std::unique_ptr<FILE, int (*)(FILE *)> input(std::tmpfile(), std::fclose);
  if (!input || std::fputs(source.c_str(), input.get()) < 0 || std::fseek(input.get(), 0, SEEK_SET))
    throw std::runtime_error("cannot write a temporary file");
  setenv("TO_SPIRV", WEFT_TO_SPIRV, 1);
  // NOLINTNEXTLINE(bugprone-command-processor): the command holds only the tester's own words
  FILE *output = popen(
      fmt::format("\"$TO_SPIRV\" {} </dev/fd/{} 2>/dev/null", options, fileno(input.get())).c_str(),
      "r");
  std::string words;
  for (int byte = 0; output && (byte = std::fgetc(output)) != EOF;) words.push_back(char(byte));
  if (!output || pclose(output) != 0)
    throw NoSpirv("Clang and the translator make no SPIR-V of it");
  return words;
}

} // namespace

void require(cl_int status, const char *call) {
  if (status != CL_SUCCESS) throw std::runtime_error(fmt::format("{} returned {}", call, status));
}

Device::Device(const std::string &platformName) {
  std::array<cl_platform_id, 16> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    std::array<char, 256> name{};
    if (platform) clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
    if (!platform || std::string_view(name.data()).find(platformName) == std::string::npos)
      continue;
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr), "clGetDeviceIDs");
    cl_int status = CL_SUCCESS;
    context.reset(clCreateContext(nullptr, 1, &id, nullptr, nullptr, &status));
    require(status, "clCreateContext");
    const cl_queue_properties profiles[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    queue.reset(clCreateCommandQueueWithProperties(context.get(), id, profiles, &status));
    require(status, "clCreateCommandQueueWithProperties");
    mixingQueue.reset(clCreateCommandQueueWithProperties(context.get(), id, nullptr, &status));
    require(status, "clCreateCommandQueueWithProperties");
    return;
  }
  throw std::runtime_error(fmt::format("no OpenCL platform is named '{}'", platformName));
}

bool Device::isCpu() const {
  cl_device_type type = 0;
  clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
  return type & CL_DEVICE_TYPE_CPU;
}

bool Device::sharesSystemMemory() const {
  cl_device_svm_capabilities capabilities = 0;
  clGetDeviceInfo(id, CL_DEVICE_SVM_CAPABILITIES, sizeof capabilities, &capabilities, nullptr);
  return capabilities & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
}

bool Device::takesSpirv() const {
  size_t size = 0;
  clGetDeviceInfo(id, CL_DEVICE_ILS_WITH_VERSION, 0, nullptr, &size);
  return size > 0;
}

Owned<cl_kernel> Device::build(const std::string &source, const std::string &options,
                               const Build &how) const {
  cl_int status = CL_SUCCESS;
  Owned<cl_program> program(nullptr, clReleaseProgram);
  if (how.spirvLevel) {
    const std::string words = toSpirv(source, options + " " + how.spirvLevel);
    program.reset(clCreateProgramWithIL(context.get(), words.data(), words.size(), &status));
  } else {
    const char *text = source.c_str();
    program.reset(clCreateProgramWithSource(context.get(), 1, &text, nullptr, &status));
  }
  if (!program) throw std::runtime_error(fmt::format("does not build: error {}", status));
  const std::string all = fmt::format("-w {} {}", options, how.options);
  if (clBuildProgram(program.get(), 1, &id, all.c_str(), nullptr, nullptr) != CL_SUCCESS) {
    size_t size = 0;
    clGetProgramBuildInfo(program.get(), id, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::vector<char> log(size + 1);
    clGetProgramBuildInfo(program.get(), id, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    throw std::runtime_error(fmt::format("does not build: {}", log.data()));
  }
  return {clCreateKernel(program.get(), "run", nullptr), clReleaseKernel};
}

void Device::run(cl_kernel kernel, cl_uint dimensions, const size_t *offset, const size_t *global,
                 const size_t *local, bool mixesCode) const {
  cl_command_queue chosen = (mixesCode ? mixingQueue : queue).get();
  require(clEnqueueNDRangeKernel(chosen, kernel, dimensions, offset, global, local, 0, nullptr,
                                 nullptr),
          "clEnqueueNDRangeKernel");
  require(clFinish(chosen), "clFinish");
}

GuardedMemory::GuardedMemory(std::span<const unsigned char> contents, std::optional<size_t> skew,
                             size_t alignment) {
  const size_t usable = (contents.size() / pageBytes + 2) * pageBytes;
  void *mapping =
      mmap(nullptr, usable + 2 * pageBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  pages_ = {static_cast<unsigned char *>(mapping) + pageBytes, usable};
  mprotect(pages_.data(), usable, PROT_READ | PROT_WRITE);
  std::ranges::fill(pages_, guard);
  bytes = pages_.subspan(skew.value_or((usable - contents.size()) / alignment * alignment),
                         contents.size());
  std::ranges::copy(contents, bytes.begin());
}

GuardedMemory::~GuardedMemory() {
  object_.reset();
  munmap(pages_.data() - pageBytes, pages_.size() + 2 * pageBytes);
}

cl_mem GuardedMemory::wrap(const Device &device) {
  cl_int status = CL_SUCCESS;
  if (!object_)
    object_.reset(clCreateBuffer(device.context.get(), CL_MEM_USE_HOST_PTR, bytes.size(),
                                 bytes.data(), &status));
  require(status, "clCreateBuffer");
  return object_.get();
}

cl_mem GuardedMemory::wrap(const Device &device, const cl_image_format &format, size_t width,
                           size_t height) {
  imageSize_ = {width, height, 1};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, width, height};
  cl_int status = CL_SUCCESS;
  object_.reset(clCreateImage(device.context.get(), CL_MEM_USE_HOST_PTR, &format, &shape,
                              bytes.data(), &status));
  require(status, "clCreateImage");
  return object_.get();
}

std::vector<unsigned char> GuardedMemory::read(const Device &device,
                                               const std::string &name) const {
  std::vector<unsigned char> contents(bytes.begin(), bytes.end());
  const size_t origin[3]{};
  if (imageSize_)
    require(clEnqueueReadImage(device.queue.get(), object_.get(), CL_TRUE, origin,
                               imageSize_->data(), 0, 0, contents.data(), 0, nullptr, nullptr),
            "clEnqueueReadImage");
  else if (object_)
    require(clEnqueueReadBuffer(device.queue.get(), object_.get(), CL_TRUE, 0, contents.size(),
                                contents.data(), 0, nullptr, nullptr),
            "clEnqueueReadBuffer");
  const auto guards = std::count(pages_.data(), bytes.data(), guard) +
                      std::count(bytes.data() + bytes.size(), pages_.data() + pages_.size(), guard);
  if (guards != std::ssize(pages_) - std::ssize(bytes))
    throw std::runtime_error(fmt::format("memory beside {} was written", name));
  return contents;
}

void compare(std::span<const unsigned char> actual, std::span<const unsigned char> expected,
             const std::string &name, size_t stride) {
  const auto differing = std::ranges::mismatch(actual, expected).in1;
  if (differing == actual.end()) return;
  const size_t first = (differing - actual.begin()) / stride;
  const auto hex = [&](std::span<const unsigned char> bytes) {
    const auto element = bytes.subspan(first * stride, stride);
    return fmt::format("{:02x}", fmt::join(element.rbegin(), element.rend(), ""));
  };
  throw std::runtime_error(
      fmt::format("{}[{}] is 0x{}, not 0x{}", name, first, hex(actual), hex(expected)));
}

} // namespace differential
