#pragma once

#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/Module.h>

/// `asm` statements with PTX's constraints, through a Clang whose target is `spir64`.
namespace weft {

/// That target refuses an output such as `=l`, which it does not know to be a register. This
/// watches the tokens, and makes it `=rl`.
class OutputConstraints {
public:
  explicit OutputConstraints(clang::Preprocessor &preprocessor) : preprocessor_(preprocessor) {}
  void operator()(clang::Token &token);

private:
  clang::Preprocessor &preprocessor_;
  bool isInStatement_ = false, hasOperands_ = false;
  unsigned depth_ = 0;
};

/// Takes the `r` out again, and notes each statement's place, which a program binary then keeps.
void restoreInlinePtx(llvm::Module &module, const clang::SourceManager &sources);

} // namespace weft
