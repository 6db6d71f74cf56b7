// One context with every device, in which each in turn is the partner of all.

#include "api/pointer_extensions.h"
#include "helpers.h"

#include <random>

namespace weft::test {
namespace {

class AllDevicesTogether : public testing::TestWithParam<size_t> {
protected:
  AllDevicesTogether() {
    // A buffer starts on the context's first device.
    std::swap(all.front(), all.at(GetParam()));
    context = Context(create(clCreateContext, nullptr, all.size(), all.data(), nullptr, nullptr));
    for (cl_device_id device : all)
      for (int i = 0; i < 2; ++i)
        queues.emplace_back(create(clCreateCommandQueueWithProperties, context, device, nullptr));
    const char *source = incrementSource;
    const Program program(create(clCreateProgramWithSource, context, 1, &source, nullptr));
    check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
    increment = Session::makeKernel(program, "increment");
  }

  Buffer makeBuffer(std::vector<int> &values, cl_mem_flags flags) const {
    return Buffer(create(clCreateBuffer, context, flags, values.size() * 4, values.data()));
  }

  std::vector<int> read(cl_mem buffer) const {
    for (const Queue &queue : queues) check(clFinish(queue));
    std::vector<int> values(info<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / 4);
    check(clWaitForEvents(1, startRead(queues.back(), buffer, values).address()));
    return values;
  }

  std::vector<cl_device_id> all = devices();
  Context context;
  std::vector<Queue> queues;
  Kernel increment;
};
WEFT_ON_EVERY_DEVICE(AllDevicesTogether);

TEST_P(AllDevicesTogether, PassABufferAlongAChainThatAUserEventStarts) {
  std::vector<int> values = counting<int>(300);
  const Buffer buffer = makeBuffer(values, CL_MEM_COPY_HOST_PTR);
  const Event gate(create(clCreateUserEvent, context));
  Event last = launchOver(queues[0], increment, buffer, gate);
  for (int round = 0; round < 3; ++round)
    for (const Queue &queue : queues) last = launchOver(queue, increment, buffer, last);
  linger();
  EXPECT_GT(statusOf(last), CL_RUNNING);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(read(buffer), counting<int>(300, 1 + 3 * queues.size()));
}

TEST_P(AllDevicesTogether, WriteToNeighbouringSubBuffersAtOnce) {
  std::vector<int> values = counting<int>(32 * queues.size());
  const Buffer whole = makeBuffer(values, CL_MEM_COPY_HOST_PTR);
  for (int round = 0; round < 10; ++round)
    for (size_t i = 0; i < queues.size(); ++i)
      launchOver(queues[i], increment, subBuffer(whole, i * 128, 128));
  EXPECT_EQ(read(whole), counting(values.size(), 10));
}

TEST_P(AllDevicesTogether, TakeTurnsAtSharedVirtualMemory) {
  auto *values = static_cast<int *>(clSVMAlloc(context, 0, 400, 0));
  const int seven = 7;
  const size_t items = 100;
  Event last;
  check(clEnqueueSVMMemFill(queues[0], values, &seven, 4, 400, 0, nullptr, last.out()));
  check(clSetKernelArgSVMPointer(increment, 0, values));
  for (const Queue &queue : queues) {
    Event next;
    check(clEnqueueNDRangeKernel(queue, increment, 1, nullptr, &items, nullptr, 1, last.address(),
                                 next.out()));
    last = std::move(next);
  }
  check(clEnqueueSVMMap(queues[0], CL_TRUE, CL_MAP_READ, values, 400, 1, last.address(), nullptr));
  EXPECT_EQ(std::vector(values, values + items), std::vector<int>(items, 7 + queues.size()));
}

TEST_P(AllDevicesTogether, CopyBetweenTheirOwnUnifiedMemory) {
  const size_t items = 100;
  for (const Queue &copier : queues) {
    std::vector<int> values = counting<int>(items);
    const auto copy = [&](void *to, const void *from) {
      check(WEFT_CALL(clEnqueueMemcpyINTEL)(copier, CL_TRUE, to, from, 400, 0, nullptr, nullptr));
    };
    void *last = values.data();
    for (size_t i = 0; i < queues.size(); ++i) {
      void *next = allocateUnified(context, all[i / 2], CL_MEM_TYPE_DEVICE_INTEL, 400);
      copy(next, std::exchange(last, next));
      check(WEFT_CALL(clSetKernelArgMemPointerINTEL)(increment, 0, next));
      check(clEnqueueNDRangeKernel(queues[i], increment, 1, nullptr, &items, nullptr, 0, nullptr,
                                   nullptr));
      check(clFinish(queues[i]));
    }
    copy(values.data(), last);
    EXPECT_EQ(values, counting<int>(items, queues.size()));
  }
}

TEST_P(AllDevicesTogether, PassABufferAlongByItsDeviceAddresses) {
  const size_t items = 100;
  const Buffer buffer = addressedBuffer(context, counting<int>(items));
  for (size_t i = 0; i < queues.size(); ++i) {
    check(WEFT_CALL(clSetKernelArgDevicePointerEXT)(increment, 0, addressesOf(buffer).at(i / 2)));
    check(clEnqueueNDRangeKernel(queues[i], increment, 1, nullptr, &items, nullptr, 0, nullptr,
                                 nullptr));
    check(clFinish(queues[i]));
  }
  EXPECT_EQ(read(buffer), counting<int>(items, queues.size()));
}

TEST_P(AllDevicesTogether, AgreeWithAModelOverRandomCommands) {
  for (const cl_mem_flags flags :
       {CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR, CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR}) {
    std::mt19937 random(flags);
    std::vector<int> model = counting<int>(512), memory = model;
    const PinnedInts constants(context, queues[0], 512);
    std::iota(constants.values.begin(), constants.values.end(), 7000);
    const Buffer whole = makeBuffer(memory, flags);
    Event last = store(queues[0], whole, 0);
    for (int step = 0; step < 300; ++step) {
      cl_command_queue queue = queues[random() % queues.size()];
      const size_t start = random() % 16 * 32, count = 1 + random() % (512 - start);
      const std::span range(&model[start], count);
      const Buffer part = subBuffer(whole, start * 4, count * 4);
      Event next;
      switch (random() % 5) {
      case 0:
        next = startWrite(queue, part, constants.values.first(count), last);
        std::iota(range.begin(), range.end(), 7000);
        break;
      case 1:
        next = store(queue, part, step, {last});
        range[0] = step;
        break;
      case 2: {
        auto *mapped = static_cast<int *>(create(clEnqueueMapBuffer, queue, part, CL_TRUE,
                                                 CL_MAP_READ | CL_MAP_WRITE, 0, count * 4, 1,
                                                 last.address(), nullptr));
        ASSERT_TRUE(std::ranges::equal(range, std::span(mapped, count))) << step;
        mapped[0] = range[0] = -step;
        check(clEnqueueUnmapMemObject(queue, part, mapped, 0, nullptr, next.out()));
        break;
      }
      default:
        next = launchOver(queue, increment, part, last);
        for (int &value : range) ++value;
      }
      last = std::move(next);
    }
    EXPECT_EQ(read(whole), model);
  }
}

} // namespace
} // namespace weft::test
