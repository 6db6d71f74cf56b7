#pragma once

#include <CL/cl.h>

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace differential {

/// One way to build a kernel.
struct Build {
  const char *name = "", *options = "";
  const char *spirvLevel = nullptr; ///< If not null, Clang first makes SPIR-V with this option.
  /// On a CPU, each launch changes from quick code to the full code half way.
  bool mixesCode = false;
};

inline constexpr Build scalarBuild{"scalar", "-cl-opt-disable"}, defaultBuild{"default"},
    loudBuild{"loud-poison", "-weft-loud-poison"}, mixedBuild{.name = "mixed", .mixesCode = true};

/// A kernel that the tools outside Weft cannot turn into SPIR-V.
struct NoSpirv : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws unless `status` is success.
void require(cl_int status, const char *call);

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

/// The first device of an OpenCL platform.
class Device {
public:
  /// Takes the first platform whose name contains `platformName`, or throws.
  explicit Device(const std::string &platformName);

  bool isCpu() const;
  bool sharesSystemMemory() const;
  bool takesSpirv() const;
  /// The kernel named `run`. Throws the build log.
  Owned<cl_kernel> build(const std::string &source, const std::string &options,
                         const Build &how) const;
  /// Launches it and waits. `offset` and `local` may be null.
  void run(cl_kernel kernel, cl_uint dimensions, const size_t *offset, const size_t *global,
           const size_t *local, bool mixesCode = false) const;

  cl_device_id id = nullptr;
  Owned<cl_context> context{nullptr, clReleaseContext};
  /// The first profiles, and so gets no quick code from WEFT_QUICK_CODE=mixed.
  Owned<cl_command_queue> queue{nullptr, clReleaseCommandQueue},
      mixingQueue{nullptr, clReleaseCommandQueue};
};

/// Memory that lies against an inaccessible page at one end and guard bytes at the other, so that
/// even a read outside it is likely to show.
class GuardedMemory {
public:
  /// Its start is `skew` bytes after the page before it. With no skew, it is as near to the page
  /// after it as `alignment` allows.
  GuardedMemory(std::span<const unsigned char> contents, std::optional<size_t> skew,
                size_t alignment = 128);
  GuardedMemory(const GuardedMemory &) = delete;
  GuardedMemory &operator=(const GuardedMemory &) = delete;
  ~GuardedMemory();

  /// Makes it a buffer or a 2D image.
  cl_mem wrap(const Device &device);
  cl_mem wrap(const Device &device, const cl_image_format &format, size_t width, size_t height);

  /// What the device has left in it. Throws if it has written beside that.
  std::vector<unsigned char> read(const Device &device, const std::string &name) const;

  std::span<unsigned char> bytes;

private:
  std::span<unsigned char> pages_;
  Owned<cl_mem> object_{nullptr, clReleaseMemObject};
  std::optional<std::array<size_t, 3>> imageSize_;
};

/// Throws a sentence that names the first element, of `stride` bytes, that differs.
void compare(std::span<const unsigned char> actual, std::span<const unsigned char> expected,
             const std::string &name, size_t stride);

} // namespace differential
