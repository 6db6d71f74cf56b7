// Finding cards, and sharing CUDA with the application.

#include "runtime/shell.h"
#include "stand_in_test.h"
#include "weft/queries.h"

#include <CL/cl_ext.h>
#include <fmt/core.h>

#include <sys/wait.h>
#include <unistd.h>

#include <fstream>

namespace weft::test {
namespace {

using Cards = StandInTest;
namespace call = cuda::call;

std::string weftDevices(const std::string &variables,
                        const std::filesystem::path &libraries = WEFT_CUDA_STAND_IN_DIR) {
  return outputOf(fmt::format("env -i OCL_ICD_VENDORS=/nowhere LD_LIBRARY_PATH={} {} {} devices",
                              word(libraries), variables, word(WEFT_BUILD_DIR "/bin/weft")));
}

void expectOnlyTheCpu(const std::string &output, const std::string &reason) {
  EXPECT_TRUE(contains(output, "\ncpu:0  "));
  EXPECT_FALSE(contains(output, "\ncuda:0  "));
  EXPECT_TRUE(contains(output, reason));
}

TEST(WeftDevices, SaysThatNvidiasDriverIsMissing) {
  const std::string output = weftDevices("", scratchFolder());
  if (contains(outputOf("/sbin/ldconfig -p"), "libcuda.so.1"))
    return expectOnlyTheCpu(weftDevices("CUDA_VISIBLE_DEVICES=-1", scratchFolder()), "no cuda");
  expectOnlyTheCpu(output, "no cuda device: cannot load NVIDIA's driver: libcuda.so.1: ");
}

TEST(WeftDevices, SaysThatNvidiasDriverIsDamagedOrOld) {
  const auto library = scratchFolder() / "libcuda.so.1";
  std::ofstream(library) << "not a library";
  expectOnlyTheCpu(weftDevices("", scratchFolder()), "cannot load NVIDIA's driver: ");
  std::filesystem::copy_file(WEFT_BUILD_DIR "/lib/weft/drivers/cpu.so", library,
                             std::filesystem::copy_options::overwrite_existing);
  expectOnlyTheCpu(weftDevices("", scratchFolder()), "older than release 525");
}

TEST(WeftDevices, SaysThatThereIsNoCard) {
  expectOnlyTheCpu(weftDevices("CUDA_STAND_IN_CARDS=none"), "CUDA_ERROR_NO_DEVICE");
}

TEST(WeftDevices, SaysThatACardIsTooOld) {
  const std::string output = weftDevices("CUDA_STAND_IN_CARDS=sm_70,sm_86");
  EXPECT_TRUE(contains(output, "is sm_70, and Weft needs sm_75 or later"));
  EXPECT_TRUE(contains(output, "\ncuda:0  "));
  EXPECT_FALSE(contains(output, "\ncuda:1  "));
}

TEST_F(Cards, AreNotLookedForIfOnlyTheCpuIsWanted) {
  setenv("WEFT_DEVICES", "cpu", 1);
  EXPECT_EQ(devices().size(), 1U);
  EXPECT_EQ(standin::calls("cuInit"), 0U);
}

TEST_F(Cards, GetNoContextUntilAQueueNeedsOne) {
  setCards("sm_90,sm_75");
  const std::vector<cl_device_id> all = devices();
  const Context context(create(clCreateContext, nullptr, 2, all.data(), nullptr, nullptr));
  const char *source = incrementSource;
  const Program program(create(clCreateProgramWithSource, context, 1, &source, nullptr));
  check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  const Kernel kernel = Session::makeKernel(program, "increment");
  const Buffer buffer(create(clCreateBuffer, context, 0, 1024, nullptr));
  EXPECT_EQ(standin::resources(), standin::Resources{});

  const Queue queue(create(clCreateCommandQueueWithProperties, context, all[1], nullptr));
  EXPECT_EQ(standin::resources().contexts, 1U);
}

TEST_F(Cards, TakeInlinePtxOfTheNewestVersionThatTheirDriverHas) {
  setenv("CUDA_STAND_IN_DRIVER", "12040", 1);
  gpu().buildKernel(R"(kernel void k() { asm volatile(""); })");
  EXPECT_TRUE(contains(standin::lastPtx(), ".version 8.3\n"));
}

TEST_F(Cards, AreGpusWithTheirTrueVendor) {
  cl_device_id device = devices().front();
  EXPECT_EQ(info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE), CL_DEVICE_TYPE_GPU);
  EXPECT_EQ(info<std::string>(clGetDeviceInfo, device, CL_DEVICE_VENDOR), "NVIDIA Corporation");
  EXPECT_EQ(info<size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE), 1024U);
  EXPECT_EQ(info<std::vector<size_t>>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES),
            (std::vector<size_t>{1024, 1024, 64}));
}

