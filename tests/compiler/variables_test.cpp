// Program-scope and static variables.

#include "api/api_test.h"

namespace weft::test {
namespace {

class Variables : public DeviceTest {
protected:
  Program build(const std::string &source) const { return buildProgram(source, "-cl-std=CL3.0"); }

  /// What a kernel of one work-item writes to its argument.
  std::vector<int> resultsOf(cl_program program, const char *kernel, size_t count = 1) const {
    const Buffer out = allocate(count * sizeof(int));
    run(makeKernel(program, kernel), {{1}}, out);
    return read<int>(out);
  }

  size_t totalSize(cl_program program) const {
    return info<size_t>(clGetProgramBuildInfo, program, device,
                        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE);
  }

  const std::string counter = "kernel void next(global int *out) { static int n = 5; *out = n++; }";
};
WEFT_ON_EVERY_DEVICE(Variables);

TEST_P(Variables, MayBeInitialisedWithNan) {
  const Program program = build(R"(
      constant float table[] = {1, NAN};
      kernel void run(global int *out) { *out = isnan(table[1 + get_global_id(0)]); })");
  const Buffer out = allocate(sizeof(int));
  run(makeKernel(program, "run"), {{1}}, out);
  EXPECT_EQ(read<int>(out).front(), 1);
}

TEST_P(Variables, AreSharedByAllKernelsAndAllSizesOfLaunch) {
  const Program program = build(R"(
      int table[960];
      kernel void add(void) { table[get_global_id(0)] += get_local_size(0) + get_global_id(0); }
      kernel void copy(global int *out) { out[get_global_id(0)] = table[get_global_id(0)]; })");
  EXPECT_EQ(totalSize(program), 960 * sizeof(int));
  for (const size_t local : {1, 32, 60}) run(makeKernel(program, "add"), {{960}, {local}});
  const Buffer out = allocate(960 * sizeof(int));
  run(makeKernel(program, "copy"), {{960}}, out);
  const std::vector<int> values = read<int>(out);
  for (int i = 0; i < 960; ++i) ASSERT_EQ(values[i], 93 + 3 * i);
}

TEST_P(Variables, BelongToOneBuildOfOneProgram) {
  const Program first = build(counter), second = build(counter);
  EXPECT_EQ(resultsOf(first, "next"), std::vector{5});
  EXPECT_EQ(resultsOf(first, "next"), std::vector{6});
  EXPECT_EQ(resultsOf(second, "next"), std::vector{5});
  check(clBuildProgram(first, 0, nullptr, "-cl-std=CL3.0 -cl-opt-disable", nullptr, nullptr));
  EXPECT_EQ(resultsOf(first, "next"), std::vector{5});
  EXPECT_EQ(resultsOf(first, "next"), std::vector{6});
  EXPECT_EQ(totalSize(buildProgram("constant int c = 1; kernel void k(global int *o) { *o = c; }")),
            0U);
}

TEST_P(Variables, StartWithTheirInitialisers) {
  const Program program = build(R"(
      struct { char c; double d; short3 v[2]; bool b; } mixed = {'a', 2.5, {(short3)1, (short3)(2, 3, 4)}, 9};
      int sparse[1000] = {[1] = 7}, zeros[3];
      const int fixed[] = {11, 12};
      __attribute__((aligned(1024), used)) char aligned = 13;
      kernel void get(global int *out) {
        size_t zero = get_global_id(0);
        volatile size_t address = (size_t)&aligned;
        int all[] = {mixed.c, 2 * mixed.d, mixed.v[1].z, mixed.b, sparse[1], sparse[999], zeros[2],
                     fixed[zero + 1], aligned, address % 1024};
        for (int i = 0; i < 10; ++i) out[i] = all[i];
      })");
  EXPECT_EQ(resultsOf(program, "get", 10), (std::vector{97, 5, 4, 1, 7, 0, 0, 12, 13, 0}));
}

TEST_P(Variables, MayPointToEachOtherAndToConstants) {
  const Program program = build(R"(
      int numbers[] = {10, 20, 30};
      constant int primes[] = {2, 3, 5}, squares[] = {1, 4, 9};
      struct Node { struct Node *next; global int *value; } ring[] = {{ring + 1, numbers}, {ring, numbers + 2}};
      constant int *prime = primes + 1, *chosen;
      constant char *text = "hi";
      global int *constant fixed[] = {numbers + 1, numbers};
      size_t asNumber = (size_t)(numbers + 1);
      local int *none = NULL;
      kernel void set(global int *out) { numbers[1] = 21, chosen = squares + 2; }
      kernel void get(global int *out) {
        int all[] = {*ring->next->value, *ring->next->next->value, *prime, text[1],
                     *fixed[get_global_id(0)], *(global int *)asNumber, none == NULL, chosen - squares};
        for (int i = 0; i < 8; ++i) out[i] = all[i];
      })");
  resultsOf(program, "set");
  EXPECT_EQ(resultsOf(program, "get", 8), (std::vector{30, 10, 3, int{'i'}, 21, 21, 1, 2}));
}

TEST_P(Variables, AreOneIfExternalAndTwoIfStaticWhenLinked) {
  const std::array parts{
      makeProgram("int shared = 1; static int own = 10; void bump(void) { ++shared, ++own; }"),
      makeProgram("extern int shared; static int own = 20; void bump(void);"
                  "kernel void get(global int *out) { bump(); *out = shared + own++; }")};
  for (const Program &part : parts)
    check(
        clCompileProgram(part, 0, nullptr, "-cl-std=CL3.0", 0, nullptr, nullptr, nullptr, nullptr));
  const std::array<cl_program, 2> inputs{parts[0], parts[1]};
  const Program linked(
      create(clLinkProgram, context, 0, nullptr, "", 2, inputs.data(), nullptr, nullptr));
  EXPECT_EQ(resultsOf(linked, "get"), std::vector{22});
  EXPECT_EQ(resultsOf(linked, "get"), std::vector{24});
}

TEST_P(Variables, AreRefusedBeyondTheStatedSize) {
  const auto limit = info<size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE);
  const Program program = makeProgram("char huge[" + std::to_string(limit + 1) +
                                      "]; kernel void k(int i) { huge[i] = 1; }");
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "-cl-std=CL3.0", nullptr, nullptr),
            CL_BUILD_PROGRAM_FAILURE);
  EXPECT_TRUE(contains(buildLog(program), "variable 'huge' has " + std::to_string(limit + 1)));
}

} // namespace
} // namespace weft::test
