#include "support/device_test.h"

#include <fstream>

namespace weft::test {
namespace {

const std::filesystem::path stored = WEFT_SOURCE_DIR "/tests/compiler/binaries";

std::string contentsOf(const std::filesystem::path &path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

class StoredBinaries : public DeviceTest {
protected:
  Program open(const std::string &binary, cl_int &status) const {
    const size_t size = binary.size();
    const auto *bytes = reinterpret_cast<const unsigned char *>(binary.data());
    return Program(clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &status));
  }

  static std::string binaryOf(cl_program program) {
    std::string binary(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
    char *bytes = binary.data();
    check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr));
    return binary;
  }

  void expectWhole(const std::string &binary) const {
    cl_int status = CL_SUCCESS;
    const Program program = open(binary, status);
    ASSERT_EQ(status, CL_SUCCESS);
    check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
    const Kernel kernel = makeKernel(program, "reverse");
    EXPECT_EQ(info<std::string>(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_TYPE_NAME),
              "Settings");
    EXPECT_EQ(info<std::vector<size_t>>(clGetKernelWorkGroupInfo, kernel, device,
                                        CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
              (std::vector<size_t>{8, 1, 1}));

    struct {
      cl_int offset;
      cl_float4 weights;
    } const settings = {100, {{0, 3, 0, 4}}};
    const Buffer data = makeBuffer(std::vector{0, 1, 2, 3, 4, 5, 6, 7});
    run(kernel, {{8}, {8}}, data, settings, Local{8 * sizeof(int)});
    EXPECT_EQ(read<int>(data), (std::vector{133, 128, 123, 119, 121, 116, 111, 107}));
  }
};
WEFT_ON_EVERY_DEVICE(StoredBinaries);

TEST_P(StoredBinaries, OfEveryFormatVersionStillRun) {
  const Program current = buildProgram(contentsOf(stored / "source.cl"), "-DSCALE=3");
  const std::string binary = binaryOf(current);
  expectWhole(binary);

  const int newest = static_cast<unsigned char>(binary.at(4));
  ASSERT_GE(newest, 1);
  for (int version = 1; version <= newest; ++version) {
    SCOPED_TRACE(version);
    expectWhole(contentsOf(stored / ("version-" + std::to_string(version) + ".bin")));
  }
}

TEST_P(StoredBinaries, UseTheCodeThatWasCachedForTheirSource) {
  const Program original = buildProgram(R"(
      float twice(float x) { return x + exp(x); }
      kernel void k(global float *x) { *x = twice(sin(*x)) + twice(cos(*x)); })");
  cl_int status = CL_SUCCESS;
  const Program copy = open(binaryOf(original), status);
  check(clBuildProgram(copy, 0, nullptr, nullptr, nullptr, nullptr));
  const auto entriesAfterRunning = [&](cl_program program) {
    run(makeKernel(program, "k"), {{1}}, makeBuffer(std::vector{1.0F}));
    return std::distance(std::filesystem::directory_iterator(std::getenv("WEFT_CACHE_DIR")), {});
  };
  const auto before = entriesAfterRunning(original);
  EXPECT_EQ(entriesAfterRunning(copy), before);
}

TEST_P(StoredBinaries, AllowEdgeGroupsOnlyIfTheyDidWhenTheyWereMade) {
  const auto launch = [&](const std::string &binary, const char *options) {
    cl_int status = CL_SUCCESS;
    const Program program = open(binary, status);
    check(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr));
    const Kernel kernel = makeKernel(program, "reverse");
    const Buffer data = makeBuffer(std::vector<int>(12));
    setArguments(kernel, data, std::array<cl_float4, 2>{}, Local{8 * sizeof(int)});
    status = enqueue(kernel, {{12}, {8}});
    check(clFinish(queue));
    return status;
  };
  const std::string current =
      binaryOf(buildProgram(contentsOf(stored / "source.cl"), "-DSCALE=3 -cl-std=CL3.0"));
  EXPECT_EQ(launch(current, nullptr), CL_SUCCESS);
  EXPECT_EQ(launch(current, "-cl-uniform-work-group-size"), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launch(contentsOf(stored / "uniform-c3.bin"), nullptr), CL_INVALID_WORK_GROUP_SIZE);
}

TEST_P(StoredBinaries, AreRefusedIfAnyByteIsChangedOrMissing) {
  const std::string binary = contentsOf(stored / "version-1.bin");
  ASSERT_FALSE(binary.empty());
  for (size_t i = 0; i < binary.size(); ++i) {
    std::string changed = binary;
    changed[i] ^= 0x10;
    cl_int status = CL_SUCCESS;
    open(changed, status);
    ASSERT_EQ(status, CL_INVALID_BINARY) << "byte " << i << " changed";
    if (i == 0) continue;
    open(binary.substr(0, i), status);
    ASSERT_EQ(status, CL_INVALID_BINARY) << "cut to " << i << " bytes";
  }
}

TEST_P(StoredBinaries, FromALaterReleaseSaySo) {
  std::string binary = contentsOf(stored / "version-1.bin");
  binary.at(4) = 99;
  cl_int status = CL_SUCCESS;
  open(binary, status);
  EXPECT_EQ(status, CL_INVALID_BINARY);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "format version 99", lastMessage());
}

} // namespace
} // namespace weft::test
