#include "cuda_stand_in/instructions/real.h"

namespace weft::standin {
namespace {

constexpr std::string_view arithmeticTypes = "f16 f16x2 f32 f32x2 f64";

bool isHalf(Type type) { return type.bits / type.lanes == 16; }

template <class F> void unary(Statement &s, Type type, F) {
  withReal(type, [&]<class T>(T) { s.compute([](T a, Modes m) { return evaluate<F>(m, a); }); });
}

template <class F> void binary(Statement &s, Type type, F) {
  withReal(type,
           [&]<class T>(T) { s.compute([](T a, T b, Modes m) { return evaluate<F>(m, a, b); }); });
}

template <class F> void ternary(Statement &s, Type type, F) {
  withReal(type, [&]<class T>(T) {
    s.compute([](T a, T b, T c, Modes m) { return evaluate<F>(m, a, b, c); });
  });
}

/// Takes the modifiers of `add`, `sub`, `mul` and `fma`. Says whether a rounding mode was named.
bool takeArithmeticModes(Statement &s, Type type) {
  if (type.bits != 64) s.modes.saturate = s.take("sat");
  return isHalf(type) ? s.take("rn") : takeRounding(s);
}

/// A product and a sum that name no rounding mode may be fused by the assembler. They are here,
/// within a basic block, so that code which needs both roundings is found out.
bool mayFuse(const Statement &s, Type type, bool namesRounding) {
  return !namesRounding && type.lanes == 1 && !s.modes.saturate && s.instruction.guard == trueSlot;
}

void multiply(Statement &s) {
  const Type type = takeRealType(s, arithmeticTypes);
  const bool namesRounding = takeArithmeticModes(s, type);
  binary(s, type, std::multiplies());
  if (!mayFuse(s, type, namesRounding)) return;
  const Slot left = s.append(s.body.newSlot());
  s.body.products[s.instruction.operands[0]] = {left, s.append(s.body.newSlot())};
  withScalarReal(type, [&]<class T>(T) {
    s.instruction.run = [](Thread &thread, const Instruction &self) {
      const T a = thread.get<T>(self.operands[1]), b = thread.get<T>(self.operands[2]);
      thread.set(self.operands[0], evaluate<std::multiplies<>>(self.modes, a, b));
      thread.set(self.operands[3], a);
      thread.set(self.operands[4], b);
    };
  });
}

template <int ProductSign, int AddendSign> struct Fused {
  template <class T> T operator()(T a, T b, T c) const {
    return std::fma(ProductSign > 0 ? a : -a, b, AddendSign > 0 ? c : -c);
  }
};

template <class F> void fuse(Statement &s, Type type, Slot product, Slot addend) {
  const auto [left, right] = s.body.products.at(product);
  s.instruction.operands = {s.instruction.operands[0], left, right, addend};
  withScalarReal(type, [&]<class T>(T) {
    s.run([](T a, T b, T c, Modes m) { return evaluate<F>(m, a, b, c); });
  });
}

template <int Sign> void sum(Statement &s) {
  const Type type = takeRealType(s, arithmeticTypes);
  const bool namesRounding = takeArithmeticModes(s, type);
  binary(s, type, std::conditional_t<Sign == 1, std::plus<>, std::minus<>>());
  if (!mayFuse(s, type, namesRounding)) return;
  const Slot a = s.instruction.operands[1], b = s.instruction.operands[2];
  if (s.body.products.contains(a))
    fuse<Fused<1, Sign>>(s, type, a, b);
  else if (s.body.products.contains(b))
    fuse<Fused<Sign, 1>>(s, type, b, a);
}

void multiplyAdd(Statement &s) {
  const Type type = takeRealType(s, arithmeticTypes);
  if (!takeArithmeticModes(s, type)) s.refuse("needs a rounding mode");
  if (!isHalf(type) || !s.take("relu")) return ternary(s, type, Fused<1, 1>());
  s.require(80, 70);
  ternary(s, type, []<class T>(T a, T b, T c) { return std::max(std::fma(a, b, c), T(0)); });
}

Type takeRoundedType(Statement &s) {
  if (!takeRounding(s)) s.refuse("needs a rounding mode");
  return takeRealType(s, "f32 f64");
}

template <bool Maximum, bool KeepsNan> struct Extreme {
  template <class T> T operator()(T a, T b) const {
    if (std::isnan(a)) return KeepsNan ? a : b;
    if (std::isnan(b)) return KeepsNan ? b : a;
    const bool less = a < b || (a == b && std::signbit(a));
    return less == Maximum ? b : a;
  }
  template <class T> T operator()(T a, T b, T c) const { return (*this)((*this)(a, b), c); }
};

template <bool Maximum> void extreme(Statement &s) {
  const bool ofThree = s.operandsAhead() == 4;
  const Type type = takeRealType(s, ofThree ? "f32" : "f16 f16x2 f32 f64");
  const bool keepsNan = type.bits != 64 && s.take("NaN");
  if (keepsNan || isHalf(type)) s.require(80, 70);
  if (ofThree) s.require(100, 88);
  const auto decode = [&](auto operation) {
    return ofThree ? ternary(s, type, operation) : binary(s, type, operation);
  };
  return keepsNan ? decode(Extreme<Maximum, true>()) : decode(Extreme<Maximum, false>());
}

void absolute(Statement &s) {
  const Type type = takeRealType(s, "f16 f16x2 f32 f64");
  if (isHalf(type)) s.require(53, 65);
  unary(s, type, [](auto a) { return std::abs(a); });
}

void copySign(Statement &s) {
  if (s.takeType("f32 f64").bits == 32)
    return s.compute([](float sign, float value) { return std::copysign(value, sign); });
  s.compute([](double sign, double value) { return std::copysign(value, sign); });
}

} // namespace

void addFloatArithmetic(Decoders &decoders) {
  decoders.floating.insert({
      {"add", sum<1>},
      {"sub", sum<-1>},
      {"mul", multiply},
      {"fma", multiplyAdd},
      {"div", [](Statement &s) { binary(s, takeRoundedType(s), std::divides()); }},
      {"rcp", [](Statement &s) { unary(s, takeRoundedType(s), [](auto a) { return 1 / a; }); }},
      {"sqrt",
       [](Statement &s) { unary(s, takeRoundedType(s), [](auto a) { return std::sqrt(a); }); }},
      {"neg", [](Statement &s) { unary(s, takeRealType(s, "f16 f16x2 f32 f64"), std::negate()); }},
      {"abs", absolute},
      {"min", extreme<false>},
      {"max", extreme<true>},
      {"copysign", copySign},
  });
}

} // namespace weft::standin
