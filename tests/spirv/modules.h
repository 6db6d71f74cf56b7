#pragma once

#include "api/api_test.h"
#include "support/filter.h"

#include <fmt/format.h>

namespace weft::test {

inline std::string fromSource(const std::string &source, const std::string &options = "") {
  return filter(word(WEFT_TO_SPIRV) + " " + options, source);
}

inline std::string assemble(const std::string &text, const std::string &version = "1.4") {
  return filter(fmt::format("{} --target-env spv{} -o - -", word(WEFT_SPIRV_AS), version), text);
}

/// The assembly of a module around `kernel void run(global uint *data)`, section by section. It has
/// the types and constants below. `body` starts with the global id in `%id`, `&data[id]` in `%own`
/// and its value in `%x`, and ends by setting `%result`, which is stored there. Like DPC++, it
/// does not list its other variables as the kernel's interface.
struct Text {
  std::string capabilities, modes, names, decorations, types, functions, variables, body;

  std::string module() const {
    return assemble(fmt::format(
        R"(OpCapability Addresses  OpCapability Kernel  OpCapability Linkage  OpCapability Int64
           {}
           %std = OpExtInstImport "OpenCL.std"
           OpMemoryModel Physical64 OpenCL
           OpEntryPoint Kernel %run "run" %ids
           {} {}
           OpDecorate %ids BuiltIn GlobalInvocationId
           OpDecorate %ids LinkageAttributes "ids" Import
           {}
           %void = OpTypeVoid  %bool = OpTypeBool  %float = OpTypeFloat 32
           %uint = OpTypeInt 32 0  %ulong = OpTypeInt 64 0  %ulong3 = OpTypeVector %ulong 3
           %input = OpTypePointer Input %ulong3  %global = OpTypePointer CrossWorkgroup %uint
           %kernel = OpTypeFunction %void %global  %unary = OpTypeFunction %uint %uint
           %u0 = OpConstant %uint 0  %u1 = OpConstant %uint 1  %u2 = OpConstant %uint 2
           %u3 = OpConstant %uint 3  %u4 = OpConstant %uint 4
           %ids = OpVariable %input Input
           {} {}
           %run = OpFunction %void None %kernel
           %data = OpFunctionParameter %global
           %entry = OpLabel
           {}
           %allIds = OpLoad %ulong3 %ids
           %id = OpCompositeExtract %ulong %allIds 0
           %own = OpInBoundsPtrAccessChain %global %data %id
           %x = OpLoad %uint %own
           {}
           OpStore %own %result
           OpReturn
           OpFunctionEnd)",
        capabilities, modes, names, decorations, types, functions, variables, body));
  }
};

class SpirvTest : public DeviceTest {
protected:
  using Words = std::vector<cl_uint>;

  Program load(const std::string &module) const {
    Program program(clCreateProgramWithIL(context, module.data(), module.size(), nullptr));
    if (!program) throw std::runtime_error(lastMessage());
    return program;
  }

  Program built(Program program, const char *options = "") const {
    if (clBuildProgram(program, 1, &device, options, nullptr, nullptr))
      throw std::runtime_error(buildLog(program));
    return program;
  }

  /// What the kernel `run` makes of `values`, with a work-item for each.
  Words apply(cl_program program, const Words &values, std::vector<size_t> local = {}) const {
    const Buffer data = makeBuffer(values);
    run(makeKernel(program, "run"), {{values.size()}, std::move(local)}, data);
    return read<cl_uint>(data);
  }

  /// The log of a build that must fail.
  std::string refusalOf(const std::string &module) const {
    const Program program = load(module);
    EXPECT_EQ(clBuildProgram(program, 1, &device, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
    return buildLog(program);
  }
};

} // namespace weft::test
