// One context with the CPU and the two devices of the remote driver.

#include "api/api_test.h"
#include "remote_driver.h"

#include <dlfcn.h>

#include <algorithm>
#include <random>
#include <span>

namespace weft::test {
namespace {

class MixedContext : public testing::Test {
protected:
  enum { cpu, first, second };

  MixedContext() {
    for (cl_device_id device : all) queues.push_back(makeQueue(device));
    counters.bytesUploaded = counters.bytesDownloaded = counters.streamWaits = 0;
  }

  Queue makeQueue(cl_device_id device) const {
    return Queue(create(clCreateCommandQueueWithProperties, context, device, nullptr));
  }

  Kernel buildKernel(const char *source) const {
    const Program program(create(clCreateProgramWithSource, context, 1, &source, nullptr));
    check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
    Kernel kernel;
    check(clCreateKernelsInProgram(program, 1, kernel.out(), nullptr));
    return kernel;
  }

  Buffer makeBuffer(std::vector<int> values, cl_mem_flags flags = 0) const {
    return Buffer(create(clCreateBuffer, context, flags | CL_MEM_COPY_HOST_PTR, values.size() * 4,
                         values.data()));
  }

  static Event launch(cl_command_queue queue, cl_kernel kernel, const Buffer &buffer,
                      cl_event after = nullptr) {
    const size_t items = info<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / 4;
    setArguments(kernel, buffer);
    Event event;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, after ? 1 : 0,
                                 after ? &after : nullptr, event.out()));
    return event;
  }

  std::vector<int> read(int device, cl_mem buffer) const {
    for (const Queue &queue : queues) check(clFinish(queue));
    std::vector<int> values(info<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / 4);
    check(clEnqueueReadBuffer(queues.at(device), buffer, CL_TRUE, 0, values.size() * 4,
                              values.data(), 0, nullptr, nullptr));
    return values;
  }

  std::vector<cl_device_id> all = devices();
  Context context{create(clCreateContext, nullptr, all.size(), all.data(), nullptr, nullptr)};
  std::vector<Queue> queues;
  Kernel increment = buildKernel(incrementSource);
  RemoteCounters &counters = *static_cast<RemoteCounters *>(
      dlsym(dlopen(WEFT_REMOTE_DRIVER, RTLD_NOW), remoteCountersSymbol));
};

TEST_F(MixedContext, MovesABufferOnlyWhenAnotherDeviceNeedsIt) {
  const Buffer buffer = makeBuffer(counting<int>(256));
  Event last;
  for (const int device : {first, first, second, second, cpu})
    last = launch(queues[device], increment, buffer, last);
  EXPECT_EQ(read(cpu, buffer), counting(256, 5));
  EXPECT_EQ(counters.bytesUploaded, 2 * 1024U);
  EXPECT_EQ(counters.bytesDownloaded, 2 * 1024U);
}

TEST_F(MixedContext, KeepsACopyOfAReadOnlyBufferOnEachDevice) {
  const Kernel reader = buildKernel("kernel void k(global const int *n) {}");
  const Buffer buffer = makeBuffer(counting<int>(256), CL_MEM_READ_ONLY);
  for (const int device : {first, second, cpu, first, second})
    check(clWaitForEvents(1, launch(queues[device], reader, buffer).address()));
  EXPECT_EQ(counters.bytesUploaded, 2 * 1024U);
  EXPECT_EQ(counters.bytesDownloaded, 0U);
}

TEST_F(MixedContext, LetsDevicesWriteToNeighbouringSubBuffersAtOnce) {
  const Buffer whole = makeBuffer(counting<int>(96));
  for (int round = 0; round < 10; ++round)
    for (const int device : {cpu, first, second})
      launch(queues[device], increment, subBuffer(whole, device * 128, 128));
  EXPECT_EQ(read(second, whole), counting(96, 10));
}

TEST_F(MixedContext, AgreesWithAModelOverRandomRangesAndDevices) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): runs must repeat
  std::vector<int> model = counting<int>(512);
  const Buffer whole = makeBuffer(model);
  Event last = store(queues[cpu], whole, 0);
  for (int step = 0; step < 600; ++step) {
    cl_command_queue queue = queues[random() % 3];
    const size_t start = random() % 16 * 32, count = 1 + random() % (512 - start);
    const std::span range(&model[start], count);
    Event next;
    if (const unsigned kind = random() % 3; kind == 0) {
      next = launch(queue, increment, subBuffer(whole, start * 4, count * 4), last);
      for (int &value : range) ++value;
    } else if (kind == 1) {
      check(clEnqueueFillBuffer(queue, whole, &step, 4, start * 4, count * 4, 1, last.address(),
                                next.out()));
      std::ranges::fill(range, step);
    } else {
      auto *mapped = static_cast<int *>(create(clEnqueueMapBuffer, queue, whole, CL_TRUE,
                                               CL_MAP_READ | CL_MAP_WRITE, start * 4, count * 4, 1,
                                               last.address(), nullptr));
      ASSERT_TRUE(std::ranges::equal(range, std::span(mapped, count))) << step;
      mapped[0] = range[0] = -step;
      check(clEnqueueUnmapMemObject(queue, whole, mapped, 0, nullptr, next.out()));
    }
    last = std::move(next);
  }
  EXPECT_EQ(read(first, whole), model);
}

TEST_F(MixedContext, ResolvesADependencyOnOneDeviceInItsStreams) {
  const Queue other = makeQueue(all[first]);
  const Buffer buffer = makeBuffer(counting<int>(64));
  // A launch enters a stream early only once it has its code.
  launch(other, increment, makeBuffer(counting<int>(64)));
  check(clFinish(other));
  const Event gate(create(clCreateUserEvent, context));
  const Event earlier = launch(queues[first], increment, buffer, gate);
  const Event later = launch(other, increment, buffer, earlier);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(counters.streamWaits, 1U);
  check(clWaitForEvents(1, later.address()));
  EXPECT_EQ(statusOf(earlier), CL_COMPLETE);
  EXPECT_EQ(read(cpu, buffer), counting(64, 2));
}

TEST_F(MixedContext, FailsWhatDependsOnAFaultAndReportsItOnce) {
  const Kernel fault = buildKernel("kernel void fault(global int *n) {}");
  const Buffer scrap = makeBuffer({0}), buffer = makeBuffer({0});
  const Event faulted = launch(queues[first], fault, scrap);
  const Event dependent = launch(queues[cpu], increment, buffer, faulted);
  EXPECT_EQ(clWaitForEvents(1, dependent.address()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_EQ(statusOf(faulted), CL_OUT_OF_RESOURCES);
  EXPECT_EQ(clFinish(queues[first]), CL_OUT_OF_RESOURCES);
  launch(queues[second], increment, buffer);
  EXPECT_EQ(read(cpu, buffer), std::vector{1});
}

TEST_F(MixedContext, LaunchesAKernelOnlyWhereItWasBuilt) {
  const char *source = "kernel void k() {}";
  const Program program(create(clCreateProgramWithSource, context, 1, &source, nullptr));
  check(clBuildProgram(program, 1, &all[first], nullptr, nullptr, nullptr));
  const Kernel kernel = Session::makeKernel(program, "k");
  const size_t one = 1;
  for (const int device : {cpu, first})
    EXPECT_EQ(clEnqueueNDRangeKernel(queues[device], kernel, 1, nullptr, &one, nullptr, 0, nullptr,
                                     nullptr),
              device == first ? CL_SUCCESS : CL_INVALID_PROGRAM_EXECUTABLE);
}

} // namespace
} // namespace weft::test
