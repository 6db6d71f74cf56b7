#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/LLVMContext.h>

#include <string>

/// Keeps LLVM and the host program from harming each other.
namespace weft {

/// Runs `work` on a large stack, with the default floating-point state, and passes on what it
/// throws. An error that LLVM thinks fatal becomes an `Error` too.
void runIsolated(llvm::function_ref<void()> work);

/// A context that collects its errors, where a plain one prints them and exits.
class QuietContext : public llvm::LLVMContext {
public:
  QuietContext();
  const std::string &errors() const { return errors_; }

private:
  std::string errors_;
};

} // namespace weft
