#include "common/lower_printf.h"

#include "common/primitives.h"
#include "weft/abi/printf_buffer.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace weft {
namespace {

using Kind = PrintfArgument::Kind;

/// `__weft_printf_begin` and `__weft_printf_end`. Their names are mangled as those of built-ins
/// are, so the library gives each target its own.
constexpr StringLiteral beginSymbol = "_Z19__weft_printf_beginPU3AS1cPU3AS2cj",
                        endSymbol = "_Z17__weft_printf_endPU3AS1c";

/// One argument of a call: the fields of its `PrintfArgument`, and what follows them.
struct Field {
  Value *kind, *elementBytes, *count;
  Value *value;
  /// For a pointer: the length of its string, or -1 if the format prints its address.
  Value *length = nullptr;
};

class CallLowering {
public:
  explicit CallLowering(CallInst &call)
      : call_(call), builder_(&call), format_(call.getArgOperand(0)) {}

  void run() {
    SmallVector<Field> fields;
    Value *size = builder_.getInt32(0);
    for (unsigned index = 1; index < call_.arg_size(); ++index) {
      fields.push_back(describe(call_.getArgOperand(index), index - 1));
      size = builder_.CreateAdd(size, sizeOf(fields.back()));
    }

    Type *globalPointer = builder_.getPtrTy(AddressSpace::Global);
    Value *buffer = callHelper(symbolOf(Primitive::PrintfBuffer), globalPointer, {});
    Value *start = callHelper(beginSymbol, builder_.getInt64Ty(), {buffer, format_, size});
    Value *fits = builder_.CreateIsNotNull(start);
    Value *status = builder_.CreateSExt(builder_.CreateNot(fits), call_.getType());

    builder_.SetInsertPoint(SplitBlockAndInsertIfThen(fits, &call_, false));
    Value *cursor = advance(buffer, start);
    for (const Field &field : fields) {
      write(field, cursor);
      cursor = advance(cursor, sizeOf(field));
    }
    callHelper(endSymbol, builder_.getVoidTy(), {buffer});
    call_.replaceAllUsesWith(status);
    call_.eraseFromParent();
  }

private:
  Value *callHelper(StringRef name, Type *result, ArrayRef<Value *> arguments) {
    const auto types = map_to_vector(arguments, [](Value *value) { return value->getType(); });
    FunctionCallee helper =
        call_.getModule()->getOrInsertFunction(name, FunctionType::get(result, types, false));
    cast<Function>(helper.getCallee())->setCallingConv(CallingConv::SPIR_FUNC);
    CallInst *call = builder_.CreateCall(helper, arguments);
    call->setCallingConv(CallingConv::SPIR_FUNC);
    call->setDoesNotThrow();
    return call;
  }

  Value *constant(Kind kind) { return builder_.getInt16(static_cast<uint16_t>(kind)); }

  Value *advance(Value *pointer, Value *bytes) { return builder_.CreatePtrAdd(pointer, bytes); }

  Value *sizeOf(const Field &field) {
    Value *elementBytes = builder_.CreateZExt(field.elementBytes, builder_.getInt32Ty());
    return builder_.CreateAdd(builder_.CreateMul(field.count, elementBytes),
                              builder_.getInt32(sizeof(PrintfArgument)));
  }

  Field describe(Value *value, unsigned index) {
    Type *type = value->getType();
    if (type->isPointerTy()) return describePointer(value, index);
    // Images, samplers and events have nothing to print.
    if (!type->isIntOrIntVectorTy() && !type->isFPOrFPVectorTy())
      return describe(builder_.getInt64(0), index);
    // No conversion prints more than 64 bits, and one `ULL` or `L` makes an expression wider.
    if (type->isIntegerTy() && type->getIntegerBitWidth() > 64)
      return describe(builder_.CreateTrunc(value, builder_.getInt64Ty()), index);
    if (type->isFP128Ty())
      return describe(builder_.CreateFPTrunc(value, builder_.getDoubleTy()), index);
    const auto *vector = dyn_cast<FixedVectorType>(type);
    return {constant(type->isFPOrFPVectorTy() ? Kind::Float : Kind::Integer),
            builder_.getInt16(divideCeil(type->getScalarSizeInBits(), 8)),
            builder_.getInt32(vector ? vector->getNumElements() : 1), value};
  }

  Field describePointer(Value *pointer, unsigned index) {
    Value *generic = builder_.CreatePointerBitCastOrAddrSpaceCast(
        pointer, builder_.getPtrTy(AddressSpace::Generic));
    Value *length = callHelper("__weft_printf_string_length", builder_.getInt32Ty(),
                               {format_, builder_.getInt32(index), generic});
    Value *isString = builder_.CreateIsNotNeg(length);
    return {builder_.CreateSelect(isString, constant(Kind::String), constant(Kind::Integer)),
            builder_.CreateSelect(isString, builder_.getInt16(1), builder_.getInt16(8)),
            builder_.CreateSelect(isString, length, builder_.getInt32(1)), generic, length};
  }

  void write(const Field &field, Value *cursor) {
    const auto at = [&](size_t offset) { return advance(cursor, builder_.getInt32(offset)); };
    const auto store = [&](Value *value, size_t offset) {
      builder_.CreateAlignedStore(value, at(offset), Align(1));
    };
    store(field.kind, offsetof(PrintfArgument, kind));
    store(field.elementBytes, offsetof(PrintfArgument, elementBytes));
    store(field.count, offsetof(PrintfArgument, count));
    if (!field.length) return store(field.value, sizeof(PrintfArgument));
    callHelper("__weft_printf_write_pointer", builder_.getVoidTy(),
               {at(sizeof(PrintfArgument)), field.value, field.length});
  }

  CallInst &call_;
  IRBuilder<> builder_;
  Value *format_;
};

} // namespace

void lowerPrintf(Module &module) {
  Function *function = module.getFunction("printf");
  if (!function || !function->isDeclaration()) return;
  LLVMContext &context = module.getContext();
  Type *format = PointerType::get(context, AddressSpace::Constant);
  if (function->getFunctionType() != FunctionType::get(Type::getInt32Ty(context), format, true))
    return;

  for (User *user : make_early_inc_range(function->users()))
    if (auto *call = dyn_cast<CallInst>(user); call && call->getCalledFunction() == function)
      CallLowering(*call).run();
  if (function->use_empty()) function->eraseFromParent();
}

} // namespace weft
