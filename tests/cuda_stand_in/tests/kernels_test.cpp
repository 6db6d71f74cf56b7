// State spaces, calls, barriers and warps.

#include "cuda_stand_in/tests/fixture.h"

namespace weft::standin {
namespace {

using Kernels = StandIn;

Words each(unsigned count, auto value) {
  Words words;
  for (unsigned index = 0; index < count; ++index) words.push_back(value(index));
  return words;
}

TEST_F(Kernels, EveryThreadOfEveryBlockRunsOnce) {
  const Address out = allocate(8);
  cuMemsetD8Async(out, 0, 8, stream);
  const Handle kernel = kernelOf(moduleWith(R"(
    ld.param.b64 %d0, [words];
    mov.u32 %r0, %ctaid.z; mov.u32 %r1, %tid.y; mad.lo.s32 %r0, %r0, 100, %r1;
    red.global.add.u32 [%d0], %r0; red.global.add.u32 [%d0+4], 1;)"));
  ASSERT_EQ(launch(kernel, out, {2, 1, 3}, {5, 4, 1}), Success);
  EXPECT_EQ(read(out, 1)[0], 120ULL << 32 | (40 * (0 + 100 + 200) + 30 * (0 + 1 + 2 + 3)));
}

TEST_F(Kernels, VariablesHoldTheirInitialValuesAndAddresses) {
  const auto variables = R"(
    .const .align 4 .b8 table[8] = {1, 0, 0, 0, 7};
    .global .align 8 .u64 pointers[2] = {table+4, generic(table)};
    .global .u8 bytes[2] = {0xFF(0x1234), 0xFF00(0x1234)};)";
  const auto body = R"(
    ld.global.u64 %d0, [pointers]; ld.const.u32 %r0, [%d0]; st.global.b8 [%out], %r0;
    ld.global.u64 %d0, [pointers+8]; ld.u32 %r0, [%d0]; st.global.b8 [%out+1], %r0;
    ld.global.u8 %r0, [bytes+1]; st.global.b8 [%out+2], %r0;)";
  EXPECT_EQ(run(moduleWith(body, variables)), Words{0x120107});
}

TEST_F(Kernels, AWidenedLoadMayOverhangByItsUnusedBytes) {
  const auto body = R"(
    .pragma "used_bytes_mask 0x7";
    ld.global.nc.b32 %r0, [three]; and.b32 %r0, %r0, 0xffffff; st.global.b32 [%out], %r0;)";
  EXPECT_EQ(run(moduleWith(body, ".global .align 4 .b8 three[3] = {1, 2, 3};")), Words{0x030201});
}

TEST_F(Kernels, CallsPassStructuresByValueAndReturnResults) {
  const auto function = R"(
    .func (.param .b32 sum) f(.param .align 8 .b8 pair[8], .param .b64 pointer) {
      .reg .b32 %r<3>; .reg .b64 %d<2>;
      mov.b64 %d0, pair; ld.local.v2.b32 {%r0, %r1}, [%d0];
      ld.param.b64 %d1, [pointer]; ld.s8 %r2, [%d1];
      mad.lo.s32 %r0, %r0, %r1, %r2; st.param.b32 [sum], %r0; ret;
    })";
  const auto body = R"(
    .local .b8 depot[1];
    st.local.b8 [depot], -1; cvta.local.u64 %d0, depot;
    { .param .align 8 .b8 a[8]; .param .b64 b; .param .b32 c;
      st.param.v2.b32 [a], {%t, 10}; st.param.b64 [b], %d0;
      call.uni (c), f, (a, b); ld.param.b32 %r0, [c]; }
    st.global.b32 [%out], %r0;)";
  EXPECT_EQ(run(moduleWith(body, function), 3), (Words{0xffffffff, 9, 19}));
}

TEST_F(Kernels, BranchTablesChooseTheirTarget) {
  EXPECT_EQ(run(moduleWith(R"(
    list: .branchtargets first, second;
    brx.idx %t, list;
    second: st.global.b32 [%out], 2; exit;
    first: st.global.b32 [%out], 1;)"),
                2),
            (Words{1, 2}));
}

std::string reversal(std::string_view barrier) {
  return fmt::format(R"(
    mov.b32 %r0, tile; mad.lo.s32 %r1, %t, 4, %r0; st.shared.b32 [%r1], %t;
    {}
    mad.lo.s32 %r1, %t, -4, %r0; ld.shared.b32 %r2, [%r1+28]; st.global.b32 [%out], %r2;)",
                     barrier);
}

TEST_F(Kernels, SharedMemoryIsExchangedAtABarrierAndNotWithoutOne) {
  const auto tile = ".extern .shared .align 4 .b8 tile[];";
  const Words reversed{7, 6, 5, 4, 3, 2, 1, 0};
  EXPECT_EQ(run(moduleWith(reversal("bar.sync 0;"), tile), 8, 32), reversed);
  EXPECT_EQ(run(moduleWith(reversal("bar.warp.sync 255;"), tile), 8, 32), reversed);
  EXPECT_NE(run(moduleWith(reversal(""), tile), 8, 32), reversed);
}

