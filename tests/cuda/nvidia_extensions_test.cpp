// What programs use once they see an NVIDIA card, and what the other devices say to it.

#include "api/api_test.h"

#include <CL/cl_ext.h>

#include <algorithm>
#include <bit>

namespace weft::test {
namespace {

class Nvidia : public DeviceTest {
protected:
  bool has(const std::string &extension) const {
    return bool(contains(info<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS) + ' ',
                         extension + ' '));
  }
  bool isCard() const { return has("cl_nv_compiler_options"); }

  std::string failureLog(const Program &program, const char *options = "") const {
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr),
              CL_BUILD_PROGRAM_FAILURE);
    return buildLog(program);
  }

  /// What each of 32 work-items leaves in `out[i]`, which starts as `i`.
  std::vector<cl_ulong> resultOf(const std::string &body, const std::string &options = "") const {
    const Buffer out = makeBuffer(counting<cl_ulong>(32));
    run(buildKernel("kernel void k(global ulong *out) { uint i = get_global_id(0);" + body + "}",
                    options),
        {{32}, {32}}, out);
    return read<cl_ulong>(out);
  }
};
WEFT_ON_EVERY_DEVICE(Nvidia);

template <class Function> std::vector<cl_ulong> ofEachItem(Function function) {
  std::vector<cl_ulong> values = counting<cl_ulong>(32);
  std::ranges::transform(values, values.begin(), function);
  return values;
}

TEST_P(Nvidia, ExtensionsComeWithTheVendor) {
  const auto vendor = info<std::string>(clGetDeviceInfo, device, CL_DEVICE_VENDOR);
  for (const char *extension : {"cl_nv_compiler_options", "cl_nv_device_attribute_query",
                                "cl_nv_pragma_unroll", "cl_khr_pci_bus_info"})
    EXPECT_EQ(has(extension), vendor == "NVIDIA Corporation") << extension;

  cl_uint warp = 0;
  EXPECT_EQ(clGetDeviceInfo(device, CL_DEVICE_WARP_SIZE_NV, sizeof warp, &warp, nullptr),
            isCard() ? CL_SUCCESS : CL_INVALID_VALUE);
  if (!isCard()) return;
  const auto number = [&](cl_device_info name) {
    return info<cl_uint>(clGetDeviceInfo, device, name);
  };
  EXPECT_EQ(warp, 32U);
  EXPECT_GE(number(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) * 10 +
                number(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV),
            75U);
  EXPECT_EQ(number(CL_DEVICE_REGISTERS_PER_BLOCK_NV), 65536U);
  const auto place =
      info<cl_device_pci_bus_info_khr>(clGetDeviceInfo, device, CL_DEVICE_PCI_BUS_INFO_KHR);
  EXPECT_EQ(place.pci_bus, number(0x4008));
  EXPECT_EQ(place.pci_device << 3 | place.pci_function, number(0x4009));
}

TEST_P(Nvidia, InlinePtxIsABuildErrorAtItsLineOnOtherDevices) {
  const std::string source = "kernel void k(global uint *p) {\n\n"
                             "  __asm__(\"brev.b32 %0, %0;\" : \"+r\"(*p));\n}";
  if (isCard()) GTEST_SKIP() << "the device is an NVIDIA card";
  const std::string log = failureLog(makeProgram(source));
  EXPECT_TRUE(contains(log, ":3:10: error"));
  EXPECT_TRUE(contains(log, "inline assembly, which only an NVIDIA card takes"));
}

TEST_P(Nvidia, InlinePtxTakesEachKindOfOperand) {
  if (!isCard()) GTEST_SKIP() << "the device is not an NVIDIA card";
  EXPECT_EQ(resultOf(R"(uint r; asm("prmt.b32 %0, %1, 0, %2;" : "=r"(r) : "r"(i), "n"(0x0123));
                        out[i] = r;)"),
            ofEachItem([](cl_ulong i) { return i << 24; }));
  EXPECT_EQ(resultOf(R"(ulong r; ushort h;
                        asm("cvt.u16.u32 %0, %1;" : "=h"(h) : "r"(i + 0x10001));
                        __asm__("mov.b64 %0, {%1, %2};" : "=l"(r) : "r"(i), "r"((uint)h));
                        out[i] = r;)"),
            ofEachItem([](cl_ulong i) { return (i + 1) << 32 | i; }));
  EXPECT_EQ(resultOf(R"(float f = i; double d;
                        asm("add.f32 %0, %0, %0;" : "+f"(f));
                        asm("cvt.f64.f32 %0, %1;" : "=d"(d) : "f"(f));
                        out[i] = as_ulong(d);)"),
            ofEachItem([](cl_ulong i) { return std::bit_cast<cl_ulong>(2.0 * double(i)); }));
  EXPECT_EQ(resultOf(R"(uint low, high;
                        asm("{ .reg .b64 t; mul.wide.u32 t, %2, %2; mov.b64 {%0, %1}, t; }"
                            : "=r"(low), "=r"(high) : "r"(i << 20));
                        out[i] = high + low;)"),
            ofEachItem([](cl_ulong i) { return i * i << 8; }));
}

