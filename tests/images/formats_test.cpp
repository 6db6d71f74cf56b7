// Every format that the device lists, against the specification's conversion rules.

#include "image_test.h"

#include <CL/cl_half.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <map>
#include <random>

namespace weft::test {
namespace {

using Bytes = std::vector<unsigned char>;

/// Enough for every level of a byte, and no multiple of a vector.
constexpr size_t width = 259;

double toSrgb(double c) { return c < 0.0031308 ? 12.92 * c : 1.055 * std::pow(c, 1 / 2.4) - 0.055; }
double fromSrgb(double c) { return c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4); }

struct Format {
  struct Type {
    size_t bytes;
    const char *suffix;
    double lowest = 0, highest = 0; ///< Of the stored integer.
  };

  explicit Format(cl_image_format format) : format(format) {
    static const std::map<cl_uint, Type> types{{CL_UNORM_INT8, {1, "f", 0, 255}},
                                               {CL_UNORM_INT16, {2, "f", 0, 65535}},
                                               {CL_SNORM_INT8, {1, "f", -128, 127}},
                                               {CL_SNORM_INT16, {2, "f", -32768, 32767}},
                                               {CL_UNSIGNED_INT8, {1, "ui", 0, 255}},
                                               {CL_UNSIGNED_INT16, {2, "ui", 0, 65535}},
                                               {CL_UNSIGNED_INT32, {4, "ui", 0, UINT32_MAX}},
                                               {CL_SIGNED_INT8, {1, "i", -128, 127}},
                                               {CL_SIGNED_INT16, {2, "i", -32768, 32767}},
                                               {CL_SIGNED_INT32, {4, "i", INT32_MIN, INT32_MAX}},
                                               {CL_HALF_FLOAT, {2, "f"}},
                                               {CL_FLOAT, {4, "f"}}};
    static const std::map<cl_uint, std::vector<size_t>> orders{{CL_R, {0}},
                                                               {CL_DEPTH, {0}},
                                                               {CL_LUMINANCE, {0}},
                                                               {CL_INTENSITY, {0}},
                                                               {CL_A, {3}},
                                                               {CL_RA, {0, 3}},
                                                               {CL_ARGB, {3, 0, 1, 2}},
                                                               {CL_ABGR, {3, 2, 1, 0}},
                                                               {CL_RG, {0, 1}},
                                                               {CL_RGBA, {0, 1, 2, 3}},
                                                               {CL_sRGBA, {0, 1, 2, 3}},
                                                               {CL_BGRA, {2, 1, 0, 3}},
                                                               {CL_sBGRA, {2, 1, 0, 3}}};
    type = types.at(format.image_channel_data_type);
    components = orders.at(format.image_channel_order);
  }

  bool isReal() const { return *type.suffix == 'f'; }
  bool isCurved(size_t channel) const {
    const cl_channel_order order = format.image_channel_order;
    return (order == CL_sRGBA || order == CL_sBGRA) && channel < 3;
  }
  size_t pixelBytes() const { return components.size() * type.bytes; }
  const char *vectorType() const {
    return isReal() ? "float4" : type.lowest < 0 ? "int4" : "uint4";
  }

  /// The integer or the float in a channel.
  double stored(const Bytes &pixels, size_t pixel, size_t channel) const {
    uint32_t bits = 0;
    std::memcpy(&bits, &pixels[pixel * pixelBytes() + channel * type.bytes], type.bytes);
    if (type.highest == 0)
      return type.bytes == 2 ? cl_half_to_float(bits) : std::bit_cast<float>(bits);
    return bits > type.highest ? bits + 2 * type.lowest : bits;
  }
  double inColour(uint32_t bits) const {
    if (isReal()) return std::bit_cast<float>(bits);
    return type.lowest < 0 ? double(int32_t(bits)) : bits;
  }

  double afterReading(double value, size_t channel) const {
    if (!isReal() || type.highest == 0) return value;
    value = std::max(value / type.highest, -1.0);
    return isCurved(channel) ? fromSrgb(value) : value;
  }
  /// Not rounded, if it is on the curve.
  double afterWriting(double value, size_t channel) const {
    if (type.highest == 0)
      return type.bytes == 2 ? cl_half_to_float(cl_half_from_double(value, CL_HALF_RTE)) : value;
    if (std::isnan(value)) return 0;
    if (isReal())
      value = isCurved(channel) ? toSrgb(value) * 255 : std::rint(float(value * type.highest));
    return std::clamp(value, type.lowest, type.highest);
  }

