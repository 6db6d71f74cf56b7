#include "bench/host_patterns.h"

#include "common/system.h"

namespace weft::tools {
namespace {

constexpr int launchesInBatch = 1000, roundsInBatch = 200, temporariesInBatch = 10;
constexpr size_t smallCopy = 64;

/// Does `step` a number of times, and then waits.
HostPattern batch(std::string key, std::string label, int repeats,
                  const std::function<void(HostBench &, int)> &step) {
  return {std::move(key), std::move(label), repeats, [=](HostBench &bench) {
            for (int round = 0; round < repeats; ++round) step(bench, round);
            bench.finish();
          }};
}

HostPattern once(std::string key, std::string label, const std::function<void(HostBench &)> &step) {
  return batch(std::move(key), std::move(label), 1, [=](HostBench &bench, int) { step(bench); });
}

void launchAndDropEvent(HostBench &bench, cl_command_queue queue) {
  cl_event done = nullptr;
  bench.launch(queue, bench.data, &done);
  bench.cl.clReleaseEvent(done);
}

void launchAndWait(HostBench &bench) {
  cl_event done = nullptr;
  bench.launch(bench.queue, bench.data, &done);
  check(bench.cl.clWaitForEvents(1, &done), "clWaitForEvents");
  bench.cl.clReleaseEvent(done);
}

void launchAndPoll(HostBench &bench) {
  cl_event done = nullptr;
  bench.launch(bench.queue, bench.data, &done);
  check(bench.cl.clFlush(bench.queue), "clFlush");
  for (cl_int status = CL_QUEUED; status > CL_COMPLETE;)
    check(bench.cl.clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                                  nullptr),
          "clGetEventInfo");
  bench.cl.clReleaseEvent(done);
}

void launchInTwoQueues(HostBench &bench) {
  cl_event last = nullptr;
  for (int round = 0; round < roundsInBatch; ++round) {
    cl_command_queue queue = round % 2 ? bench.queue : bench.second;
    cl_event before = last;
    bench.launch(queue, bench.data, &last, before);
    check(bench.cl.clFlush(queue), "clFlush");
    if (before) bench.cl.clReleaseEvent(before);
  }
  check(bench.cl.clWaitForEvents(1, &last), "clWaitForEvents");
  bench.cl.clReleaseEvent(last);
}

std::vector<HostPattern> launchPatterns() {
  const auto launch = [](HostBench &bench) { bench.launch(bench.queue, bench.data); };
  return {once("launch_finish", "Launch and finish", launch),
          once("launch_wait", "Launch and wait for its event", launchAndWait),
          once("launch_poll", "Launch and poll its event", launchAndPoll),
          once("launch_read", "Launch and blocking read",
               [=](HostBench &bench) {
                 launch(bench);
                 bench.read(true, bench.ordinary.data(), sizeof(cl_int));
               }),
          batch("batch", "Batch: launch", launchesInBatch,
                [=](HostBench &bench, int) { launch(bench); }),
          batch("batch_events", "Batch: launch with an event", launchesInBatch,
                [](HostBench &bench, int) { launchAndDropEvent(bench, bench.queue); }),
          {"batch_profiled", "Batch: profiled launch", launchesInBatch,
           [](HostBench &bench) {
             for (int i = 0; i < launchesInBatch; ++i) launchAndDropEvent(bench, bench.profiled);
             check(bench.cl.clFinish(bench.profiled), "clFinish");
           }},
          {"batch_two_queues", "Batch: two queues in turn", roundsInBatch, launchInTwoQueues},
          batch("batch_write", "Batch: write and launch", roundsInBatch,
                [=](HostBench &bench, int) {
                  bench.write(false, bench.ordinary.data(), smallCopy);
                  launch(bench);
                }),
          batch("batch_read", "Batch: launch and read", roundsInBatch,
                [=](HostBench &bench, int round) {
                  launch(bench);
                  bench.read(false, &bench.ordinary[round * smallCopy], smallCopy);
                }),
          batch("batch_write_read", "Batch: write, launch and read", roundsInBatch,
                [=](HostBench &bench, int) {
                  bench.write(false, bench.ordinary.data(), smallCopy);
                  launch(bench);
                  bench.read(false, bench.ordinary.data(), smallCopy);
                })};
}

void addTransferPatterns(std::vector<HostPattern> &patterns, size_t bytes) {
  const auto add = [&](const char *key, const char *label,
                       const std::function<void(HostBench &)> &step) {
    patterns.push_back(once(fmt::format("{}_{}k", key, bytes >> 10),
                            fmt::format("{}, {} KB", label, bytes >> 10), step));
  };
  add("write", "Write", [=](HostBench &bench) { bench.write(true, bench.ordinary.data(), bytes); });
  add("read", "Read", [=](HostBench &bench) { bench.read(true, bench.ordinary.data(), bytes); });
  add("write_pinned", "Pinned write",
      [=](HostBench &bench) { bench.write(true, bench.pinned, bytes); });
  add("read_pinned", "Pinned read",
      [=](HostBench &bench) { bench.read(true, bench.pinned, bytes); });
  add("map", "Launch, map and unmap", [=](HostBench &bench) {
    bench.launch(bench.queue, bench.data);
    check(bench.cl.clEnqueueUnmapMemObject(bench.queue, bench.data, bench.map(bench.data, bytes), 0,
                                           nullptr, nullptr),
          "clEnqueueUnmapMemObject");
  });
  const auto withNewBuffer = [=](cl_mem_flags flags) {
    return [=](HostBench &bench) {
      cl_mem buffer = bench.makeBuffer(bytes, flags, flags ? bench.ordinary.data() : nullptr);
      bench.launch(bench.queue, buffer);
      bench.finish();
      bench.cl.clReleaseMemObject(buffer);
    };
  };
  add("create", "New buffer", withNewBuffer(0));
  add("create_copy", "New COPY_HOST_PTR", withNewBuffer(CL_MEM_COPY_HOST_PTR));
  add("create_use", "New USE_HOST_PTR", withNewBuffer(CL_MEM_USE_HOST_PTR));
}

} // namespace

