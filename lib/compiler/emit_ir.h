#pragma once

#include "weft/target.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <llvm/ADT/StringMap.h>

namespace weft {

/// Clang's translation to IR, repaired where it refuses or loses valid OpenCL C.
class EmitIr : public clang::EmitLLVMOnlyAction {
public:
  EmitIr(llvm::LLVMContext &context, TargetKind target)
      : EmitLLVMOnlyAction(&context), target_(target) {}

  /// The result of a run that succeeded.
  std::unique_ptr<llvm::Module> takeRepairedModule();

private:
  bool BeginSourceFileAction(clang::CompilerInstance &clang) override;
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &clang,
                                                        llvm::StringRef file) override;
  void ExecuteAction() override;

  TargetKind target_;
  llvm::StringMap<uint32_t> samplers_; ///< The bits of those at program scope.
};

} // namespace weft