TEST_F(Cards, CanBeChosenByNumber) {
  setCards("sm_90,sm_75");
  setenv("WEFT_DEVICES", "cuda:1", 1);
  ASSERT_EQ(devices().size(), 1U);
  EXPECT_EQ(info<std::string>(clGetDeviceInfo, gpu().device, deviceSelectorQuery), "cuda:1");
  // A block of sm_75 may have 64 KB of shared memory, and one of sm_90 much more.
  EXPECT_EQ(info<cl_ulong>(clGetDeviceInfo, gpu().device, CL_DEVICE_LOCAL_MEM_SIZE), 65536U - 256);
}

TEST_F(Cards, EachGetCodeThatTheyCanRun) {
  setCards("sm_90,sm_75,sm_86,sm_120");
  ASSERT_EQ(devices().size(), 4U);
  for (cl_device_id device : devices()) {
    const Session session(device);
    const Buffer buffer = session.makeBuffer(counting<int>(100));
    session.run(session.buildKernel(incrementSource), {{100}}, buffer);
    EXPECT_EQ(session.read<int>(buffer), counting(100, 1));
  }
}

TEST_F(Cards, HaveTheUuidsThatCudaGivesThem) {
  setCards("sm_90,sm_90");
  for (const int card : {0, 1})
    EXPECT_EQ(info<std::string>(clGetDeviceInfo, devices()[card], CL_DEVICE_UUID_KHR),
              fmt::format("stand-in card {}", card));
}

/// Maps, unmaps and launches on shared virtual memory, and returns the number of prefetches.
uint64_t prefetchesForARoundTrip(const Session &gpu) {
  const CallCount prefetches("cuMemPrefetchAsync");
  auto *word = static_cast<int *>(clSVMAlloc(gpu.context, 0, 4, 0));
  const Kernel kernel = gpu.buildKernel(incrementSource);
  check(clSetKernelArgSVMPointer(kernel, 0, word));
  check(clEnqueueSVMMap(gpu.queue, CL_TRUE, CL_MAP_WRITE, word, 4, 0, nullptr, nullptr));
  *word = 41;
  check(clEnqueueSVMUnmap(gpu.queue, word, 0, nullptr, nullptr));
  check(gpu.enqueue(kernel, {{1}}));
  check(clEnqueueSVMMap(gpu.queue, CL_TRUE, CL_MAP_READ, word, 4, 0, nullptr, nullptr));
  EXPECT_EQ(*word, 42);
  return prefetches();
}

TEST_F(Cards, KeepSharedVirtualMemoryInManagedMemoryThatMapsMove) {
  EXPECT_EQ(prefetchesForARoundTrip(gpu()), 3U);
  EXPECT_EQ(standin::calls("cuMemAllocManaged"), 1U);
}

TEST_F(Cards, KeepItInPinnedMemoryIfTheHostCannotUseManagedMemoryDuringKernels) {
  setLimits("concurrent_managed_access=0");
  EXPECT_EQ(prefetchesForARoundTrip(gpu()), 0U);
  EXPECT_EQ(standin::calls("cuMemAllocManaged"), 0U);
}

TEST_F(Cards, LeaveTheApplicationsContextAndCaptureModeAsTheyWere) {
  setCards("sm_90,sm_75");
  cuda::openLibrary();
  std::array<cuda::CUcontext, 2> stack{};
  for (const int ordinal : {0, 1}) {
    cuda::CUdevice device = 0;
    call::cuDeviceGet(&device, ordinal);
    call::cuDevicePrimaryCtxRetain(&stack[ordinal], device);
    call::cuCtxPushCurrent(stack[ordinal]);
  }

  const Kernel kernel = gpu().buildKernel(incrementSource);
  const Buffer buffer = gpu().makeBuffer(counting<int>(100));
  gpu().run(kernel, {{100}}, buffer);
  standin::failCall("cuLaunchKernel", 1, cuda::CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  launchOver(gpu().queue, kernel, buffer);
  EXPECT_EQ(clFinish(gpu().queue), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(gpu().read<int>(buffer), counting(100, 1));
  EXPECT_EQ(standin::resources().contexts, 2U) << "Weft shares the primary context";

  for (const int ordinal : {1, 0}) {
    cuda::CUcontext popped = nullptr;
    call::cuCtxPopCurrent(&popped);
    EXPECT_EQ(popped, stack[ordinal]);
  }
  cuda::CUstreamCaptureMode mode = cuda::CU_STREAM_CAPTURE_MODE_GLOBAL;
  call::cuThreadExchangeStreamCaptureMode(&mode);
  EXPECT_EQ(mode, cuda::CU_STREAM_CAPTURE_MODE_GLOBAL);
}

TEST_F(Cards, AreRefusedToAForkedChild) {
  const Buffer buffer = gpu().makeBuffer(counting<int>(4));
  const pid_t child = fork();
  if (child == 0) {
    store(gpu().queue, buffer, 9);
    const bool failed = clFinish(gpu().queue) == CL_OUT_OF_RESOURCES;
    _exit(failed && contains(gpu().messages(), "in a child of the process") ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(gpu().read<int>(buffer), counting<int>(4));
}

} // namespace
} // namespace weft::test
