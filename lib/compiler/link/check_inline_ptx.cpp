#include "common/check_program.h"
#include "link/checks.h"

#include <fmt/format.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft {
namespace {

std::string problemWith(StringRef constraint, Type *type, bool isOutput, const DataLayout &layout) {
  if (constraint == "n" || constraint == "i")
    return type->isIntegerTy() ? "" : "an immediate operand of inline PTX must be an integer";
  constexpr std::pair<StringLiteral, unsigned> classes[] = {{"h", 16}, {"r", 32}, {"l", 64},
                                                            {"f", 32}, {"d", 64}, {"q", 128}};
  const auto *found = find_if(classes, [&](const auto &one) { return one.first == constraint; });
  if (found == std::end(classes))
    return fmt::format("inline PTX has no constraint '{}'; use h, r, l, q, f, d or n",
                       constraint.str());
  if (!type->isSingleValueType() || type->isTargetExtTy())
    return "an operand of inline PTX must be a number, a vector or a pointer";
  const uint64_t bits = layout.getTypeSizeInBits(type);
  // Nothing would fill the upper bits of a narrow input.
  const bool isTruncated =
      isOutput && type->isIntegerTy() && bits < found->second && found->second <= 32;
  if (bits == found->second || isTruncated) return {};
  return fmt::format("the constraint '{}' is for {} bits, but its operand has {}", constraint.str(),
                     found->second, bits);
}

std::string problemWith(const CallInst &call) {
  const auto constraints = cast<InlineAsm>(call.getCalledOperand())->ParseConstraints();
  Type *result = call.getType();
  unsigned outputs = 0, inputs = 0;
  for (const InlineAsm::ConstraintInfo &constraint : constraints) {
    if (constraint.Type == InlineAsm::isClobber) continue;
    if (constraint.isIndirect || constraint.Codes.size() != 1)
      return "an operand of inline PTX must be in one kind of register, and not in memory";
    StringRef code = constraint.Codes.front();
    if (unsigned tied = 0; !code.getAsInteger(10, tied)) code = constraints[tied].Codes.front();
    Type *type = constraint.Type == InlineAsm::isInput ? call.getArgOperand(inputs++)->getType()
                 : result->isStructTy()                ? result->getStructElementType(outputs++)
                                                       : result;
    if (std::string problem =
            problemWith(code, type, constraint.Type == InlineAsm::isOutput, call.getDataLayout());
        !problem.empty())
      return problem;
  }
  return {};
}

std::string errorAtStatement(const CallInst &call, const std::string &sentence) {
  const MDNode *note = call.getMetadata(inlinePtxPlace);
  const auto *place = note && note->getNumOperands() && !call.getDebugLoc()
                          ? dyn_cast_or_null<MDString>(note->getOperand(0))
                          : nullptr;
  return place ? fmt::format("{}: error: {}", place->getString().str(), sentence)
               : errorAt(call, sentence);
}

} // namespace

std::vector<std::string> checkInlinePtx(const Module &module, const Target &target) {
  std::vector<std::string> errors;
  for (const Function &function : module)
    for (const Instruction &instruction : instructions(function)) {
      const auto *call = dyn_cast<CallInst>(&instruction);
      if (!call || !call->isInlineAsm() || errors.size() == maxErrors) continue;
      const std::string problem =
          target.isNvidiaCard
              ? problemWith(*call)
              : fmt::format("function {} uses inline assembly, which only an NVIDIA card takes",
                            sourceName(function));
      if (!problem.empty()) errors.push_back(errorAtStatement(*call, problem));
    }
  return errors;
}

} // namespace weft