  cl_image_format format;
  Type type{};
  std::vector<size_t> components; ///< By channel.
};

bool isNear(double actual, double expected, double tolerance) {
  return actual == expected || std::abs(actual - expected) <= tolerance ||
         (std::isnan(actual) && std::isnan(expected));
}

class Formats : public ImageTest {
public:
  Formats() {
    cl_uint count = 0;
    const auto list = [&](cl_image_format *all) {
      check(clGetSupportedImageFormats(context, CL_MEM_KERNEL_READ_AND_WRITE, CL_MEM_OBJECT_IMAGE2D,
                                       count, all, &count));
    };
    list(nullptr);
    std::vector<cl_image_format> all(count);
    list(all.data());
    for (const cl_image_format format : all) formats.emplace_back(format);
  }

  /// One kernel for all formats. In `statement`, {0} is the image, {1} the function's suffix, {2}
  /// the colour's type and {3} the colour in the buffer.
  void runOnAll(const char *access, const char *statement, const std::vector<Image> &images,
                const Buffer &colours) const {
    std::string parameters, body;
    for (size_t i = 0; i < formats.size(); ++i) {
      parameters += fmt::format(", {} image2d_t image{}", access, i);
      body +=
          fmt::format(fmt::runtime(statement), fmt::format("image{}", i), formats[i].type.suffix,
                      formats[i].vectorType(), fmt::format("colours[{} + at.x]", i * width));
    }
    const Kernel kernel = buildKernel(fmt::format(
        "kernel void k(global uint4 *colours{}) {{ int2 at = (int2)(get_global_id(0), 0); {} }}",
        parameters, body));
    for (size_t i = 0; i < images.size(); ++i) setArgument(kernel, i + 1, images[i]);
    run(kernel, {{width}}, colours);
  }

  std::vector<Format> formats;
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, width, 1};
  std::mt19937 random{1}; // NOLINT(bugprone-random-generator-seed)
};
WEFT_ON_EVERY_DEVICE(Formats);

TEST_P(Formats, AreReadAsTheSpecificationSays) {
  ASSERT_GE(formats.size(), 5U * 12 + 3 * 4 + 2 * 6 + 4);
  std::vector<Bytes> contents;
  std::vector<Image> images;
  for (const Format &format : formats) {
    Bytes &bytes = contents.emplace_back(width * format.pixelBytes());
    for (size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = i % format.pixelBytes() < format.type.bytes ? i / format.pixelBytes() : random();
    images.push_back(makeImage(format.format, shape, bytes.data()));
  }
  const Buffer output = allocate(formats.size() * width * sizeof(cl_uint4));
  runOnAll("read_only", "{3} = as_uint4(read_image{1}({0}, at));", images, output);

  const auto colours = read<std::array<cl_uint, 4>>(output);
  for (size_t i = 0; i < formats.size(); ++i)
    for (size_t x = 0; x < width; ++x) {
      const Format &format = formats[i];
      std::array<double, 4> expected{0, 0, 0, 1};
      for (size_t channel = 0; channel < format.components.size(); ++channel)
        expected[format.components[channel]] =
            format.afterReading(format.stored(contents[i], x, channel), channel);
      const cl_channel_order order = format.format.image_channel_order;
      if (order == CL_LUMINANCE) expected = {expected[0], expected[0], expected[0], 1};
      if (order == CL_INTENSITY) expected.fill(expected[0]);
      for (size_t c = 0; c < 4; ++c) {
        const bool isExact = format.type.highest == 0 || expected[c] == std::rint(expected[c]);
        const double ulp = isExact ? 0 : std::ldexp(FLT_EPSILON, std::ilogb(expected[c]));
        ASSERT_PRED3(isNear, format.inColour(colours[i * width + x][c]), expected[c], 1.5 * ulp)
            << "format " << i << ", pixel " << x << ", component " << c;
      }
    }
}

TEST_P(Formats, AreWrittenAndFilledAsTheSpecificationSays) {
  const float edges[]{NAN,        INFINITY,   -INFINITY, -0.0f, 1,     -1,
                      0.5f / 255, 1.5f / 255, 0.002f,    7e4f,  1e-6f, 0.5f};
  std::vector<std::array<cl_uint, 4>> colours;
  std::vector<Image> written;
  for (const Format &format : formats) {
    for (size_t x = 0; x < width; ++x)
      for (cl_uint &bits : colours.emplace_back()) {
        const float real =
            x < std::size(edges) ? edges[x] : std::uniform_real_distribution(-1.1f, 1.1f)(random);
        const auto whole = int32_t(random());
        bits = format.isReal() ? std::bit_cast<cl_uint>(real) : whole >> random() % 32;
      }
    written.push_back(makeImage(format.format, shape));
  }
  runOnAll("write_only", "write_image{1}({0}, at, as_{2}({3}));", written, makeBuffer(colours));

  constexpr size_t filledPixels = 24;
  for (size_t i = 0; i < formats.size(); ++i) {
    const Format &format = formats[i];
    const Image filled = makeImage(format.format, shape);
    for (size_t x = 0; x < filledPixels; ++x)
      check(clEnqueueFillImage(queue, filled, &colours[i * width + x], Triple{x, 0, 0}.data(),
                               Triple{1, 1, 1}.data(), 0, nullptr, nullptr));
    for (const auto &[image, count] :
         {std::pair(written[i].get(), width), {filled, filledPixels}}) {
      const Bytes pixels = readImage<unsigned char>(image, {count, 1, 1});
      for (size_t x = 0; x < count; ++x)
        for (size_t channel = 0; channel < format.components.size(); ++channel) {
          const double given = format.inColour(colours[i * width + x][format.components[channel]]);
          ASSERT_PRED3(isNear, format.stored(pixels, x, channel),
                       format.afterWriting(given, channel), format.isCurved(channel) ? 0.6 : 0)
              << "format " << i << ", given " << given << (count == width ? "" : " to a fill");
        }
    }
  }
}

TEST_P(Formats, HaveAnOpaqueBorderOnlyIfTheyHaveNoAlpha) {
  const Kernel kernel =
      buildKernel(R"(kernel void k(global float4 *out, read_only image2d_t image) {
    *out = read_imagef(image, CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR, (float2)(1, 0.5f));
  })");
  const std::map<cl_channel_order, std::vector<float>> halfOfEach{{CL_INTENSITY, {2, 2, 2, 2}},
                                                                  {CL_LUMINANCE, {2, 2, 2, 1}},
                                                                  {CL_A, {0, 0, 0, 2}},
                                                                  {CL_RA, {2, 0, 0, 3}}};
  const float pixel[]{4, 6};
  const Buffer out = allocate(sizeof(cl_float4));
  for (const auto &[order, colour] : halfOfEach) {
    run(kernel, {{1}}, out, makeImage({order, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE2D, 1, 1}, pixel));
    EXPECT_EQ(read<float>(out), colour) << order;
  }
}

