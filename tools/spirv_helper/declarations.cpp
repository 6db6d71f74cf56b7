#include "declarations.h"

#include "weft/driver/spirv.h"
#include "weft/support/error.h"

#include <llvm/ADT/STLExtras.h>

using llvm::is_contained;

namespace weft::spirv {
namespace {

/// Accepted besides those that the devices list. Compilers declare them unasked. The last two
/// bring instructions, and the others only hints.
constexpr spv::Capability toleratedCapabilities[] = {
    spv::CapabilityFPFastMathModeINTEL,
    spv::CapabilityFPGALoopControlsINTEL,
    spv::CapabilityKernelAttributesINTEL,
    spv::CapabilityMemoryAccessAliasingINTEL,
    spv::CapabilityOptNoneINTEL,
    spv::CapabilityUniformDecoration,
    spv::CapabilityUnstructuredLoopControlsINTEL,
    spv::CapabilityGroupUniformArithmeticKHR,
    spv::CapabilitySubgroupShuffleINTEL,
};

bool isAccepted(uint32_t capability) {
  return is_contained(toleratedCapabilities, spv::Capability(capability)) ||
         std::ranges::count(capabilities, capability, &Capability::number);
}

bool isBooleanConstant(spv::Op opcode) {
  return opcode == spv::OpSpecConstantTrue || opcode == spv::OpSpecConstantFalse;
}

bool canBeSpecialised(spv::Op opcode) {
  return opcode == spv::OpSpecConstant || isBooleanConstant(opcode);
}

/// The specialisation id of each result that has one.
std::map<uint32_t, uint32_t> constantIds(const Words &words) {
  std::map<uint32_t, uint32_t> ids;
  for (const auto &[opcode, operands] : words.instructions)
    if (opcode == spv::OpDecorate && operands[1] == spv::DecorationSpecId)
      ids[operands[0]] = operands[2];
  return ids;
}

} // namespace

void checkSupport(const Words &words) {
  for (const Instruction &instruction : words.instructions) {
    const std::vector<uint32_t> &operands = instruction.operands;
    bool isSupported = true;
    switch (instruction.opcode) {
    case spv::OpCapability: isSupported = isAccepted(operands[0]); break;
    case spv::OpExtInstImport:
      isSupported = is_contained(instructionSets, instruction.textAt(1));
      break;
    case spv::OpMemoryModel:
      isSupported =
          operands[0] == spv::AddressingModelPhysical64 && operands[1] == spv::MemoryModelOpenCL;
      break;
    case spv::OpExecutionMode:
      isSupported = operands[1] != spv::ExecutionModeInitializer &&
                    operands[1] != spv::ExecutionModeFinalizer;
      break;
    default: break;
    }
    if (!isSupported)
      throw Error(CL_BUILD_PROGRAM_FAILURE, "Weft does not support the module's '{}'",
                  words.disassemble(instruction));
  }
}

std::vector<std::string> kernelNames(const Words &words) {
  std::vector<std::string> names;
  for (const Instruction &instruction : words.instructions)
    if (instruction.opcode == spv::OpEntryPoint) names.push_back(instruction.textAt(2));
  return names;
}

std::vector<std::string> importedNames(const Words &words) {
  std::vector<std::string> names;
  for (const Instruction &instruction : words.instructions)
    if (instruction.isLinkage() && instruction.operands.back() == spv::LinkageTypeImport)
      names.push_back(instruction.textAt(2));
  return names;
}

NumbersById constantSizes(const Words &words) {
  const auto ids = constantIds(words);
  NumbersById typeSizes, sizes;
  for (const auto &[opcode, operands] : words.instructions) {
    if (opcode == spv::OpTypeBool) typeSizes[operands[0]] = sizeof(cl_uchar);
    if (opcode == spv::OpTypeInt || opcode == spv::OpTypeFloat)
      typeSizes[operands[0]] = std::min<size_t>(operands[1] / 8, sizeof(uint64_t));
    if (canBeSpecialised(opcode) && ids.contains(operands[1]))
      sizes[ids.at(operands[1])] = typeSizes[operands[0]];
  }
  return sizes;
}

void specialise(Words &words, const NumbersById &values) {
  const auto ids = constantIds(words);
  for (auto &[opcode, operands] : words.instructions) {
    if (!canBeSpecialised(opcode) || !ids.contains(operands[1])) continue;
    const auto value = values.find(ids.at(operands[1]));
    if (value == values.end()) continue;
    if (isBooleanConstant(opcode))
      opcode = value->second ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse;
    else
      std::memcpy(&operands[2], &value->second, operands.size() > 3 ? 8 : 4);
  }
}

} // namespace weft::spirv
