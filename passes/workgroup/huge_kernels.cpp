#include "workgroup/huge_kernels.h"

#include "analysis/shape_analysis.h"
#include "common/primitives.h"
#include "thresholds.h"
#include "workgroup/added_barriers.h"
#include "workgroup/wide_joins.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

using namespace llvm;

namespace weft {
namespace {

constexpr StringLiteral pieceMark = "weft-piece", splitMark = "weft.split";

/// Whether the work-items that are not in `block` have nothing left to do but return.
bool isConvergent(const BasicBlock &block, const Schedule &schedule) {
  const Schedule::Node &node = schedule.nodes()[schedule.indexOf(block)];
  for (const unsigned index : node.waiting) {
    const BasicBlock *waiting = schedule.nodes()[index].block;
    if (!waiting || !isa<ReturnInst>(waiting->front())) return false;
  }
  return !node.loop || (!schedule.isDivergent(*node.loop) &&
                        isConvergent(*node.loop->getLoopPreheader(), schedule));
}

/// Splits each block of over `longest` instructions into blocks of `length`, and returns those.
SmallVector<BasicBlock *> splitBlocks(Function &function, size_t longest, size_t length) {
  SmallVector<BasicBlock *> added;
  for (BasicBlock *block : to_vector(make_pointer_range(function))) {
    const auto body = to_vector(
        make_pointer_range(make_range(block->getFirstNonPHIOrDbgOrAlloca(), block->end())));
    if (body.size() <= longest) continue;
    // From the end, so that each instruction moves once.
    for (size_t end = body.size(); end > length; end -= length)
      added.push_back(block->splitBasicBlock(body[end - length]));
  }
  return added;
}

/// The blocks that start a piece because they dominate enough code. Short loops stay whole.
BlockSet findStarts(const Schedule &schedule) {
  DenseMap<const Loop *, size_t> loopSizes;
  for (const Schedule::Node &node : schedule.nodes())
    for (const Loop *loop = node.loop; loop && node.block; loop = loop->getParentLoop())
      loopSizes[loop] += node.block->size();

  BlockSet starts;
  DenseMap<const BasicBlock *, size_t> sizes;
  for (const Schedule::Node &node : reverse(drop_begin(schedule.nodes()))) {
    if (!node.block) continue;
    const size_t size = any_of(*node.block, isBarrier) ? 0 : sizes[node.block] + node.block->size();
    const bool mayCut = !node.loop || loopSizes[node.loop] > 2 * thresholds::pieceSize;
    if (mayCut && (size >= thresholds::pieceSize || schedule.loops().isLoopHeader(node.block)))
      starts.insert(node.block);
    else
      sizes[schedule.parentOf(*node.block)] += size;
  }
  return starts;
}

/// Also starts a piece wherever two of them lead, or each would get a copy of what follows.
void startAtJoins(BlockSet &starts, const Schedule &schedule) {
  DenseMap<const BasicBlock *, const BasicBlock *> pieces;
  for (const Schedule::Node &node : drop_begin(schedule.nodes())) {
    const BasicBlock *block = node.block;
    if (!block) continue;
    const BasicBlock *piece = pieces.lookup(schedule.parentOf(*block));
    if (!schedule.loops().isLoopHeader(block) && !isa<ReturnInst>(block->front()) &&
        any_of(predecessors(block), [&](auto *from) { return pieces.lookup(from) != piece; }))
      starts.insert(block);
    pieces[block] = starts.contains(block) ? block : piece;
  }
}

/// Makes a piece use copies of its inputs. LLVM goes through all the users of each input that it
/// turns into a parameter, and those of a kernel's argument may be the whole kernel.
void copyInputs(const Piece &piece) {
  const BlockSet blocks(from_range, piece.blocks);
  const auto isInput = [&](const Value *value) {
    const auto *source = dyn_cast<Instruction>(value);
    // A lifetime marker must name the alloca itself.
    return source ? !blocks.contains(source->getParent()) && !isa<AllocaInst>(source)
                  : isa<Argument>(value);
  };
  MapVector<Value *, SmallVector<Use *>> inputs;
  for (BasicBlock *block : piece.blocks)
    for (Instruction &instruction : *block)
      for (Use &use : instruction.operands())
        if (isInput(use)) inputs[use].push_back(&use);
  for (const auto &[input, uses] : inputs) {
    Value *copy = new BitCastInst(input, input->getType(), "", piece.blocks.front()->begin());
    for (Use *use : uses) use->set(copy);
  }
}

} // namespace

bool hasManyBranches(const Function &kernel) {
  size_t branches = 0;
  for (const BasicBlock &block : kernel) branches += std::max(succ_size(&block), 1U) - 1;
  if (branches <= thresholds::hugeKernelLoops) return false;
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  FindFunctionBackedges(kernel, backEdges);
  return branches > thresholds::hugeKernelBranches ||
         backEdges.size() > thresholds::hugeKernelLoops;
}

bool isHuge(const Function &kernel) {
  return kernel.getInstructionCount() > thresholds::hugeKernelSize || hasManyBranches(kernel) ||
         uint64_t(count_if(instructions(kernel), isBarrier)) > thresholds::hugeKernelLoops;
}

void cutIntoPieces(Function &kernel, FunctionAnalysisManager &analyses) {
  if (!mayAddBarriers(kernel, analyses.getResult<LoopAnalysis>(kernel),
                      thresholds::maxPiecePrivateBytes, Variant()))
    return;
  splitBlocks(kernel, thresholds::pieceSize / 4, thresholds::pieceSize / 4);
  analyses.invalidate(kernel, PreservedAnalyses::none());
  const ShapeInfo &shapes = groupShapes(kernel, analyses);
  demoteWideJoins(kernel, shapes);
  const Schedule &schedule = shapes.schedule();
  BlockSet starts = findStarts(schedule);
  startAtJoins(starts, schedule);

  for (const Schedule::Node &node : schedule.nodes()) {
    if (!node.block) continue;
    // Regions are numbered, and wanted ones are run, in the order of the blocks.
    if (node.block != &kernel.back()) node.block->moveAfter(&kernel.back());
    if (starts.contains(node.block))
      addBarrier(node.block->getFirstInsertionPt(), isConvergent(*node.block, schedule)
                                                        ? BarrierKind::Convergent
                                                        : BarrierKind::Divergent);
  }
}

void outlinePieces(ArrayRef<Piece> pieces) {
  for_each(pieces, copyInputs);
  const CodeExtractorAnalysisCache cache(*pieces.front().blocks.front()->getParent());
  for (const Piece &piece : pieces) {
    Function &function = *CodeExtractor(piece.blocks).extractCodeRegion(cache);
    function.addFnAttr(Attribute::NoInline);
    const bool isWorthOptimising = piece.hasLoops && !isHuge(function);
    function.addFnAttr(pieceMark, isWorthOptimising ? "loops" : "fast");
  }
}

void outlineLoops(Function &function) {
  const uint64_t whole = function.getInstructionCount();
  if (whole < 2 * thresholds::partSize) return;
  const LoopInfo loops{DominatorTree(function)};
  std::vector<Piece> pieces;
  for (SmallVector<Loop *> pending(loops.begin(), loops.end()); !pending.empty();) {
    const Loop &loop = *pending.pop_back_val();
    uint64_t size = 0;
    for (const BasicBlock *block : loop.blocks()) size += block->size();
    if (size > whole * 3 / 4) append_range(pending, loop);
    // One that lies deeper than a region's is entered more often, so the call must weigh less.
    else if (size >= thresholds::smallestOutlinedLoop * (loop.getLoopDepth() > 2 ? 2 : 1))
      pieces.push_back({to_vector(loop.blocks()), true});
  }
  const CodeExtractorAnalysisCache cache(function);
  for (const Piece &piece : pieces)
    if (Function *outlined = CodeExtractor(piece.blocks).extractCodeRegion(cache)) {
      outlined->addFnAttr(Attribute::NoInline);
      outlined->addFnAttr(pieceMark, "loops");
    }
}

void requestFastCodeGen(Function &function) { function.addFnAttr(pieceMark, "fast"); }

bool isPiece(const Function &function) { return function.hasFnAttribute(pieceMark); }

bool usesFastCodeGen(const Function &function) {
  return function.getFnAttribute(pieceMark).getValueAsString() == "fast";
}

void keepSplitBlocksApart(Function &function) {
  const unsigned mark = function.getContext().getMDKindID(splitMark);
  // The code generator joins blocks too, unless their address is taken.
  for (BasicBlock &block : function)
    if (block.getTerminator()->hasMetadata(mark) && block.getSinglePredecessor())
      BlockAddress::get(&block);
}

PreservedAnalyses splitLongBlocks(Function &function) {
  for (BasicBlock *block :
       splitBlocks(function, thresholds::longestBlock, thresholds::splitBlockSize))
    block->getTerminator()->setMetadata(splitMark, MDNode::get(function.getContext(), {}));
  return PreservedAnalyses::none();
}

} // namespace weft
