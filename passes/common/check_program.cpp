#include "common/check_program.h"

#include "common/image_functions.h"
#include "common/kernel_metadata.h"
#include "common/primitives.h"
#include "common/source_places.h"

#include <fmt/format.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft {
namespace {

std::string errorAt(const DILocation *location, const std::string &sentence) {
  const std::string place = placeOf(location);
  if (place.empty()) return "error: " + sentence;
  return StringRef(place + ": error: " + sentence + "\n" + SourceQuoter().quote(location))
      .rtrim()
      .str();
}

/// The earliest in its file, of those that `isWanted`.
const Instruction *findUse(const Value &value, function_ref<bool(const Instruction &)> isWanted) {
  const auto lineOf = [](const Instruction *use) {
    return use && use->getDebugLoc() ? use->getDebugLoc().getLine() - 1 : UINT_MAX;
  };
  const Instruction *first = nullptr;
  for (const User *user : value.users()) {
    const auto *use =
        isa<ConstantExpr>(user) ? findUse(*user, isWanted) : dyn_cast<Instruction>(user);
    if (use && isWanted(*use) && (!first || lineOf(use) < lineOf(first))) first = use;
  }
  return first;
}

std::string errorAtUse(const GlobalValue &value, const std::string &sentence,
                       function_ref<bool(const Instruction &)> isWanted) {
  const Instruction *use = findUse(value, isWanted);
  return use ? weft::errorAt(*use, sentence) : errorAt(nullptr, sentence);
}

} // namespace

std::string sourceName(const GlobalValue &value) {
  StringRef name = value.getName();
  name.consume_front(kernelBodyPrefix);
  // A suffix after a dot only makes a helper's name unique.
  if (isa<Function>(value) && !isKernel(cast<Function>(value))) name = name.split('.').first;
  return "'" + demangle(name) + "'";
}

std::string errorAt(const Instruction &cause, const std::string &sentence) {
  if (placeOf(cause.getDebugLoc()).empty()) return errorAt(*cause.getFunction(), sentence);
  return errorAt(cause.getDebugLoc().get(), sentence);
}

std::string errorAt(const Function &function, const std::string &sentence) {
  DISubprogram *described = function.getSubprogram();
  if (!described) return errorAt(nullptr, sentence);
  return errorAt(DILocation::get(function.getContext(), described->getLine(), 0, described),
                 sentence);
}

std::string errorAtUse(const GlobalValue &value, const std::string &sentence) {
  return errorAtUse(value, sentence, [](const Instruction &) { return true; });
}

std::vector<std::string> checkProgram(Module &module) {
  std::vector<std::string> errors;
  const auto report = [&](const GlobalValue &value, StringRef problem,
                          function_ref<bool(const Instruction &)> isCause) {
    if (errors.size() == maxErrors) return;
    const char *kind = isa<Function>(value) ? "function " : "variable ";
    errors.push_back(errorAtUse(value, kind + sourceName(value) + " " + problem.str(), isCause));
  };
  const auto any = [](const Instruction &) { return true; };
  for (const Function &function : module) {
    if (function.use_empty() || function.isIntrinsic()) continue;
    if (function.isDeclaration() && !asPrimitive(function) && !isImageBuiltin(function))
      report(function, "is called but not defined", any);
    else if (function.hasAddressTaken())
      report(function, "is called with another type than it is defined with",
             [](const Instruction &use) {
               return !isa<CallInst>(use) || !cast<CallInst>(use).getCalledFunction();
             });
  }
  for (const GlobalVariable &variable : module.globals())
    if (variable.isDeclaration() && !variable.use_empty())
      report(variable, "is used but not defined", any);

  CallGraph calls(module);
  for (auto component = scc_begin(&calls); !component.isAtEnd(); ++component)
    if (const Function *function = component->front()->getFunction();
        function && component.hasCycle())
      report(*function, "is recursive, which OpenCL C does not allow", [&](const Instruction &use) {
        return is_contained(*component, calls[use.getFunction()]);
      });
  return errors;
}

} // namespace weft
