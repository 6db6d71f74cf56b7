#pragma once

#include <llvm/IR/Module.h>

#include <string>
#include <vector>

namespace weft {

/// Finds what the passes or a code generator cannot take in a program from `prepareWholeProgram`,
/// and returns an error for each. Types, instructions and intrinsics are admitted by lists, which
/// are the same for every device, so whatever else a producer can write fails the build and not the
/// launch.
std::vector<std::string> checkOperations(const llvm::Module &module);

} // namespace weft
