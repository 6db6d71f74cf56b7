#pragma once

#include <llvm/IR/PassManager.h>

namespace weft {

/// Whether a kernel is so long that the time to build it matters more than the last of its speed.
bool isHuge(const llvm::Function &kernel);

/// Puts a barrier after every thousand instructions or so, where all the work-items that have not
/// returned are together.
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

/// Has a piece without loops generated in LLVM's quickest way, which takes a third of the time.
/// So is one that could not be cut and is itself huge, for which the usual way is quadratic.
/// Runs last.
void hurryIfStraight(llvm::Function &function);

/// Splits very long blocks in any kernel, since scheduling and register allocation take time that
/// grows with the square of their length. Runs last: any simplification would join them again.
struct SplitLongBlocksPass : llvm::PassInfoMixin<SplitLongBlocksPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &);
};

} // namespace weft
