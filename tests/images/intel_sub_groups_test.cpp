// cl_intel_subgroups and its companions, whose block functions take buffers and images.

#include "image_test.h"

namespace weft::test {
namespace {

class IntelSubGroups : public ImageTest {
protected:
  void SetUp() override {
    if (!contains(info<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS),
                  "cl_intel_subgroups_long"))
      GTEST_SKIP() << "only a CPU has the extension";
  }

  /// Sub-groups have 8 work-items.
  Kernel kernelOf(const std::string &rest, const std::string &options = "") const {
    return buildKernel("__attribute__((intel_reqd_sub_group_size(8))) kernel void k" + rest,
                       options);
  }

  template <class T> void expectBlocks(const char *type, const char *suffix, size_t width) const {
    const Kernel kernel = kernelOf(fmt::format(
        R"((global {0} *own, global {0} *copy, global const {0} *in) {{
          const size_t start = get_sub_group_id() * 8 * {2};
          {0}{2} values = intel_sub_group_block_read{1}{2}(in + start);
          vstore{2}(values, get_global_id(0), own);
          intel_sub_group_block_write{1}{2}(copy + start, values);
        }})",
        type, suffix, width));
    const std::vector<T> in = counting<T>(16 * width);
    const Buffer own = allocate(in.size() * sizeof(T)), copy = allocate(in.size() * sizeof(T));
    run(kernel, {{16}, {16}}, own, copy, makeBuffer(in));
    std::vector<T> expected;
    for (size_t item = 0; item < 16; ++item)
      for (size_t i = 0; i < width; ++i)
        expected.push_back(item / 8 * 8 * width + 8 * i + item % 8);
    EXPECT_EQ(read<T>(own), expected) << type;
    EXPECT_EQ(read<T>(copy), in) << type;
  }
};
WEFT_ON_EVERY_DEVICE(IntelSubGroups);

TEST_P(IntelSubGroups, BlocksInBuffersAreStridedByTheSubGroup) {
  expectBlocks<cl_uint>("uint", "", 4);
  expectBlocks<cl_uint>("uint", "_ui", 2);
  expectBlocks<cl_uchar>("uchar", "_uc", 16);
  expectBlocks<cl_ushort>("ushort", "_us", 8);
  expectBlocks<cl_ulong>("ulong", "_ul", 2);
}

TEST_P(IntelSubGroups, ShufflesTakeVectorsAndTheFoldsShortIntegers) {
  for (const char *version : {"", "-cl-std=CLC++2021"}) {
    const Buffer out = allocate(8 * sizeof(cl_int4));
    run(kernelOf(R"((global int4 *out) {
          const int id = get_sub_group_local_id();
          const float3 own = (float3)(0, 0, (float)id);
          out[id] = (int4)((int)intel_sub_group_shuffle_down(own, own + 100, 3).z,
                           intel_sub_group_shuffle_up((char2)(id - 100), (char2)id, 2).y,
                           (int)intel_sub_group_shuffle_xor((long)id, 5),
                           intel_sub_group_scan_inclusive_max((short)(id % 4 - 2)));
        })",
                 version),
        {{8}, {8}}, out);
    std::vector<int> expected;
    for (int id = 0; id < 8; ++id)
      expected.insert(expected.end(), {id < 5 ? id + 3 : id + 95, id < 2 ? id - 94 : id - 2, id ^ 5,
                                       std::min(id, 3) - 2});
    EXPECT_EQ(read<int>(out), expected) << version;
  }
}

TEST_P(IntelSubGroups, BlocksInImagesAreRowsOfBytesWithinTheEdges) {
  constexpr int width = 6, height = 3, rowBytes = 4 * width;
  const auto bytes = counting<cl_uchar>(size_t{rowBytes} * height);
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, width, height};
  const Kernel kernel = kernelOf(R"((global uint2 *out, read_only image2d_t from,
                                     write_only image2d_t to, int2 at) {
    out[get_global_id(0)] = intel_sub_group_block_read2(from, at);
    intel_sub_group_block_write_ul(to, (int2)(at.x & ~3, at.y), ~0ul);
  })");
  const Buffer out = allocate(8 * sizeof(cl_uint2));
  for (const auto [x, y] : {std::pair(0, 0), {-4, -1}, {-7, 2}, {13, 1}, {1 << 30, 3}}) {
    std::vector<cl_uchar> written(bytes.size()), expected;
    const Image to = makeImage(format, shape, written.data());
    run(kernel, {{8}, {8}}, out, makeImage(format, shape, bytes.data()), to, cl_int2{{x, y}});
    for (int i = 0; i < 8 * 2 * 4; ++i) {
      const int column = x + i / 8 * 4 + i % 4, row = std::clamp(y + i / 4 % 2, 0, height - 1);
      expected.push_back(
          bytes[row * rowBytes + 4 * std::clamp(column >> 2, 0, width - 1) + (column & 3)]);
    }
    EXPECT_EQ(read<cl_uchar>(out), expected) << x;
    for (int column = std::max(x & ~3, 0); column < rowBytes && y >= 0 && y < height; ++column)
      written[y * rowBytes + column] = 255;
    EXPECT_EQ(readImage<cl_uchar>(to, {width, height, 1}), written) << x;
  }
}

TEST_P(IntelSubGroups, RefuseWhatTheExtensionsLack) {
  for (const char *call : {"intel_sub_group_block_read16(p)", "intel_sub_group_block_read_us(p)"}) {
    const Program program =
        makeProgram(fmt::format("kernel void k(global uint *p) {{ {}; }}", call));
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, "-Werror", nullptr, nullptr),
              CL_BUILD_PROGRAM_FAILURE)
        << call;
  }
}

} // namespace
} // namespace weft::test
