#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

namespace weft {

/// The attribute of a function whose processor permutes the words of a register by a vector of
/// indices.
inline constexpr llvm::StringLiteral permutesMark = "weft-permutes";

/// Makes a `spir64` module one for `machine`, but for its address spaces. For a CPU, `tuning` is
/// the model whose timings guide scheduling.
void retarget(llvm::Module &module, const llvm::TargetMachine &machine, llvm::StringRef tuning);

} // namespace weft
