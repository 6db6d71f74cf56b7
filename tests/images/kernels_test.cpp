#include "image_test.h"

#include <fmt/ranges.h>

#include <sys/mman.h>

#include <cmath>
#include <random>

namespace weft::test {
namespace {

using Words = std::vector<cl_uint>;
using Place = std::array<float, 4>;

using ImageKernels = ImageTest;
WEFT_ON_EVERY_DEVICE(ImageKernels);

struct Mode {
  bool normalised;
  std::string addressing;
  bool linear;
};

std::vector<Mode> definedModes() {
  std::vector<Mode> modes;
  for (const bool linear : {false, true})
    for (const std::string addressing : {"CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"})
      for (const bool normalised : {false, true})
        if (normalised || addressing.starts_with("CLAMP"))
          modes.push_back({normalised, addressing, linear});
  return modes;
}

/// The pixels that a coordinate selects on one axis, and their weights, as the specification has
/// it.
std::vector<std::pair<int, double>> select(const Mode &mode, double s, int size) {
  if (mode.addressing == "REPEAT") s -= std::floor(s);
  if (mode.addressing == "MIRRORED_REPEAT") s = std::abs(s - 2 * std::rint(s / 2));
  const double u = (mode.normalised ? s * size : s) - (mode.linear ? 0.5 : 0);
  const auto address = [&](int i) {
    if (mode.addressing == "CLAMP") return i;
    return mode.addressing == "REPEAT" ? (i + size) % size : std::clamp(i, 0, size - 1);
  };
  const int first = int(std::floor(u));
  if (!mode.linear) return {{address(first), 1}};
  return {{address(first), 1 - (u - first)}, {address(first + 1), u - first}};
}

struct Kind {
  cl_mem_object_type type;
  const char *name, *coordinates;
  Triple size;
  size_t dimensions; ///< The next coordinate, if the size has one, is the layer.
  cl_channel_type channel;

