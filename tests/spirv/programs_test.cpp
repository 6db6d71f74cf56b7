// The API's side of SPIR-V: queries, builds, constants, links, bad modules and the helper process.

#include "modules.h"
#include "weft/driver/spirv.h"
#include "weft/support/newer_opencl.h"

#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <random>
#include <sstream>

namespace weft::test {
namespace {

namespace fs = std::filesystem;

const fs::path buildTree = WEFT_BUILD_DIR;

/// Adds `amount`. Each amount is another module, which the cache has not seen.
std::string adding(cl_uint amount) {
  return Text{.types = fmt::format("%amount = OpConstant %uint {}", amount),
              .body = "%result = OpIAdd %uint %x %amount"}
      .module();
}

class Programs : public SpirvTest {
protected:
  Program compiled(Program program) const {
    if (clCompileProgram(program, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr))
      throw std::runtime_error(buildLog(program));
    return program;
  }

  Program link(const std::vector<cl_program> &inputs, const char *options = "") const {
    return Program(create(clLinkProgram, context, 0, nullptr, options, inputs.size(), inputs.data(),
                          nullptr, nullptr));
  }

  cl_int failureToLoad(const std::string &module) const {
    return failureOf(clCreateProgramWithIL, context, module.data(), module.size());
  }
};
WEFT_ON_EVERY_DEVICE(Programs);

TEST_P(Programs, DevicesReportOpenCl31AndWhatTheyTake) {
  EXPECT_TRUE(
      info<std::string>(clGetDeviceInfo, device, CL_DEVICE_VERSION).starts_with("OpenCL 3.1 "));
  EXPECT_EQ(info<std::string>(clGetDeviceInfo, device, CL_DEVICE_IL_VERSION),
            "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4");
  EXPECT_TRUE(contains(info<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS),
                       "cl_khr_il_program"));
  EXPECT_NE(clGetExtensionFunctionAddressForPlatform(platform(), "clCreateProgramWithILKHR"),
            nullptr);

  // The assembler knows the number of each name.
  Text all{.body = "%result = OpIAdd %uint %x %u1"};
  for (const spirv::Capability &capability : spirv::capabilities)
    all.capabilities += fmt::format("OpCapability {}\n", capability.name);
  const std::string declarations = assemble(all.capabilities);
  Words numbers;
  for (size_t at = 24; at < declarations.size(); at += 8)
    std::memcpy(&numbers.emplace_back(), &declarations[at], 4);
  EXPECT_EQ(info<Words>(clGetDeviceInfo, device, CL_DEVICE_SPIRV_CAPABILITIES_KHR), numbers);
  for (const char *name :
       info<std::vector<const char *>>(clGetDeviceInfo, device, CL_DEVICE_SPIRV_EXTENSIONS_KHR))
    all.capabilities += fmt::format("OpExtension \"{}\"\n", name);
  EXPECT_EQ(apply(built(load(all.module())), {1}), Words{2});
}

TEST_P(Programs, KeepTheirModuleAndGiveABinary) {
  const std::string module = adding(5);
  const Program program = built(load(module));
  EXPECT_EQ(info<std::vector<char>>(clGetProgramInfo, program, CL_PROGRAM_IL),
            std::vector(module.begin(), module.end()));
  EXPECT_EQ(info<std::string>(clGetProgramInfo, program, CL_PROGRAM_SOURCE), "");

  const auto size = info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> binary(size);
  const unsigned char *start = binary.data();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, nullptr));
  const Program copy(
      create(clCreateProgramWithBinary, context, 1, &device, &size, &start, nullptr));
  EXPECT_EQ(apply(copy, {1, 2}), (Words{6, 7}));
}

TEST_P(Programs, AreReadInEitherByteOrder) {
  std::string module = adding(6);
  for (auto word = module.begin(); word != module.end(); word += 4) std::reverse(word, word + 4);
  EXPECT_EQ(apply(built(load(module)), {1}), Words{7});
}

