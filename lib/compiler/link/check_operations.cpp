#include "link/checks.h"

#include "builtins/rewrites.h"
#include "common/check_program.h"
#include "common/primitives.h"

#include <fmt/core.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include <map>

using namespace llvm;

namespace weft {
namespace {

/// What has been found, as the object of "uses". Empty for nothing.
using Finding = std::string;

/// Clang tests a product of 128 bits for overflow in one more.
constexpr unsigned maxArithmeticBits = 128, maxIntegerBits = 2 * maxArithmeticBits;

/// Those that every code generator makes without a library, for all types but `long double`.
bool isPortable(Intrinsic::ID intrinsic) {
  using enum Intrinsic::IndependentIntrinsics;
  static constexpr Intrinsic::ID portable[] = {
      // Hints
      assume, donothing, expect, expect_with_probability, experimental_noalias_scope_decl,
      is_constant, lifetime_end, lifetime_start, objectsize, trap,
      // Memory
      memcpy, memcpy_inline, memmove, memset, memset_inline, ptrmask,
      // Integers
      abs, bitreverse, bswap, ctlz, ctpop, cttz, fshl, fshr, sadd_sat, sadd_with_overflow, scmp,
      smax, smin, smul_with_overflow, ssub_sat, ssub_with_overflow, uadd_sat, uadd_with_overflow,
      ucmp, umax, umin, umul_with_overflow, usub_sat, usub_with_overflow,
      // Floating point
      canonicalize, ceil, copysign, fabs, floor, fmuladd, fptosi_sat, fptoui_sat, is_fpclass,
      maximum, maximumnum, maxnum, minimum, minimumnum, minnum, nearbyint, rint, round, roundeven,
      sqrt, trunc,
      // Reductions of a vector
      vector_reduce_add, vector_reduce_and, vector_reduce_fadd, vector_reduce_fmax,
      vector_reduce_fmaximum, vector_reduce_fmin, vector_reduce_fminimum, vector_reduce_fmul,
      vector_reduce_mul, vector_reduce_or, vector_reduce_smax, vector_reduce_smin,
      vector_reduce_umax, vector_reduce_umin, vector_reduce_xor};
  return is_contained(portable, intrinsic);
}

bool isQuad(const Value *value) { return value->getType()->getScalarType()->isFP128Ty(); }

Finding inIntrinsic(const IntrinsicInst &call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  const auto name = [&] {
    if (id == Intrinsic::not_intrinsic) return call.getCalledFunction()->getName().str();
    return Intrinsic::getBaseName(id).str();
  };
  if (!isPortable(id) && !builtins::hasBuiltinForm(id))
    return fmt::format("a builtin of the compiler ({})", name());
  if ((isQuad(&call) || any_of(call.operand_values(), isQuad)) && !builtins::hasQuadForm(id))
    return fmt::format("a builtin of the compiler ({}) on a long double", name());
  // For these, one of the code generators would call a library.
  const unsigned bits = call.getType()->getScalarSizeInBits();
  const bool isShift = id == Intrinsic::fshl || id == Intrinsic::fshr;
  const bool saturates = id == Intrinsic::fptosi_sat || id == Intrinsic::fptoui_sat;
  const bool isExtreme = id == Intrinsic::vector_reduce_fmax || id == Intrinsic::vector_reduce_fmin;
  if ((bits > 64 && (saturates || (isShift && !isPowerOf2_32(bits)))) || (isExtreme && bits == 16))
    return fmt::format("a builtin of the compiler ({}) on {} bits", name(), bits);
  return {};
}

Finding inCall(const CallInst &call) {
  if (call.isInlineAsm()) return {}; // See `checkInlinePtx`.
  if (!isa<Function>(call.getCalledOperand())) return "a pointer to a function";
  if (call.hasOperandBundles() && !isa<AssumeInst>(call)) return "an operand bundle";
  const auto *intrinsic = dyn_cast<IntrinsicInst>(&call);
  return intrinsic ? inIntrinsic(*intrinsic) : "";
}

Finding inAtomic(const Instruction &atomic, Type *type, Align alignment) {
  const uint64_t bytes = atomic.getDataLayout().getTypeStoreSize(type);
  if (bytes > sizeof(uint64_t) || type->isVectorTy())
    return "an atomic operation on a vector or on more than 64 bits";
  return alignment < bytes ? "an atomic operation that is not aligned" : "";
}

Finding inOperation(const Instruction &instruction) {
  const auto isTooWide = [](const Value *value) {
    return value->getType()->getScalarSizeInBits() > maxArithmeticBits;
  };
  switch (instruction.getOpcode()) {
  case Instruction::Call: return inCall(cast<CallInst>(instruction));
  case Instruction::IndirectBr: return "a computed goto";
  case Instruction::VAArg: return "a variable number of arguments";
  case Instruction::Alloca:
    return cast<AllocaInst>(instruction).isStaticAlloca()
               ? ""
               : "private memory that is allocated at run time";
  case Instruction::FRem: return isQuad(&instruction) ? "the remainder of a long double" : "";
  case Instruction::SDiv:
  case Instruction::UDiv:
  case Instruction::SRem:
  case Instruction::URem:
  case Instruction::FPToSI:
  case Instruction::FPToUI:
  case Instruction::SIToFP:
  case Instruction::UIToFP:
    return isTooWide(&instruction) || isTooWide(instruction.getOperand(0))
               ? "arithmetic on more than 128 bits"
               : "";
  case Instruction::Load:
  case Instruction::Store:
    if (!instruction.isAtomic()) return {};
    return inAtomic(instruction, getLoadStoreType(&instruction),
                    getLoadStoreAlignment(&instruction));
  case Instruction::AtomicRMW:
    return inAtomic(instruction, instruction.getType(),
                    cast<AtomicRMWInst>(instruction).getAlign());
  case Instruction::AtomicCmpXchg:
    return inAtomic(instruction, instruction.getOperand(1)->getType(),
                    cast<AtomicCmpXchgInst>(instruction).getAlign());
  case Instruction::Br:
  case Instruction::Switch:
  case Instruction::Ret:
  case Instruction::Unreachable: return {};
  default:
    return instruction.isTerminator() || instruction.isEHPad()
               ? fmt::format("the instruction '{}'", instruction.getOpcodeName())
               : "";
  }
}

bool isInInitialiser(const Constant &value) {
  return any_of(value.users(), [](const User *user) {
    return isa<GlobalVariable>(user) ||
           (isa<Constant>(user) && isInInitialiser(cast<Constant>(*user)));
  });
}

class Checker {
public:
  explicit Checker(const Module &module)
      : layout_(module.getDataLayout()),
        deviceLayout_(layout_.getStringRepresentation() + "-i128:128") {}

