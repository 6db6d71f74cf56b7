// `mov`, the special registers, and conversions between state spaces.

#include "cuda_stand_in/instructions/instructions.h"

#include <algorithm>

namespace weft::standin {
namespace {

struct SpecialRegister {
  std::string_view name; ///< Ends in a dot if an axis follows.
  u32 (*read)(const Thread &, unsigned axis);
};

constexpr SpecialRegister specialRegisters[] = {
    {"%tid.", [](const Thread &t, unsigned axis) { return t.id[axis]; }},
    {"%ntid.", [](const Thread &t, unsigned axis) { return t.block->launch.block[axis]; }},
    {"%ctaid.", [](const Thread &t, unsigned axis) { return t.block->id[axis]; }},
    {"%nctaid.", [](const Thread &t, unsigned axis) { return t.block->launch.grid[axis]; }},
    {"%laneid", [](const Thread &t, unsigned) { return t.lane; }},
    {"%lanemask_eq", [](const Thread &t, unsigned) { return 1U << t.lane; }},
    {"%lanemask_lt", [](const Thread &t, unsigned) { return (1U << t.lane) - 1; }},
    {"%lanemask_le", [](const Thread &t, unsigned) { return (2U << t.lane) - 1; }},
    {"%lanemask_gt", [](const Thread &t, unsigned) { return -(2U << t.lane); }},
    {"%lanemask_ge", [](const Thread &t, unsigned) { return -(1U << t.lane); }},
    {"%dynamic_smem_size",
     [](const Thread &t, unsigned) { return t.block->launch.dynamicSharedBytes; }},
    {"WARP_SZ", [](const Thread &, unsigned) { return warpSize; }},
};

bool readSpecialRegister(Statement &s) {
  std::string_view name = s.lexer.peek();
  if (name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z")) {
    s.modes.variant = name.back() - 'x';
    name.remove_suffix(1);
  }
  const auto *found = std::ranges::find(specialRegisters, name, &SpecialRegister::name);
  if (found == std::end(specialRegisters)) return false;
  s.lexer.next();
  s.instruction.offset = found - specialRegisters;
  s.instruction.run = [](Thread &thread, const Instruction &self) {
    thread.set(self.operands[0], specialRegisters[self.offset].read(thread, self.modes.variant));
  };
  return true;
}

/// A register, a number, or the address of a variable.
void sourceOrAddress(Statement &s, Type type) {
  const Variable *variable = s.scope.findVariable(s.lexer.peek());
  if (!variable) {
    s.source(type);
    return;
  }
  if (type.kind == 'f' || type.bits < (variable->space > Space::Const ? 32 : 64))
    s.refuse("the type cannot hold an address");
  s.lexer.next();
  s.append(s.body.addressOf(*variable));
}

/// Reads a list in braces with `readPart(bits)`. Leaves the width of a part in the variant, and
/// their number in the offset.
void parts(Statement &s, Type type, auto readPart) {
  const unsigned count = s.operandsAhead();
  if (type.kind != 'b' || (count != 2 && count != 4) || type.bits / count < 8)
    s.refuse("the type cannot be cut into these parts");
  s.modes.variant = type.bits / count;
  s.instruction.offset = count;
  for (unsigned index = 0; index < count; ++index) readPart(type.bits / count);
  s.lexer.expect("}");
}

void pack(Thread &thread, const Instruction &self) {
  const unsigned bits = self.modes.variant;
  u64 whole = 0;
  for (int index = self.offset; index > 0; --index)
    whole = whole << bits | (thread.get<u64>(self.operands[index]) & ((u64(1) << bits) - 1));
  thread.set(self.operands[0], whole);
}

void unpack(Thread &thread, const Instruction &self) {
  const u64 whole = thread.get<u64>(self.operands[self.offset]);
  for (int index = 0; index < self.offset; ++index)
    thread.set(self.operands[index], whole >> index * self.modes.variant);
}

void move(Statement &s) {
  const Type type = s.takeType("pred b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64");
  if (s.open("{")) {
    parts(s, type, [&](unsigned bits) { s.destination(bits); });
    s.source(type);
    s.instruction.run = unpack;
    return;
  }
  s.destination(type.bits);
  if (s.open("{")) {
    parts(s, type, [&](unsigned bits) { s.source({'b', bits}); });
    s.instruction.run = pack;
    return;
  }
  if (type.bits == 32 && readSpecialRegister(s)) return;
  sourceOrAddress(s, type);
  s.run([](u64 a) { return a; });
}

Space takeNamedSpace(Statement &s) {
  const auto space = s.takeSpace();
  if (!space) s.refuse("needs a state space");
  if (space == Space::Param) s.require(70, 77);
  return *space;
}

/// The result is undefined, and here unusable, if the address is not in the space named.
void convertAddress(Statement &s) {
  const bool fromGeneric = s.take("to");
  const u64 distance = window(takeNamedSpace(s));
  const Type type = s.takeType("u64");
  s.destination(type.bits);
  if (s.open("{")) s.refuse("takes no vector");
  sourceOrAddress(s, type);
  s.append(s.body.constant(fromGeneric ? -distance : distance));
  s.run([](u64 address, u64 step) { return address + step; });
}

void isInSpace(Statement &s) {
  const Space space = takeNamedSpace(s);
  if (space == Space::Const) s.refuse("the stand-in has no window for constants");
  s.modes.variant = u8(space);
  s.compute([](u64 address, Modes modes) { return spaceOf(address) == Space(modes.variant); });
}

} // namespace

void addMoves(Decoders &decoders) {
  decoders.other.insert({{"mov", move}, {"cvta", convertAddress}, {"isspacep", isInSpace}});
}

} // namespace weft::standin