TEST_P(Programs, HaveEdgeGroupsUnlessAnOptionForbidsThem) {
  EXPECT_EQ(apply(built(load(adding(1))), {1, 2, 3}, {2}), (Words{2, 3, 4}));
  const Kernel kernel = makeKernel(built(load(adding(1)), "-cl-uniform-work-group-size"), "run");
  const Buffer data = allocate(12);
  setArguments(kernel, data);
  EXPECT_EQ(enqueue(kernel, {{3}, {2}}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(clBuildProgram(load(adding(1)), 0, nullptr, "-bogus", nullptr, nullptr),
            CL_INVALID_BUILD_OPTIONS);
}

TEST_P(Programs, DescribeTheirKernels) {
  const Kernel kernel = makeKernel(built(load(fromSource(R"(
      __attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(float4)))
      kernel void k(global float4 *restrict out, local int *tile, short n) {
        local long fixed[10];
        fixed[get_local_id(0)] = n;
        barrier(CLK_LOCAL_MEM_FENCE);
        *out = fixed[n] + *tile;
      })",
                                                         "-g -fno-discard-value-names"))),
                                   "k");
  EXPECT_EQ(info<std::string>(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES),
            "reqd_work_group_size(4,2,1) vec_type_hint(float4)");
  EXPECT_EQ(info<cl_ulong>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE),
            80U);
  EXPECT_EQ(info<std::string>(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_NAME), "out");
  EXPECT_EQ(info<std::string>(clGetKernelArgInfo, kernel, 2, CL_KERNEL_ARG_TYPE_NAME), "short");
  EXPECT_EQ(info<cl_uint>(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
            cl_uint{CL_KERNEL_ARG_ADDRESS_LOCAL});
}

TEST_P(Programs, AreTakenAsTheTranslatorWritesThem) {
  const Program program = built(load(fromSource(R"(
      const sampler_t unfiltered = CLK_ADDRESS_CLAMP;
      kernel void other(global int4 *out, read_only image2d_t image) {
        *out = read_imagei(image, unfiltered, (int2)9);
      }
      kernel void run(global atomic_uint *x) {
        uint order = atomic_load(x + 1);
        printf("%s %u\n", "was", atomic_exchange_explicit(x, 8, order, memory_scope_device));
      })",
                                                "-cl-std=CL3.0")));
  const Buffer data = makeBuffer(Words{7, 0});
  testing::internal::CaptureStdout();
  run(makeKernel(program, "run"), {{1}}, data);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "was 7\n");
  EXPECT_EQ(read<cl_uint>(data), (Words{8, 0}));
}

TEST_P(Programs, TakeSpecialisationConstantsAtEachBuild) {
  const Program program =
      load(Text{.capabilities = "OpCapability Int8  OpCapability Float64",
                .decorations = R"(OpDecorate %isOn SpecId 1  OpDecorate %byte SpecId 2
                        OpDecorate %real SpecId 3  OpDecorate %length SpecId 4000000000)",
                .types = R"(%uchar = OpTypeInt 8 0  %double = OpTypeFloat 64
                  %isOn = OpSpecConstantFalse %bool  %byte = OpSpecConstant %uchar 1
                  %real = OpSpecConstant %double 10  %length = OpSpecConstant %uint 2
                  %twice = OpSpecConstantOp %uint IMul %length %u2
                  %array = OpTypeArray %uint %length  %toArray = OpTypePointer Workgroup %array
                  %local = OpTypePointer Workgroup %uint  %shared = OpVariable %toArray Workgroup)",
                .body = R"(%slot = OpAccessChain %local %shared %u0
                 OpStore %slot %twice
                 %a = OpLoad %uint %slot
                 %b = OpUConvert %uint %byte
                 %c = OpConvertFToU %uint %real
                 %d = OpSelect %uint %isOn %x %u0
                 %ab = OpIAdd %uint %a %b  %cd = OpIAdd %uint %c %d
                 %result = OpIAdd %uint %ab %cd)"}
               .module());
  const auto set = [&](cl_uint id, auto value) {
    return clSetProgramSpecializationConstant(program, id, sizeof value, &value);
  };
  const auto buildAndRun = [&] {
    check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
    return apply(program, {1000000})[0];
  };
  EXPECT_EQ(buildAndRun(), 4U + 1 + 10);
  check(set(1, cl_uchar{7}));
  check(set(2, cl_uchar{200}));
  check(set(3, 30000.5));
  check(set(4000000000, cl_uint{50}));
  EXPECT_EQ(apply(program, {1000000})[0], 4U + 1 + 10);
  EXPECT_EQ(buildAndRun(), 100U + 200 + 30000 + 1000000);
  EXPECT_EQ(info<cl_ulong>(clGetKernelWorkGroupInfo, makeKernel(program, "run"), device,
                           CL_KERNEL_LOCAL_MEM_SIZE),
            200U);
  check(set(1, cl_uchar{0}));
  EXPECT_EQ(buildAndRun(), 100U + 200 + 30000);

  EXPECT_EQ(set(5, 0), CL_INVALID_SPEC_ID);
  EXPECT_EQ(set(3, 1.0F), CL_INVALID_VALUE);
  EXPECT_TRUE(contains(lastMessage(), "constant 3 has 8 bytes, but spec_size is 4"));
  EXPECT_EQ(clSetProgramSpecializationConstant(program, 2, 1, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clSetProgramSpecializationConstant(makeProgram(incrementSource), 2, 1, "x"),
            CL_INVALID_PROGRAM);
}