  Finding inInstruction(const Instruction &instruction) {
    if (Finding found = inOperation(instruction); !found.empty()) return found;
    const auto *call = dyn_cast<CallInst>(&instruction);
    for (const Use &operand : call ? call->args() : instruction.operands())
      if (Finding found = inValue(*operand); !found.empty()) return found;
    if (const auto *slot = dyn_cast<AllocaInst>(&instruction))
      if (Finding found = inType(slot->getAllocatedType()); !found.empty()) return found;
    return inResult(instruction);
  }

  Finding inSignature(const Function &function) {
    for (const Argument &parameter : function.args())
      if (Finding found = inType(parameter.hasByValAttr() ? parameter.getParamByValType()
                                                          : parameter.getType());
          !found.empty())
        return found;
    return inType(function.getReturnType());
  }

  Finding inVariable(const GlobalVariable &variable) {
    const unsigned space = variable.getAddressSpace();
    if (variable.isThreadLocal()) return "thread-local storage";
    if (!is_contained({AddressSpace::Global, AddressSpace::Constant, AddressSpace::Local}, space))
      return fmt::format("address space {} at program scope", space);
    if (Finding found = inMemory(variable.getValueType()); !found.empty()) return found;
    if (variable.isDeclaration()) return {};
    if (space == AddressSpace::Local && !isa<UndefValue>(variable.getInitializer()))
      return "an initialiser in local memory";
    if (space == AddressSpace::Local && isInInitialiser(variable))
      return "its address in an initialiser";
    return inValue(*variable.getInitializer());
  }

private:
  Finding inResult(const Value &value) {
    if (const auto *address = dyn_cast<GEPOperator>(&value))
      if (Finding found = inMemory(address->getSourceElementType()); !found.empty()) return found;
    return inType(value.getType());
  }

  Finding inValue(const Value &value) {
    if (isa<BlockAddress>(value)) return "the address of a label";
    if (isa<GlobalValue>(value) && !isa<GlobalVariable>(value)) return "a pointer to a function";
    if (isa<ConstantExpr, ConstantAggregate>(value) && constants_.insert(&value).second)
      for (const Value *part : cast<Constant>(value).operand_values())
        if (Finding found = inValue(*part); !found.empty()) return found;
    return inResult(value);
  }

