#pragma once

#include <llvm/IR/Module.h>

#include <string>
#include <vector>

/// What the compiler assumes of the outside of a module and of its functions.
namespace weft {

/// Throws unless the module is valid IR for `spir64`. For all IR that Clang has not just made.
void verifyInput(const llvm::Module &module);

/// An error for each kernel whose name, parameters or metadata `readKernelMetadata` cannot take,
/// and for each declaration that is mistaken for a primitive or for part of the library. Expects a
/// program from `prepareWholeProgram`.
std::vector<std::string> checkInterfaces(const llvm::Module &module);

} // namespace weft