TEST_P(Programs, LinkWithEachOtherAndWithSource) {
  const Text user{
      .capabilities = R"(OpExtension "SPV_KHR_linkonce_odr")",
      .decorations = R"(OpDecorate %twice LinkageAttributes "twice" LinkOnceODR
                        OpDecorate %next LinkageAttributes "next" Import)",
      .functions = R"(%next = OpFunction %uint None %unary  %b = OpFunctionParameter %uint
                      OpFunctionEnd
                      %twice = OpFunction %uint None %unary  %a = OpFunctionParameter %uint
                      %1 = OpLabel  %2 = OpIMul %uint %a %u2  OpReturnValue %2  OpFunctionEnd)",
      .body = "%y = OpFunctionCall %uint %twice %x  %result = OpFunctionCall %uint %next %y"};
  EXPECT_TRUE(contains(refusalOf(user.module()), "function 'next' is called but not defined"));
  const Program second = compiled(load(assemble(R"(
      OpCapability Addresses  OpCapability Kernel  OpCapability Linkage
      OpExtension "SPV_KHR_linkonce_odr"  OpMemoryModel Physical64 OpenCL
      OpDecorate %twice LinkageAttributes "twice" LinkOnceODR
      %uint = OpTypeInt 32 0  %unary = OpTypeFunction %uint %uint
      %twice = OpFunction %uint None %unary  %a = OpFunctionParameter %uint
      %1 = OpLabel  %2 = OpIAdd %uint %a %a  OpReturnValue %2  OpFunctionEnd)")));
  const Program library = link({compiled(load(user.module())), second}, "-create-library");
  const Program source = compiled(makeProgram("uint next(uint x) { return x + 1; }"));
  EXPECT_EQ(apply(link({library, source}), {10, 20}), (Words{21, 41}));
}

TEST_P(Programs, MayCallAKernelOfAnotherModule) {
  const Text caller{.decorations = R"(OpDecorate %other LinkageAttributes "increment" Import)",
                    .functions =
                        "%other = OpFunction %void None %kernel  %p = OpFunctionParameter %global "
                        "OpFunctionEnd",
                    .body = "%1 = OpFunctionCall %void %other %data  %y = OpLoad %uint %own "
                            "%result = OpIMul %uint %y %u2"};
  const Program program =
      link({compiled(load(caller.module())), compiled(load(fromSource(incrementSource)))});
  EXPECT_EQ(apply(program, {1, 2}), (Words{4, 6}));
  EXPECT_EQ(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS), 2U);
}