  /// The pixels count from 1.
  double sample(const Mode &mode, const Place &place) const {
    std::array<std::vector<std::pair<int, double>>, 3> taps;
    for (size_t axis = 0; axis < 3; ++axis)
      taps[axis] = axis < dimensions ? select(mode, place[axis], int(size[axis]))
                                     : select({false, "CLAMP_TO_EDGE", false},
                                              std::rint(place[axis]), int(size[axis]));
    double sum = 0;
    for (const auto &[x, a] : taps[0])
      for (const auto &[y, b] : taps[1])
        for (const auto &[z, c] : taps[2])
          if (size_t(x) < size[0] && size_t(y) < size[1] && size_t(z) < size[2])
            sum += a * b * c * double((z * size[1] + y) * size[0] + x + 1);
    return channel == CL_FLOAT ? sum : sum / 255;
  }
};

TEST_P(ImageKernels, SampleInEveryModeAsTheSpecificationSays) {
  const Kind kinds[] = {
      {CL_MEM_OBJECT_IMAGE1D, "image1d_t", "x", {5, 1, 1}, 1, CL_FLOAT},
      {CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t", "xy", {1, 4, 1}, 1, CL_UNORM_INT8},
      {CL_MEM_OBJECT_IMAGE2D, "image2d_t", "xy", {5, 3, 1}, 2, CL_UNORM_INT8},
      {CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_depth_t", "xyzw", {5, 3, 4}, 2, CL_FLOAT},
      {CL_MEM_OBJECT_IMAGE3D, "image3d_t", "xyzw", {5, 3, 4}, 3, CL_FLOAT}};
  const std::vector<Mode> modes = definedModes();
  // Sixteenths make every address exact, and fall on the edges and centres of pixels.
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  std::vector<Place> places(203);
  for (size_t i = 0; i < places.size(); ++i)
    for (float &s : places[i])
      s = float(int(random() % (i % 2 ? 28 : 150)) - (i % 2 ? 6 : 40)) / 16;
  const Buffer input = makeBuffer(places), output = allocate(modes.size() * places.size() * 4);

  for (const Kind &kind : kinds) {
    const bool isDepth = std::string_view(kind.name).ends_with("depth_t");
    std::string body;
    for (size_t i = 0; i < modes.size(); ++i)
      body += fmt::format("const sampler_t s{0} = {1} | CLK_ADDRESS_{2} | CLK_FILTER_{3};\n"
                          "out[{4} + i] = read_imagef(image, s{0}, places[i].{5}){6};\n",
                          i, int(modes[i].normalised), modes[i].addressing,
                          modes[i].linear ? "LINEAR" : "NEAREST", i * places.size(),
                          kind.coordinates, isDepth ? "" : ".x");
    const size_t pixels = kind.size[0] * kind.size[1] * kind.size[2];
    const auto reals = counting<float>(pixels, 1);
    const auto bytes = counting<cl_uchar>(pixels, 1);
    const Image image = makeImage(
        {cl_uint(isDepth ? CL_DEPTH : CL_R), kind.channel}, describe(kind.type, kind.size),
        kind.channel == CL_FLOAT ? static_cast<const void *>(reals.data()) : bytes.data());
    run(buildKernel(fmt::format("kernel void k(global float *out, global float4 *places, {} image)"
                                "{{ size_t i = get_global_id(0); {} }}",
                                kind.name, body)),
        {{places.size()}}, output, input, image);

    const auto results = read<float>(output);
    for (size_t i = 0; i < results.size(); ++i) {
      const Place &place = places[i % places.size()];
      const double expected = kind.sample(modes[i / places.size()], place);
      ASSERT_NEAR(results[i], expected, 1e-5 * expected)
          << kind.name << ", mode " << i / places.size()
          << fmt::format(", at {}", fmt::join(place, " "));
    }
  }
}

TEST_P(ImageKernels, FollowTheFormatAndTheSamplerOfEachLaunch) {
  const Kernel kernel =
      buildKernel(R"(kernel void k(global int4 *out, image2d_t image, sampler_t s) {
        out[0] = read_imagei(image, s, (int2)(-1, 0));
        out[1] = (int4)(get_image_channel_order(image), get_image_channel_data_type(image), 0, 0);
      })");
  const cl_char bytes[]{1, 2, 3, 4};
  const Buffer out = allocate(32);
  const auto answer = [&](cl_image_format format, cl_addressing_mode addressing) {
    // The sampler may go as soon as it is set.
    setArgument(
        kernel, 2,
        Sampler(create(clCreateSampler, context, CL_FALSE, addressing, CL_FILTER_NEAREST)).get());
    run(kernel, {{1}}, out, makeImage(format, {CL_MEM_OBJECT_IMAGE2D, 1, 1}, bytes));
    const Words words = read<cl_uint>(out);
    EXPECT_EQ((Words{words[4], words[5]}),
              (Words{format.image_channel_order, format.image_channel_data_type}));
    return Words(words.begin(), words.begin() + 4);
  };
  EXPECT_EQ(answer({CL_RGBA, CL_SIGNED_INT8}, CL_ADDRESS_CLAMP_TO_EDGE), (Words{1, 2, 3, 4}));
  EXPECT_EQ(answer({CL_RGBA, CL_SIGNED_INT8}, CL_ADDRESS_CLAMP), (Words{0, 0, 0, 0}));
  EXPECT_EQ(answer({CL_RG, CL_SIGNED_INT16}, CL_ADDRESS_CLAMP), (Words{0, 0, 0, 1}));
  EXPECT_EQ(answer({CL_RG, CL_SIGNED_INT16}, CL_ADDRESS_CLAMP_TO_EDGE),
            (Words{0x201, 0x403, 0, 1}));
}

TEST_P(ImageKernels, ChooseImagesAndSamplersAtRunTime) {
  const char *source = R"(
      __attribute__((noinline)) uint before(image1d_t image, sampler_t sampler) {
        return read_imageui(image, sampler, -1).x + 100 * get_image_width(image);
      }
      constant sampler_t outer = CLK_ADDRESS_CLAMP_TO_EDGE;
      kernel void k(global uint *out, image1d_t a, image1d_t b, sampler_t border) {
        sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE;
        int i = get_global_id(0);
        out[i] = i & 1 ? before(a, i & 2 ? border : edge) : before(b, i & 2 ? outer : border);
      })";
  const cl_uchar bytes[]{9, 8, 7};
  const Image a = makeCounting(CL_MEM_OBJECT_IMAGE1D, {2, 1, 1}, 5);
  const Image b = makeImage({CL_R, CL_UNSIGNED_INT8}, {CL_MEM_OBJECT_IMAGE1D, 3}, bytes);
  const Sampler border(
      create(clCreateSampler, context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST));
  Words expected;
  while (expected.size() < 256) expected.insert(expected.end(), {300, 205, 309, 200});
  for (const char *options : {"", "-cl-opt-disable"}) {
    const Buffer out = allocate(expected.size() * 4);
    run(buildKernel(source, options), {{expected.size()}}, out, a, b, border.get());
    EXPECT_EQ(read<cl_uint>(out), expected) << options;
  }
}

TEST_P(ImageKernels, SeeTheSizeOfEachKindOfImage) {
  const Buffer out = allocate(48);
  run(buildKernel(
          R"(kernel void k(global int *out, image1d_array_t a, write_only image2d_array_t b, image3d_t c) {
        vstore8((int8)(get_image_width(a), get_image_array_size(a), get_image_dim(b),
                       get_image_height(b), get_image_array_size(b), get_image_depth(c), 0), 0, out);
        vstore4(get_image_dim(c), 2, out);
      })"),
      {{1}}, out, makeCounting(CL_MEM_OBJECT_IMAGE1D_ARRAY, {16384, 2, 1}),
      makeCounting(CL_MEM_OBJECT_IMAGE2D_ARRAY, {3, 16384, 4}),
      makeCounting(CL_MEM_OBJECT_IMAGE3D, {5, 6, 2048}));
  EXPECT_EQ(read<cl_uint>(out), (Words{16384, 2, 3, 16384, 16384, 4, 2048, 0, 5, 6, 2048, 0}));
}

TEST_P(ImageKernels, StayInsideTheImageWhateverTheCoordinates) {
  // The range is rounded up, as programs do, and the image is a window in a wider one.
  constexpr size_t pitch = 80, rows = 8;
  const Buffer frame = makeBuffer(Words(pitch * rows, 0));
  const Image window =
      makeImage(wordFormat, {CL_MEM_OBJECT_IMAGE2D, 67, 5, 0, 0, pitch * 4, 0, 0, 0, {frame}});
  const Buffer wild =
      makeBuffer<float>({NAN, INFINITY, -INFINITY, 1e30f, -1e30f, -1e-30f, 3e9f, 1});
  run(buildKernel(R"(kernel void k(write_only image2d_t to, image2d_t from, global float *wild) {
        const sampler_t none = CLK_FILTER_NEAREST, repeat = 1 | CLK_ADDRESS_REPEAT;
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        float2 far = (float2)(wild[at.x % 8], wild[at.y]);
        write_imageui(to, at - (int2)(0, 1), read_imageui(from, at * 100000 - 7) +
                      read_imageui(from, none, far) + read_imageui(from, repeat, far));
      })"),
      {{128, rows}}, window,
      makeImage(wordFormat, {CL_MEM_OBJECT_IMAGE2D, 3, 3}, Words(9, 1).data()), wild);
  Words expected(pitch * rows, 0);
  for (size_t y = 0; y < 5; ++y) std::fill_n(&expected[y * pitch], 67, 3);
  EXPECT_EQ(read<cl_uint>(frame), expected);
}

