// The runtime and the compiler follow the target that `third_driver.cpp` describes.

#include "api/api_test.h"

#include <CL/cl_ext.h>

namespace weft::test {
namespace {

class ThirdTarget : public testing::Test, public Session {
protected:
  ThirdTarget() : Session(devices().front()) {}

  void SetUp() override {
    ASSERT_EQ(ask<std::string>(CL_DEVICE_NAME), "A third target")
        << "CTest sets the variables that these tests need";
  }

  template <class T> T ask(cl_device_info name) const {
    return info<T>(clGetDeviceInfo, device, name);
  }

  /// The log of a build that must fail.
  std::string refusalOf(cl_program program) const {
    EXPECT_EQ(clBuildProgram(program, 1, &device, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
    return buildLog(program);
  }

  /// The same for a binary that was made for the CPU.
  std::string refusalOfBinary(const std::string &source) const {
    const Program built = cpu.buildProgram(source);
    size_t size = info<size_t>(clGetProgramInfo, built, CL_PROGRAM_BINARY_SIZES);
    std::vector<unsigned char> bytes(size);
    const unsigned char *start = bytes.data();
    check(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof start, static_cast<void *>(&start),
                           nullptr));
    return refusalOf(
        Program(create(clCreateProgramWithBinary, context, 1, &device, &size, &start, nullptr)));
  }

  static constexpr cl_image_format format{CL_RGBA, CL_FLOAT};
  static constexpr cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 4, 4};
  const Session cpu{devices().back()};
};

TEST_F(ThirdTarget, RunsSubGroupsOf64WhereTheCpuHas16) {
  constexpr auto source = "kernel void k(global uint *x) { x[get_global_id(0)] = 1000 * "
                          "get_max_sub_group_size() + sub_group_scan_inclusive_add(1u); }";
  EXPECT_EQ(ask<std::vector<size_t>>(CL_DEVICE_SUB_GROUP_SIZES_INTEL), std::vector<size_t>{64});
  // The two share a cache and a back end, so each must get its own code.
  for (const auto &[session, size] : {std::pair<const Session *, cl_uint>(this, 64), {&cpu, 16}}) {
    const Kernel kernel = session->buildKernel(source, "-cl-std=CL3.0");
    const Buffer x = session->makeBuffer(std::vector<cl_uint>(256));
    session->run(kernel, {{256}, {128}}, x);
    std::vector<cl_uint> expected(256);
    for (cl_uint i = 0; i < 256; ++i) expected[i] = 1000 * size + i % size + 1;
    EXPECT_EQ(session->read<cl_uint>(x), expected);
    const size_t items = 128;
    EXPECT_EQ(info<size_t>(clGetKernelSubGroupInfo, kernel, session->device,
                           CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, sizeof items, &items),
              items / size);
  }
}

TEST_F(ThirdTarget, RunsWorkGroupFunctionsInItsLargestGroup) {
  const auto items = ask<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE);
  const Buffer x = makeBuffer(std::vector<cl_uint>(items));
  run(buildKernel("kernel void k(global uint *x) { x[get_global_id(0)] = "
                  "work_group_scan_exclusive_add(1u); }",
                  "-cl-std=CL3.0"),
      {{items}, {items}}, x);
  EXPECT_EQ(read<cl_uint>(x), counting<cl_uint>(items));
}

TEST_F(ThirdTarget, RefusesOtherSubGroupSizes) {
  EXPECT_TRUE(contains(
      refusalOf(makeProgram("__attribute__((intel_reqd_sub_group_size(16))) kernel void k() {}")),
      "requires sub-groups of 16, but the device has: 64"));
}

TEST_F(ThirdTarget, ReportsNoImagesAndNoDoubles) {
  for (const cl_device_info name :
       {CL_DEVICE_IMAGE_SUPPORT, CL_DEVICE_MAX_READ_IMAGE_ARGS, CL_DEVICE_MAX_SAMPLERS,
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE,
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE})
    EXPECT_EQ(ask<cl_uint>(name), 0U) << name;
  EXPECT_EQ(ask<size_t>(CL_DEVICE_IMAGE2D_MAX_WIDTH), 0U);
  EXPECT_EQ(ask<cl_device_fp_config>(CL_DEVICE_DOUBLE_FP_CONFIG), 0U);

  std::string names = ask<std::string>(CL_DEVICE_EXTENSIONS) +
                      info<std::string>(clGetPlatformInfo, platform(), CL_PLATFORM_EXTENSIONS);
  for (const auto &feature : ask<std::vector<cl_name_version>>(CL_DEVICE_OPENCL_C_FEATURES))
    names += feature.name;
  EXPECT_TRUE(contains(names, "cl_khr_fp16"));
  EXPECT_FALSE(contains(names, "image"));
  EXPECT_FALSE(contains(names, "fp64"));
}

TEST_F(ThirdTarget, GivesKernelsNoMacrosForThem) {
  constexpr auto source = R"(
    kernel void k(global int *x) {
    #if defined __IMAGE_SUPPORT__ || defined __opencl_c_images || defined cl_khr_fp64
      *x = 1;
    #else
      *x = sizeof(1.0);
    #endif
    })";
  for (const char *options : {"", "-cl-std=CL3.0"}) {
    const Buffer x = makeBuffer(std::vector{0});
    run(buildKernel(source, options), {{1}}, x);
    EXPECT_EQ(read<int>(x), std::vector{4}) << options;
  }
}

TEST_F(ThirdTarget, RefusesKernelsThatUseThemFromSourceOrABinary) {
  constexpr auto image = "kernel void k(read_only image2d_t a, global int *x) { *x = 1; }";
  constexpr auto real = "kernel void k(global double *x) { *x += 1; }";
  EXPECT_TRUE(contains(refusalOf(makeProgram(image)), "image"));
  EXPECT_TRUE(contains(refusalOf(makeProgram(real)), "double"));
  EXPECT_TRUE(contains(refusalOfBinary(image), "uses images, which the device lacks"));
  EXPECT_TRUE(contains(refusalOfBinary(real), "uses doubles, which the device lacks"));
}

TEST_F(ThirdTarget, MakesNoImagesOrSamplers) {
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(clCreateImage(context, 0, &format, &shape, nullptr, &status), nullptr);
  EXPECT_EQ(status, CL_INVALID_OPERATION);
  EXPECT_TRUE(contains(lastMessage(), "no device of the context supports images"));
  EXPECT_EQ(clCreateSamplerWithProperties(context, nullptr, &status), nullptr);
  EXPECT_EQ(status, CL_INVALID_OPERATION);
  cl_uint formats = 1;
  check(clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_IMAGE2D, 0, nullptr, &formats));
  EXPECT_EQ(formats, 0U);
}

TEST_F(ThirdTarget, LeavesImagesToTheCpuInAContextOfBoth) {
  const Context both(create(clCreateContext, nullptr, 2, devices().data(), nullptr, nullptr));
  const Buffer image(create(clCreateImage, both, 0, &format, &shape, nullptr));
  for (cl_device_id one : devices()) {
    const Queue own(create(clCreateCommandQueueWithProperties, both, one, nullptr));
    const size_t origin[3] = {}, region[] = {1, 1, 1};
    std::array<float, 4> pixel{};
    EXPECT_EQ(clEnqueueReadImage(own, image, CL_TRUE, origin, region, 0, 0, pixel.data(), 0,
                                 nullptr, nullptr),
              one == device ? CL_INVALID_OPERATION : CL_SUCCESS);
  }
}

} // namespace
} // namespace weft::test