TEST_P(Programs, MayUseLocalMemoryInFunctionsThatAreNotToBeInlined) {
  const std::string source = R"(
      __attribute__((noinline)) uint opposite(local uint *t) {
        barrier(CLK_LOCAL_MEM_FENCE);
        return t[3 - get_local_id(0)];
      }
      kernel void run(global uint *y) {
        local uint t[4];
        t[get_local_id(0)] = y[get_global_id(0)];
        y[get_global_id(0)] = opposite(t) + 10 * t[0];
      })";
  for (const char *producer : {"-O0", "-O2", "--back-end -O0", "--back-end -O2"})
    for (const char *options : {"", "-cl-opt-disable"})
      EXPECT_EQ(
          apply(built(load(fromSource(source, producer)), options), {1, 2, 3, 4, 5, 6, 7, 8}, {4}),
          (Words{14, 13, 12, 11, 58, 57, 56, 55}))
          << producer << ' ' << options;
}

TEST_P(Programs, AreTakenAsLlvmsOwnTargetWritesThem) {
  // It writes the index of `first` as OpConstantNull, and an overlapping copy as any other.
  const std::string source = R"(
      typedef struct { uint first, rest[15]; } Row;
      kernel void run(global Row *row) {
        if (get_global_id(0)) return;
        __builtin_memmove(row->rest, &row->first, 4 * row->first);
      })";
  for (const char *producer : {"--back-end -O0", "--back-end -O2"})
    EXPECT_EQ(apply(built(load(fromSource(source, producer))), {3, 1, 2, 9, 7}),
              (Words{3, 3, 1, 2, 7}));
}

TEST_P(Programs, MayMoveWholeArraysAndStructsBesideSubGroups) {
  const Text text{
      .capabilities = "OpCapability Groups",
      .types = R"(%uint2 = OpTypeVector %uint 2  %pair = OpTypeArray %uint %u2
          %record = OpTypeStruct %uint2 %pair  %toRecord = OpTypePointer CrossWorkgroup %record
          %zeros = OpConstantNull %record  %move = OpTypeFunction %record %record)",
      .functions = R"(%same = OpFunction %record DontInline %move  %a = OpFunctionParameter %record
          %1 = OpLabel  OpReturnValue %a  OpFunctionEnd)",
      .body = R"(%records = OpBitcast %toRecord %data
          %from = OpInBoundsPtrAccessChain %toRecord %records %u1
          %whole = OpLoad %record %from
          %isZero = OpIEqual %bool %x %u0
          %chosen = OpSelect %record %isZero %zeros %whole
          OpBranchConditional %isZero %join %more
          %more = OpLabel
          %changed = OpCompositeInsert %record %x %chosen 1 0
          %to = OpInBoundsPtrAccessChain %toRecord %records %u2
          OpStore %to %changed
          OpBranch %join
          %join = OpLabel
          %last = OpPhi %record %chosen %entry %changed %more
          %passed = OpFunctionCall %record %same %last
          %part = OpCompositeExtract %uint %passed 1 1
          %result = OpGroupIAdd %uint %u3 Reduce %part)"};
  const Buffer data = makeBuffer(Words{0, 9, 0, 0, 4, 5, 6, 7, 0, 0, 0, 0});
  run(makeKernel(built(load(text.module())), "run"), {{2}, {2}}, data);
  EXPECT_EQ(read<cl_uint>(data), (Words{7, 7, 0, 0, 4, 5, 6, 7, 4, 5, 9, 7}));
}

