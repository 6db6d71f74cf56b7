// Programs that a GPU's code generator or memory could get wrong. They hold on every device.

#include "support/device_test.h"

#include <numeric>

namespace weft::test {
namespace {

class Addresses : public DeviceTest {};
WEFT_ON_EVERY_DEVICE(Addresses);

TEST_P(Addresses, ANarrowIndexWrapsBeforeItIsExtended) {
  for (const char *options : {"", "-cl-opt-disable"}) {
    const Buffer out = allocate(2 * sizeof(int)), table = allocate(1024 * sizeof(int));
    run(buildKernel("kernel void run(global int *p) { p[get_global_id(0)] = get_global_id(0); }"),
        {{1024}}, table);
    run(buildKernel(R"(kernel void run(global int *out, global int *table, int n, char c) {
                         out[0] = table[(char)((char)n + 100) + 128];
                         out[1] = (table + n * 4)[(char)(c + 100)];
                       })",
                    options),
        {{1}}, out, table, 61, cl_char{61});
    EXPECT_EQ(read<int>(out), (std::vector<int>{161 - 256 + 128, 244 + 161 - 256})) << options;
  }
}

TEST_P(Addresses, NoLocalVariableIsAtNull) {
  const Buffer out = allocate(2 * sizeof(int));
  run(buildKernel(R"(kernel void run(global int *out) {
                       local int first[4];
                       local int *pointers[2] = {0};
                       pointers[get_global_size(0) - 1] = first;
                       out[get_global_id(0)] = pointers[get_global_id(0)] != 0;
                     })"),
      {{2}}, out);
  EXPECT_EQ(read<int>(out), (std::vector<int>{0, 1}));
}

TEST_P(Addresses, AStructArgumentIsEachWorkItemsOwnCopy) {
  std::array<int, 50> numbers{};
  std::iota(numbers.begin(), numbers.end(), 0);
  const Buffer out = allocate(3 * sizeof(int));
  run(buildKernel(R"(typedef struct { int a[50]; } S;
                     int spoil(S s, int i) { s.a[i] = 100; return s.a[1]; }
                     kernel void run(global int *out, S s) {
                       int i = get_global_id(0);
                       out[i] = spoil(s, i) + s.a[i] + s.a[49 - i];
                     })"),
      {{3}}, out, numbers);
  EXPECT_EQ(read<int>(out), (std::vector<int>{50, 149, 50}));
}

} // namespace
} // namespace weft::test
