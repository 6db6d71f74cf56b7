#include "workgroup/scratch.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace weft {
namespace {

constexpr std::pair<Scope, StringRef> scopeAttributes[] = {{Scope::Uniform, "weft-uniform"},
                                                           {Scope::WorkItem, "weft-per-item"},
                                                           {Scope::Step, "weft-per-step"}};

/// No group, fused or not, is larger.
constexpr uint64_t groupSizeLimit = 1 << 24;

std::optional<uint64_t> knownValue(const Variant &variant, Primitive primitive,
                                   unsigned dimension) {
  using enum Primitive;
  if (takesDimension(primitive) && dimension >= variant.dimensions)
    return is_contained({GlobalSize, LocalSize, EnqueuedLocalSize, GroupCount}, primitive);
  const unsigned size = variant.localSize[dimension];
  if (size && (primitive == Primitive::LocalSize || primitive == Primitive::EnqueuedLocalSize))
    return size;
  if (size == 1 && primitive == Primitive::LocalId) return 0;
  if (variant.zeroOffset && primitive == Primitive::GlobalOffset) return 0;
  return std::nullopt;
}

/// The values that a query can have, as a half-open range.
std::optional<std::pair<uint64_t, uint64_t>> knownRange(const Variant &variant, Primitive primitive,
                                                        unsigned dimension) {
  const unsigned size = variant.localSize[dimension];
  switch (primitive) {
  case Primitive::LocalId: return {{0, size ? size : groupSizeLimit}};
  case Primitive::LocalSize:
  case Primitive::EnqueuedLocalSize: return {{1, groupSizeLimit + 1}};
  default: break;
  }
  if (!variant.smallIds || !takesDimension(primitive)) return std::nullopt;
  const bool isCount = primitive == Primitive::GlobalSize || primitive == Primitive::GroupCount;
  const bool inGroups = primitive == Primitive::GroupId || primitive == Primitive::GroupCount;
  return {{isCount, divideCeil(Variant::smallLimit, inGroups && size ? size : 1) + 1}};
}

} // namespace

GlobalVariable &createScratch(Module &module, Scope scope, Type *element, Align alignment,
                              const Twine &name) {
  // To LLVM, a declaration may be larger than its type says.
  auto *variable = new GlobalVariable(module, element, false, GlobalValue::ExternalLinkage, nullptr,
                                      "weft." + name, nullptr, GlobalValue::NotThreadLocal,
                                      AddressSpace::Private);
  variable->setAlignment(alignment);
  variable->addAttribute(scopeAttributes[unsigned(scope)].second);
  return *variable;
}

std::optional<Scope> scopeOf(const Value &value) {
  if (const auto *variable = dyn_cast<GlobalVariable>(&value))
    for (const auto &[scope, attribute] : scopeAttributes)
      if (variable->hasAttribute(attribute)) return scope;
  return std::nullopt;
}

Value *query(IRBuilderBase &builder, const Variant &variant, Primitive primitive,
             unsigned dimension) {
  if (const auto value = knownValue(variant, primitive, dimension)) return builder.getInt64(*value);
  CallInst *call = callQuery(builder, primitive, dimension);
  if (const auto range = knownRange(variant, primitive, dimension))
    call->addRangeRetAttr({APInt(64, range->first), APInt(64, range->second)});
  return call;
}

Value *WorkItemLayout::index(IRBuilderBase &builder) const {
  Value *index = query(builder, variant, Primitive::LocalId, order[2]);
  for (const unsigned dimension : {order[1], order[0]}) {
    Value *size = query(builder, variant, Primitive::EnqueuedLocalSize, dimension);
    Value *start = builder.CreateMul(index, size, "", true, true);
    index = builder.CreateAdd(start, query(builder, variant, Primitive::LocalId, dimension), "item",
                              true, true);
  }
  return index;
}

Value *WorkItemLayout::capacity(IRBuilderBase &builder) const {
  Value *items = builder.getInt64(1);
  for (const unsigned dimension : order)
    items =
        builder.CreateMul(items, query(builder, variant, Primitive::EnqueuedLocalSize, dimension));
  return itemCapacity(builder, items);
}

Value *itemCapacity(IRBuilderBase &builder, Value *items) {
  // An odd number of cache lines, or the same element of every array would share a cache set.
  constexpr uint64_t perLine = 16;
  Value *rounded =
      builder.CreateAnd(builder.CreateAdd(items, builder.getInt64(perLine - 1)), -perLine);
  return builder.CreateOr(rounded, perLine);
}

} // namespace weft
