#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// The module flag that `-weft-loud-poison` sets.
inline constexpr llvm::StringLiteral loudPoisonFlag = "weft.loud-poison";

/// Makes an operation whose flags do not hold give junk, for tests.
///
///     %d = sub nuw i32 %a, %b   ->   %d = sub nuw i32 %a, %b
///                                    %loud = select i1 (%a < %b), i32 0x5a5a5a5a, i32 %d
///
/// Junk is one of the things that poison may be, so right code stays right. Otherwise a processor
/// computes the wrapped value, which is usually the one wanted, and a flag that was wrongly kept
/// shows only in the rare kernel in which LLVM makes use of it.
llvm::PreservedAnalyses makePoisonLoud(llvm::Function &function);

} // namespace weft
