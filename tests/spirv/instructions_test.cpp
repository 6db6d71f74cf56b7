// What SPIR-V can say and Clang never does. Each test is wide enough to be vectorised.

#include "images/image_test.h"
#include "modules.h"

#include <CL/cl_ext.h>

#include <bit>
#include <cmath>

namespace weft::test {
namespace {

class Instructions : public SpirvTest {
protected:
  /// Expects the kernel to compute `model` of each work-item's value, optimised and not.
  template <class Model> void expect(const Text &text, Model model, Words values = {}) const {
    for (cl_uint i = 0; values.size() < 192; ++i) values.push_back(i * 0x9E3779B9U >> i % 29);
    Words expected;
    for (const cl_uint value : values) expected.push_back(model(value));
    const std::string module = text.module();
    for (const char *options : {"", "-cl-opt-disable"})
      EXPECT_EQ(apply(built(load(module), options), values, {64}), expected) << options;
  }
};
WEFT_ON_EVERY_DEVICE(Instructions);

TEST_P(Instructions, RemaindersOfFloatsAreExact) {
  for (const bool followsDivisor : {false, true})
    expect({.types = "%divisor = OpConstant %float 0.3",
            .body = fmt::format(R"(%real = OpConvertSToF %float %x
                                   %rest = {} %float %real %divisor
                                   %result = OpBitcast %uint %rest)",
                                followsDivisor ? "OpFMod" : "OpFRem")},
           [&](cl_int x) {
             const float rest = std::fmod(float(x), 0.3F);
             return std::bit_cast<cl_uint>(followsDivisor && rest < 0 ? rest + 0.3F : rest);
           });
}

TEST_P(Instructions, OneConditionChoosesBetweenVectorsAsTheTranslatorWritesIt) {
  const Text text{.types = "%uint2 = OpTypeVector %uint 2",
                  .body = R"(%isSmall = OpULessThan %bool %x %u4
                             %small = OpCompositeConstruct %uint2 %u1 %u2
                             %large = OpCompositeConstruct %uint2 %u0 %x
                             %chosen = OpSelect %uint2 %isSmall %small %large
                             %result = OpCompositeExtract %uint %chosen 1)"};
  std::string module = text.module();
  module[5] = 0; // SPIR-V 1.0
  EXPECT_EQ(apply(built(load(module), ""), Words{0, 3, 4, 9}, {4}), (Words{2, 2, 4, 9}));
}

TEST_P(Instructions, CarriesAndWideProductsGiveBothHalves) {
  constexpr cl_uint other = 0xC0000007;
  const std::pair<const char *, uint64_t (*)(cl_uint)> operations[] = {
      {"OpIAddCarry", [](cl_uint x) { return uint64_t{x} + other; }},
      {"OpISubBorrow", [](cl_uint x) { return (uint64_t{x} - other) & 0x1FFFFFFFF; }},
      {"OpUMulExtended", [](cl_uint x) { return uint64_t{x} * other; }},
      {"OpSMulExtended", [](cl_uint x) { return uint64_t(int64_t{cl_int(x)} * cl_int(other)); }},
  };
  for (const auto &[opcode, model] : operations) {
    SCOPED_TRACE(opcode);
    const auto difference = [&](cl_uint x) { return cl_uint(model(x) - (model(x) >> 32)); };
    expect({.types = "%pair = OpTypeStruct %uint %uint  %other = OpConstant %uint 0xC0000007",
            .body = fmt::format(R"(%both = {} %pair %x %other
                                   %low = OpCompositeExtract %uint %both 0
                                   %high = OpCompositeExtract %uint %both 1
                                   %result = OpISub %uint %low %high)",
                                opcode)},
           difference);
    expect({.types = R"(%uint3 = OpTypeVector %uint 3  %pair = OpTypeStruct %uint3 %uint3
                        %other = OpConstant %uint 0xC0000007
                        %others = OpConstantComposite %uint3 %u0 %u1 %other)",
            .body = fmt::format(R"(%xs = OpCompositeConstruct %uint3 %u1 %u2 %x
                                   %both = {} %pair %xs %others
                                   %low = OpCompositeExtract %uint %both 0 2
                                   %high = OpCompositeExtract %uint %both 1 2
                                   %result = OpISub %uint %low %high)",
                                opcode)},
           difference);
  }
}

