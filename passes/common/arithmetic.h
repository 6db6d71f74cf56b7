#pragma once

#include <llvm/IR/PassManager.h>

/// The passes that settle what OpenCL leaves open in arithmetic, before LLVM can.
namespace weft {

/// Makes integer division total, so that no kernel can raise SIGFPE.
///
///     %q = udiv i32 %a, %b  ->  %d = select (%b == 0), i32 1, i32 %b
///                               %q = udiv i32 %a, %d
///
/// OpenCL leaves x / 0 and INT_MIN / -1 unspecified but forbids a trap; both divide by 1 instead.
/// Until then, the optimiser would treat a zero divisor as unreachable.
llvm::PreservedAnalyses makeDivisionSafe(llvm::Function &function);

/// Converts floating-point numbers to integers of 8 or 16 bits by way of `int`, as processors do.
///
///     %c = fptoui float %x to i8  ->  %i = fptosi float %x to i32
///                                     %c = trunc i32 %i to i8
///
/// OpenCL leaves a result that is out of range to the implementation. To LLVM it is poison, so each
/// version of a kernel could give another, even one that its type cannot hold.
llvm::PreservedAnalyses widenConversions(llvm::Function &function);

/// Makes any such conversion that is out of range give some number. A branch on poison would let
/// LLVM delete the code around it, once the operand has become a constant.
llvm::PreservedAnalyses freezeConversions(llvm::Function &function);

/// Turns each `llvm.fmuladd` into `llvm.fma` or `fmul` and `fadd`, so all copies round alike.
llvm::PreservedAnalyses resolveContraction(llvm::Function &function, bool hasFma, bool hasHalfFma);

/// Lets signed hashes and random generators wrap, as their authors expect and other runtimes do.
///
///     %m = mul nsw i32 %id, 1103515245        %m = mul i32 %id, 1103515245
///     %s = add nsw i32 %m, 12345         ->   %s = add i32 %m, 12345
///     %r = and i32 %s, 2147483647             %r = and i32 %s, 2147483647
///
/// Their overflow is undefined, and since Weft tells LLVM that ids are not negative, LLVM would
/// drop the mask above, or conclude that the id is 0 or 1. Products and shifts, and what is
/// computed from them, therefore lose `nsw`. Those that are an index or are only compared keep it,
/// as addresses and loops are faster for it.
llvm::PreservedAnalyses wrapProducts(llvm::Function &function);

} // namespace weft
