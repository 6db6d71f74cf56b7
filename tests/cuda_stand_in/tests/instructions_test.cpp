// Single instructions, with answers worked out from the PTX ISA and IEEE 754.

#include "cuda_stand_in/tests/fixture.h"

#include <bit>
#include <cmath>

namespace weft::standin {
namespace {

class Instructions : public StandIn {
protected:
  struct Answer {
    std::string_view code; ///< Leaves its result in the register numbered 0 that it names last.
    std::uint64_t expected;
  };

  std::uint64_t evaluate(std::string_view code) {
    const char kind = code[code.rfind("0,", code.find(',', code.rfind(';') + 1)) - 1];
    const char *store = kind == 'p'   ? "@%p0 st.global.b8 [%out], 1;"
                        : kind == 'h' ? "st.global.b16 [%out], %h0;"
                        : kind == 'r' ? "st.global.b32 [%out], %r0;"
                                      : "st.global.b64 [%out], %d0;";
    return run(moduleWith(fmt::format("{}; {}", code, store)))[0];
  }

  void check(std::initializer_list<Answer> answers) {
    for (const auto &[code, expected] : answers) EXPECT_EQ(evaluate(code), expected) << code;
  }
};

TEST_F(Instructions, IntegersWrapWidenAndCarry) {
  check({
      {"add.s16 %h0, 32767, 1", 0x8000},
      {"add.s16x2 %r0, 0x0001ffff, 0x00010001", 0x00020000},
      {"sub.s64 %d0, 1, 2", ~0ULL},
      {"mul.hi.s32 %r0, -2, 3", 0xffffffff},
      {"mul.hi.u32 %r0, -2, 3", 2},
      {"mul.hi.u64 %d0, -1, -1", ~1ULL},
      {"mul.wide.s16 %r0, -300, 300", 0xfffea070},
      {"mad.wide.u32 %d0, -1, 2, 3", 0x200000001},
      {"mul24.lo.s32 %r0, 0x01ffffff, 5", 0xfffffffb},
      {"dp4a.u32.s32 %r0, 0xff020100, 0xff03fe07, 1000", 749},
      {"dp4a.s32.u32 %r0, 0xff020100, 0xff03fe07, 0", 5},
      {"div.s32 %r0, -7, 2", 0xfffffffd},
      {"rem.s32 %r0, -7, 2", 0xffffffff},
      {"div.s32 %r0, 0x80000000, -1", 0x80000000},
      {"min.s32 %r0, -1, 1", 0xffffffff},
      {"min.u32 %r0, -1, 1", 1},
      {"min.relu.s32 %r0, -1, 1", 0},
      {"abs.s16 %h0, -5", 5},
      {"sad.s32 %r0, -3, 4, 10", 17},
      {"add.cc.s64 %d1, -1, 1; addc.cc.s64 %d0, 5, 6", 12},
      {"sub.cc.s32 %r1, 0, 1; subc.s32 %r0, 9, 2", 6},
  });
}

TEST_F(Instructions, BitsShiftAndPermute) {
  check({
      {"shl.b32 %r0, 1, 32", 0},
      {"shr.s32 %r0, -8, 100", 0xffffffff},
      {"shr.u16 %h0, -8, 1", 0x7ffc},
      {"shf.l.wrap.b32 %r0, 0x80000000, 1, 33", 3},
      {"shf.r.clamp.b32 %r0, 5, 7, 40", 7},
      {"bfe.s32 %r0, 0xf00, 8, 4", 0xffffffff},
      {"bfe.u32 %r0, 0xf0000000, 28, 8", 15},
      {"bfe.s32 %r0, 0x80000000, 28, 8", 0xfffffff8},
      {"bfi.b32 %r0, 0xab, 0xffff, 4, 4", 0xffbf},
      {"prmt.b32 %r0, 0x03028100, 0x07060504, 0x9071U", 0xff000781},
      {"clz.b64 %r0, 1", 63},
      {"popc.b32 %r0, -1", 32},
      {"bfind.s32 %r0, -5", 2},
      {"bfind.u32 %r0, 0", 0xffffffff},
      {"brev.b32 %r0, 3", 0xc0000000},
      {"szext.wrap.s32 %r0, 0x1f8, 4", 0xfffffff8},
      {"bmsk.clamp.b32 %r0, 4, 8", 0xff0},
      {"mov.b32 %r0, {0x1234, -1}", 0xffff1234},
      {"mov.b64 {_, %r1}, 0x500000006; mov.b32 %r0, %r1", 5},
      {"mov.pred %p1, -1; not.pred %p0, %p1", 0},
  });
}

TEST_F(Instructions, RealsRoundFlushAndSaturateAsAsked) {
  check({
      {"add.rn.f32 %r0, 0f3F800000, 0f33800000", 0x3f800000},
      {"add.rp.f32 %r0, 0f3F800000, 0f33800000", 0x3f800001},
      {"div.rn.f32 %r0, 0f3F800000, 0f40400000", 0x3eaaaaab},
      {"div.rz.f32 %r0, 0f3F800000, 0f40400000", 0x3eaaaaaa},
      {"sqrt.rm.f64 %d0, 0d4000000000000000", 0x3ff6a09e667f3bcc},
      {"mul.rn.f32 %r0, 0f80800000, 0f3F000000", 0x80400000},
      {"mul.rn.ftz.f32 %r0, 0f80800000, 0f3F000000", 0x80000000},
      {"add.rn.sat.f32 %r0, 0f3F800000, 0f3F800000", 0x3f800000},
      {"add.rn.f32 %r0, 0fFFC00001, 0f3F800000", 0x7fffffff},
      {"min.f32 %r0, 0f00000000, 0f80000000", 0x80000000},
      {"max.f32 %r0, 0f7FC00000, 0f3F800000", 0x3f800000},
      {"max.NaN.f32 %r0, 0f7FC00000, 0f3F800000", 0x7fffffff},
      {"copysign.f32 %r0, 0f80000000, 0f3F800000", 0xbf800000},
      {"mov.b32 %r1, 0x40003c00; fma.rn.f16x2 %r0, %r1, %r1, %r1", 0x46004000},
      {"setp.ne.f32 %p0, 0f7FC00000, 0f00000000", 0},
      {"setp.neu.f32 %p0, 0f7FC00000, 0f00000000", 1},
      {"setp.eq.ftz.f32 %p0, 0f00000001, 0f00000000", 1},
      {"setp.lt.u32 %p0, -1, 0", 0},
      {"testp.subnormal.f32 %p0, 0f00000001", 1},
  });
}

// (1 + 2^-12)^2 is 1 + 2^-11 + 2^-24, which rounds to 1 + 2^-11.
TEST_F(Instructions, ProductsAreFusedUnlessTheyNameARoundingMode) {
  check({
      {"mul.rn.f32 %r1, 0f3F800800, 0f3F800800; sub.rn.f32 %r0, %r1, 0f3F801000", 0},
      {"mul.f32 %r1, 0f3F800800, 0f3F800800; sub.f32 %r0, %r1, 0f3F801000", 0x33800000},
      {"mul.f32 %r1, 0f3F800800, 0f3F800800; sub.f32 %r0, 0f3F801000, %r1", 0xb3800000},
      {"mul.f32 %r1, 0f3F800800, 0f3F800800; mov.b32 %r1, 0; add.f32 %r0, %r1, %r1", 0},
  });
}

TEST_F(Instructions, ConversionsRoundExtendAndClamp) {
  check({
      {"cvt.s32.s8 %r0, 0x180", 0xffffff80},
      {"cvt.s8.s32 %h0, 0x180", 0xff80},
      {"cvt.sat.u8.s32 %h0, -4", 0},
      {"cvt.rni.s32.f32 %r0, 0f40200000", 2},
      {"cvt.rmi.s32.f32 %r0, 0fBF000000", 0xffffffff},
      {"cvt.rzi.u16.f32 %h0, 0f4F000000", 0xffff},
      {"cvt.rzi.s32.f32 %r0, 0f7FC00000", 0},
      {"cvt.rzi.s32.f64 %r0, 0d7FF8000000000000", 0x80000000},
      {"cvt.rpi.f32.f32 %r0, 0fBF000000", 0x80000000},
      {"cvt.rn.f32.u64 %r0, -1", 0x5f800000},
      {"cvt.rz.f32.u64 %r0, -1", 0x5f7fffff},
      {"cvt.rm.f64.u64 %d0, 0", 0},
      {"cvt.rp.f32.f64 %r0, 0d0000000000000001", 1},
      {"cvt.rn.f16.f32 %h0, 0f477FF000", 0x7c00},
      {"cvt.rz.f16.f32 %h0, 0f7F000000", 0x7bff},
      {"cvt.rn.f16.f32 %h0, 0f33000000", 0},
      {"cvt.rn.f16.f32 %h0, 0f33000001", 1},
      {"cvt.rn.f16.f32 %h0, 0f80000000", 0x8000},
      {"mov.b16 %h1, 0x8001; cvt.f32.f16 %r0, %h1", 0xb3800000},
      {"cvt.rn.f16x2.f32 %r0, 0f40000000, 0f3F800000", 0x40003c00},
  });
}

TEST_F(Instructions, ApproximationsErrButKeepTheirBounds) {
  const std::tuple<const char *, double, double> cases[] = {
      {"ex2.approx.f32 %r0, 0f3F000000", std::sqrt(2.0), 0x1p-22},
      {"div.full.f32 %r0, 0f40E00000, 0f40A00000", 1.4, 0x1p-22},
      {"lg2.approx.f32 %r0, 0f3FC00000", std::log2(1.5), 0x1p-22},
      {"sin.approx.f32 %r0, 0f3F800000", std::sin(1.0), std::exp2(-20.5)},
  };
  for (const auto &[code, exact, bound] : cases) {
    const double error = std::abs(std::bit_cast<float>(std::uint32_t(evaluate(code))) - exact);
    EXPECT_TRUE(error > bound / 2 && error <= bound) << code << " errs by " << error;
  }
  check({{"div.approx.f32 %r0, 0f7F000000, 0f7F000000", 0}});
}

TEST_F(Instructions, AtomicsReturnTheOldValueAndStoreTheNew) {
  const std::pair<const char *, std::uint64_t> cases[] = {
      {"add.u32 %r0, [%out], 3", 8},
      {"min.s32 %r0, [%out], -1", 0xffffffff},
      {"min.u32 %r0, [%out], -1", 5},
      {"inc.u32 %r0, [%out], 5", 0},
      {"dec.u32 %r0, [%out], 9", 4},
      {"exch.b32 %r0, [%out], 9", 9},
      {"acq_rel.gpu.cas.b32 %r0, [%out], 5, 7", 7},
      {"cas.b32 %r0, [%out], 4, 7", 5},
      {"global.add.f32 %r0, [%out], 0f00000001", 0},
  };
  for (const auto &[operation, stored] : cases) {
    const auto body = fmt::format("st.b32 [%out], 5; atom.{}; st.b32 [%out+4], %r0;", operation);
    EXPECT_EQ(run(moduleWith(body))[0], 5ULL << 32 | stored) << operation;
  }
}

TEST_F(Instructions, WhatIsUnknownOrIllFormedIsRefusedAtLoad) {
  const std::pair<const char *, const char *> cases[] = {
      {"frobnicate.b32 %r0;", "unknown instruction"},
      {"add.wild.s32 %r0, 1, 2;", "unexpected modifier .wild"},
      {"add.s8 %h0, 1, 2;", "types"},
      {"add.s32 %r0, %d1, 2;", "64 bits"},
      {"add.s32 %r10, 1, 2;", "not a register"},
      {"add.s32 %r0, 1, 2, 3;", "expected ';'"},
      {"add.f32 %r0, 1, 2;", "wrong type"},
      {"add.ftz.f64 %d0, %d0, %d0;", ".ftz"},
      {"fma.f32 %r0, %r0, %r0, %r0;", "rounding"},
      {"cvt.f32.s32 %r0, %r0;", "rounding"},
      {"add.rn.f32x2 %d0, %d0, %d0;", "sm_100"},
      {"ld.acquire.b32 %r0, [%out];", "scope"},
      {"st.param.b64 [words], 0;", "read-only"},
      {"bra nowhere;", "no label"},
      {".wild 1 2 3", "unknown directive"},
      {".shared .b8 big[49153]; mov.b64 %d0, big;", "static shared"},
  };
  Handle module = 0;
  for (const auto &[body, cause] : cases)
    EXPECT_TRUE(refused(load(moduleWith(body), module), InvalidPtx, cause)) << body;
  EXPECT_TRUE(refused(load(moduleWith("call.uni f;", ".extern .func f();"), module), InvalidPtx,
                      "nothing defines 'f'"));
}

} // namespace
} // namespace weft::standin