TEST_P(Instructions, AWideProductIsStoredOnlyWhereTheModuleSays) {
  expect({.types = R"(%pair = OpTypeStruct %uint %uint  %toPair = OpTypePointer Function %pair
                      %zeros = OpConstantNull %pair)",
          .variables = "%slot = OpVariable %toPair Function %zeros",
          .body = R"(%both = OpUMulExtended %pair %x %x
                     %bit = OpBitwiseAnd %uint %x %u1  %isOdd = OpIEqual %bool %bit %u1
                     OpBranchConditional %isOdd %odd %after
                     %odd = OpLabel  OpStore %slot %both  OpBranch %after
                     %after = OpLabel
                     %kept = OpLoad %pair %slot
                     %copy = OpCopyObject %pair %kept
                     %result = OpCompositeExtract %uint %copy 1)"},
         [](cl_uint x) { return x % 2 ? uint64_t{x} * x >> 32 : 0; });
}

TEST_P(Instructions, VectorsAreMadeOfVectorsAndReachedThroughStructs) {
  expect({.types = R"(%uint2 = OpTypeVector %uint 2  %uint4 = OpTypeVector %uint 4
                      %rows = OpTypeArray %uint4 %u2  %record = OpTypeStruct %float %rows
                      %empty = OpConstantNull %record)",
          .body = R"(%middle = OpCompositeConstruct %uint2 %u2 %x
                     %row = OpCompositeConstruct %uint4 %u1 %middle %u4
                     %filled = OpCompositeInsert %record %row %empty 1 1
                     %changed = OpCompositeInsert %record %u3 %filled 1 1 3
                     %a = OpCompositeExtract %uint %changed 1 1 2
                     %b = OpCompositeExtract %uint %changed 1 1 3
                     %result = OpIMul %uint %a %b)"},
         [](cl_uint x) { return 3 * x; });
}

TEST_P(Instructions, BooleansLiveInMemory) {
  expect({.types = R"(%flags = OpTypeArray %bool %u4  %none = OpConstantNull %flags
                      %toFlags = OpTypePointer Function %flags  %toFlag = OpTypePointer Function %bool
                      %true = OpConstantTrue %bool)",
          .variables = "%array = OpVariable %toFlags Function %none",
          .body = R"(%i = OpBitwiseAnd %uint %x %u3
                     %set = OpAccessChain %toFlag %array %i
                     OpStore %set %true
                     %above = OpShiftRightLogical %uint %x %u2
                     %j = OpBitwiseAnd %uint %above %u3
                     %get = OpAccessChain %toFlag %array %j
                     %isSet = OpLoad %bool %get
                     %result = OpSelect %uint %isSet %u4 %u1)"},
         [](cl_uint x) { return x % 4 == x / 4 % 4 ? 4 : 1; });
}

TEST_P(Instructions, StructsAndArraysAreValuesInLoopsAndAcrossBarriers) {
  expect({.capabilities = "OpCapability Int8",
          .types = R"(%uchar = OpTypeInt 8 0  %two = OpTypeArray %uint %u2
                      %record = OpTypeStruct %uchar %two %ulong  %empty = OpConstantNull %record
                      %u64 = OpConstant %uint 64  %records = OpTypeArray %record %u64
                      %toRecords = OpTypePointer Workgroup %records
                      %toRecord = OpTypePointer Workgroup %record
                      %shared = OpVariable %toRecords Workgroup
                      %semantics = OpConstant %uint 0x110  %l64 = OpConstant %ulong 64)",
          .body = R"(%start = OpCompositeInsert %record %x %empty 1 1
                     %turns = OpBitwiseAnd %uint %x %u3
                     OpBranch %loop
                     %loop = OpLabel
                     %now = OpPhi %record %start %entry %next %loop
                     %turn = OpPhi %uint %u0 %entry %nextTurn %loop
                     %old = OpCompositeExtract %uint %now 1 1
                     %tripled = OpIMul %uint %old %u3
                     %next = OpCompositeInsert %record %tripled %now 1 1
                     %nextTurn = OpIAdd %uint %turn %u1
                     %again = OpULessThan %bool %turn %turns
                     OpBranchConditional %again %loop %done
                     %done = OpLabel
                     %isLate = OpULessThan %bool %u1 %turns
                     %chosen = OpSelect %record %isLate %next %start
                     %local = OpUMod %ulong %id %l64
                     %slot = OpAccessChain %toRecord %shared %local
                     OpStore %slot %chosen
                     OpControlBarrier %u2 %u2 %semantics
                     %loaded = OpLoad %record %slot
                     %a = OpCompositeExtract %uint %loaded 1 1
                     %b = OpCompositeExtract %uint %next 1 1
                     %result = OpIAdd %uint %a %b)"},
         [](cl_uint x) {
           const cl_uint last = x * std::array{3U, 9U, 27U, 81U}[x % 4];
           return (x % 4 > 1 ? last : x) + last;
         });
}

