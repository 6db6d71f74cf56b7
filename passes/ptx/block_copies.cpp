#include "ptx/passes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace weft::ptx {
namespace {

constexpr uint64_t shortestLoopBytes = 128; // as in LLVM's NVPTXLowerAggrCopies
constexpr uint64_t widestAccessBytes = 16;

void expand(MemIntrinsic &call, uint64_t bytes) {
  auto *copy = dyn_cast<MemCpyInst>(&call);
  Align width = std::min(call.getDestAlign().valueOrOne(), Align(widestAccessBytes));
  if (copy) width = std::min(width, copy->getSourceAlign().valueOrOne());
  width = commonAlignment(width, bytes);

  IRBuilder<> builder(&call);
  Type *piece = builder.getIntNTy(8 * width.value());
  const auto [body, index] =
      SplitBlockAndInsertSimpleForLoop(builder.getInt32(bytes / width.value()), call.getIterator());
  builder.SetInsertPoint(body);
  Value *offset = builder.CreateMul(builder.CreateZExt(index, builder.getInt64Ty()),
                                    builder.getInt64(width.value()));
  Value *value = nullptr;
  if (copy)
    value = builder.CreateAlignedLoad(piece, builder.CreatePtrAdd(copy->getRawSource(), offset),
                                      width, call.isVolatile());
  else
    value = builder.CreateMul(
        builder.CreateZExt(cast<MemSetInst>(call).getValue(), piece),
        builder.getInt(APInt::getSplat(piece->getIntegerBitWidth(), APInt(8, 1))));
  builder.CreateAlignedStore(value, builder.CreatePtrAdd(call.getRawDest(), offset), width,
                             call.isVolatile());
  call.eraseFromParent();
}

} // namespace

PreservedAnalyses expandBlockCopies(Function &function) {
  SmallVector<std::pair<MemIntrinsic *, uint64_t>> calls;
  for (Instruction &instruction : instructions(function)) {
    if (!isa<MemCpyInst, MemSetInst>(instruction)) continue;
    auto &call = cast<MemIntrinsic>(instruction);
    if (const auto bytes = call.getLengthInBytes();
        bytes && bytes->uge(shortestLoopBytes) && bytes->isIntN(31))
      calls.emplace_back(&call, bytes->getZExtValue());
  }
  for (const auto &[call, bytes] : calls) expand(*call, bytes);
  return calls.empty() ? PreservedAnalyses::all() : PreservedAnalyses::none();
}

} // namespace weft::ptx
