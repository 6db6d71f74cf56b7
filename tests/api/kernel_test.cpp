#include "api/api_test.h"

#include <CL/cl_ext.h>

namespace weft::test {
namespace {

class Kernels : public DeviceTest {
protected:
  template <class T> T groupInfo(cl_kernel kernel, cl_kernel_work_group_info name) const {
    return info<T>(clGetKernelWorkGroupInfo, kernel, device, name);
  }
};
WEFT_ON_EVERY_DEVICE(Kernels);

TEST_P(Kernels, TakeScalarsAndVectorsOfEverySize) {
  const Buffer out = allocate(8 * sizeof(double));
  cl_long16 wide{};
  wide.s[15] = -(cl_long{1} << 40);
  run(buildKernel("kernel void k(char a, double b, short c, float3 d, uchar2 e, long16 f, uint g,"
                  "              global double *out) {"
                  "  out[0] = a; out[1] = b; out[2] = c; out[3] = d.x; out[4] = d.z;"
                  "  out[5] = e.y; out[6] = f.sf; out[7] = g; }"),
      {{1}}, cl_char{-3}, 0.1, cl_short{-300}, cl_float3{{1, 2, 3}}, cl_uchar2{{1, 200}}, wide,
      4'000'000'000U, out);
  EXPECT_EQ(read<double>(out), (std::vector<double>{-3, 0.1, -300, 1, 3, 200, -0x1p40, 4e9}));
}

TEST_P(Kernels, GiveEachWorkItemItsOwnCopyOfAStruct) {
  struct Record {
    cl_char tag;
    cl_float4 vector;
    std::array<cl_int, 200> table;
  } record{7, {{1, 2, 3, 4}}, {}};
  std::iota(record.table.begin(), record.table.end(), 0);
  const Buffer out = allocate(200 * sizeof(int));
  run(buildKernel("typedef struct { char tag; float4 vector; int table[200]; } Record;"
                  "kernel void k(char pad, Record r, global int *out) {"
                  "  size_t i = get_global_id(0);"
                  "  r.table[(i + 1) % 200] = -1;"
                  "  out[i] = r.tag + (int)r.vector.w + r.table[i]; }"),
      {{200}}, cl_char{}, record, out);
  EXPECT_EQ(read<int>(out), counting(200, 11));
}

TEST_P(Kernels, GetSeparateAlignedLocalMemoryForEachArgument) {
  const Buffer out = allocate(256 * sizeof(int));
  run(buildKernel("kernel void k(local char *a, local int4 *b, global int *out) {"
                  "  local int own[8];"
                  "  size_t i = get_local_id(0), j = 7 - i;"
                  "  if (i < 3) a[i] = 1;"
                  "  b[j] = (int4)(j); own[j] = get_group_id(0) * 8;"
                  "  barrier(CLK_LOCAL_MEM_FENCE);"
                  "  out[get_global_id(0)] = a[i % 3] + b[i].x + own[i] + (size_t)b % 16; }"),
      {{256}, {8}}, Local{3}, Local{128}, out);
  EXPECT_EQ(read<int>(out), counting(256, 1));
}

TEST_P(Kernels, TakeConstantAndNullBuffers) {
  const Kernel kernel = buildKernel("kernel void k(constant int *c, global int *a, global int *b,"
                                    "  global int *out) { *out = *c + !a + !b; }");
  const Buffer out = allocate(4), constants = makeBuffer(std::vector{40});
  setArguments(kernel, constants, Buffer(), out, out);
  check(clSetKernelArg(kernel, 2, sizeof(cl_mem), nullptr));
  run(kernel, {{1}});
  EXPECT_EQ(read<int>(out), std::vector{42});
}

TEST_P(Kernels, SeeTheirOwnWritesThroughOverlappingArguments) {
  const Kernel kernel = buildKernel("kernel void k(global int *a, global int *b, global int *out) {"
                                    "  *a = 1; *b = 2; *out = *a; }");
  const Buffer whole = allocate(256), out = allocate(4);
  const Buffer low = subBuffer(whole, 0, 128), high = subBuffer(whole, 128, 128);
  run(kernel, {{1}}, low, high, out);
  EXPECT_EQ(read<int>(out), std::vector{1});
  run(kernel, {{1}}, whole, whole, out);
  EXPECT_EQ(read<int>(out), std::vector{2});
  store(queue, out, 0);
  run(kernel, {{1}}, low, whole, out);
  EXPECT_EQ(read<int>(out), std::vector{2});
}

TEST_P(Kernels, UseTheArgumentsThatTheyHadWhenEnqueuedOrCloned) {
  const Kernel kernel = buildKernel("kernel void k(global int *out, int i) { out[i] = i; }");
  const Buffer out = makeBuffer(std::vector(3, -1));
  const Event gate(create(clCreateUserEvent, context));
  check(clEnqueueBarrierWithWaitList(queue, 1, gate.address(), nullptr));
  setArguments(kernel, out, 0);
  const Kernel clone(create(clCloneKernel, kernel));
  for (const int i : {1, 2}) {
    setArgument(kernel, 1, i);
    check(enqueue(kernel, {{1}}));
  }
  check(enqueue(clone, {{1}}));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(read<int>(out), counting<int>(3));
}

TEST_P(Kernels, RefuseBadArgumentsByName) {
  const Kernel kernel = buildKernel("kernel void k(global int *data, local int *tile, int n) {}");
  const cl_long wide = 0;
  EXPECT_EQ(clSetKernelArg(kernel, 3, 4, &wide), CL_INVALID_ARG_INDEX);
  EXPECT_EQ(clSetKernelArg(kernel, 0, 4, &wide), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(kernel, 0, sizeof(cl_mem), queue.address()), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(kernel, 1, 8, &wide), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(kernel, 1, 0, nullptr), isOpenCl31() ? CL_SUCCESS : CL_INVALID_ARG_SIZE);
  EXPECT_EQ(clSetKernelArg(kernel, 2, 4, nullptr), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(kernel, 2, 8, &wide), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(lastMessage(), "clSetKernelArg: argument 2 ('n') of kernel 'k' takes 4 bytes (int), "
                           "but arg_size is 8 (CL_INVALID_ARG_SIZE)");

  Buffer data = allocate(4);
  setArguments(kernel, data, Local{4});
  EXPECT_EQ(enqueue(kernel, {{1}}), CL_INVALID_KERNEL_ARGS);
  EXPECT_TRUE(contains(lastMessage(), "argument 2 ('n') of kernel 'k' has not been set"));
  setArguments(kernel, data, Local{SIZE_MAX}, 1);
  EXPECT_EQ(enqueue(kernel, {{1}}), CL_OUT_OF_RESOURCES);
  setArguments(kernel, data, Local{4});
  data.reset();
  EXPECT_EQ(enqueue(kernel, {{1}}), CL_INVALID_KERNEL_ARGS);
  EXPECT_TRUE(contains(lastMessage(), "has been released"));
}

TEST_P(Kernels, MayUseAllOfTheDevicesLocalMemory) {
  const auto bytes = info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE);
  const Kernel kernel =
      buildKernel("kernel void k(local char *a, local char *b, int last, global char *out) {"
                  "  a[0] = 1; b[last] = 2; barrier(CLK_LOCAL_MEM_FENCE); *out = *a + b[last]; }");
  const Buffer out = allocate(1);
  run(kernel, {{1}}, Local{1}, Local{bytes - 1}, int(bytes - 2), out);
  EXPECT_EQ(read<char>(out), std::vector<char>{3});
  setArguments(kernel, Local{2});
  EXPECT_EQ(enqueue(kernel, {{1}}), CL_OUT_OF_RESOURCES);
}

TEST_P(Kernels, DescribeThemselves) {
  const Kernel kernel =
      buildKernel("kernel __attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(float4)))"
                  "void k(global const float *restrict in, local int *tile, global float *out) {"
                  "  local float own[64]; own[get_local_id(0)] = *in; barrier(CLK_LOCAL_MEM_FENCE);"
                  "  *out = own[get_local_id(1)]; }",
                  "-cl-kernel-arg-info");
  EXPECT_EQ(info<std::string>(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME), "k");
  EXPECT_EQ(info<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS), 3U);
  EXPECT_EQ(info<std::string>(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES),
            "reqd_work_group_size(4,2,1) vec_type_hint(float4)");
  EXPECT_EQ(groupInfo<std::vector<size_t>>(kernel, CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
            (std::vector<size_t>{4, 2, 1}));
  setArgument(kernel, 1, Local{100});
  EXPECT_GE(groupInfo<cl_ulong>(kernel, CL_KERNEL_LOCAL_MEM_SIZE), 356U);

  EXPECT_EQ(info<std::string>(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_NAME), "in");
  EXPECT_EQ(info<std::string>(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_NAME), "float*");
  EXPECT_EQ(info<cl_bitfield>(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
            CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
  EXPECT_EQ(info<cl_uint>(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
            CL_KERNEL_ARG_ADDRESS_LOCAL);
}

TEST_P(Kernels, RunInTheGroupsThatAreSuggestedForThem) {
  const auto suggest = reinterpret_cast<clGetKernelSuggestedLocalWorkSizeKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(platform(), "clGetKernelSuggestedLocalWorkSizeKHR"));
  const Program program = buildProgram(
      "#define REPORT { for (int d = 0; d < 3; ++d) atomic_max(out + d, get_local_size(d)); }\n"
      "kernel void loose(global uint *out) REPORT "
      "kernel __attribute__((reqd_work_group_size(4, 3, 1))) void fixed(global uint *out) REPORT");
  for (const auto &[name, global] : std::vector<std::pair<const char *, std::vector<size_t>>>{
           {"loose", {4096}}, {"loose", {1009}}, {"loose", {12, 64, 3}}, {"fixed", {16, 9}}}) {
    const Kernel kernel = makeKernel(program, name);
    const Buffer out = makeBuffer(std::vector<int>(3));
    run(kernel, {global}, out);
    std::vector<size_t> local(3, 1);
    check(suggest(queue, kernel, global.size(), nullptr, global.data(), local.data()));
    EXPECT_EQ(read<cl_uint>(out), std::vector<cl_uint>(local.begin(), local.end())) << global[0];
  }
}

TEST_P(Kernels, MayBeFunctionsOfTheHostsThatGetPointersForBuffers) {
  struct Arguments {
    int factor;
    int *values, *none;
  } arguments{3, nullptr, &arguments.factor};
  const Buffer whole = makeBuffer(counting<int>(64)), half = subBuffer(whole, 128, 128);
  const std::array<cl_mem, 2> buffers{half, nullptr};
  std::array<const void *, 2> places{static_cast<void *>(&arguments.values),
                                     static_cast<void *>(&arguments.none)};
  const auto scale = [](void *block) {
    const auto &[factor, values, none] = *static_cast<Arguments *>(block);
    for (int i = 0; i < 32 && !none; ++i) values[i] *= factor;
  };
  const Kernel increment = buildKernel(incrementSource);
  setArguments(increment, whole);
  check(enqueue(increment, {{64}}));
  check(clEnqueueNativeKernel(queue, scale, &arguments, sizeof arguments, 2, buffers.data(),
                              places.data(), 0, nullptr, nullptr));
  arguments.factor = 0;
  check(enqueue(increment, {{64}}));
  std::vector<int> expected(64);
  for (int i = 0; i < 64; ++i) expected[i] = (i + 1) * (i < 32 ? 1 : 3) + 1;
  EXPECT_EQ(read<int>(whole), expected);
}

TEST_P(Kernels, PrintByTheTimeThatTheyComplete) {
  const Kernel kernel = buildKernel(
      R"(kernel void k() { printf("%s %d %.1v2hlf\n", "id", (int)get_global_id(0), (float2)(1, 2)); })");
  testing::internal::CaptureStdout();
  run(kernel, {{1}, {}, {7}});
  run(kernel, {{1}, {}, {8}});
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "id 7 1.0,2.0\nid 8 1.0,2.0\n");
}

TEST_P(Kernels, TakeALocalArgumentOfNoBytesFromOpenCl31) {
  if (!isOpenCl31()) GTEST_SKIP() << "the platform is OpenCL 3.0";
  const Buffer out = allocate(4);
  run(buildKernel(R"(kernel void k(local int *none, local int *some, global int *out) {
                       some[get_local_id(0)] = 6;
                       barrier(CLK_LOCAL_MEM_FENCE);
                       *out = some[0] + some[1];
                     })"),
      {{2}, {2}}, Local{0}, Local{8}, out);
  EXPECT_EQ(read<int>(out)[0], 12);
  run(buildKernel("kernel void k(local int *none, global int *out) { *out = 1; }"), {{1}}, Local{0},
      out);
  EXPECT_EQ(read<int>(out)[0], 1);
}

} // namespace
} // namespace weft::test
