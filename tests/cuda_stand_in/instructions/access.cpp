// `ld` and `st`.

#include "cuda_stand_in/instructions/instructions.h"

namespace weft::standin {
namespace {

constexpr auto orWider = Statement::Width::OrWider;

template <class T, Access Kind> void load(Thread &thread, const Instruction &self) {
  const unsigned count = self.modes.variant;
  const std::byte *bytes = thread.locate(self, self.usedBytes, count * sizeof(T), Kind);
  for (unsigned index = 0; index < count; ++index) {
    auto value = T(garbage);
    const std::size_t offset = index * sizeof(T);
    if (offset + sizeof(T) <= self.usedBytes)
      std::memcpy(&value, bytes + offset, sizeof(T));
    else if (offset < self.usedBytes)
      std::memcpy(&value, bytes + offset, self.usedBytes - offset);
    thread.set(self.operands[index], value);
  }
}

template <class T> void store(Thread &thread, const Instruction &self) {
  const unsigned count = self.modes.variant;
  std::byte *bytes = thread.locate(self, count * sizeof(T), Access::Write);
  for (unsigned index = 0; index < count; ++index)
    std::memcpy(bytes + index * sizeof(T), &thread.slots[self.operands[index]], sizeof(T));
}

/// Takes the modifiers that `ld` and `st` share, and leaves the number of elements in the variant.
Type takeAccess(Statement &s, std::string_view orders) {
  const Space space = s.instruction.space = s.takeSpace().value_or(Space::Generic);
  const bool ordered = s.takeAny(orders).has_value();
  if (ordered && !takeScope(s)) s.refuse("needs a scope");
  if ((ordered || s.take("volatile")) && space != Space::Generic && space != Space::Global &&
      space != Space::Shared)
    s.refuse("only global and shared memory have an order");
  const Type type = s.takeType("b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64");
  const auto vector = s.takeAny("v2 v4 v8");
  s.modes.variant = vector ? 2 << *vector : 1;
  if (s.modes.variant * type.bits > 128 || s.modes.variant == 8) {
    s.require(100, 88);
    if (s.modes.variant * type.bits != 256 || space > Space::Global) s.refuse("too wide");
  }
  return type;
}

void elements(Statement &s, auto readElement) {
  const bool braces = s.open("{");
  if (!braces && s.modes.variant > 1) s.refuse("needs a vector");
  for (unsigned index = 0; index < s.modes.variant; ++index) readElement();
  if (braces) s.lexer.expect("}");
}

void decodeLoad(Statement &s) {
  const Type type = takeAccess(s, "relaxed acquire");
  const bool readOnlyPath = s.instruction.space == Space::Global && s.take("nc");
  s.instruction.usedBytes = std::min<unsigned>(
      s.modes.variant * type.bits / 8, std::bit_width(std::exchange(s.body.usedBytesMask, ~0U)));
  elements(s, [&] { s.destination(type.bits, orWider); });
  s.address(s.instruction.usedBytes);
  withAnyInteger(type, [&]<class T>(T) {
    s.instruction.run = readOnlyPath ? load<T, Access::ReadOnlyPath> : load<T, Access::Read>;
  });
}

void decodeStore(Statement &s) {
  const Type type = takeAccess(s, "relaxed release");
  s.address(s.modes.variant * type.bits / 8);
  if (s.instruction.space == Space::Const || s.instruction.space == Space::Param)
    s.refuse("the memory is read-only");
  elements(s, [&] { s.source(type, orWider); });
  withAnyInteger({'u', type.bits}, [&]<class T>(T) { s.instruction.run = store<T>; });
}

} // namespace

void addAccesses(Decoders &decoders) {
  decoders.other.insert({{"ld", decodeLoad}, {"st", decodeStore}});
}

} // namespace weft::standin
