#include "ptx/passes.h"

#include "common/primitives.h"
#include "common/variables.h"
#include "weft/abi/ptx.h"

#include <fmt/ranges.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace weft::ptx {
namespace {

using Registers = std::array<Intrinsic::ID, 3>;
constexpr Registers threadIndex{Intrinsic::nvvm_read_ptx_sreg_tid_x,
                                Intrinsic::nvvm_read_ptx_sreg_tid_y,
                                Intrinsic::nvvm_read_ptx_sreg_tid_z};
constexpr Registers blockSize{Intrinsic::nvvm_read_ptx_sreg_ntid_x,
                              Intrinsic::nvvm_read_ptx_sreg_ntid_y,
                              Intrinsic::nvvm_read_ptx_sreg_ntid_z};
constexpr Registers blockIndex{Intrinsic::nvvm_read_ptx_sreg_ctaid_x,
                               Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                               Intrinsic::nvvm_read_ptx_sreg_ctaid_z};

/// Computes what one call of a primitive returns, just before it.
class Query {
public:
  Query(CallInst &call, Argument &launch, const Variant &variant)
      : call_(call), builder_(&call), launch_(launch), variant_(variant),
        idType_(builder_.getIntNTy(variant.smallIds ? 32 : 64)) {}

  Value *answer(Primitive primitive) {
    if (primitive == Primitive::WorkDimensions)
      return load(call_.getType(), offsetof(LaunchValues, dimensions));
    if (primitive == Primitive::PrintfBuffer)
      return load(call_.getType(), offsetof(LaunchValues, printfBuffer));

    return answerForDimension(call_, [&](unsigned dimension) {
      return builder_.CreateZExt(narrowAnswer(primitive, dimension), call_.getType(), "", true);
    });
  }

private:
  Value *narrowAnswer(Primitive primitive, unsigned d) {
    switch (primitive) {
    case Primitive::LocalId: return read(threadIndex[d]);
    case Primitive::LocalSize: return localSize(d);
    case Primitive::EnqueuedLocalSize:
      return load(builder_.getInt32Ty(),
                  offsetof(LaunchValues, enqueuedLocalSize) + d * sizeof(uint32_t));
    case Primitive::GlobalSize: return loadId(offsetof(LaunchValues, globalSize), d);
    case Primitive::GroupCount: return loadId(offsetof(LaunchValues, groupCount), d);
    case Primitive::GlobalOffset: return origin(offsetof(LaunchValues, globalOffset), d);
    case Primitive::GroupId:
      return add(read(blockIndex[d]), origin(offsetof(LaunchValues, firstGroup), d));
    default:
      Value *size = localSize(d);
      Value *first = builder_.CreateMul(read(blockIndex[d]), size, "", true, true);
      Value *inGrid = add(first, read(threadIndex[d]));
      return add(inGrid, origin(offsetof(LaunchValues, firstId), d));
    }
  }

  Value *add(Value *a, Value *b) { return builder_.CreateAdd(a, b, "", true, variant_.smallIds); }

  Value *read(Intrinsic::ID special) {
    return builder_.CreateZExt(builder_.CreateIntrinsic(special, {}), idType_);
  }

  Value *localSize(unsigned d) {
    const uint32_t known = variant_.localSize[d];
    return known ? ConstantInt::get(idType_, known) : read(blockSize[d]);
  }

  LoadInst *load(Type *type, size_t offset) {
    return builder_.CreateLoad(type,
                               builder_.CreateInBoundsPtrAdd(&launch_, builder_.getInt64(offset)));
  }

  /// An element of one of the 64-bit arrays. If it is small, its lower half is enough.
  Value *loadId(size_t array, unsigned d) {
    LoadInst *value = load(idType_, array + d * sizeof(uint64_t));
    if (variant_.smallIds)
      value->setMetadata(LLVMContext::MD_range,
                         MDBuilder(call_.getContext())
                             .createRange(APInt(32, 0), APInt(32, Variant::smallLimit + 1)));
    return value;
  }

  Value *origin(size_t array, unsigned d) {
    return variant_.zeroOffset ? ConstantInt::get(idType_, 0) : loadId(array, d);
  }

  CallInst &call_;
  IRBuilder<> builder_;
  Argument &launch_;
  const Variant &variant_;
  Type *idType_;
};

void lowerPrimitives(Function &entry, const Variant &variant) {
  Argument &launch = *entry.getArg(entry.arg_size() - 1);
  for (const auto &[call, primitive] : primitivesIn(entry)) {
    if (IRBuilder<> builder(call); primitive == Primitive::Barrier)
      builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all, {builder.getInt32(0)});
    else
      call->replaceAllUsesWith(Query(*call, launch, variant).answer(primitive));
    call->eraseFromParent();
  }
}

