#include "cuda_stand_in/instructions/real.h"

namespace weft::standin {
namespace {

/// A comparison is the set of outcomes for which it holds.
enum Outcome : u8 { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

/// In the order of those sets, from 1 up.
constexpr std::string_view orderedComparisons = "lt eq le gt ne ge";
constexpr std::string_view realComparisons = "lt eq le gt ne ge num nan ltu equ leu gtu neu geu";

template <class T> bool holds(Modes modes, T a, T b) {
  return modes.variant & (a < b ? Less : a == b ? Equal : a > b ? Greater : Unordered);
}

template <class T> bool holdsForReals(Modes modes, T a, T b) {
  return holds(modes, input(a, modes), input(b, modes));
}

void compareIntegers(Statement &s) {
  const Type type = s.takeType("b16 b32 b64 u16 u32 u64 s16 s32 s64");
  s.modes.variant = s.takeOne(orderedComparisons) + 1;
  if (type.kind == 'b' && s.modes.variant != Equal && s.modes.variant != (Less | Greater))
    s.refuse("untyped bits have no order");
  withInteger(type,
              [&]<class T>(T) { s.compute([](T a, T b, Modes m) { return holds(m, a, b); }); });
}

void compareReals(Statement &s) {
  const Type type = takeRealType(s, "f16 f16x2 f32 f64");
  s.modes.variant = s.takeOne(realComparisons) + 1;
  if (type.lanes == 1)
    return withScalarReal(type, [&]<class T>(T) {
      s.compute([](T a, T b, Modes m) { return holdsForReals(m, a, b); });
    });
  s.destination(1);
  if (!s.open("|")) s.refuse("needs two destinations");
  s.destination(1);
  s.source(type);
  s.source(type);
  s.instruction.run = [](Thread &thread, const Instruction &self) {
    const auto a = thread.get<Pair<Half>>(self.operands[2]);
    const auto b = thread.get<Pair<Half>>(self.operands[3]);
    thread.set(self.operands[0], holdsForReals(self.modes, a.low, b.low));
    thread.set(self.operands[1], holdsForReals(self.modes, a.high, b.high));
  };
}

void select(Statement &s) {
  const Type type = s.takeType("b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64");
  s.destination(type.bits);
  s.source(type);
  s.source(type);
  s.source({'p', 1});
  s.run([](u64 a, u64 b, bool first) { return first ? a : b; });
}

template <class T> bool hasProperty(T value, Modes modes) {
  const bool subnormal = std::fpclassify(value) == FP_SUBNORMAL;
  const bool answers[] = {std::isfinite(value),
                          std::isinf(value),
                          !std::isnan(value),
                          std::isnan(value),
                          std::isfinite(value) && !subnormal,
                          subnormal};
  return answers[modes.variant];
}

void testProperty(Statement &s) {
  s.modes.variant = s.takeOne("finite infinite number notanumber normal subnormal");
  if (s.takeType("f32 f64").bits == 32)
    s.compute([](float a, Modes m) { return hasProperty(a, m); });
  else
    s.compute([](double a, Modes m) { return hasProperty(a, m); });
}

} // namespace

void addComparisons(Decoders &decoders) {
  decoders.floating.insert({{"setp", compareReals}, {"testp", testProperty}});
  decoders.other.insert({{"setp", compareIntegers}, {"selp", select}});
}

} // namespace weft::standin