  Finding inType(Type *type) {
    if (const auto known = types_.find(type); known != types_.end()) return known->second;
    Finding found = inNewType(type);
    return types_[type] = std::move(found);
  }

  Finding inNewType(Type *type) {
    switch (type->getTypeID()) {
    case Type::VoidTyID:
    case Type::LabelTyID:
    case Type::MetadataTyID:
    case Type::HalfTyID:
    case Type::FloatTyID:
    case Type::DoubleTyID:
    case Type::FP128TyID: return {};
    case Type::BFloatTyID: return "the type __bf16";
    case Type::IntegerTyID:
      if (type->getIntegerBitWidth() <= maxIntegerBits) return {};
      break;
    case Type::PointerTyID:
      if (type->getPointerAddressSpace() <= AddressSpace::Generic) return {};
      return fmt::format("address space {}", type->getPointerAddressSpace());
    case Type::TargetExtTyID:
      if (isOpenClObject(cast<TargetExtType>(*type))) return {};
      break;
    case Type::FixedVectorTyID:
    case Type::ArrayTyID:
    case Type::StructTyID:
      for (Type *member : type->subtypes())
        if (Finding found = inType(member); !found.empty()) return found;
      return {};
    default: break;
    }
    std::string name;
    raw_string_ostream(name) << *type;
    return "the type " + name;
  }

  static bool isOpenClObject(const TargetExtType &type) {
    constexpr unsigned imageParameters = 7;
    if (type.getName() == "spirv.Image") return type.getNumIntParameters() == imageParameters;
    return is_contained({"spirv.Event", "spirv.Sampler"}, type.getName());
  }

  Finding inMemory(Type *type) {
    if (Finding found = inType(type); !found.empty()) return found;
    return keepsLayout(type) ? "" : "a packed struct with an integer of over 64 bits";
  }

  /// Every device aligns 128 bits to 16 bytes, and `spir64` to 8.
  bool keepsLayout(Type *type) {
    if (type->isArrayTy()) return keepsLayout(type->getArrayElementType());
    auto *record = dyn_cast<StructType>(type);
    if (!record || !record->isSized() || unchanged_.contains(record)) return true;
    const StructLayout &given = *layout_.getStructLayout(record),
                       &final = *deviceLayout_.getStructLayout(record);
    return given.getSizeInBytes() == final.getSizeInBytes() &&
           given.getMemberOffsets() == final.getMemberOffsets() &&
           all_of(record->elements(), [&](Type *member) { return keepsLayout(member); }) &&
           unchanged_.insert(record).second;
  }

  const DataLayout &layout_, deviceLayout_;
  DenseMap<Type *, Finding> types_;
  DenseSet<const Type *> unchanged_;
  DenseSet<const Value *> constants_;
};

bool hasLine(const Instruction *instruction) {
  return instruction && instruction->getDebugLoc() && instruction->getDebugLoc().getLine();
}

} // namespace

std::vector<std::string> checkOperations(const Module &module) {
  Checker checker(module);
  std::vector<std::string> errors;
  const auto report = [&](const GlobalValue &user, const Finding &found, const Instruction *cause) {
    if (errors.size() == maxErrors) return;
    const std::string sentence =
        fmt::format("{} {} uses {}, which Weft does not support",
                    isa<Function>(user) ? "function" : "variable", sourceName(user), found);
    errors.push_back(cause                 ? errorAt(*cause, sentence)
                     : isa<Function>(user) ? errorAt(cast<Function>(user), sentence)
                                           : errorAtUse(user, sentence));
  };
  for (const Function &function : module) {
    if (function.isDeclaration()) continue;
    // Each kind once, at the first place that has a line.
    MapVector<Finding, const Instruction *, std::map<Finding, unsigned>> findings;
    findings[checker.inSignature(function)] = nullptr;
    for (const Instruction &instruction : instructions(function))
      if (const Finding found = checker.inInstruction(instruction); !found.empty())
        if (const Instruction *&cause = findings[found]; !hasLine(cause)) cause = &instruction;
    for (const auto &[found, cause] : findings)
      if (!found.empty()) report(function, found, cause);
  }
  for (const GlobalVariable &variable : module.globals())
    if (const Finding found = checker.inVariable(variable); !found.empty())
      report(variable, found, nullptr);
  return errors;
}

} // namespace weft
