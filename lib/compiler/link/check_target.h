#pragma once

#include "weft/driver/target.h"

#include <llvm/IR/Module.h>

namespace weft {

/// An error for each function that needs what the target lacks: a size of sub-group, images or
/// doubles. Clang refuses most of that in source, but not in a binary or in SPIR-V. Expects a
/// program without its built-ins, which may use doubles on any target.
std::vector<std::string> checkTarget(const llvm::Module &module, const Target &target);

} // namespace weft
