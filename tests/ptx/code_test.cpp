// What the PTX of small kernels must and must not hold. The instructions are those of NVIDIA's
// manual of the PTX instruction set.

#include "compile.h"

#include <gtest/gtest.h>

#include <regex>

namespace weft::test {
namespace {

using Patterns = std::initializer_list<const char *>;

void expectCode(const PtxJob &job, Patterns present, Patterns absent = {}) {
  const std::string code = compileToPtx(job).back();
  for (const char *pattern : present)
    EXPECT_TRUE(std::regex_search(code, std::regex(pattern))) << pattern << " is not in\n" << code;
  for (const char *pattern : absent)
    EXPECT_FALSE(std::regex_search(code, std::regex(pattern))) << pattern << " is in\n" << code;
}

PtxJob ofFloats(const std::string &expression, const std::string &options = "") {
  return {"kernel void k(global float *p, float x, float y) { *p = " + expression + "; }", options};
}

PtxJob ofStatement(const std::string &statement) {
  return {"kernel void k(global atomic_int *g, local atomic_int *l) { " + statement + "; }",
          "-cl-std=CL3.0"};
}

TEST(Ptx, AnUnknownCardGetsTheNewestArchitectureBeforeIt) {
  const auto empty = [](const char *name) { return PtxJob{"kernel void k() {}", "", name}; };
  expectCode(empty(""), {"version 7.0", "target sm_75"});
  expectCode(empty("sm_90"), {"version 7.8", "target sm_90"});
  expectCode(empty("sm_101"), {"target sm_100"});
  expectCode(empty("sm_150"), {"target sm_121"});
  for (const char *name : {"sm_70", "sm_", "sm_90x", "avx2"})
    EXPECT_THROW(compileToPtx(empty(name)), std::runtime_error) << name;
}

TEST(Ptx, HalvesAndDotProductsOfBytesHaveTheirOwnInstructions) {
  expectCode({"#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
              "kernel void k(global half *p, global int *n, half x, char4 a, uchar4 b) {"
              "  *p = *p * x + x; *n = dot(a, b); }"},
             {R"(fma\.rn\.f16)", R"(dp4a\.s32\.u32)"}, {"f32"});
}

TEST(Ptx, PointersCarryTheirSpaceAndAlignment) {
  expectCode({"kernel void k(global float4 *a, constant short *b) { *a = *b; }"},
             {R"(\.ptr \.global \.align 16 k_param_0)", R"(\.ptr \.global \.align 2 k_param_1)"},
             {R"(ld\.const)"});
}

TEST(Ptx, AKernelThatAnotherCallsIsNotAnEntry) {
  expectCode({"kernel void a(global int *p) { *p = 1; } kernel void b(global int *p) { a(p); }"},
             {"entry b", R"(st\.global)"}, {"entry a", "call"});
}

TEST(Ptx, AnEntryHasItsKernelsNameUnlessPtxReservesIt) {
  expectCode({"kernel void blur_2() {}"}, {R"(entry blur_2\()"});
  expectCode({"kernel void WARP_SZ() {}"}, {R"(entry weft_WARP_SZ\()"});
}

TEST(Ptx, LinesAreKeptOnRequest) {
  const char *source = "kernel void k(global int *p) {\n\n  *p = 1;\n}";
  expectCode({source, "-g"}, {R"(\.loc\s+1 3 )", R"(\.file\s+1 )"}, {"target.*debug"});
  expectCode({source}, {}, {R"(\.loc\s)"});
}

TEST(Ptx, RegistersAreBoundedOnRequest) {
  expectCode({"kernel void k() {}", "-cl-nv-maxrregcount=40"}, {"maxnreg 40"});
}

TEST(Ptx, IntegersOfAWarpAreReducedByOneInstructionFromSm80On) {
  const auto sum = [](const std::string &type, const char *architecture) {
    return PtxJob{"kernel void k(global " + type +
                      " *p) { *p = sub_group_reduce_max(p[1 + "
                      "get_local_id(0)]); }",
                  "-cl-std=CL3.0", architecture};
  };
  expectCode(sum("int", "sm_80"), {R"(redux\.sync\.max\.s32)"}, {"shfl"});
  expectCode(sum("int", "sm_75"), {"shfl"}, {"redux"});
  expectCode(sum("float", "sm_80"), {"shfl"}, {"redux"});
}

TEST(Ptx, TablesThatFitAndAreReadInStepAreInTheConstantBank) {
  const auto lookUp = [](const char *size, const char *index) {
    return PtxJob{"constant int table[SIZE] = {3, 1, 4, 1, 5};"
                  "kernel void k(global int *p, int n) { p[get_global_id(0)] = table[INDEX]; }",
                  std::string("-DSIZE=") + size + " -DINDEX=" + index};
  };
  expectCode(lookUp("100", "n"), {R"(ld\.const)"});
  expectCode(lookUp("100", "get_local_id(0)"), {R"(ld\.global\.nc)"}, {R"(ld\.const)"});
  expectCode(lookUp("20000", "n"), {}, {R"(ld\.const)"});
}

TEST(Ptx, AnAddressThatAdvancesEvenlyIsNotComputedAfreshInEachIteration) {
  const auto column = [](const char *type) {
    return PtxJob{R"(kernel void k(global float *out, global float *in, T n) {
                       T x = get_global_id(0);
                       float sum = 0;
                       #pragma unroll 1
                       for (T y = 0; y < n; ++y) sum += in[y * n + x];
                       out[x] = sum;
                     })",
                  std::string("-DT=") + type};
  };
  const char *scaledInLoop = R"(nounroll[^$]*(mul|mad)\.wide)";
  expectCode(column("int"), {"nounroll"}, {scaledInLoop});
  expectCode(column("uint"), {scaledInLoop}); // It may wrap.
}