Function &declareEntry(Function &kernel, const KernelInfo &info, const Variant &variant) {
  LLVMContext &context = kernel.getContext();
  SmallVector<Type *> types;
  SmallVector<AttributeSet> attributes;
  for (const auto &[argument, described] : zip_equal(kernel.args(), info.arguments)) {
    if (!hasParameter(described)) continue;
    const bool isOffset = described.kind == ArgumentKind::Local;
    types.push_back(isOffset ? Type::getInt64Ty(context) : argument.getType());
    attributes.push_back(isOffset ? AttributeSet() : argument.getAttributes());
  }
  AttrBuilder launch(context);
  launch.addByValAttr(ArrayType::get(Type::getInt8Ty(context), sizeof(LaunchValues)));
  launch.addAlignmentAttr(alignof(LaunchValues));
  types.push_back(PointerType::get(context, AddressSpace::Private));
  attributes.push_back(AttributeSet::get(context, launch));

  Function &entry = *Function::Create(FunctionType::get(kernel.getReturnType(), types, false),
                                      Function::ExternalLinkage, "", kernel.getParent());
  entry.setCallingConv(CallingConv::PTX_Kernel);
  entry.setAttributes(
      AttributeList::get(context, kernel.getAttributes().getFnAttrs(), {}, attributes));
  entry.getArg(types.size() - 1)->setName("launch");
  if (variant.localSize[0])
    entry.addFnAttr("nvvm.reqntid", fmt::format("{}", fmt::join(variant.localSize, ",")));
  // A block of a known size must fit the multiprocessor's registers, whatever the program asks.
  const auto *limit =
      mdconst::extract_or_null<ConstantInt>(kernel.getParent()->getModuleFlag(maxRegistersFlag));
  const uint64_t threads = variant.localSize[0] * variant.localSize[1] * variant.localSize[2];
  if (limit && limit->getZExtValue() * alignTo(threads, 128) <= 65536)
    entry.addFnAttr("nvvm.maxnreg", utostr(std::clamp<uint64_t>(limit->getZExtValue(), 24, 255)));
  return entry;
}

/// The kernel may have lost its own on the way, as functions were replaced.
void restoreSubprogram(Function &entry) {
  for (const Instruction &instruction : instructions(entry))
    if (const DILocation *line = instruction.getDebugLoc())
      return entry.setSubprogram(line->getInlinedAtScope()->getSubprogram());
}

void passArguments(Function &kernel, Function &entry, const KernelInfo &info) {
  IRBuilder<> builder(&entry.getEntryBlock(), entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Argument *parameter = entry.arg_begin();
  for (const auto &[argument, described] : zip_equal(kernel.args(), info.arguments)) {
    if (!hasParameter(described)) {
      argument.replaceAllUsesWith(builder.CreateAlloca(builder.getInt8Ty()));
      continue;
    }
    parameter->takeName(&argument);
    Value *value = parameter++;
    if (described.kind == ArgumentKind::Local) {
      Value *start = builder.CreatePtrAdd(&dynamicSharedMemory(*entry.getParent()),
                                          builder.getInt64(localArgumentsStart(info)));
      value = builder.CreatePtrAdd(start, value);
    }
    argument.replaceAllUsesWith(value);
  }
}

void passVariables(Function &entry) {
  IRBuilder<> builder(&entry.getEntryBlock(), entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  bindVariables(builder, [&] {
    Value *field = builder.CreateInBoundsPtrAdd(
        entry.getArg(entry.arg_size() - 1), builder.getInt64(offsetof(LaunchValues, variables)));
    return builder.CreateLoad(builder.getPtrTy(AddressSpace::Global), field, "variables");
  });
}

/// PTX's names are ASCII, and some are reserved. No entry's name has a `$`.
void renameSymbols(Module &module) {
  for (const auto &[index, symbol] : enumerate(module.global_objects())) {
    if (symbol.getName().starts_with("llvm.")) continue;
    std::string name = symbol.getName().str();
    std::ranges::replace_if(name, std::not_fn(isAlnum), '_');
    symbol.setName(fmt::format("cl{}${}", index, name));
  }
}

} // namespace

Function &buildEntry(Function &kernel, const KernelInfo &info, const Variant &variant) {
  Function &entry = declareEntry(kernel, info, variant);
  entry.splice(entry.end(), &kernel);
  passArguments(kernel, entry, info);
  kernel.eraseFromParent();
  restoreSubprogram(entry);
  lowerPrimitives(entry, variant);
  passVariables(entry);
  renameSymbols(*entry.getParent());
  entry.setName(entryName(info));
  return entry;
}

} // namespace weft::ptx