size_t largestTransfer(std::string_view size) {
  return size_t{size == "large" ? 256U : size == "small" ? 1U : 16U} << 20;
}

std::vector<HostPattern> hostPatterns(size_t largestBytes) {
  std::vector<HostPattern> patterns = launchPatterns();
  for (const size_t kilobytes : {4, 1 << 10, 16 << 10, 256 << 10})
    if (kilobytes << 10 <= largestBytes) addTransferPatterns(patterns, kilobytes << 10);
  patterns.push_back(batch("batch_temporaries",
                           fmt::format("Batch: temporary of {} MB", largestBytes >> 19),
                           temporariesInBatch, [=](HostBench &bench, int) {
                             cl_mem buffer = bench.makeBuffer(2 * largestBytes);
                             bench.launch(bench.queue, buffer);
                             bench.cl.clReleaseMemObject(buffer);
                           }));
  return patterns;
}

HostBench::HostBench(const cl_icd_dispatch &api, cl_device_id device, size_t largestBytes)
    : cl(api), ordinary(largestBytes, 1), context_(create("clCreateContext", cl.clCreateContext,
                                                          nullptr, 1, &device, nullptr, nullptr)) {
  const auto makeQueue = [&](cl_command_queue_properties flags) {
    return create("clCreateCommandQueue", cl.clCreateCommandQueue, context_, device, flags);
  };
  queue = makeQueue(0);
  second = makeQueue(0);
  profiled = makeQueue(CL_QUEUE_PROFILING_ENABLE);
  const char *source = "kernel void add_one(global int *x) { ++x[get_global_id(0)]; }";
  cl_program program = create("clCreateProgramWithSource", cl.clCreateProgramWithSource, context_,
                              1, &source, nullptr);
  check(cl.clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), "clBuildProgram");
  kernel_ = create("clCreateKernel", cl.clCreateKernel, program, "add_one");
  cl.clReleaseProgram(program);
  data = makeBuffer(largestBytes);
  pinnedBuffer_ = makeBuffer(largestBytes, CL_MEM_ALLOC_HOST_PTR);
  pinned = map(pinnedBuffer_, largestBytes);
}

HostBench::~HostBench() {
  cl.clEnqueueUnmapMemObject(queue, pinnedBuffer_, pinned, 0, nullptr, nullptr);
  cl.clFinish(queue);
  for (cl_mem buffer : {data, pinnedBuffer_}) cl.clReleaseMemObject(buffer);
  cl.clReleaseKernel(kernel_);
  for (cl_command_queue each : {queue, second, profiled}) cl.clReleaseCommandQueue(each);
  cl.clReleaseContext(context_);
}

cl_mem HostBench::makeBuffer(size_t bytes, cl_mem_flags flags, void *host) const {
  return create("clCreateBuffer", cl.clCreateBuffer, context_, flags, bytes, host);
}

void HostBench::launch(cl_command_queue on, cl_mem buffer, cl_event *done, cl_event after) const {
  const size_t items = 64;
  check(cl.clSetKernelArg(kernel_, 0, sizeof(cl_mem), &buffer), "clSetKernelArg");
  check(cl.clEnqueueNDRangeKernel(on, kernel_, 1, nullptr, &items, nullptr, after ? 1 : 0,
                                  after ? &after : nullptr, done),
        "clEnqueueNDRangeKernel");
}

void HostBench::write(bool isBlocking, const void *from, size_t bytes) const {
  check(cl.clEnqueueWriteBuffer(queue, data, isBlocking, 0, bytes, from, 0, nullptr, nullptr),
        "clEnqueueWriteBuffer");
}

void HostBench::read(bool isBlocking, void *to, size_t bytes) const {
  check(cl.clEnqueueReadBuffer(queue, data, isBlocking, 0, bytes, to, 0, nullptr, nullptr),
        "clEnqueueReadBuffer");
}

void *HostBench::map(cl_mem buffer, size_t bytes) const {
  return create("clEnqueueMapBuffer", cl.clEnqueueMapBuffer, queue, buffer, CL_TRUE,
                CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr);
}

void HostBench::finish() const { check(cl.clFinish(queue), "clFinish"); }

} // namespace weft::tools