TEST(Ptx, TheRequiredSizeIsDeclared) {
  expectCode({"kernel __attribute__((reqd_work_group_size(8, 4, 2))) void k() {}"},
             {"reqntid 8, 4, 2"});
  expectCode({"kernel void k() {}"}, {}, {"reqntid"});
}

TEST(Ptx, OnlyBuffersThatNothingWritesTakeTheReadOnlyPath) {
  const auto copy = [](const std::string &from, const Variant &variant) {
    return PtxJob{"kernel void k(global int *to, " + from +
                      " from) { int i = get_global_id(0); barrier(0); to[i] += from[i]; }",
                  "", "", variant};
  };
  const char *readOnly = R"(ld\.global\.nc)", *plain = R"(ld\.global\.b32)";
  expectCode(copy("global const int *restrict", {}), {readOnly, plain});
  expectCode(copy("constant int *", ordinaryLaunch), {readOnly, plain});
  expectCode(copy("global const int *", ordinaryLaunch), {readOnly, plain});
  expectCode(copy("global const int *", {}), {}, {readOnly});
  expectCode(copy("global volatile int *restrict", ordinaryLaunch), {}, {readOnly});
}

TEST(Ptx, BuffersThatOverlapOnlyEachOtherStillTakeTheReadOnlyPath) {
  const auto withOverlap = [](size_t first, size_t second) {
    PtxJob job{"kernel void k(global int *to, global short *a, global char *b) {"
               "  int i = get_global_id(0); to[i] = a[i] + b[i]; }"};
    job.variant.overlaps = {{first * 8, second * 8}};
    return job;
  };
  const char *readsA = R"(ld\.global\.nc\.[bs]16)", *readsB = R"(ld\.global\.nc\.[bs]8)";
  expectCode(withOverlap(1, 2), {readsA, readsB});
  expectCode(withOverlap(0, 1), {readsB}, {readsA});
}

TEST(Ptx, ARestrictBufferIsReadAgainAfterABarrier) {
  expectCode({R"(kernel void k(global int *restrict p, global int *restrict q) {
                   if (get_local_id(0) == 0) *p = 1;
                   int before = p[1];
                   barrier(CLK_GLOBAL_MEM_FENCE);
                   *q = p[1] - before;
                 })"},
             {R"(ld\.global[^]*bar\.sync[^]*ld\.global)"}, {R"(\.nc)"});
}

TEST(Ptx, LocalVariablesAreStaticUpTo48Kilobytes) {
  const auto withBytes = [](int bytes) {
    return PtxJob{R"(kernel void k(global char *p) {
                       local char a[BYTES];
                       a[p[0]] = 1; barrier(CLK_LOCAL_MEM_FENCE); p[2] = a[p[1]];
                     })",
                  "-DBYTES=" + std::to_string(bytes)};
  };
  expectCode(withBytes(49152), {R"(\.shared .*\[49152\])"}, {"extern"});
  expectCode(withBytes(49153), {R"(\.extern \.shared)"}, {R"(\[49153\])"});
}

TEST(Ptx, DivisionAndRootsAreOnlyAsExactAsAsked) {
  const char *sum = "x / y + sqrt(x)";
  expectCode(ofFloats(sum), {R"(div\.full\.f32)", R"(sqrt\.approx\.f32)"});
  expectCode(ofFloats(sum, "-cl-fp32-correctly-rounded-divide-sqrt"),
             {R"(div\.rn\.f32)", R"(sqrt\.rn\.f32)"});
  expectCode(ofFloats(sum, "-cl-fast-relaxed-math"), {R"(div\.approx)", R"(sqrt\.approx\.ftz)"});
  expectCode(ofFloats("sqrt((double)x) / y"), {R"(div\.rn\.f64)", R"(sqrt\.rn\.f64)"});
}