TEST_P(Nvidia, InlinePtxSeesMemoryAndTheWarp) {
  if (!isCard()) GTEST_SKIP() << "the device is not an NVIDIA card";
  for (const char *options : {"", "-cl-opt-disable"}) {
    EXPECT_EQ(resultOf(R"(ulong before = out[i];
                          asm volatile("st.global.u64 [%0], 100;" :: "l"(out + i) : "memory");
                          out[i] += before;)",
                       options),
              ofEachItem([](cl_ulong i) { return i + 100; }));
    EXPECT_EQ(resultOf(R"(uint lane, other;
                          asm("mov.u32 %0, %%laneid;" : "=r"(lane));
                          asm("shfl.sync.bfly.b32 %0, %1, 1, 31, -1;" : "=r"(other) : "r"(lane));
                          if (i & 1) out[i] = other;)",
                       options),
              ofEachItem([](cl_ulong i) { return i & ~cl_ulong{1}; }));
    EXPECT_EQ(resultOf(R"(local uint shared[32]; uint r;
                          shared[i] = 3 * i;
                          barrier(CLK_LOCAL_MEM_FENCE);
                          asm volatile("ld.shared.u32 %0, [%1];" : "=r"(r) : "l"(shared + 31 - i)
                                       : "memory");
                          out[i] = r;)",
                       options),
              ofEachItem([](cl_ulong i) { return 3 * (31 - i); }));
  }
}

TEST_P(Nvidia, InlinePtxWithAWrongOperandIsABuildError) {
  if (!isCard()) GTEST_SKIP() << "the device is not an NVIDIA card";
  const auto logOf = [&](const std::string &statement) {
    return failureLog(makeProgram("kernel void k(global ulong *p) {\n" + statement + "; }"));
  };
  EXPECT_TRUE(contains(logOf(R"(asm("not.b32 %0, %0;" : "+r"(*p)))"),
                       ":2:1: error: the constraint 'r' is for 32 bits, but its operand has 64"));
  EXPECT_TRUE(contains(logOf(R"(asm volatile("nanosleep.u32 %0;" :: "r"((char)*p)))"),
                       "for 32 bits, but its operand has 8"));
  EXPECT_TRUE(contains(failureLog(makeProgram(R"(asm(".global .u32 n;");)")),
                       ":1:1: error: inline assembly must be inside a function"));
  EXPECT_TRUE(contains(logOf(R"(asm volatile("" :: "m"(*p)))"), "not in memory"));
  EXPECT_TRUE(contains(logOf(R"(asm volatile("nanosleep.u32 %0;" :: "n"((uint)*p)))"), "error"));
}

TEST_P(Nvidia, CompilerOptionsAreTakenOnEveryDevice) {
  const auto expected = ofEachItem([](cl_ulong i) { return 6 * i; });
  for (const char *options :
       {"-cl-nv-maxrregcount=32", "-cl-nv-maxrregcount 1000", "-cl-nv-maxrregcount=1",
        "-cl-nv-opt-level=0", "-cl-nv-opt-level 3", "-cl-nv-verbose"})
    EXPECT_EQ(resultOf("\n#pragma unroll 2\nfor (int n = 0; n < 5; ++n) out[i] += i;", options),
              expected)
        << options;
  EXPECT_EQ(clBuildProgram(makeProgram(incrementSource), 0, nullptr, "-cl-nv-maxrregcount=many",
                           nullptr, nullptr),
            CL_INVALID_BUILD_OPTIONS);
  EXPECT_EQ(bool(contains(buildLog(buildProgram(incrementSource, "-cl-nv-verbose")), "registers")),
            isCard());
}

} // namespace
} // namespace weft::test
