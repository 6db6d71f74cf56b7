#include "cpu/huge_kernels.h"

#include "common/normal_form.h"
#include "common/primitives.h"
#include "cpu/added_barriers.h"
#include "vectoriser/shape_analysis.h"

#include <llvm/Transforms/Utils/CodeExtractor.h>

using namespace llvm;

namespace weft {
namespace {

constexpr size_t hugeSize = 25000, pieceSize = 1000;
constexpr StringLiteral pieceMark = "weft-piece";
/// A barrier makes a copy of each private array for every work-item of the group.
constexpr uint64_t maxPrivateBytes = 4096;

/// Whether those that are not in `block` have nothing left to do but return.
bool hasEverybody(const BasicBlock &block, const Schedule &schedule) {
  const Schedule::Node &node = schedule.nodes()[schedule.indexOf(block)];
  for (const unsigned index : node.waiting) {
    const BasicBlock *waiting = schedule.nodes()[index].block;
    if (!waiting || !isa<ReturnInst>(waiting->front())) return false;
  }
  return !node.loop || (!schedule.isDivergent(*node.loop) &&
                        hasEverybody(*node.loop->getLoopPreheader(), schedule));
}

} // namespace

bool isHuge(const Function &kernel) { return kernel.getInstructionCount() > hugeSize; }

void cutIntoPieces(Function &kernel, FunctionAnalysisManager &analyses) {
  if (!normalise(kernel, analyses)) return;
  const ShapeAnalysis shapes(kernel);
  const Schedule &schedule = shapes.schedule();
  if (!mayAddBarriers(kernel, schedule.loops(), maxPrivateBytes)) return;

  DenseMap<const Loop *, size_t> sizes;
  for (const Schedule::Node &node : schedule.nodes())
    for (const Loop *loop = node.loop; loop && node.block; loop = loop->getParentLoop())
      sizes[loop] += node.block->size();

  size_t length = 0;
  for (const Schedule::Node &node : schedule.nodes()) {
    if (!node.block) continue;
    const bool mayCut =
        (!node.loop || sizes[node.loop] > 2 * pieceSize) && hasEverybody(*node.block, schedule);
    for (Instruction &instruction : make_range(node.block->getFirstNonPHIIt(), node.block->end())) {
      if (isBarrier(instruction)) length = 0;
      if (++length <= pieceSize || !mayCut) continue;
      addBarrier(instruction.getIterator());
      length = 0;
    }
  }
}

void outlinePieces(ArrayRef<Piece> pieces) {
  const CodeExtractorAnalysisCache cache(*pieces.front().blocks.front()->getParent());
  for (const Piece &piece : pieces) {
    Function &function = *CodeExtractor(piece.blocks).extractCodeRegion(cache);
    function.addFnAttr(Attribute::NoInline);
    const bool isWorthOptimising = piece.hasLoops && !isHuge(function);
    function.addFnAttr(pieceMark, isWorthOptimising ? "loops" : "straight");
  }
}

bool isPiece(const Function &function) { return function.hasFnAttribute(pieceMark); }

void hurryIfStraight(Function &function) {
  if (function.getFnAttribute(pieceMark).getValueAsString() == "straight")
    function.addFnAttr(Attribute::OptimizeNone);
}

PreservedAnalyses SplitLongBlocksPass::run(Function &function, FunctionAnalysisManager &) {
  constexpr size_t longest = 1500, piece = 500;
  for (BasicBlock *block : to_vector(make_pointer_range(function))) {
    const auto body = to_vector(
        make_pointer_range(make_range(block->getFirstNonPHIOrDbgOrAlloca(), block->end())));
    if (body.size() <= longest) continue;
    // From the end, so that each instruction moves once. The code generator joins blocks too,
    // unless their address is taken.
    for (size_t end = body.size(); end > piece; end -= piece)
      BlockAddress::get(block->splitBasicBlock(body[end - piece]));
  }
  return PreservedAnalyses::none();
}

} // namespace weft
