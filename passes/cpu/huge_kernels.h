#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Whether a kernel has enough branches to slow the LLVM passes whose time grows with their square.
bool hasManyBranches(const llvm::Function &kernel);

/// Whether a kernel is so long, or has so many branches, that the time to build it matters more
/// than the last of its speed.
bool isHuge(const llvm::Function &kernel);

/// Divides the dominator tree into pieces of a thousand instructions or so, and starts each with a
/// barrier: a meeting where all the work-items that have not returned are together, else a stop.
///
/// Many passes take time that grows faster than the function, and this bounds the regions that
/// they see. A piece also stays in the instruction cache while the whole group goes through it.
/// Runs before `placePrivateMemory`.
void cutIntoPieces(llvm::Function &kernel, llvm::FunctionAnalysisManager &analyses);

/// A region with its work-item loops, which have one entry and one exit.
struct Piece {
  llvm::SmallVector<llvm::BasicBlock *> blocks;
  bool hasLoops; ///< Other than those.
};

/// Moves each piece to a function of its own, which bounds what the code generator sees.
void outlinePieces(llvm::ArrayRef<Piece> pieces);

bool isPiece(const llvm::Function &function);

/// Whether a piece is to be optimised no further and generated in LLVM's quickest way, which takes
/// a third of the time. That is one without loops, or one that could not be cut and is itself huge,
/// for which the usual way is quadratic.
bool isHurried(const llvm::Function &function);

/// Splits very long blocks in any kernel, since scheduling and register allocation take time that
/// grows with the square of their length. Runs last: any simplification would join them again.
struct SplitLongBlocksPass : llvm::PassInfoMixin<SplitLongBlocksPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);
};

} // namespace weft