TEST_P(Instructions, AKernelTakesAStructAsAValue) {
  const Program program = built(load(assemble(R"(
      OpCapability Addresses  OpCapability Kernel  OpCapability Int64  OpCapability Int8
      OpMemoryModel Physical64 OpenCL  OpEntryPoint Kernel %run "run"
      %void = OpTypeVoid  %uchar = OpTypeInt 8 0  %ulong = OpTypeInt 64 0
      %global = OpTypePointer CrossWorkgroup %ulong  %record = OpTypeStruct %uchar %ulong
      %kernel = OpTypeFunction %void %record %global
      %run = OpFunction %void None %kernel
      %given = OpFunctionParameter %record  %out = OpFunctionParameter %global
      %entry = OpLabel
      %second = OpCompositeExtract %ulong %given 1
      OpStore %out %second
      OpReturn  OpFunctionEnd)")));
  const Buffer out = allocate(8);
  run(makeKernel(program, "run"), {{1}}, std::array<cl_ulong, 2>{1, 42}, out);
  EXPECT_EQ(read<cl_ulong>(out)[0], 42U);
}

TEST_P(Instructions, NamesMeanNothing) {
  expect(
      {.names = R"(OpName %run "other"  OpName %twice "f"  OpName %next "f"  OpName %seven "run")",
       .types = R"(%constant = OpTypePointer UniformConstant %uint  %u7 = OpConstant %uint 7
                      %seven = OpVariable %constant UniformConstant %u7)",
       .functions = R"(%twice = OpFunction %uint None %unary  %a = OpFunctionParameter %uint
                          %1 = OpLabel  %2 = OpIMul %uint %a %u2  OpReturnValue %2  OpFunctionEnd
                          %next = OpFunction %uint None %unary  %b = OpFunctionParameter %uint
                          %3 = OpLabel  %4 = OpLoad %uint %seven  %5 = OpIAdd %uint %b %4
                          OpReturnValue %5  OpFunctionEnd)",
       .body = "%y = OpFunctionCall %uint %twice %x  %result = OpFunctionCall %uint %next %y"},
      [](cl_uint x) { return 2 * x + 7; });
}

TEST_P(Instructions, ProductsAndSumsAreRoundedApartIfContractionIsOff) {
  expect({.modes = "OpExecutionMode %run ContractionOff", .body = R"(%a = OpConvertUToF %float %x
                     %first = OpFMul %float %a %a
                     %second = OpFMul %float %a %a
                     %error = OpFSub %float %first %second
                     %result = OpBitcast %uint %error)"},
         [](cl_uint) { return 0; });
}

TEST_P(Instructions, ContractionKeepsTheSignsOfADifference) {
  expect({.types = "%mask = OpConstant %uint 255  %three = OpConstant %float 3",
          .body = R"(%small = OpBitwiseAnd %uint %x %mask
                     %a = OpConvertUToF %float %small
                     %square = OpFMul %float %a %a
                     %b = OpFSub %float %square %three
                     %triple = OpFMul %float %b %three
                     %c = OpFSub %float %a %triple
                     %result = OpConvertFToS %uint %c)"},
         [](cl_uint x) { return x % 256 - (x % 256 * (x % 256) - 3) * 3; });
}