TEST_P(ImageKernels, ReachPixelsBeyondFourGibibytes) {
  constexpr size_t width = 256, pitch = (size_t{1} << 31) + 64, bytes = 2 * pitch + width;
  if (!info<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY) ||
      info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) < bytes)
    GTEST_SKIP() << "the device cannot use so much of the host's memory in place";
  // Only the three rows are ever touched.
  void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(memory, MAP_FAILED);
  run(buildKernel(R"(kernel void k(write_only image2d_t image) {
        int x = get_global_id(0), y = get_global_id(1);
        write_imageui(image, (int2)(x, y), x / 2 + y);
      })"),
      {{width, 3}},
      makeImage({CL_R, CL_UNSIGNED_INT8}, {CL_MEM_OBJECT_IMAGE2D, width, 3, 0, 0, pitch}, memory,
                CL_MEM_USE_HOST_PTR));
  for (size_t y = 0; y < 3; ++y)
    for (size_t x = 0; x < width; ++x)
      ASSERT_EQ(static_cast<cl_uchar *>(memory)[y * pitch + x], x / 2 + y);
  munmap(memory, bytes);
}

TEST_P(ImageKernels, TakeAsManyImagesAsTheDeviceSays) {
  const auto count = info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_READ_IMAGE_ARGS);
  std::string parameters, sum;
  std::vector<Image> images;
  cl_uint expected = 0;
  for (cl_uint i = 0; i < count; ++i) {
    parameters += fmt::format(", image1d_t i{}", i);
    sum += fmt::format(" + {0} * read_imageui(i{0}, 1).x", i);
    images.push_back(makeCounting(CL_MEM_OBJECT_IMAGE1D, {2, 1, 1}, i));
    expected += i * (i + 1);
  }
  const Kernel kernel = buildKernel(
      fmt::format("kernel void k(global uint *out{}) {{ *out = {}; }}", parameters, sum));
  for (cl_uint i = 0; i < count; ++i) setArgument(kernel, i + 1, images[i]);
  const Buffer out = allocate(4);
  run(kernel, {{1}}, out);
  EXPECT_EQ(read<cl_uint>(out), Words{expected});
}

