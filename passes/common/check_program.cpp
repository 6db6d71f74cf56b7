#include "common/check_program.h"

#include "common/image_functions.h"
#include "common/kernel_metadata.h"
#include "common/primitives.h"
#include "weft/sub_groups.h"

#include <fmt/format.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/IPO/Internalize.h>

using namespace llvm;

namespace weft {
namespace {

std::string sourceName(const GlobalValue &value) {
  StringRef name = value.getName();
  name.consume_front(kernelBodyPrefix);
  return "'" + demangle(name) + "'";
}

/// Clang's `__builtin_sin` and its kin become calls into a C library, which kernels do not have.
bool needsCLibrary(const Function &function) {
  return is_contained({Intrinsic::sin,   Intrinsic::cos,   Intrinsic::tan,    Intrinsic::asin,
                       Intrinsic::acos,  Intrinsic::atan,  Intrinsic::atan2,  Intrinsic::sinh,
                       Intrinsic::cosh,  Intrinsic::tanh,  Intrinsic::sincos, Intrinsic::exp,
                       Intrinsic::exp2,  Intrinsic::exp10, Intrinsic::log,    Intrinsic::log2,
                       Intrinsic::log10, Intrinsic::pow,   Intrinsic::ldexp,  Intrinsic::frexp,
                       Intrinsic::modf},
                      function.getIntrinsicID());
}

bool allocatesAtRunTime(const Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    const auto *slot = dyn_cast<AllocaInst>(&instruction);
    return slot && !slot->isStaticAlloca();
  });
}

} // namespace

void removeUnusedCode(Module &module) {
  internalizeModule(module, [](const GlobalValue &value) {
    return isa<Function>(value) && isKernel(cast<Function>(value));
  });
  // From here on, `noinline` marks the rare paths of built-ins and nothing else.
  for (Function &function : module) {
    function.removeFnAttr(Attribute::OptimizeNone);
    function.removeFnAttr(Attribute::NoInline);
  }
  ModuleAnalysisManager unused;
  GlobalDCEPass().run(module, unused);
}

std::vector<std::string> checkProgram(Module &module) {
  std::vector<std::string> problems;
  for (const Function &function : module) {
    if (allocatesAtRunTime(function))
      problems.push_back("function " + sourceName(function) +
                         " allocates private memory at run time, which OpenCL C does not allow");
    if (needsCLibrary(function) && !function.use_empty()) {
      const StringRef name = Intrinsic::getBaseName(function.getIntrinsicID()).split('.').second;
      problems.push_back(("__builtin_" + name + " is not available; call OpenCL's " + name).str());
    }
    if (function.use_empty() || function.isIntrinsic() || asPrimitive(function)) continue;
    if (function.isDeclaration() && !isImageBuiltin(function))
      problems.push_back("function " + sourceName(function) + " is called but not defined");
    else if (function.hasAddressTaken())
      problems.push_back("function " + sourceName(function) +
                         " is called with another type than it is defined with");
  }
  for (const GlobalVariable &variable : module.globals())
    if (variable.isDeclaration() && !variable.use_empty())
      problems.push_back("variable " + sourceName(variable) + " is used but not defined");

  CallGraph calls(module);
  for (auto component = scc_begin(&calls); !component.isAtEnd(); ++component)
    if (const Function *function = component->front()->getFunction();
        function && component.hasCycle())
      problems.push_back("function " + sourceName(*function) +
                         " is recursive, which OpenCL C does not allow");
  return problems;
}

std::vector<std::string> checkSubGroupSizes(const Module &module, TargetKind target) {
  std::vector<std::string> problems;
  for (const Function &function : module)
    if (const auto size = requiredSubGroupSize(function);
        size && isKernel(function) && !is_contained(subGroupSizes(target), *size))
      problems.push_back(fmt::format("kernel {} requires sub-groups of {}, but the device has: {}",
                                     sourceName(function), *size,
                                     fmt::join(subGroupSizes(target), ", ")));
  return problems;
}

} // namespace weft
