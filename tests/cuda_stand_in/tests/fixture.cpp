#include "cuda_stand_in/tests/fixture.h"

namespace weft::standin {

void *findFunction(const char *name, int version) {
  void *function = nullptr;
  cuGetProcAddress_v2(name, &function, version, 0, nullptr);
  return function;
}

void StandIn::SetUp() {
  setenv("CUDA_STAND_IN_CARDS", "sm_90,sm_75", 1);
  setenv("CUDA_STAND_IN_LIMITS", "memory=16777216,pitch=4096", 1);
  ASSERT_EQ(cuInit(0), Success);
  ASSERT_EQ(cuDevicePrimaryCtxRetain(&context, 0), Success);
  ASSERT_EQ(cuCtxSetCurrent(context), Success);
  ASSERT_EQ(cuStreamCreate(&stream, 1), Success);
}

void StandIn::TearDown() {
  pauseStreams(false);
  cancelFailures();
  EXPECT_EQ(cuDevicePrimaryCtxRelease(0), Success);
  EXPECT_EQ(takeViolations(), std::vector<std::string>());
}

std::string StandIn::moduleWith(std::string_view body, std::string_view before,
                                std::string_view directives) {
  return fmt::format(R"(.version 8.0
    .target sm_90
    .address_size 64
    {}
    .visible .entry k(.param .u64 .ptr .global .align 8 words) {} {{
      .reg .pred %p<10>; .reg .b16 %h<10>; .reg .b32 %r<10>, %t; .reg .b64 %d<10>, %out;
      ld.param.b64 %out, [words];
      mov.u32 %t, %tid.x;
      mad.wide.u32 %out, %t, 8, %out;
      {}
      ret;
    }})",
                     before, directives, body);
}

Result StandIn::load(const std::string &text, Handle &module) {
  return cuModuleLoadDataEx(&module, text.c_str(), 0, nullptr, nullptr);
}

Handle StandIn::kernelOf(const std::string &text) {
  Handle module = 0, kernel = 0;
  EXPECT_EQ(load(text, module), Success);
  EXPECT_EQ(cuModuleGetFunction(&kernel, module, "k"), Success);
  return kernel;
}

Address StandIn::allocate(std::size_t bytes) {
  Address address = 0;
  EXPECT_EQ(cuMemAlloc(&address, bytes), Success);
  return address;
}

Result StandIn::launch(Handle kernel, Address out, std::array<unsigned, 3> grid,
                       std::array<unsigned, 3> block, unsigned sharedBytes) const {
  void *parameter = &out;
  return cuLaunchKernel(kernel, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                        sharedBytes, stream, &parameter, nullptr);
}

Words StandIn::read(Address address, std::size_t count) const {
  Words words(count);
  EXPECT_EQ(cuMemcpyDtoHAsync(words.data(), address, count * 8, stream), Success);
  EXPECT_EQ(cuStreamSynchronize(stream), Success);
  return words;
}

Words StandIn::run(const std::string &text, unsigned threads, unsigned sharedBytes) {
  const Address out = allocate(threads * 8);
  EXPECT_EQ(cuMemsetD8Async(out, 0, threads * 8, stream), Success);
  EXPECT_EQ(launch(kernelOf(text), out, {1, 1, 1}, {threads, 1, 1}, sharedBytes), Success);
  result = cuStreamSynchronize(stream);
  if (result == Success) return read(out, threads);
  EXPECT_EQ(cuDevicePrimaryCtxReset(0), Success);
  EXPECT_EQ(cuStreamCreate(&stream, 1), Success);
  return Words(threads);
}

testing::AssertionResult StandIn::refused(Result actual, Result expected, std::string_view cause) {
  const auto violations = takeViolations();
  if (actual == expected && violations.size() == 1 &&
      violations[0].find(cause) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << "error " << int(actual) << ", " << testing::PrintToString(violations);
}

} // namespace weft::standin
