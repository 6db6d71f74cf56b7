// The CPU works on the application's memory where it is, at any alignment.

#include "api_test.h"
#include "pointer_extensions.h"

#include <cstring>

namespace weft::test {
namespace {

class Alignment : public DeviceTest {
protected:
  static constexpr size_t floats = 1024, bytes = floats * sizeof(float);
  static constexpr size_t skews[] = {1, 4, 16, 64};

  void SetUp() override {
    if (!info<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY))
      GTEST_SKIP() << "the device works on copies of its own";
  }

  /// Memory that counts from 0, `skew` bytes past a multiple of 128.
  char *countingAt(size_t skew) {
    std::memcpy(&memory_[skew], counting<float>(floats).data(), bytes);
    return &memory_[skew];
  }

  static std::vector<float> valuesAt(const char *start) {
    std::vector<float> values(floats);
    std::memcpy(values.data(), start, bytes);
    return values;
  }

  /// It adds 1 to each element, and stores the address that it sees.
  Kernel increment(const std::string &options = "") const {
    return buildKernel(R"(kernel void k(global ulong *address, global float16 *x) {
                            x[get_global_id(0)] += 1;
                            *address = (ulong)x; })",
                       options);
  }

  void expectIncremented(cl_kernel kernel, const char *start) {
    const Buffer address = allocate(sizeof(cl_ulong));
    run(kernel, {{floats / 16}}, address);
    EXPECT_EQ(read<const char *>(address).front(), static_cast<const void *>(start));
    EXPECT_EQ(valuesAt(start), counting<float>(floats, 1));
  }

private:
  alignas(128) std::array<char, 128 + 128 + bytes> memory_{};
};
WEFT_ON_EVERY_DEVICE(Alignment);

TEST_P(Alignment, OfABufferDoesNotMatter) {
  for (const char *options : {"", "-cl-opt-disable"})
    for (const Kernel kernel = increment(options); const size_t skew : skews) {
      char *start = countingAt(skew);
      const Buffer buffer = allocate(bytes, CL_MEM_USE_HOST_PTR, start);
      setArgument(kernel, 1, buffer);
      expectIncremented(kernel, start);
    }
}

TEST_P(Alignment, OfASubBufferWithADeviceAddressDoesNotMatter) {
  for (const Kernel kernel = increment(); const size_t skew : skews) {
    char *start = countingAt(128 + skew);
    const Buffer whole(create(clCreateBufferWithProperties, context, addressProperty,
                              CL_MEM_USE_HOST_PTR, 128 + bytes, start - 128));
    const Buffer part = subBuffer(whole, 128, bytes);
    setArgument(kernel, 1, part);
    expectIncremented(kernel, start);
  }
}

TEST_P(Alignment, OfAPointerDoesNotMatter) {
  for (const Kernel kernel = increment(); const size_t skew : skews)
    for (const auto set : {clSetKernelArgSVMPointer, WEFT_CALL(clSetKernelArgMemPointerINTEL)}) {
      const char *start = countingAt(skew);
      check(set(kernel, 1, start));
      expectIncremented(kernel, start);
    }
}

TEST_P(Alignment, OfAnImageDoesNotMatter) {
  const Kernel kernel = buildKernel(R"(kernel void k(read_write image1d_t image) {
      write_imagef(image, (int)get_global_id(0), read_imagef(image, (int)get_global_id(0)) + 1); })",
                                    "-cl-std=CL3.0");
  for (const size_t skew : skews) {
    char *start = countingAt(skew);
    const cl_image_format format{CL_RGBA, CL_FLOAT};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE1D, floats / 4};
    run(kernel, {{floats / 4}},
        Buffer(create(clCreateImage, context, CL_MEM_USE_HOST_PTR, &format, &shape, start)));
    EXPECT_EQ(valuesAt(start), counting<float>(floats, 1));
  }
}

TEST_P(Alignment, DoesNotLoseTheWritesOfOverlappingArguments) {
  char *start = countingAt(16);
  const Buffer whole = allocate(bytes, CL_MEM_USE_HOST_PTR, start);
  const Kernel kernel = buildKernel(R"(kernel void k(global float8 *even, global float8 *odd) {
      even[2 * get_global_id(0)] += 1;
      odd[2 * get_global_id(0) + 1] += 1; })");
  run(kernel, {{floats / 16}}, whole, subBuffer(whole, 0, bytes));
  EXPECT_EQ(valuesAt(start), counting<float>(floats, 1));
}

} // namespace
} // namespace weft::test
