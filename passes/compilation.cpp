#include "compilation.h"

#include "analysis/address_space_alias.h"
#include "common/call_graph.h"
#include "common/normal_form.h"
#include "vectoriser/plan/call_plan.h"
#include "workgroup/huge_kernels.h"

#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Passes/PassBuilder.h>

using namespace llvm;

namespace weft {

Compilation::Compilation(llvm::Module &module, KernelInfo info, const Variant &variant,
                         TargetMachine &machine, CompilationOptions options)
    : module(module), info(std::move(info)), variant(variant), machine(machine),
      options(std::move(options)), passBuilder(std::make_unique<PassBuilder>(&machine)),
      kernel(module.getFunction(this->info.name)), items{variant} {
  analyses.registerPass([] { return NormalFormAnalysis(); });
  analyses.registerPass([] { return ShapeAnalysis(); });
  analyses.registerPass([] { return CostAnalysis(); });
  analyses.registerPass([] { return CallPlanAnalysis(); });
  analyses.registerPass([] { return AddressSpaceAlias(); });
  analyses.registerPass([] {
    AAManager aliases;
    aliases.registerFunctionAnalysis<AddressSpaceAlias>();
    aliases.registerFunctionAnalysis<BasicAA>();
    aliases.registerFunctionAnalysis<ScopedNoAliasAA>();
    return aliases;
  });
  passBuilder->registerModuleAnalyses(moduleAnalyses);
  passBuilder->registerCGSCCAnalyses(callGraphAnalyses);
  passBuilder->registerFunctionAnalyses(analyses);
  passBuilder->registerLoopAnalyses(loopAnalyses);
  passBuilder->crossRegisterProxies(loopAnalyses, analyses, callGraphAnalyses, moduleAnalyses);
}

Compilation::~Compilation() = default;

SmallVector<Function *> Compilation::code() const {
  SmallVector<Function *> functions;
  for (const Region &one : graph.regions) {
    functions.push_back(one.main.function);
    if (one.fallback) functions.push_back(one.fallback->function);
  }
  if (functions.empty()) functions.push_back(kernel);
  for (Function &function : module)
    if (isPiece(function) || isSubroutine(function)) functions.push_back(&function);
  return functions;
}

bool Compilation::hasFeature(StringRef feature) const {
  return !machine.getTargetTriple().isX86() || machine.getMCSubtargetInfo()->checkFeatures(feature);
}

void Compilation::clearAnalyses() {
  loopAnalyses.clear();
  analyses.clear();
  moduleAnalyses.clear();
}

} // namespace weft