TEST_P(Instructions, AnImageWriteWithNoSignTakesThatOfTheFormat) {
  const Program program = built(load(assemble(R"(
      OpCapability Addresses  OpCapability Kernel  OpCapability ImageBasic
      OpMemoryModel Physical64 OpenCL  OpEntryPoint Kernel %run "run"
      %void = OpTypeVoid  %uint = OpTypeInt 32 0
      %uint2 = OpTypeVector %uint 2  %uint4 = OpTypeVector %uint 4  %corner = OpConstantNull %uint2
      %image = OpTypeImage %void 2D 0 0 0 0 Unknown WriteOnly
      %kernel = OpTypeFunction %void %image %uint4
      %run = OpFunction %void None %kernel
      %to = OpFunctionParameter %image  %colour = OpFunctionParameter %uint4
      %entry = OpLabel  OpImageWrite %to %corner %colour  OpReturn  OpFunctionEnd)",
                                              "1.0")));
  using Bytes = std::array<cl_uchar, 4>;
  const std::pair<cl_channel_type, Bytes> formats[] = {{CL_UNSIGNED_INT8, {255, 255, 200, 5}},
                                                       {CL_SIGNED_INT8, {0xFE, 0x80, 127, 5}}};
  for (const auto &[type, expected] : formats) {
    const cl_image_format format{CL_RGBA, type};
    const Triple size{1, 1, 1};
    const cl_image_desc shape = describe(CL_MEM_OBJECT_IMAGE2D, size);
    const Image image(create(clCreateImage, context, 0, &format, &shape, nullptr));
    run(makeKernel(program, "run"), {{1}}, image, cl_int4{{-2, -1000, 200, 5}});
    Bytes pixel{};
    check(clEnqueueReadImage(queue, image, CL_TRUE, corner.data(), size.data(), 0, 0, pixel.data(),
                             0, nullptr, nullptr));
    EXPECT_EQ(pixel, expected);
  }
}

size_t subGroupInfo(cl_kernel kernel, cl_kernel_sub_group_info name, size_t localSize = 64) {
  return info<size_t>(clGetKernelSubGroupInfo, kernel, nullptr, name, sizeof localSize, &localSize);
}

TEST_P(Instructions, IntelsShufflesReachIntoASecondValue) {
  const Program program = built(load(
      Text{.capabilities = R"(OpCapability SubgroupShuffleINTEL OpExtension "SPV_INTEL_subgroups")",
           .types = "%u1000 = OpConstant %uint 1000",
           .body = R"(%other = OpIAdd %uint %x %u1000
                      %down = OpSubgroupShuffleDownINTEL %uint %x %other %u3
                      %up = OpSubgroupShuffleUpINTEL %uint %other %x %u1
                      %swapped = OpSubgroupShuffleXorINTEL %uint %up %u2
                      %third = OpSubgroupShuffleINTEL %uint %x %u2
                      %scaled = OpIMul %uint %down %u1000
                      %sum = OpIAdd %uint %scaled %swapped
                      %result = OpISub %uint %sum %third)"}
          .module()));
  const cl_uint width =
      subGroupInfo(makeKernel(program, "run"), CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE);
  Words expected;
  for (cl_uint id = 0; id < 64; ++id) {
    const auto at = [&](cl_uint lane) {
      return id / width * width + lane % width + 1000 * (lane >= width);
    };
    expected.push_back(1000 * at(id % width + 3) + at((id % width ^ 2) - 1) - at(2));
  }
  EXPECT_EQ(apply(program, counting<cl_uint>(64), {64}), expected);
}

TEST_P(Instructions, GroupsFoldBitsAndProducts) {
  const Program program =
      built(load(Text{.capabilities = R"(OpCapability GroupUniformArithmeticKHR  OpCapability Groups
                         OpExtension "SPV_KHR_uniform_group_instructions")",
                      .body = R"(%bits = OpGroupBitwiseOrKHR %uint %u2 Reduce %x
                 %product = OpGroupIMulKHR %uint %u2 InclusiveScan %x
                 %isTwo = OpIEqual %bool %x %u2
                 %hasTwo = OpGroupLogicalOrKHR %bool %u2 Reduce %isTwo
                 %sum = OpIAdd %uint %bits %product
                 %result = OpSelect %uint %hasTwo %sum %u0)"}
                     .module()));
  EXPECT_EQ(apply(program, {1, 2, 8, 3, 5, 7}, {3}), (Words{12, 13, 27, 0, 0, 0}));
}