TEST(Ptx, NativeAndRelaxedFunctionsAreInstructions) {
  const Patterns fast = {R"(sin\.approx)", R"(cos\.approx)", R"(ex2\.approx)", R"(lg2\.approx)"};
  const char *full = "sin(x) + cos(y) + exp(x) + log(y)";
  expectCode(ofFloats("native_sin(x) + native_cos(y) + native_exp(x) + native_log(y)"), fast);
  expectCode(ofFloats(full, "-cl-fast-relaxed-math"), fast, {"call"});
  expectCode(ofFloats(full), {}, {R"((sin|cos)\.approx)"});
}

TEST(Ptx, OnlyTheSourceContractsMultiplicationAndAddition) {
  expectCode(ofFloats("x * y + 1"), {R"(fma\.rn)"});
  PtxJob separate = ofFloats("x * y + 1");
  separate.source.insert(0, "#pragma OPENCL FP_CONTRACT OFF\n");
  expectCode(separate, {R"(mul\.rn)", R"(add\.rn)"}, {"fma"}); // ptxas may fuse those with no .rn
}

TEST(Ptx, OptionsAllowContractionAcrossStatements) {
  const char *source = "kernel void k(global float *p, float x) { float y = x * x; *p += y; }";
  expectCode({source}, {}, {"fma"});
  for (const char *option : {"-cl-mad-enable", "-cl-unsafe-math-optimizations"})
    expectCode({source, option}, {R"(fma\.rn\.f32)"});
}

TEST(Ptx, AtomicsAndFencesKeepTheirOrderAndScope) {
  const auto add = [](const std::string &order) {
    return ofStatement("atomic_fetch_add_explicit(g, 1, " + order + ", memory_scope_work_group)");
  };
  expectCode(add("memory_order_relaxed"), {"atom"}, {"fence"});
  expectCode(add("memory_order_release"), {R"(fence\.acq_rel\.cta;\s*atom)"}, {"atom[^]*fence"});
  expectCode(add("memory_order_acquire"), {R"(atom.*\s*fence\.acq_rel\.cta)"}, {"fence[^]*atom"});
  expectCode(ofStatement("mem_fence(CLK_GLOBAL_MEM_FENCE)"), {R"(fence\.acq_rel\.gpu)"});
  expectCode(ofStatement("mem_fence(CLK_LOCAL_MEM_FENCE)"), {R"(fence\.acq_rel\.cta)"});
  expectCode(ofStatement("atomic_cmpxchg((global int *)g, 1, 2)"), {R"(atom\.relaxed\.gpu)"});
  expectCode(ofStatement("atomic_cmpxchg((local int *)l, 1, 2)"), {R"(atom\.relaxed\.cta)"});
}

TEST(Ptx, GenericPointersOfKnownOriginTakeTheirOwnSpaceAndScope) {
  expectCode(ofStatement("atomic_fetch_add(l, atomic_load(l + 1))"),
             {R"(atom\.shared)", R"(fence\.sc\.cta)"}, {"gpu", "cvta"});
  expectCode(
      {R"(void copy(float *to, const float *from) { if (to) vstore2(vload2(0, from), 1, to); }
                 kernel void k(global float *p, global float *q) { copy(p, q); })",
       "-cl-std=CL3.0"},
      {R"(ld\.global\.nc)", R"(st\.global)"});
}

TEST(Ptx, AStructArgumentIsReadWhereItLies) {
  expectCode({R"(typedef struct { int a[100]; } S;
                 kernel void k(global int *p, S s) { *p = s.a[get_global_id(0)]; })"},
             {}, {R"(\.local)"});
}

TEST(Ptx, ALargeStructIsNotCopiedByteByByte) {
  expectCode({R"(typedef struct { int4 a[50]; } S;
                 kernel void k(global S *p, constant S *c) { p[0] = *c; p[1] = (S){0}; })"},
             {R"(st\.global\.v)"}, {R"(st\.global\.b8)"});
}

TEST(Ptx, VectorsAreLoadedAndStoredWhole) {
  expectCode({"kernel void k(global float4 *p) { p[get_global_id(0)] *= 3; }"},
             {R"(ld\.global\.v4)", R"(st\.global\.v4)"});
}

} // namespace
} // namespace weft::test
