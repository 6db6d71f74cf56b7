#include "cuda_stand_in/instructions/real.h"

#include <limits>

namespace weft::standin {
namespace {

constexpr auto orWider = Statement::Width::OrWider;

template <class To, class From> To saturated(From value) {
  using Limits = std::numeric_limits<To>;
  return std::cmp_less(value, Limits::min())      ? Limits::min()
         : std::cmp_greater(value, Limits::max()) ? Limits::max()
                                                  : To(value);
}

template <class To, class From> To toInteger(From source, Modes modes) {
  using Limits = std::numeric_limits<To>;
  const double value = roundToInteger(input(source, modes), modes.rounding);
  if (std::isnan(value))
    return sizeof(From) == 8 || sizeof(To) == 8 ? To(u64(1) << (bitsOf<To> - 1)) : To(0);
  if (value <= double(Limits::min())) return Limits::min();
  return value >= double(Limits::max()) ? Limits::max() : To(value);
}

/// Rounds `value`, which a long double holds exactly, once.
template <class To, class From> To toReal(From value, Modes modes) {
  static_assert(std::numeric_limits<long double>::digits >= 64);
  if constexpr (std::is_same_v<To, Half>) {
    modes.flush = false; // `.ftz` applies to single precision only.
    return output<Half>(double(value), modes);
  } else {
    if (modes.rounding == Rounding::Nearest) return output<To>(To(value), modes);
    const auto narrow = [](long double exact) { return To(exact); };
    return output<To>(rounded(modes.rounding, narrow, static_cast<long double>(value)), modes);
  }
}

bool takeIntegerRounding(Statement &s) {
  const auto index = s.takeAny("rni rzi rmi rpi");
  if (index) s.modes.rounding = Rounding(*index);
  return index.has_value();
}

void betweenIntegers(Statement &s, Type to, Type from) {
  withAnyInteger(to, [&]<class To>(To) {
    withAnyInteger(from, [&]<class From>(From) {
      if (s.modes.saturate)
        s.compute([](From a) { return saturated<To>(a); }, orWider);
      else
        s.compute([](From a) { return To(a); }, orWider);
    });
  });
}

void integerToReal(Statement &s, Type to, Type from) {
  if (!takeRounding(s)) s.refuse("needs a rounding mode");
  withScalarReal(to, [&]<class To>(To) {
    withAnyInteger(from, [&]<class From>(From) {
      s.compute([](From a, Modes modes) { return toReal<To>(a, modes); }, orWider);
    });
  });
}

void realToInteger(Statement &s, Type to, Type from) {
  if (!takeIntegerRounding(s)) s.refuse("needs an integer rounding mode");
  withAnyInteger(to, [&]<class To>(To) {
    withScalarReal(from, [&]<class From>(From) {
      s.compute([](From a, Modes modes) { return toInteger<To>(a, modes); }, orWider);
    });
  });
}

void betweenReals(Statement &s, Type to, Type from) {
  if (to.bits < from.bits && !takeRounding(s)) s.refuse("needs a rounding mode");
  s.modes.variant = to == from && takeIntegerRounding(s);
  if (from.bits == 16) s.modes.flush = false;
  withScalarReal(to, [&]<class To>(To) {
    withScalarReal(from, [&]<class From>(From) {
      s.compute([](From a, Modes modes) {
        const double value = input(a, modes);
        return toReal<To>(modes.variant ? roundToInteger(value, modes.rounding) : value, modes);
      });
    });
  });
}

void toHalfPair(Statement &s) {
  s.require(80, 70);
  s.takeType("f32");
  s.modes.rounding = Rounding(s.takeOne("rn rz"));
  s.compute([](float high, float low, Modes modes) {
    return Pair<Half>{toHalf(low, modes.rounding), toHalf(high, modes.rounding)};
  });
}

void convert(Statement &s) {
  if (s.take("f16x2")) return toHalfPair(s);
  constexpr std::string_view types = "u8 u16 u32 u64 s8 s16 s32 s64 f16 f32 f64";
  const Type to = s.takeType(types);
  const Type from = s.takeType(types);
  s.modes.saturate = s.take("sat");
  if (to == Type{'f', 32} || from == Type{'f', 32}) s.modes.flush = s.take("ftz");
  if (to.kind == 'f')
    return from.kind == 'f' ? betweenReals(s, to, from) : integerToReal(s, to, from);
  return from.kind == 'f' ? realToInteger(s, to, from) : betweenIntegers(s, to, from);
}

} // namespace

void addConversions(Decoders &decoders) { decoders.other.insert({"cvt", convert}); }

} // namespace weft::standin