TEST_P(Formats, AreNamedWhenTheyAreRefused) {
  const cl_image_format format{CL_INTENSITY, CL_SIGNED_INT8};
  EXPECT_EQ(failureOf(clCreateImage, context, 0, &format, &shape, nullptr),
            CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_TRUE(contains(lastMessage(), "order CL_INTENSITY with data type CL_SIGNED_INT8"));
}

TEST_P(Formats, AreReadAndWrittenInHalfPrecision) {
  const Bytes levels{0, 51, 255, 255};
  const Image bytes =
      makeImage({CL_BGRA, CL_UNORM_INT8}, {CL_MEM_OBJECT_IMAGE1D, 1}, levels.data());
  const Image halves = makeImage({CL_RGBA, CL_HALF_FLOAT}, {CL_MEM_OBJECT_IMAGE1D, 1});
  run(buildKernel(R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
      kernel void k(read_write image1d_t bytes, read_write image1d_t halves) {
        write_imageh(halves, 0, read_imageh(bytes, 0));
        atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
        write_imageh(bytes, 0, read_imageh(halves, 0) * (half4)(0.25h, 2, 1, -1));
      })",
                  "-cl-std=CL3.0"),
      {{1}}, bytes, halves);
  // 1, 0.2, 0 and 1.
  EXPECT_EQ(readImage<cl_half>(halves, {1, 1, 1}),
            (std::vector<cl_half>{0x3c00, 0x3266, 0, 0x3c00}));
  EXPECT_EQ(readImage<unsigned char>(bytes, {1, 1, 1}), (Bytes{0, 102, 64, 0}));
}

TEST_P(Formats, SrgbSurvivesACopyByAKernelAndHasALinearView) {
  const auto levels = counting<unsigned char>(4 * width);
  const Image source = makeImage({CL_sRGBA, CL_UNORM_INT8}, shape, levels.data());
  const Image linear = makeImage({CL_RGBA, CL_UNORM_INT8}, shape);
  cl_image_desc view = shape;
  view.mem_object = linear;
  run(buildKernel(R"(kernel void k(write_only image2d_t to, read_only image2d_t from) {
        int2 at = (int2)(get_global_id(0), 0);
        write_imagef(to, at, read_imagef(from, at));
      })"),
      {{width}}, makeImage({CL_sRGBA, CL_UNORM_INT8}, view), source);
  EXPECT_EQ(readImage<unsigned char>(linear, {width, 1, 1}), levels);
}

} // namespace
} // namespace weft::test