TEST_P(Programs, MayKeepAnImageInMemoryOnlyIfItCanBeFollowed) {
  const auto widthAt = [](const char *index) {
    return assemble(fmt::format(
        R"(OpCapability Addresses  OpCapability Kernel  OpCapability ImageBasic
           OpMemoryModel Physical64 OpenCL  OpEntryPoint Kernel %run "run"
           %void = OpTypeVoid  %uint = OpTypeInt 32 0  %uint2 = OpTypeVector %uint 2
           %u0 = OpConstant %uint 0  %u1 = OpConstant %uint 1  %u2 = OpConstant %uint 2
           %image = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly  %images = OpTypeArray %image %u2
           %toImage = OpTypePointer Function %image  %toImages = OpTypePointer Function %images
           %global = OpTypePointer CrossWorkgroup %uint  %kernel = OpTypeFunction %void %global %image
           %run = OpFunction %void None %kernel
           %out = OpFunctionParameter %global  %given = OpFunctionParameter %image
           %entry = OpLabel  %array = OpVariable %toImages Function
           %x = OpLoad %uint %out
           %second = OpAccessChain %toImage %array %u1  OpStore %second %given Volatile
           %slot = OpAccessChain %toImage %array {}  %found = OpLoad %image %slot
           %size = OpImageQuerySizeLod %uint2 %found %u0  %width = OpCompositeExtract %uint %size 0
           OpStore %out %width  OpReturn  OpFunctionEnd)",
        index));
  };
  const cl_image_format format{CL_R, CL_FLOAT};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 13, 2};
  const Buffer image(create(clCreateImage, context, 0, &format, &shape, nullptr));
  const Buffer out = makeBuffer(Words{1});
  run(makeKernel(built(load(widthAt("%u1"))), "run"), {{1}}, out, image);
  EXPECT_EQ(read<cl_uint>(out), Words{13});
  EXPECT_TRUE(
      contains(refusalOf(widthAt("%x")), "kernel 'run' keeps an image or a sampler in memory"));
}

TEST_P(Programs, MaySayThatAParameterIsNeverAccessed) {
  const Program program = built(load(fromSource(
      "kernel void run(global uint *y, global const uint *unused) { y[get_global_id(0)] += 2; }")));
  const Buffer data = makeBuffer(Words{1, 2});
  run(makeKernel(program, "run"), {{2}}, data, allocate(4));
  EXPECT_EQ(read<cl_uint>(data), (Words{3, 4}));
}

TEST_P(Programs, MayJoinTwoCasesOfASwitchInOneBlock) {
  // The second form is not valid, but the translator writes it.
  for (const std::string fromCases : {"%u1 %entry", "%u1 %entry %u1 %entry"}) {
    const Text text{.body = R"(OpSwitch %x %other 2 %join 0 %join
        %other = OpLabel  %sum = OpIAdd %uint %x %u4  OpBranch %join
        %join = OpLabel  %result = OpPhi %uint %sum %other )" +
                            fromCases};
    EXPECT_EQ(apply(built(load(text.module())), {0, 1, 2, 3}), (Words{1, 5, 1, 7})) << fromCases;
  }
}

TEST_P(Programs, KeepANullPointerNullThroughCasts) {
  const std::string source = R"(
      kernel void run(global uint *y) {
        local uint shared;
        uint *p = y[get_global_id(0)] ? (uint *)&shared : (uint *)y;
        y[get_global_id(0)] = to_local(p) == NULL;
      })";
  EXPECT_EQ(apply(built(load(fromSource(source, "-O0 -cl-std=CL3.0"))), {0, 1}), (Words{1, 0}));
}

TEST_P(Programs, KeepTheirFunctionsApartFromTheInstructionsOfThoseNames) {
  const auto defining = [](const std::string &name) {
    return Text{.decorations =
                    fmt::format(R"(OpDecorate %mine LinkageAttributes "{}" Export)", name),
                .functions = R"(%mine = OpFunction %uint None %unary  %a = OpFunctionParameter %uint
                    %1 = OpLabel  %2 = OpExtInst %uint %std clz %a  %3 = OpIMul %uint %2 %u3
                    OpReturnValue %3  OpFunctionEnd)",
                .body = R"(%y = OpFunctionCall %uint %mine %x  %z = OpExtInst %uint %std clz %x
                    %result = OpIAdd %uint %y %z)"}
        .module();
  };
  for (const char *name : {"clz", "_Z3clzi", "_Z3clzj", "_Z15__spirv_ocl_clzi",
                           "_Z13get_global_idj", "__weft_barrier", "llvm.used"})
    EXPECT_EQ(apply(built(load(defining(name))), {1, 256}), (Words{4 * 31, 4 * 23})) << name;

  const Program own = compiled(makeProgram(R"(
      __attribute__((overloadable)) int clz(int x) { return 1000; }
      __attribute__((overloadable)) uint clz(uint x) { return 1000; })"));
  EXPECT_EQ(apply(link({compiled(load(defining("f"))), own}), {1}), Words{4 * 31});
}