TEST_F(Kernels, BarriersCountVotesAndIgnoreThreadsThatHaveExited) {
  EXPECT_EQ(run(moduleWith(R"(
    setp.eq.b32 %p0, %t, 0; @%p0 exit;
    setp.lt.u32 %p0, %t, 3; bar.red.popc.u32 %r0, 0, %p0; st.global.b32 [%out], %r0;)"),
                4),
            (Words{0, 2, 2, 2}));
}

TEST_F(Kernels, AThreadThatSpinsLetsOthersRun) {
  EXPECT_EQ(run(moduleWith(R"(
    ld.param.b64 %d0, [words];
    spin: ld.acquire.cta.b32 %r0, [%d0]; setp.ne.b32 %p0, %r0, %t; @%p0 bra spin;
    red.release.cta.add.u32 [%d0], 1;)"),
                5)[0],
            5U);
}

TEST_F(Kernels, WarpsShuffleAndVote) {
  const auto lanes = [&](std::string_view code) {
    return run(moduleWith(fmt::format("{}; st.global.b32 [%out], %r0;", code)), 64);
  };
  EXPECT_EQ(lanes("shfl.sync.bfly.b32 %r0, %t, 5, 31, -1"),
            each(64, [](unsigned t) { return t ^ 5; }));
  EXPECT_EQ(lanes("shfl.sync.up.b32 %r0, %t, 2, 0, -1"),
            each(64, [](unsigned t) { return t % 32 < 2 ? t : t - 2; }));
  EXPECT_EQ(lanes("shfl.sync.down.b32 %r0|%p0, %t, 1, 0x181f, -1; @!%p0 mov.b32 %r0, 99"),
            each(64, [](unsigned t) { return t % 8 == 7 ? 99 : t + 1; }));
  EXPECT_EQ(lanes("shfl.sync.idx.b32 %r0, %t, 3, 31, -1"),
            each(64, [](unsigned t) { return t / 32 * 32 + 3; }));
  EXPECT_EQ(lanes("setp.lt.u32 %p0, %t, 36; vote.sync.ballot.b32 %r0, %p0, -1"),
            each(64, [](unsigned t) { return t < 32 ? ~0U : 15; }));
  EXPECT_EQ(
      lanes("setp.lt.u32 %p0, %t, 36; vote.sync.all.pred %p1, %p0, -1; selp.b32 %r0, 1, 0, %p1"),
      each(64, [](unsigned t) { return t < 32; }));
  EXPECT_EQ(lanes("setp.lt.u32 %p0, %t, 3; mov.b32 %r0, 0; @%p0 activemask.b32 %r0"),
            each(64, [](unsigned t) { return t < 3 ? 7 : 0; }));
}

TEST_F(Kernels, FaultsNameTheirCause) {
  const auto variables = ".const .b32 fixed; .shared .b32 one; .shared .b32 other;";
  const std::tuple<const char *, Result, const char *> cases[] = {
      {"st.global.b8 [%out+8], 0;", IllegalAddress, "out of bounds"},
      {"ld.global.b32 %r0, [%out+-4];", IllegalAddress, "out of bounds"},
      {"ld.global.b32 %r0, [%out+2];", MisalignedAddress, "misaligned"},
      {"ld.shared.b32 %r0, [one+4]; ld.shared.b32 %r0, [other];", IllegalAddress, "shared"},
      {"mov.b64 %d0, one; ld.b32 %r0, [%d0];", IllegalAddress, "global"},
      {"mov.b64 %d0, fixed; ld.global.b32 %r0, [%d0];", IllegalAddress, "global"},
      {"ld.const.b32 %r0, [%out];", IllegalAddress, "const"},
      {"cvta.const.u64 %d0, fixed; st.b32 [%d0], 0;", IllegalAddress, "read-only"},
      {".local .b32 x; ld.local.b32 %r0, [x+4];", IllegalAddress, "local"},
      {".local .b32 x; cvta.local.u64 %d0, x; red.add.u32 [%d0], 1;", InvalidAddressSpace,
       "atomic"},
      {"setp.eq.b32 %p0, %t, 0; @%p0 bar.sync 0; @!%p0 bar.sync 0;", LaunchFailed, "different"},
      {"setp.eq.b32 %p0, %t, 0; @%p0 bar.warp.sync 3; bar.sync 0;", LaunchFailed, "never come"},
      {"bar.warp.sync 1;", IllegalInstruction, "member mask"},
      {"ld.global.nc.b32 %r0, [%out]; st.b8 [%out+3], 0;", LaunchFailed, ".nc"},
      {"trap;", LaunchFailed, "trap"},
  };
  for (const auto &[body, error, cause] : cases) {
    run(moduleWith(body, variables), 2);
    EXPECT_TRUE(refused(result, error, cause)) << body;
  }
}

} // namespace
} // namespace weft::standin
