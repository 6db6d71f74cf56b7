// New memory never shows the bytes of another context.

#include "api_test.h"
#include "pointer_extensions.h"

#include <algorithm>

namespace weft::test {
namespace {

using Isolation = DeviceTest;
WEFT_ON_EVERY_DEVICE(Isolation);

constexpr int secret = 0x5EC2E7ED;
/// On either side of the sizes at which a driver allocates in another way.
constexpr size_t sizes[] = {256, 16 << 10, 100 << 10, 1 << 20, 3 << 20};

/// Allocates memory, returns what it holds, fills it with `secret`, and releases it.
using Use = std::function<std::vector<int>(const Session &, size_t bytes)>;

void expectNoSecret(const Session &first, const Use &use) {
  const Session second(first.device);
  for (const size_t bytes : sizes) {
    for (int i = 0; i < 2; ++i) use(first, bytes);
    // What the application reads back is in the heap too.
    std::ignore = first.read<int>(first.makeBuffer(std::vector(bytes / 4, secret)));
    EXPECT_EQ(std::ranges::count(use(second, bytes), secret), 0) << bytes << " bytes";
  }
}

std::vector<int> useBuffer(const Session &session, const Buffer &buffer, size_t bytes) {
  std::vector<int> found = session.read<int>(buffer);
  check(clEnqueueFillBuffer(session.queue, buffer, &secret, 4, 0, bytes, 0, nullptr, nullptr));
  check(clFinish(session.queue));
  return found;
}

std::vector<int> usePointer(const Session &session, void *pointer, size_t bytes) {
  std::vector<int> found(bytes / 4);
  check(clEnqueueSVMMemcpy(session.queue, CL_TRUE, found.data(), pointer, bytes, 0, nullptr,
                           nullptr));
  check(clEnqueueSVMMemFill(session.queue, pointer, &secret, 4, bytes, 0, nullptr, nullptr));
  check(WEFT_CALL(clMemBlockingFreeINTEL)(session.context, pointer));
  return found;
}

TEST_P(Isolation, HoldsForBuffers) {
  expectNoSecret(*this, [](const Session &session, size_t bytes) {
    return useBuffer(session, session.allocate(bytes), bytes);
  });
}

TEST_P(Isolation, HoldsForMapsThatDiscardTheContents) {
  expectNoSecret(*this, [](const Session &session, size_t bytes) {
    const Buffer buffer = session.allocate(bytes, CL_MEM_ALLOC_HOST_PTR);
    auto *mapped =
        static_cast<int *>(create(clEnqueueMapBuffer, session.queue, buffer, CL_TRUE,
                                  CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes, 0, nullptr, nullptr));
    const std::vector<int> found(mapped, mapped + bytes / 4);
    std::fill_n(mapped, bytes / 4, secret);
    return found;
  });
}

TEST_P(Isolation, HoldsForTheLastRowOfAnImageThatIsCopiedIn) {
  // The copy ends with the last pixel, and a mapping with that row's padding.
  expectNoSecret(*this, [](const Session &session, size_t bytes) {
    const cl_image_format format{CL_R, CL_SIGNED_INT32};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 1, 1, 1, 1, bytes};
    int pixel = 0;
    const Buffer image(
        create(clCreateImage, session.context, CL_MEM_COPY_HOST_PTR, &format, &shape, &pixel));
    const std::array<size_t, 3> origin{}, region{1, 1, 1};
    size_t pitch = 0;
    auto *row = static_cast<int *>(create(clEnqueueMapImage, session.queue, image, CL_TRUE,
                                          CL_MAP_READ | CL_MAP_WRITE, origin.data(), region.data(),
                                          &pitch, nullptr, 0, nullptr, nullptr));
    const std::vector<int> found(row, row + pitch / 4);
    std::fill_n(row, pitch / 4, secret);
    return found;
  });
}

TEST_P(Isolation, HoldsForSharedVirtualMemory) {
  expectNoSecret(*this, [](const Session &session, size_t bytes) {
    return usePointer(session, clSVMAlloc(session.context, 0, bytes, 0), bytes);
  });
}

TEST_P(Isolation, HoldsForUnifiedSharedMemory) {
  for (const cl_uint type :
       {CL_MEM_TYPE_HOST_INTEL, CL_MEM_TYPE_DEVICE_INTEL, CL_MEM_TYPE_SHARED_INTEL})
    expectNoSecret(*this, [&](const Session &session, size_t bytes) {
      return usePointer(session, allocateUnified(session.context, device, type, bytes), bytes);
    });
}

TEST_P(Isolation, HoldsForLocalAndPrivateMemoryOnTheCpu) {
  if (info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU)
    GTEST_SKIP() << "a card does not clear them between kernels";
  const auto secretsSeenBy = [](const Session &session) {
    const Buffer out = session.makeBuffer(std::vector<int>(3 * 64));
    session.run(session.buildKernel(R"(
      kernel void k(global int *out, volatile local int *given, int secret) {
        volatile local int shared[64];
        volatile int own[64];
        for (int i = 0; i < 64; ++i) {
          out[3 * i] = given[i], out[3 * i + 1] = shared[i], out[3 * i + 2] = own[i];
          given[i] = shared[i] = own[i] = secret;
        }
      })"),
                {{1}, {1}}, out, Local{256}, secret);
    return std::ranges::count(session.read<int>(out), secret);
  };
  for (int i = 0; i < 4; ++i) EXPECT_EQ(secretsSeenBy(Session(device)), 0);
}

} // namespace
} // namespace weft::test