TEST_P(Instructions, BranchesMayShareAnEmptyBlock) {
  for (const bool isSwapped : {false, true})
    expect({.body = fmt::format(R"(%low = OpBitwiseAnd %uint %x %u3
                                   %isZero = OpIEqual %bool %low %u0
                                   OpBranchConditional %isZero %empty %second
                                   %second = OpLabel
                                   %isOne = OpIEqual %bool %low %u1
                                   OpBranchConditional %isOne {}
                                   %empty = OpLabel  OpBranch %join
                                   %join = OpLabel
                                   %result = OpPhi %uint %x %empty %low %second)",
                                isSwapped ? "%join %empty" : "%empty %join")},
           [&](cl_uint x) { return x % 4 == 0 || (x % 4 == 1) != isSwapped ? x : x % 4; });
}

TEST_P(Instructions, TwoLoopsMayNameOneMergeBlock) {
  expect({.body = R"(OpBranch %outer
                     %outer = OpLabel
                     %a = OpPhi %uint %x %entry %c %latch
                     OpLoopMerge %done %latch DontUnroll
                     OpBranch %inner
                     %inner = OpLabel
                     %b = OpPhi %uint %a %outer %c %inner
                     %c = OpShiftRightLogical %uint %b %u1
                     %bit = OpBitwiseAnd %uint %c %u1  %isOdd = OpIEqual %bool %bit %u1
                     OpLoopMerge %done %inner DontUnroll
                     OpBranchConditional %isOdd %inner %latch
                     %latch = OpLabel
                     %isLarge = OpULessThan %bool %u4 %c
                     OpBranchConditional %isLarge %outer %done
                     %done = OpLabel
                     %result = OpCopyObject %uint %c)"},
         [](cl_uint x) {
           do x >>= 1;
           while (x % 2 || x > 4);
           return x;
         });
}

TEST_P(Instructions, AKernelMayRequireANumberOfSubGroups) {
  const Program program =
      built(load(Text{.capabilities = "OpCapability SubgroupDispatch  OpCapability Groups",
                      .modes = "OpExecutionMode %run SubgroupsPerWorkgroup 3",
                      .body = "%result = OpGroupIAdd %uint %u2 Reduce %u1"}
                     .module()));
  const Kernel kernel = makeKernel(program, "run");
  EXPECT_EQ(subGroupInfo(kernel, CL_KERNEL_COMPILE_NUM_SUB_GROUPS), 3U);
  const size_t width = subGroupInfo(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE);
  EXPECT_EQ(apply(program, Words(12 * width)), Words(12 * width, 3 * width));
  setArguments(kernel, allocate(48 * width));
  EXPECT_EQ(enqueue(kernel, {{12 * width}, {4 * width}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_TRUE(contains(lastMessage(), "requires 3 sub-groups"));
}

TEST_P(Instructions, AliasHintsDoNotHideAStoreBeforeABarrier) {
  const Program program = built(
      load(Text{.capabilities = R"(OpCapability MemoryAccessAliasingINTEL
                         OpExtension "SPV_INTEL_memory_access_aliasing")",
                .types = R"(%domain = OpAliasDomainDeclINTEL  %scope = OpAliasScopeDeclINTEL %domain
                  %scopes = OpAliasScopeListDeclINTEL %scope  %semantics = OpConstant %uint 0x210
                  %l1 = OpConstant %ulong 1)",
                .body = R"(%neighbour = OpBitwiseXor %ulong %id %l1
                 %next = OpInBoundsPtrAccessChain %global %data %neighbour
                 OpControlBarrier %u2 %u2 %semantics
                 OpStore %next %x Aligned|NoAliasINTELMask 4 %scopes
                 OpControlBarrier %u2 %u2 %semantics
                 %result = OpLoad %uint %own Aligned|AliasScopeINTELMask 4 %scopes)"}
               .module()));
  EXPECT_EQ(apply(program, {1, 2, 3, 4}, {4}), (Words{2, 1, 4, 3}));
}

} // namespace
} // namespace weft::test
