// Computes y = a * x + y on the first OpenCL device, and checks it on the host.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

#include <cstdio>
#include <numeric>
#include <vector>

constexpr const char *source = R"(
kernel void saxpy(float a, global const float *x, global float *y) {
  size_t i = get_global_id(0);
  y[i] += a * x[i];
})";

int main() try {
  constexpr size_t count = 1'000'003;
  std::vector<float> x(count), y(count, 1);
  std::iota(x.begin(), x.end(), 0);

  const cl::Buffer deviceX(x.begin(), x.end(), /*readOnly=*/true);
  const cl::Buffer deviceY(y.begin(), y.end(), /*readOnly=*/false);
  const cl::Program program(std::string(source), /*build=*/true);
  cl::KernelFunctor<float, cl::Buffer, cl::Buffer> saxpy(program, "saxpy");
  saxpy(cl::EnqueueArgs(cl::NDRange(count)), 3, deviceX, deviceY);
  cl::copy(deviceY, y.begin(), y.end());

  // These whole numbers are all exact in a float.
  size_t wrong = 0;
  for (size_t i = 0; i < count; ++i) wrong += y[i] != 3 * x[i] + 1;
  std::printf("saxpy on %s, %s: %zu of %zu results are right\n",
              cl::Platform::getDefault().getInfo<CL_PLATFORM_NAME>().c_str(),
              cl::Device::getDefault().getInfo<CL_DEVICE_NAME>().c_str(), count - wrong, count);
  return wrong ? 1 : 0;
} catch (const cl::Error &error) {
  std::fprintf(stderr, "%s failed with OpenCL error %d\n", error.what(), error.err());
  return 1;
}
