#include "link/checks.h"

#include "common/call_graph.h"
#include "common/check_program.h"
#include "common/image_functions.h"
#include "common/kernel_metadata.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/AlwaysInliner.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace weft {
namespace {

bool hidesItsSource(const Instruction &instruction) {
  if (!isImageOrSampler(instruction.getType()) || instruction.use_empty() ||
      isa<CallInst, PHINode, SelectInst>(instruction))
    return false;
  const auto *variable = dyn_cast_or_null<AllocaInst>(getLoadStorePointerOperand(&instruction));
  return !variable || !isAllocaPromotable(variable);
}

void inlineAndPromote(Module &module) {
  // The others have no image or sampler, and could be too many to inline.
  const auto defined = calleesFirst(to_vector(make_pointer_range(module)));
  const DenseSet<const Function *> inlineOnly = findInlineOnly(defined);
  for (Function *function : defined)
    if (inlineOnly.contains(function) && !isKernel(*function))
      function->addFnAttr(Attribute::AlwaysInline);
    else
      function->removeFnAttr(Attribute::AlwaysInline);
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder;
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager passes;
  passes.addPass(createModuleToFunctionPassAdaptor(SROAPass(SROAOptions::ModifyCFG)));
  passes.addPass(AlwaysInlinerPass());
  passes.addPass(createModuleToFunctionPassAdaptor(SROAPass(SROAOptions::ModifyCFG)));
  passes.run(module, modules);
}

} // namespace

std::vector<std::string> checkImages(const Module &module) {
  // OpenCL C keeps them in plain variables, so this quick test is enough for it.
  if (none_of(module, [](const Function &function) {
        return any_of(instructions(function), hidesItsSource);
      }))
    return {};
  const std::unique_ptr<Module> copy = CloneModule(module);
  inlineAndPromote(*copy);
  std::vector<std::string> errors;
  for (const Function &kernel : make_filter_range(*copy, isKernel))
    if (const auto cause = find_if(instructions(kernel), hidesItsSource); cause != inst_end(kernel))
      errors.push_back(errorAt(
          *cause, "kernel " + sourceName(kernel) +
                      " keeps an image or a sampler in memory, which Weft does not support"));
  return errors;
}

} // namespace weft
