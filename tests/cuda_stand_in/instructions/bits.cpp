#include "cuda_stand_in/instructions/instructions.h"

#include <algorithm>

namespace weft::standin {
namespace {

u64 lowBits(unsigned count) { return count >= 64 ? ~u64(0) : (u64(1) << count) - 1; }

template <class F> void logic(Statement &s) {
  const Type type = s.takeType("pred b16 b32 b64");
  s.destination(type.bits);
  s.source(type);
  s.source(type);
  s.run([](u64 a, u64 b) { return F()(a, b); });
}

void complement(Statement &s) {
  const Type type = s.takeType("pred b16 b32 b64");
  s.destination(type.bits);
  s.source(type);
  s.run([](u64 a) { return ~a; });
}

void shiftLeft(Statement &s) {
  withInteger(s.takeType("b16 b32 b64"), [&]<class T>(T) {
    s.compute([](T a, u32 count) { return T(count >= bitsOf<T> ? 0 : u64(a) << count); });
  });
}

void shiftRight(Statement &s) {
  withInteger(s.takeType("b16 b32 b64 u16 u32 u64 s16 s32 s64"), [&]<class T>(T) {
    s.compute([](T a, u32 count) { return T(__int128_t(a) >> std::min(count, bitsOf<T>)); });
  });
}

/// Takes `.wrap` or `.clamp` for `limited`.
void takeCountMode(Statement &s) { s.modes.saturate = s.takeOne("wrap clamp"); }
u32 limited(u32 count, Modes modes) { return modes.saturate ? std::min(count, 32U) : count % 32; }

void funnelShift(Statement &s) {
  s.modes.variant = s.takeOne("r l");
  takeCountMode(s);
  s.takeType("b32");
  s.compute([](u32 low, u32 high, u32 count, Modes modes) {
    const u64 both = u64(high) << 32 | low;
    count = limited(count, modes);
    return u32(modes.variant ? both << count >> 32 : both >> count);
  });
}

void extend(Statement &s) {
  s.require(70, 76);
  takeCountMode(s);
  s.modes.variant = s.takeType("u32 s32").kind == 's';
  s.compute([](u32 a, u32 count, Modes modes) {
    count = limited(count, modes);
    const bool negative = modes.variant && count > 0 && (a >> (count - 1) & 1);
    return u32(negative ? a | ~lowBits(count) : a & lowBits(count));
  });
}

void mask(Statement &s) {
  s.require(70, 76);
  takeCountMode(s);
  s.takeType("b32");
  s.compute([](u32 start, u32 count, Modes modes) {
    return u32(lowBits(limited(count, modes)) << limited(start, modes));
  });
}

void populationCount(Statement &s) {
  withInteger(s.takeType("b32 b64"), [&]<class T>(T) {
    s.compute([](T a) { return u32(std::popcount(std::make_unsigned_t<T>(a))); });
  });
}

void leadingZeros(Statement &s) {
  withInteger(s.takeType("b32 b64"), [&]<class T>(T) {
    s.compute([](T a) { return u32(std::countl_zero(std::make_unsigned_t<T>(a))); });
  });
}

void findBit(Statement &s) {
  s.modes.variant = s.take("shiftamt");
  withInteger(s.takeType("u32 u64 s32 s64"), [&]<class T>(T) {
    s.compute([](T a, Modes modes) {
      const u32 width = std::bit_width(u64(std::cmp_less(a, 0) ? ~a : a));
      return modes.variant && width > 0 ? bitsOf<T> - width : width - 1;
    });
  });
}

void reverse(Statement &s) {
  withInteger(s.takeType("b32 b64"), [&]<class T>(T) {
    s.compute([](T a) {
      u64 result = 0;
      for (unsigned bit = 0; bit < bitsOf<T>; ++bit) result = result << 1 | (a >> bit & 1);
      return T(result);
    });
  });
}

void extractField(Statement &s) {
  withInteger(s.takeType("u32 u64 s32 s64"), [&]<class T>(T) {
    s.compute([](T a, u32 start, u32 count) {
      count = std::min(count & 0xff, 64U);
      const u64 field = u64(__int128_t(a) >> std::min(start & 0xff, 64U));
      const bool negative = std::is_signed_v<T> && count > 0 && (field >> (count - 1) & 1);
      return T(negative ? field | ~lowBits(count) : field & lowBits(count));
    });
  });
}

void insertField(Statement &s) {
  withInteger(s.takeType("b32 b64"), [&]<class T>(T) {
    s.compute([](T field, T into, u32 start, u32 count) {
      start &= 0xff;
      if (start >= bitsOf<T>) return into;
      const u64 place = lowBits(count & 0xff) << start;
      return T((into & ~place) | (u64(field) << start & place));
    });
  });
}

void permute(Statement &s) {
  s.takeType("b32");
  s.compute([](u32 low, u32 high, u32 selectors) {
    u32 result = 0;
    for (unsigned index = 0; index < 4; ++index, selectors >>= 4) {
      u8 byte = (u64(high) << 32 | low) >> (selectors & 7) * 8;
      if (selectors & 8) byte = byte & 0x80 ? 0xff : 0;
      result |= u32(byte) << index * 8;
    }
    return result;
  });
}

/// `lop3`: bit 4 a + 2 b + c of the table is the result for the bits a, b and c.
void lookUpLogic(Statement &s) {
  s.takeType("b32");
  s.compute([](u32 a, u32 b, u32 c, u32 table) {
    u32 result = 0;
    for (unsigned row = 0; row < 8; ++row)
      if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
  });
}

} // namespace

void addBitOperations(Decoders &decoders) {
  decoders.other.insert({
      {"and", logic<std::bit_and<>>},
      {"or", logic<std::bit_or<>>},
      {"xor", logic<std::bit_xor<>>},
      {"not", complement},
      {"shl", shiftLeft},
      {"shr", shiftRight},
      {"shf", funnelShift},
      {"szext", extend},
      {"bmsk", mask},
      {"popc", populationCount},
      {"clz", leadingZeros},
      {"bfind", findBit},
      {"brev", reverse},
      {"bfe", extractField},
      {"bfi", insertField},
      {"lop3", lookUpLogic},
      {"prmt", permute},
  });
}

} // namespace weft::standin
