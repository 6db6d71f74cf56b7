#pragma once

#include "weft/compiler.h"

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

/// What the pipelines of all targets share.
namespace weft {

/// A stage, and the method of `Pipeline` that takes the IR through it.
template <class Pipeline> using IrStage = std::pair<Stage, void (Pipeline::*)()>;

/// The stages that leave IR, and then `asm`.
std::vector<Stage> listStages(const auto &irStages, std::string_view assemblyDescription) {
  std::vector<Stage> stages;
  llvm::append_range(stages, llvm::make_first_range(irStages));
  stages.push_back({"asm", assemblyDescription});
  return stages;
}

/// Runs the stages in order. If `lastStage` is one of them, stops there and returns the IR.
template <class Pipeline>
std::optional<std::string> runStages(Pipeline &pipeline, const auto &irStages,
                                     const llvm::Module &module, std::string_view lastStage) {
  for (const auto &[stage, run] : irStages) {
    (pipeline.*run)();
    if (stage.name != lastStage) continue;
    std::string text;
    llvm::raw_string_ostream(text) << module;
    return text;
  }
  return std::nullopt;
}

/// A machine serves one thread at a time.
std::unique_ptr<llvm::TargetMachine> createCodeGenerator(const llvm::Triple &triple,
                                                         llvm::StringRef processor,
                                                         llvm::StringRef features,
                                                         llvm::CodeGenOptLevel level);

/// Makes a `spir64` module one for `machine`, but for its address spaces.
void retargetModule(llvm::Module &module, const llvm::TargetMachine &machine);

/// Runs LLVM's code generator on the finished module of `kernel`.
std::string emitCode(llvm::Module &module, llvm::TargetMachine &machine, llvm::CodeGenFileType type,
                     const KernelInfo &kernel);

} // namespace weft