TEST_P(Programs, ThatNeedWhatWeftLacksFailToBuildAndSayWhat) {
  const std::string copy = "%result = OpCopyObject %uint %x";
  EXPECT_TRUE(contains(refusalOf(Text{.capabilities = "OpCapability Pipes", .body = copy}.module()),
                       "does not support the module's 'OpCapability Pipes'"));
  EXPECT_TRUE(contains(
      refusalOf(Text{.modes = "OpExecutionMode %run LocalSize 0 1 1", .body = copy}.module()),
      "kernel 'run' requires a local size"));
  const auto kernelTaking = [&](const char *addressing, const char *type) {
    return refusalOf(assemble(fmt::format(
        R"(OpCapability Addresses  OpCapability Kernel  OpMemoryModel {} OpenCL
           OpEntryPoint Kernel %run "run"
           %void = OpTypeVoid  %uint = OpTypeInt 32 0  %type = {}
           %kernel = OpTypeFunction %void %type
           %run = OpFunction %void None %kernel  %x = OpFunctionParameter %type
           %entry = OpLabel  OpReturn  OpFunctionEnd)",
        addressing, type)));
  };
  EXPECT_TRUE(contains(kernelTaking("Physical32", "OpTypeFloat 32"), "Physical32"));
  for (const char *type : {"OpTypeBool", "OpTypeEvent", "OpTypePointer Function %uint"})
    EXPECT_TRUE(contains(kernelTaking("Physical64", type), "clSetKernelArg cannot set"));
}

TEST_P(Programs, ThatAreTruncatedAreRefused) {
  const std::string module = adding(7);
  // Up to its memory model, it would be a valid library of nothing.
  const size_t validSize = module.find("run") - 12;
  for (size_t size = 0; size < module.size(); size += size < 24 ? 3 : 20)
    if (size != validSize) {
      EXPECT_EQ(failureToLoad(module.substr(0, size)), CL_INVALID_VALUE) << size;
    }
  EXPECT_EQ(failureToLoad(module.substr(0, module.size() - 4)), CL_INVALID_VALUE);
  EXPECT_TRUE(contains(lastMessage(), "the SPIR-V module is not valid: Missing OpFunctionEnd"));
  EXPECT_EQ(failureToLoad(incrementSource), CL_INVALID_VALUE);
  EXPECT_TRUE(contains(lastMessage(), "magic number"));
  EXPECT_EQ(failureOf(clCreateProgramWithIL, context, nullptr, 20), CL_INVALID_VALUE);
}

// Some changes leave a valid module. Every one that builds must also give code.
TEST_P(Programs, ThatAreCorruptedAreRefusedOrStillBuild) {
  const std::string module = fromSource(R"(
      constant float table[3] = {1, 2, 3};
      kernel void run(global float4 *x, local int *tile, read_only image2d_t image) {
        for (int i = get_local_id(0); i < 9; i += 2) atomic_add(tile, i);
        barrier(CLK_LOCAL_MEM_FENCE);
        x[get_global_id(0)] = read_imagef(image, (int2)*tile) * sin(table[*tile]);
      })");
  const char *setting = std::getenv("WEFT_TEST_CORRUPTIONS");
  const int count = setting ? std::stoi(setting) : 60;
  int refused = 0;
  for (int seed = 0; seed < count; ++seed) {
    std::mt19937 random(seed);
    std::string damaged = module;
    damaged[random() % (module.size() / 4) * 4 + (seed % 4 ? 0 : random() % 4)] ^= 1
                                                                                   << random() % 8;
    cl_int status = CL_SUCCESS;
    const Program program(clCreateProgramWithIL(context, damaged.data(), damaged.size(), &status));
    if (status == CL_SUCCESS) status = clBuildProgram(program, 1, &device, "", nullptr, nullptr);
    EXPECT_TRUE(!status || status == CL_INVALID_VALUE || status == CL_BUILD_PROGRAM_FAILURE)
        << "seed " << seed << ": " << lastMessage();
    refused += status != CL_SUCCESS;
    if (status == CL_SUCCESS) {
      EXPECT_NO_THROW(filter(word(buildTree / "bin/weft") + " compile -", damaged)) << seed;
    }
  }
  EXPECT_GT(refused, count / 2);
}

