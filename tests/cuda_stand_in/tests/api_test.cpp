#include "cuda_stand_in/tests/fixture.h"

#include <functional>
#include <thread>

namespace weft::standin {
namespace {

using Api = StandIn;

std::uint64_t &pinnedWord() {
  void *pinned = nullptr;
  cuMemHostAlloc(&pinned, 8, 3);
  return *static_cast<std::uint64_t *>(pinned) = 1;
}

TEST(Start, NothingWorksBeforeInitialisationOrWithoutACard) {
  GTEST_FLAG_SET(death_test_style, "threadsafe"); // Starts the program afresh.
  const auto start = [] {
    setenv("CUDA_STAND_IN_CARDS", "none", 1);
    int count = 0;
    std::_Exit(cuDeviceGetCount(&count) == NotInitialised && cuInit(0) == NoDevice ? 0 : 1);
  };
  EXPECT_EXIT(start(), testing::ExitedWithCode(0), "cuInit has not succeeded");
}

TEST_F(Api, FunctionsAreFoundOnlyFromTheVersionOfTheirSignature) {
  EXPECT_NE(findFunction("cuMemAlloc", 12000), nullptr);
  EXPECT_EQ(findFunction("cuMemAlloc", 2000), nullptr);
  EXPECT_EQ(findFunction("cuMemAlloc_v2", 12000), nullptr);
}

TEST_F(Api, AContextIsCurrentOnOneThreadOnly) {
  std::thread([] {
    Address address = 0;
    EXPECT_TRUE(refused(cuMemAlloc(&address, 8), InvalidContext, "no context"));
  }).join();
}

TEST_F(Api, CardsKeepTheirObjectsAndMemoryApart) {
  const Address first = allocate(8);
  Handle second = 0, otherStream = 0, module = 0;
  cuDevicePrimaryCtxRetain(&second, 1);
  cuCtxPushCurrent(second);
  cuStreamCreate(&otherStream, 1);
  EXPECT_TRUE(refused(cuMemsetD8Async(first, 0, 8, otherStream), InvalidValue, "this context"));
  EXPECT_TRUE(refused(cuMemsetD8Async(allocate(8), 0, 8, stream), InvalidHandle, "context"));
  EXPECT_TRUE(refused(load(moduleWith(""), module), InvalidPtx, "newer than the card"));
  cuCtxPopCurrent(nullptr);
  cuDevicePrimaryCtxRelease(1);
  EXPECT_EQ(resources(),
            (Resources{.contexts = 1, .allocations = 1, .allocatedBytes = 8, .streams = 1}));
}

TEST_F(Api, PtxMustSuitTheDriverAndItsOwnTarget) {
  Handle module = 0;
  EXPECT_TRUE(refused(load(".version 9.1", module), UnsupportedPtxVersion, "9.1"));
  EXPECT_TRUE(refused(load(".version 7.0 .target sm_90", module), InvalidPtx, "has no sm_90"));
}

TEST_F(Api, DeviceMemoryIsBoundedAndStartsAsGarbage) {
  const Address address = allocate(8);
  EXPECT_NE(read(address, 1)[0], 0U);
  EXPECT_TRUE(refused(cuMemsetD32Async(address, 0, 3, stream), InvalidValue, "one allocation"));
  EXPECT_TRUE(refused(cuMemsetD32Async(address + 2, 0, 1, stream), InvalidValue, "misaligned"));
  EXPECT_TRUE(refused(cuMemcpyDtoDAsync(address, address + 1, 4, stream), InvalidValue, "overlap"));
  EXPECT_EQ(cuMemFree(address), Success);
  EXPECT_TRUE(refused(cuMemFree(address), InvalidValue, "not that of an allocation"));
  Address huge = 0;
  EXPECT_EQ(cuMemAlloc(&huge, 16777217), OutOfMemory);
}

TEST_F(Api, TheHostCannotReadDeviceMemory) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(std::_Exit(*reinterpret_cast<volatile char *>(allocate(1)) * 0), "");
}

TEST_F(Api, KernelsReachPinnedMemoryButNoOtherOfTheHost) {
  void *pinned = nullptr;
  cuMemHostAlloc(&pinned, 8, 3);
  const Handle kernel = kernelOf(moduleWith("st.global.b8 [%out], 42;"));
  launch(kernel, reinterpret_cast<Address>(pinned));
  ASSERT_EQ(cuStreamSynchronize(stream), Success);
  EXPECT_EQ(*static_cast<char *>(pinned), 42);
  Words pageable(1);
  launch(kernel, reinterpret_cast<Address>(pageable.data()));
  EXPECT_TRUE(refused(cuStreamSynchronize(stream), IllegalAddress, "out of bounds"));
}

TEST_F(Api, PitchedCopiesSkipTheirGapsAndHaveALimit) {
  const Words host{1, 2, 3, 4};
  Copy2D copy{.from = {.x = 8, .type = Copy2D::Host, .host = host.data(), .pitch = 16},
              .to = {.type = Copy2D::Device, .device = allocate(16), .pitch = 8},
              .width = 8,
              .height = 2};
  EXPECT_EQ(cuMemcpy2DAsync(&copy, stream), Success);
  EXPECT_EQ(read(copy.to.device, 2), (Words{2, 4}));
  copy.from.pitch = 4097;
  EXPECT_TRUE(refused(cuMemcpy2DAsync(&copy, stream), InvalidValue, "limit"));
}

TEST_F(Api, ACopyReadsTheHostOnlyWhenItsTurnComes) {
  const Address address = allocate(8);
  std::uint64_t &value = pinnedWord();
  pauseStreams(true);
  cuMemcpyHtoDAsync(address, &value, 8, stream);
  value = 2;
  EXPECT_EQ(cuStreamQuery(stream), NotReady);
  pauseStreams(false);
  EXPECT_EQ(read(address, 1), Words{2});
}

TEST_F(Api, LaterWorkOvertakesUnlessAnEventHoldsItBack) {
  Handle producer = 0, event = 0;
  cuStreamCreate(&producer, 1);
  cuEventCreate(&event, 0);
  for (const bool waits : {false, true}) {
    const Address address = allocate(8);
    std::uint64_t &seen = pinnedWord();
    pauseStreams(true);
    cuMemsetD8Async(address, 0, 8, producer);
    cuEventRecord(event, producer);
    if (waits) cuStreamWaitEvent(stream, event, 0);
    cuMemcpyDtoHAsync(&seen, address, 8, stream);
    EXPECT_EQ(cuEventQuery(event), NotReady);
    pauseStreams(false);
    cuStreamSynchronize(stream);
    cuEventSynchronize(event);
    EXPECT_EQ(seen == 0, waits);
  }
}

TEST_F(Api, OnlyRecordedEventsWithTimingCanBeCompared) {
  Handle start = 0, end = 0, untimed = 0;
  cuEventCreate(&start, 0);
  cuEventCreate(&end, 0);
  cuEventCreate(&untimed, 2);
  float elapsed = 0;
  EXPECT_TRUE(refused(cuEventElapsedTime(&elapsed, start, end), InvalidHandle, "never recorded"));
  EXPECT_TRUE(refused(cuEventElapsedTime(&elapsed, start, untimed), InvalidHandle, "timing"));
  cuEventRecord(start, stream);
  cuMemsetD8Async(allocate(8), 0, 8, stream);
  cuEventRecord(end, stream);
  cuEventSynchronize(end);
  EXPECT_EQ(cuEventElapsedTime(&elapsed, start, end), Success);
  EXPECT_GT(elapsed, 0);
}

TEST_F(Api, CallsThatMayBlockDoSoAndAreCounted) {
  const Address address = allocate(8), spare = allocate(8);
  Handle module = 0;
  load(moduleWith(""), module);
  std::uint64_t pageable = 0, &pinned = pinnedWord();
  const std::function<Result()> calls[] = {
      [&] { return cuMemcpyHtoDAsync(address, &pageable, 8, stream); },
      [&] { return cuMemcpyDtoHAsync(&pageable, address, 8, stream); },
      [&] { return cuMemFree(spare); }, [&] { return cuMemFreeHost(&pinned); },
      [&] { return cuModuleUnload(module); }};
  for (const auto &call : calls) {
    pauseStreams(true);
    cuMemsetD8Async(address, 0, 8, stream);
    const std::jthread card([before = stalls()] {
      while (stalls() == before) std::this_thread::yield();
      pauseStreams(false);
    });
    EXPECT_EQ(call(), Success);
    EXPECT_EQ(cuStreamQuery(stream), Success);
  }
}

TEST_F(Api, AHostFunctionMayNotCallTheApi) {
  cuLaunchHostFunc(stream, [](void *out) { *static_cast<Result *>(out) = cuInit(0); }, &result);
  cuStreamSynchronize(stream);
  EXPECT_TRUE(refused(result, NotPermitted, "host function"));
}

TEST_F(Api, LaunchesKeepToTheLimitsOfTheCardAndTheKernel) {
  const Handle plain = kernelOf(moduleWith(""));
  EXPECT_TRUE(refused(launch(plain, 0, {1, 65536, 1}), InvalidValue, "grid"));
  EXPECT_TRUE(refused(launch(plain, 0, {0, 1, 1}), InvalidValue, "grid"));
  EXPECT_TRUE(refused(launch(plain, 0, {1, 1, 1}, {1, 1, 65}), InvalidValue, "block"));
  EXPECT_TRUE(refused(launch(plain, 0, {1, 1, 1}, {33, 32, 1}), InvalidValue, "block"));
  EXPECT_TRUE(
      refused(launch(kernelOf(moduleWith(".local .b8 x[524289];")), 0), InvalidValue, "local"));
  EXPECT_TRUE(refused(launch(plain, 4), InvalidValue, ".ptr .align 8"));
  EXPECT_TRUE(
      refused(launch(kernelOf(moduleWith("", "", ".reqntid 2")), 0), InvalidValue, ".reqntid"));
  EXPECT_TRUE(refused(launch(kernelOf(moduleWith("", "", ".maxntid 2")), 0, {1, 1, 1}, {3, 1, 1}),
                      InvalidValue, ".maxntid"));
}

TEST_F(Api, SharedMemoryBeyond48KilobytesNeedsTheOptIn) {
  constexpr int maxDynamicShared = 8;
  const Handle kernel = kernelOf(moduleWith(".shared .b32 x; mov.b32 %r0, x;"));
  const auto launchWith = [&](unsigned bytes) {
    return launch(kernel, 0, {1, 1, 1}, {1, 1, 1}, bytes);
  };
  EXPECT_EQ(launchWith(49148), Success);
  EXPECT_TRUE(refused(launchWith(49149), InvalidValue, "shared memory"));
  EXPECT_TRUE(
      refused(cuFuncSetAttribute(kernel, maxDynamicShared, 227 * 1024), InvalidValue, "less"));
  EXPECT_EQ(cuFuncSetAttribute(kernel, maxDynamicShared, 227 * 1024 - 4), Success);
  EXPECT_EQ(launchWith(200000), Success);
}

TEST_F(Api, AnInjectedFailureHitsOneCall) {
  const auto before = calls("cuMemAlloc");
  failCall("cuMemAlloc", 2, OutOfMemory);
  Address address = 0;
  for (const Result expected : {Success, OutOfMemory, Success})
    EXPECT_EQ(cuMemAlloc(&address, 8), expected);
  EXPECT_EQ(calls("cuMemAlloc") - before, 3U);
}

TEST_F(Api, AFailedKernelStopsItsContextForGood) {
  failKernel(1, LaunchFailed);
  bool called = false;
  pauseStreams(true);
  EXPECT_EQ(launch(kernelOf(moduleWith("")), 0), Success);
  cuLaunchHostFunc(stream, [](void *flag) { *static_cast<bool *>(flag) = true; }, &called);
  pauseStreams(false);
  EXPECT_EQ(cuStreamSynchronize(stream), LaunchFailed);
  Address address = 0;
  EXPECT_EQ(cuMemAlloc(&address, 8), LaunchFailed);
  EXPECT_FALSE(called);
}

} // namespace
} // namespace weft::standin
