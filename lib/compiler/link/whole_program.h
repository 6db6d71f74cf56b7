#pragma once

#include <llvm/IR/Module.h>

namespace weft {

/// Treats the module as a whole program, whichever producers made its parts. Afterwards:
///
/// - It has only what a kernel reaches, with no aliases, and all but the kernels is internal.
/// - No kernel is called, and nothing forbids the inlining of a call.
/// - No helper or variable has a name that the built-ins or a code generator use.
/// - It has no annotations, prefetches, sections or unknown function attributes.
void prepareWholeProgram(llvm::Module &module);

/// Whether the name belongs to Weft's primitives and library.
bool isReservedName(llvm::StringRef name);

} // namespace weft