TEST_P(Programs, OnWhichTheTranslatorExitsLeaveTheProcessAlive) {
  EXPECT_EQ(failureToLoad(Text{.capabilities = R"(OpExtension "SPV_WEFT_unheard_of")",
                               .body = "%result = OpCopyObject %uint %x"}
                              .module()),
            CL_INVALID_VALUE);
  EXPECT_TRUE(contains(lastMessage(), "the SPIR-V translator gave up"));
  EXPECT_TRUE(contains(lastMessage(), "SPV_WEFT_unheard_of"));
}

TEST_P(Programs, AreTranslatedByManyThreadsAndLeaveNoChild) {
  std::vector<std::jthread> threads;
  for (cl_uint amount = 100; amount < 104; ++amount)
    threads.emplace_back([=, this, module = adding(amount)] {
      EXPECT_EQ(apply(built(load(module)), {1}), Words{amount + 1});
    });
  threads.clear();
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

TEST_P(Programs, AreTranslatedInAHostThatHasNextToNothing) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const std::string module = adding(200);
  const auto host = [&] {
    clearenv();
    std::signal(SIGCHLD, SIG_IGN);
    for (int standard = 0; standard < 3; ++standard) close(standard);
    fs::remove_all(scratchFolder());
    std::ofstream(scratchFolder()).put('x'); // No folder can be made under a file.
    const bool isRight = apply(built(load(module)), {1}) == Words{201};
    fs::remove(scratchFolder());
    std::_Exit(isRight && std::signal(SIGCHLD, SIG_DFL) == SIG_IGN ? 0 : 1);
  };
  EXPECT_EXIT(host(), testing::ExitedWithCode(0), "");
}

TEST(Command, CompilesSpirvForBothDevices) {
  const fs::path file = scratchFolder() / "a module.spv";
  const std::string weft = word(buildTree / "bin/weft") + " compile ";
  const std::string module = fromSource(R"(
      kernel void publish(global atomic_int *flag, global float *x) {
        x[get_global_id(0)] *= 2;
        if (*x > 9) atomic_store_explicit(flag, 1, memory_order_release, memory_scope_work_group);
      })",
                                        "-cl-std=CL3.0");
  std::ofstream(file) << module;
  EXPECT_TRUE(
      contains(outputOf(weft + "--arch avx2 --emit final " + word(file)), "fmul <8 x float>"));
  EXPECT_TRUE(
      contains(filter(weft + "--device cuda --emit asm -", module), "st.release.cta.global"));
  std::ofstream(file) << module.substr(0, 100);
  EXPECT_TRUE(contains(outputOf(weft + word(file) + "; echo $?"), "module is not valid"));
}

TEST(Command, SaysWhyThereIsNoSpirv) {
  const fs::path tree = scratchFolder() / "tree", helper = tree / "lib/weft" / spirv::helperProgram;
  fs::create_directories(tree / "bin");
  fs::create_directories(tree / "lib/weft");
  for (const char *part : {"bin/weft", "lib/libweft.so"}) fs::copy(buildTree / part, tree / part);
  for (const char *part : {"lib/weft/drivers", "lib/weft/libweft-compiler.so"})
    fs::create_symlink(buildTree / part, tree / part);
  const std::string weft = word(tree / "bin/weft"), devices = outputOf(weft + " devices");
  EXPECT_TRUE(devices.starts_with("OpenCL 3.0 ")) << devices;
  EXPECT_TRUE(contains(devices, "no SPIR-V, and so OpenCL 3.0: lib/weft/weft-spirv is not"));

  const fs::path file = tree / "module.spv";
  std::ofstream(file) << adding(1);
  EXPECT_TRUE(contains(outputOf(weft + " compile " + word(file)), "weft-spirv: No such file"));
  fs::copy(buildTree / "lib/weft" / spirv::helperProgram, helper);
  EXPECT_TRUE(contains(outputOf(weft + " compile " + word(file)), "weft-spirv does not start: "));
}

} // namespace
} // namespace weft::test