TEST_P(ImageKernels, SeeTheirGroupsWritesAfterABarrier) {
  const Image image = makeCounting(CL_MEM_OBJECT_IMAGE1D, {64, 1, 1});
  run(buildKernel(R"(kernel void k(read_write image1d_t image) {
        int x = get_local_id(0);
        for (int distance = 1; distance < 64; distance *= 2) {
          uint4 sum = read_imageui(image, x) + read_imageui(image, x ^ distance);
          barrier(CLK_IMAGE_MEM_FENCE);
          write_imageui(image, x, sum);
          barrier(CLK_IMAGE_MEM_FENCE);
        }
      })",
                  "-cl-std=CL3.0"),
      {{64}, {64}}, image);
  EXPECT_EQ(readImage<cl_uint>(image, {64, 1, 1}), Words(64, 63 * 64 / 2));
}

TEST_P(ImageKernels, WriteTheChannelsBesideOneThatWasNeverSet) {
  const std::array<std::pair<cl_channel_type, const char *>, 4> writes{{
      {CL_UNORM_INT8, "float4 p; p.{} = x / 255.0f; write_imagef"},
      {CL_SNORM_INT8, "float4 p; p.{} = x / 127.0f; write_imagef"},
      {CL_UNSIGNED_INT8, "uint4 p; p.{} = x; write_imageui"},
      {CL_SIGNED_INT8, "int4 p; p.{} = x; write_imagei"},
  }};
  for (const auto &[type, write] : writes)
    for (size_t unset = 0; unset < 4; ++unset) {
      const std::string statements =
          fmt::format(fmt::runtime(write), std::string("xyzw").erase(unset, 1));
      const Image image = makeImage({CL_RGBA, type}, describe(CL_MEM_OBJECT_IMAGE1D, {64, 1, 1}));
      run(buildKernel(fmt::format(R"(kernel void k(write_only image1d_t image) {{
            int x = get_global_id(0);
            {}(image, x, p);
          }})",
                                  statements)),
          {{64}}, image);
      const std::vector<cl_uchar> bytes = readImage<cl_uchar>(image, {64, 1, 1});
      for (size_t i = 0; i < bytes.size(); ++i)
        if (i % 4 != unset) ASSERT_EQ(bytes[i], i / 4) << statements;
    }
}

TEST_P(ImageKernels, AMadeUpOverloadIsABuildError) {
  const Program program = makeProgram(R"(
      float __attribute__((overloadable)) read_imagef(image2d_t, double);
      kernel void k(global float *out, image2d_t image) { *out = read_imagef(image, 1.0); })");
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_TRUE(contains(buildLog(program), "is called but not defined"));
}

TEST_P(ImageKernels, KeepTheirOtherArgumentsBesideAnIncrementOfOne) {
  const Kernel kernel = buildKernel(R"(
    kernel void run(read_only image2d_t image, global uint *out, int a, int b, int increment) {
      out[get_global_id(0) * increment] = read_imageui(image, (int2)(1, 0)).x + a + b;
    })");
  const Buffer out = makeBuffer(Words(64));
  run(kernel, {{64}}, makeCounting(CL_MEM_OBJECT_IMAGE2D, {4, 4, 1}, 3), out, 100, 20, 1);
  EXPECT_EQ(read<cl_uint>(out), Words(64, 124));
}

} // namespace
} // namespace weft::test
