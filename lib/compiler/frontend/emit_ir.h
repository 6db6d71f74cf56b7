#pragma once

#include "frontend/cpp_builtins.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <llvm/ADT/StringMap.h>

namespace weft {

/// Clang's translation to IR, repaired where it refuses or loses valid OpenCL C.
class EmitIr : public clang::EmitLLVMOnlyAction {
public:
  /// `isObject` says that other parts of the program may be linked to this one.
  EmitIr(llvm::LLVMContext &context, const Target &target, bool isObject)
      : EmitLLVMOnlyAction(&context), target_(target), isObject_(isObject) {}

  /// Whether the source has used the date or the time.
  bool readsClock() const { return readsClock_; }

  /// The result of a run that succeeded.
  std::unique_ptr<llvm::Module> takeRepairedModule(const clang::SourceManager &sources);

private:
  class DeclarationWatcher;

  bool BeginSourceFileAction(clang::CompilerInstance &clang) override;
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &clang,
                                                        llvm::StringRef file) override;
  void ExecuteAction() override;

  const Target &target_;
  std::optional<CppBuiltins> cppBuiltins_;
  bool isObject_, readsClock_ = false;
  std::vector<std::string> inlineFunctions_; ///< The symbols of those that an object exports.
  llvm::StringMap<uint32_t> samplers_;       ///< The bits of those at program scope.
};

} // namespace weft
