#include "builtins/rewrites.h"

#include "builtins/overload.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft::builtins {
namespace {

constexpr unsigned largestExponent = 8;

std::optional<unsigned> smallExponent(Value *value) {
  for (unsigned exponent = 1; exponent <= largestExponent; ++exponent)
    if (match(value, m_SpecificFP(exponent)) || match(value, m_SpecificInt(exponent)))
      return exponent;
  return std::nullopt;
}

Value *raise(IRBuilder<> &builder, Value *base, unsigned exponent) {
  if (exponent == 1) return base;
  Value *root = raise(builder, base, exponent / 2);
  Value *square = builder.CreateFMul(root, root);
  return exponent % 2 ? builder.CreateFMul(square, base) : square;
}

SmallVector<CallInst *> callsOf(Function &function) {
  SmallVector<CallInst *> calls;
  for (User *user : function.users())
    if (auto *call = dyn_cast<CallInst>(user); call && call->getCalledFunction() == &function)
      calls.push_back(call);
  return calls;
}

/// Whether the result and the first of `count` parameters have one floating-point type.
bool keepsType(const Function &function, size_t count) {
  Type *type = function.getReturnType();
  return function.arg_size() == count && type->isFPOrFPVectorTy() &&
         function.getArg(0)->getType() == type;
}

constexpr std::pair<Intrinsic::ID, StringRef> builtinForms[] = {
    {Intrinsic::acos, "acos"},   {Intrinsic::asin, "asin"},   {Intrinsic::atan, "atan"},
    {Intrinsic::atan2, "atan2"}, {Intrinsic::cos, "cos"},     {Intrinsic::cosh, "cosh"},
    {Intrinsic::exp, "exp"},     {Intrinsic::exp10, "exp10"}, {Intrinsic::exp2, "exp2"},
    {Intrinsic::fma, "fma"},     {Intrinsic::ldexp, "ldexp"}, {Intrinsic::log, "log"},
    {Intrinsic::log10, "log10"}, {Intrinsic::log2, "log2"},   {Intrinsic::pow, "pow"},
    {Intrinsic::powi, "pown"},   {Intrinsic::sin, "sin"},     {Intrinsic::sinh, "sinh"},
    {Intrinsic::tan, "tan"},     {Intrinsic::tanh, "tanh"},
};

/// The conversions to integers, and how each rounds.
constexpr std::pair<Intrinsic::ID, Intrinsic::ID> roundings[] = {
    {Intrinsic::lround, Intrinsic::round},
    {Intrinsic::llround, Intrinsic::round},
    {Intrinsic::lrint, Intrinsic::roundeven},
    {Intrinsic::llrint, Intrinsic::roundeven},
};

/// Calls the built-in `name`, whose result has the type of its first argument.
Value *callBuiltin(IRBuilder<> &builder, StringRef name, ArrayRef<Value *> arguments) {
  Type *type = arguments.front()->getType();
  const unsigned bits = type->getScalarSizeInBits();
  // Only the first parameter of a mangled name is read, and no program's name has a dot.
  std::string symbol = ("_Z" + Twine(name.size()) + name + "Dv" + Twine(widthOf(type)) + "_" +
                        (bits == 16   ? "Dh."
                         : bits == 32 ? "f."
                                      : "d."))
                           .str();
  raw_string_ostream(symbol) << *arguments.back()->getType() << '.';
  const auto types = map_to_vector(arguments, [](Value *value) { return value->getType(); });
  FunctionCallee builtin = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      symbol, FunctionType::get(type, types, false));
  auto &callee = *cast<Function>(builtin.getCallee());
  callee.setCallingConv(CallingConv::SPIR_FUNC);
  return emitCall(builder, callee, arguments);
}

/// What takes the instruction's place, or null if it can stay.
Value *withoutCLibrary(Instruction &instruction, bool hasFma) {
  IRBuilder<> builder(&instruction);
  if (instruction.getOpcode() == Instruction::FRem)
    return callBuiltin(builder, "fmod", {instruction.getOperand(0), instruction.getOperand(1)});
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  if (!call) return nullptr;
  const SmallVector<Value *> arguments(call->args());
  const Intrinsic::ID id = call->getIntrinsicID();
  if (id == Intrinsic::fma && hasFma) return nullptr;
  for (const auto &[intrinsic, name] : builtinForms)
    if (intrinsic == id) return callBuiltin(builder, name, arguments);
  for (const auto &[intrinsic, rounding] : roundings)
    if (intrinsic == id)
      return builder.CreateFreeze(builder.CreateFPToSI(
          builder.CreateUnaryIntrinsic(rounding, arguments[0]), call->getType()));
  return nullptr;
}

} // namespace

bool hasBuiltinForm(Intrinsic::ID intrinsic) {
  return is_contained(make_first_range(builtinForms), intrinsic) ||
         is_contained(make_first_range(roundings), intrinsic);
}

void avoidCLibrary(Module &module, bool hasFma) {
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (Value *replacement = withoutCLibrary(instruction, hasFma)) {
        instruction.replaceAllUsesWith(replacement);
        instruction.eraseFromParent();
      }
}

void expandSmallPowers(Function &function, const Signature &signature) {
  if ((signature.name != "pow" && signature.name != "pown") || !keepsType(function, 2)) return;
  for (CallInst *call : callsOf(function)) {
    const auto exponent = smallExponent(call->getArgOperand(1));
    if (!exponent) continue;
    IRBuilder<> builder(call);
    Value *base = builder.CreateFPExt(call->getArgOperand(0), halvesAsFloats(call->getType()));
    call->replaceAllUsesWith(
        builder.CreateFPTrunc(raise(builder, base, *exponent), call->getType()));
    call->eraseFromParent();
  }
}

void pairSinesWithCosines(Function &function, const Signature &signature, Library &library) {
  if ((signature.name != "sin" && signature.name != "cos") || !keepsType(function, 1)) return;
  Type *type = function.getReturnType();
  Function *pair = library.find({"__sine_and_cosine", signature.element}, 1);
  if (!pair || pair->getArg(0)->getType() != type->getScalarType()) return;
  pair = library.import(*pair);

  for (CallInst *call : callsOf(function)) {
    IRBuilder<> builder(call);
    Value *angles = call->getArgOperand(0);
    Elements results(type->getScalarType(), widthOf(type));
    for (unsigned index = 0; index < widthOf(type); ++index) {
      Value *both = emitCall(builder, *pair, elementOf(builder, angles, index));
      results.set(builder, index, builder.CreateExtractElement(both, signature.name == "cos"));
    }
    call->replaceAllUsesWith(results.whole());
    call->eraseFromParent();
  }
}

} // namespace weft::builtins
