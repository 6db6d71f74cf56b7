#include "images/passes.h"

#include "common/image_functions.h"
#include "common/primitives.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace weft {
namespace {

constexpr StringLiteral imageSymbol = "weft.image", samplerSymbol = "weft.sampler";
constexpr size_t wordBytes = sizeof(uint64_t);

bool needsBinding(const ArgumentInfo &argument) {
  return argument.kind == ArgumentKind::Image || argument.kind == ArgumentKind::Sampler;
}

/// Calls a new declaration, since each type of image needs its own. LLVM numbers the names.
Value *mark(IRBuilder<> &builder, StringRef symbol, Type *result, ArrayRef<Value *> operands) {
  const auto types = map_to_vector(operands, [](Value *operand) { return operand->getType(); });
  Function *marker =
      Function::Create(FunctionType::get(result, types, false), Function::ExternalLinkage, symbol,
                       builder.GetInsertBlock()->getModule());
  makePure(*marker);
  return builder.CreateCall(marker, operands);
}

const CallInst *asCallTo(const Value &value, StringRef symbol) {
  const auto *call = dyn_cast<CallInst>(&value);
  return call && call->getCalledOperand()->getName().starts_with(symbol) ? call : nullptr;
}

uint32_t numberAt(const CallInst &call, unsigned index) {
  const auto *number = dyn_cast<ConstantInt>(call.getArgOperand(index));
  return number ? number->getZExtValue() : 0;
}

/// `words` are the three arguments that lie over an `ImageSlot`.
Value *markImage(IRBuilder<> &builder, Type *type, Argument *words, const ArgumentInfo &described,
                 uint32_t format) {
  const auto field = [&](size_t offset, size_t bytes) {
    Value *shifted = builder.CreateLShr(&words[offset / wordBytes], offset % wordBytes * 8);
    return builder.CreateZExt(builder.CreateTrunc(shifted, builder.getIntNTy(bytes * 8)),
                              builder.getInt32Ty());
  };
  return mark(builder, imageSymbol, type,
              {builder.getInt32(described.imageType), builder.getInt32(format), words,
               field(offsetof(ImageSlot, width), sizeof ImageSlot::width),
               field(offsetof(ImageSlot, height), sizeof ImageSlot::height),
               field(offsetof(ImageSlot, depth), sizeof ImageSlot::depth),
               field(offsetof(ImageSlot, rowPitch), sizeof ImageSlot::rowPitch),
               field(offsetof(ImageSlot, slicePitch), sizeof ImageSlot::slicePitch)});
}

/// Declares the new kernel, and describes its arguments in `arguments`.
Function &redeclare(Function &old, const KernelInfo &info, std::vector<ArgumentInfo> &arguments) {
  LLVMContext &context = old.getContext();
  SmallVector<Type *> types;
  SmallVector<AttributeSet> attributes;
  for (const auto &[argument, described] : zip_equal(old.args(), info.arguments)) {
    const auto addPart = [&, &whole = described](ArgumentKind kind, Type *type, size_t offset) {
      const size_t size = std::min(whole.size, wordBytes);
      arguments.push_back(
          {.kind = kind, .offset = whole.offset + offset, .size = size, .alignment = size});
      types.push_back(type);
      attributes.emplace_back();
    };
    if (described.kind == ArgumentKind::Image) {
      addPart(ArgumentKind::Buffer, PointerType::get(context, AddressSpace::Global), 0);
      for (size_t offset = wordBytes; offset < sizeof(ImageSlot); offset += wordBytes)
        addPart(ArgumentKind::Value, Type::getInt64Ty(context), offset);
    } else if (described.kind == ArgumentKind::Sampler) {
      addPart(ArgumentKind::Value, Type::getInt32Ty(context), 0);
    } else {
      arguments.push_back(described);
      types.push_back(argument.getType());
      attributes.push_back(argument.getAttributes());
    }
  }
  Function &kernel = *Function::Create(FunctionType::get(old.getReturnType(), types, false),
                                       old.getLinkage(), "", old.getParent());
  kernel.copyAttributesFrom(&old);
  kernel.setAttributes(
      AttributeList::get(context, old.getAttributes().getFnAttrs(), {}, attributes));
  kernel.setSubprogram(old.getSubprogram());
  kernel.takeName(&old);
  return kernel;
}

} // namespace

std::optional<KernelInfo> bindImages(Module &module, const KernelInfo &info,
                                     const Variant &variant) {
  if (none_of(info.arguments, needsBinding)) return std::nullopt;
  KernelInfo bound = info;
  bound.arguments.clear();
  Function &old = *module.getFunction(info.name);
  Function &kernel = redeclare(old, info, bound.arguments);
  kernel.splice(kernel.end(), &old);

  IRBuilder<> builder(&kernel.getEntryBlock(),
                      kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Argument *next = kernel.arg_begin();
  ArrayRef<uint32_t> facts = variant.imageFacts;
  const auto takeFact = [&] { return facts.empty() ? 0 : facts.consume_front(); };
  for (const auto &[argument, described] : zip_equal(old.args(), info.arguments)) {
    next->takeName(&argument);
    Value *value = next;
    if (described.kind == ArgumentKind::Image)
      value = markImage(builder, argument.getType(), next, described, takeFact());
    else if (described.kind == ArgumentKind::Sampler)
      value = mark(builder, samplerSymbol, argument.getType(), builder.getInt32(takeFact()));
    argument.replaceAllUsesWith(value);
    next += described.kind == ArgumentKind::Image ? sizeof(ImageSlot) / wordBytes : 1;
  }
  old.eraseFromParent();
  return bound;
}

std::optional<BoundImage> BoundImage::from(const Value &value) {
  const CallInst *call = asCallTo(value, imageSymbol);
  if (!call) return std::nullopt;
  const auto at = [&](unsigned index) { return call->getArgOperand(index); };
  return BoundImage{numberAt(*call, 0),
                    ImageFormat::fromCode(numberAt(*call, 1)),
                    at(2),
                    {at(3), at(4), at(5)},
                    at(6),
                    at(7)};
}

std::optional<SamplerState> boundSampler(const Value &value) {
  for (const StringRef symbol : {samplerSymbol, samplerLiteralSymbol})
    if (const CallInst *call = asCallTo(value, symbol))
      return SamplerState::fromBits(numberAt(*call, 0));
  return std::nullopt;
}

} // namespace weft
