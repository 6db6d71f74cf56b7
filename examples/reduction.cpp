// Sums an array as one would on a GPU, with local memory, barriers and an atomic.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

#include <cstdio>
#include <numeric>
#include <vector>

constexpr const char *source = R"(
kernel void sum(global const uint *values, uint count, local uint *partial, global uint *total) {
  uint id = get_global_id(0), lid = get_local_id(0);
  partial[lid] = id < count ? values[id] : 0;
  for (uint stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < stride) partial[lid] += partial[lid + stride];
  }
  if (lid == 0) atomic_add(total, partial[0]);
})";

int main() try {
  constexpr cl_uint count = 50'000, groupSize = 128, groups = (count + groupSize - 1) / groupSize;
  std::vector<cl_uint> values(count), total(1);
  std::iota(values.begin(), values.end(), 1);

  const cl::Buffer deviceValues(values.begin(), values.end(), /*readOnly=*/true);
  const cl::Buffer deviceTotal(total.begin(), total.end(), /*readOnly=*/false);
  const cl::Program program(std::string(source), /*build=*/true);
  cl::KernelFunctor<cl::Buffer, cl_uint, cl::LocalSpaceArg, cl::Buffer> sum(program, "sum");
  sum(cl::EnqueueArgs(cl::NDRange(groups * groupSize), cl::NDRange(groupSize)), deviceValues, count,
      cl::Local(groupSize * sizeof(cl_uint)), deviceTotal);
  cl::copy(deviceTotal, total.begin(), total.end());

  constexpr cl_uint expected = count * (count + 1) / 2;
  std::printf("reduction on %s: the sum is %u, and should be %u\n",
              cl::Platform::getDefault().getInfo<CL_PLATFORM_NAME>().c_str(), total[0], expected);
  return total[0] == expected ? 0 : 1;
} catch (const cl::Error &error) {
  std::fprintf(stderr, "%s failed with OpenCL error %d\n", error.what(), error.err());
  return 1;
}
