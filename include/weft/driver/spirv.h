#pragma once

#include "weft/driver/target.h"

#include <CL/cl.h>

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

/// What Weft takes of SPIR-V. The device queries and the helper's checks read these tables.
namespace weft::spirv {

/// The program that validates and translates modules, in `lib/weft`. It may be absent.
inline constexpr const char *helperProgram = "weft-spirv";

inline constexpr uint32_t magicNumber = 0x07230203;
/// The versions are 1.0 up to this.
inline constexpr cl_uint lastMinorVersion = 4;
inline constexpr size_t maxModuleBytes = size_t{256} << 20;

inline constexpr auto instructionSets = std::to_array<const char *>({"OpenCL.std"});

inline constexpr auto extensions = std::to_array<const char *>({
    "SPV_EXT_shader_atomic_float16_add",
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_KHR_bit_instructions",
    "SPV_KHR_expect_assume",
    "SPV_KHR_integer_dot_product",
    "SPV_KHR_linkonce_odr",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_subgroup_rotate",
});

struct Capability {
  std::string_view name;
  cl_uint number;
  bool Target::*needs = nullptr; ///< As in `Feature`.
};

inline constexpr auto capabilities = std::to_array<Capability>({
    {"Addresses", 4},
    {"Linkage", 5},
    {"Kernel", 6},
    {"Vector16", 7},
    {"Float16Buffer", 8},
    {"Float16", 9},
    {"Float64", 10, &Target::hasDoubles},
    {"Int64", 11},
    {"Int64Atomics", 12},
    {"ImageBasic", 13, &Target::hasImages},
    {"ImageReadWrite", 14, &Target::hasImages},
    {"Groups", 18},
    {"LiteralSampler", 20, &Target::hasImages},
    {"Int16", 22},
    {"GenericPointer", 38},
    {"Int8", 39},
    {"Sampled1D", 43, &Target::hasImages},
    {"Image1D", 44, &Target::hasImages},
    {"SampledBuffer", 46, &Target::hasImages},
    {"ImageBuffer", 47, &Target::hasImages},
    {"SubgroupDispatch", 58},
    {"GroupNonUniform", 61},
    {"GroupNonUniformVote", 62},
    {"GroupNonUniformArithmetic", 63},
    {"GroupNonUniformBallot", 64},
    {"GroupNonUniformShuffle", 65},
    {"GroupNonUniformShuffleRelative", 66},
    {"GroupNonUniformClustered", 67},
    {"AtomicFloat32MinMaxEXT", 5612},
    {"AtomicFloat64MinMaxEXT", 5613, &Target::hasDoubles},
    {"AtomicFloat16MinMaxEXT", 5616},
    {"ExpectAssumeKHR", 5629},
    {"DotProductInput4x8BitKHR", 6017},
    {"DotProductInput4x8BitPackedKHR", 6018},
    {"DotProductKHR", 6019},
    {"BitInstructions", 6025},
    {"GroupNonUniformRotateKHR", 6026},
    {"AtomicFloat32AddEXT", 6033},
    {"AtomicFloat64AddEXT", 6034, &Target::hasDoubles},
    {"AtomicFloat16AddEXT", 6095},
});

/// The bits of specialisation constants, by their ids.
using Constants = std::map<cl_uint, uint64_t>;

/// A valid module, from `Compiler::readSpirv`.
struct Program {
  std::string bytes;
  /// The size of each of its specialisation constants, by its id.
  std::map<cl_uint, size_t> constantSizes;
  /// For the compiler: the translation with every constant at its default, or why there is none.
  std::string bitcode, problem;
};

/// Whether a file starts as a module does, in either byte order.
inline bool isModule(std::string_view bytes) {
  return bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03");
}

} // namespace weft::spirv
