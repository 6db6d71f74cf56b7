#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Whether a kernel has enough branches to slow the LLVM passes whose time grows with their square.
bool hasManyBranches(const llvm::Function &kernel);

/// Whether a kernel is so long or has so many branches that build time matters more than run time.
bool isHuge(const llvm::Function &kernel);

/// Cuts the dominator tree into pieces of about `thresholds::pieceSize`, each behind a barrier.
///
///     A; B;                     ->  A; convergentBarrier(); B;
///     if (divergent) { C; D; }      if (divergent) { C; divergentBarrier(); D; }
///
/// Many passes take time that grows faster than the function, and this bounds the regions that they
/// see. A piece also stays in the instruction cache while the whole group goes through it.
void cutIntoPieces(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);

/// A region with its work-item loops, which have one entry and one exit.
struct Piece {
  llvm::SmallVector<llvm::BasicBlock *> blocks;
  bool hasLoops; ///< Besides the work-item loops.
};

/// Moves each piece to a function of its own, which bounds what the code generator sees.
void outlinePieces(llvm::ArrayRef<Piece> pieces);

/// In optimised code that is long but not huge, moves the outermost loops that leave something
/// behind to functions of their own. Those are the loops of its regions, as a rule.
void outlineLoops(llvm::Function &function);

bool isPiece(const llvm::Function &function);

/// Whether a piece gets no more optimisation, and fast code generation, which takes a third of the
/// time: if it has no loops, or could not be cut and is huge, where the usual way is quadratic.
bool usesFastCodeGen(const llvm::Function &function);
void requestFastCodeGen(llvm::Function &function);

/// Splits very long blocks in any kernel, since scheduling and register allocation take time that
/// grows with the square of their length. A simplification would join them again.
llvm::PreservedAnalyses splitLongBlocks(llvm::Function &function);
/// For just before the code generator, as bitcode does not keep what it does.
void keepSplitBlocksApart(llvm::Function &function);

} // namespace weft
