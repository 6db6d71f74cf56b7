#include "verify/invariants.h"

#include "common/image_functions.h"
#include "common/normal_form.h"
#include "workgroup/scratch.h"

using namespace llvm;

namespace weft {
namespace {

const Function *calleeOf(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call ? call->getCalledFunction() : nullptr;
}

bool awaitsInlining(const Instruction &call) {
  const Function *callee = calleeOf(call);
  return callee && !callee->isDeclaration() && !callee->hasFnAttribute(Attribute::NoInline);
}

bool hasVariableDimension(const Instruction &call) {
  const auto primitive = calledPrimitive(call);
  return primitive && takesDimension(*primitive) &&
         (!isa<ConstantInt>(call.getOperand(0)) || queriedDimension(call) > 2);
}

bool usesPrimitiveOrScratch(const Instruction &instruction) {
  return calledPrimitive(instruction) ||
         any_of(instruction.operands(), [](const Value *operand) { return scopeOf(*operand); });
}

/// A scope holds for one call of a function, which its declaration marks. Widening would run
/// several calls at once.
bool claimsMoreThanReorderingKeeps(const Instruction &instruction) {
  return isa<AssumeInst, NoAliasScopeDeclInst>(instruction) ||
         instruction.hasMetadata(LLVMContext::MD_alias_scope) ||
         instruction.hasMetadata(LLVMContext::MD_noalias);
}

struct Rule {
  Invariant invariant;
  StringRef meaning;
  /// Null if the invariant concerns only the order of passes.
  bool (*isBrokenBy)(const Instruction &) = nullptr;
};

constexpr Rule rules[] = {
    {Invariant::NotInlined, "functions as the front end left them"},
    {Invariant::NotSimplified, "code that LLVM has not yet optimised"},
    {Invariant::Simplifiable, "no change yet that a simplification would undo"},
    {Invariant::PrivateOnStack,
     "private arrays that have not been placed, as barriers decide where"},
    {Invariant::Inlined, "no call but to a declaration or a noinline function", awaitsInlining},
    {Invariant::SpacesResolved, "no query of a generic pointer's address space",
     [](const Instruction &call) { return calledPrimitive(call) == Primitive::AddressSpaceOf; }},
    {Invariant::ImagesLowered, "no call of an image function",
     [](const Instruction &call) { return calleeOf(call) && isImageBuiltin(*calleeOf(call)); }},
    {Invariant::ConstantDimensions, "work-item functions of dimension 0, 1 or 2 only",
     hasVariableDimension},
    {Invariant::NoAllocas, "no private variable on the stack",
     [](const Instruction &slot) { return isa<AllocaInst>(slot); }},
    {Invariant::Regions, "regions, with no barrier in them",
     [](const Instruction &call) { return isBarrier(call); }},
    {Invariant::Planned, "a vector plan for each region"},
    {Invariant::NoCollectives, "no sub-group function",
     [](const Instruction &call) { return isCollective(calledPrimitive(call)); }},
    {Invariant::NoPrimitives, "no primitive and no scratch variable", usesPrimitiveOrScratch},
    {Invariant::ScalarDivisions, "no division of vectors",
     [](const Instruction &division) {
       return division.getOpcode() == Instruction::FDiv && division.getType()->isVectorTy();
     }},
    {Invariant::NormalForm, "normal form, with no assumption and no alias scope",
     claimsMoreThanReorderingKeeps},
};

} // namespace

StringRef describe(Invariant invariants) {
  return find_if(rules, [&](const Rule &rule) { return any(rule.invariant & invariants); })
      ->meaning;
}

std::string findViolation(Function &function, Invariant invariants,
                          FunctionAnalysisManager &analyses) {
  const std::string where = ("in '" + function.getName() + "', expected ").str();
  if (const auto *dominators = analyses.getCachedResult<DominatorTreeAnalysis>(function);
      dominators && dominators->compare(DominatorTree(function)))
    return where + "the control flow that the cached dominator tree describes";
  if (const auto *form = analyses.getCachedResult<NormalFormAnalysis>(function);
      form && form->holds)
    invariants |= Invariant::NormalForm;
  if (any(invariants & Invariant::NormalForm) &&
      !hasNormalControlFlow(function, LoopInfo(DominatorTree(function))))
    return where + "normal form, with plain branches and one exit from each loop";

  for (const Rule &rule : rules) {
    if (!rule.isBrokenBy || !any(rule.invariant & invariants)) continue;
    for (const Instruction &instruction : instructions(function))
      if (rule.isBrokenBy(instruction)) {
        std::string text = where;
        raw_string_ostream(text) << rule.meaning << ", but found:" << instruction;
        return text;
      }
  }
  return {};
}

} // namespace weft
