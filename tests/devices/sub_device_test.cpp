// The CPU's sub-devices, through the API. Each test sets the machine up before it asks for the
// device, and so needs a process of its own, which CTest gives it.

#include "api/api_test.h"

#include <CL/cl_ext.h>
#include <sched.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <set>
#include <sstream>

namespace weft::test {
namespace {

using SubDevice = Handle<cl_device_id, clReleaseDevice>;
using Properties = std::vector<cl_device_partition_property>;
using Counts = std::vector<cl_uint>;

constexpr cl_device_partition_property equally = CL_DEVICE_PARTITION_EQUALLY,
                                       byCounts = CL_DEVICE_PARTITION_BY_COUNTS,
                                       byDomain = CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
                                       numa = CL_DEVICE_AFFINITY_DOMAIN_NUMA,
                                       level3 = CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE,
                                       level2 = CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE,
                                       level1 = CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE,
                                       next = CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;

class SubDevices : public testing::Test {
protected:
  void SetUp() override {
    static bool started = false;
    if (std::exchange(started, true)) GTEST_SKIP() << "the device is in use; run this test alone";
    setenv("WEFT_DEVICES", "cpu", 1);
  }

  static cl_device_id withThreads(const std::string &threads) {
    setenv("WEFT_CPU_THREADS", threads.c_str(), 1);
    return devices().front();
  }

  /// 24 processors: two NUMA nodes, four caches at level 3, and twelve cores.
  static cl_device_id server(const std::string &threads = "24") {
    setenv("HWLOC_SYNTHETIC", "pack:2 [numa(memory=4GB)] l3:2 l2:3 l1d:1 core:1 pu:2", 1);
    return withThreads(threads);
  }
};

std::vector<SubDevice> partition(cl_device_id parent, const Properties &properties) {
  cl_uint count = 0;
  check(clCreateSubDevices(parent, properties.data(), 0, nullptr, &count));
  std::vector<cl_device_id> handles(count);
  check(clCreateSubDevices(parent, properties.data(), count, handles.data(), nullptr));
  std::vector<SubDevice> parts;
  parts.reserve(count);
  for (cl_device_id handle : handles) parts.emplace_back(handle);
  return parts;
}

Counts unitsOf(cl_device_id parent, const Properties &properties) {
  Counts counts;
  for (const SubDevice &part : partition(parent, properties))
    counts.push_back(info<cl_uint>(clGetDeviceInfo, part, CL_DEVICE_MAX_COMPUTE_UNITS));
  return counts;
}

cl_int refusal(cl_device_id parent, const Properties &properties, cl_uint room = 64) {
  std::array<cl_device_id, 64> handles{};
  return clCreateSubDevices(parent, properties.data(), room, handles.data(), nullptr);
}

cl_bitfield domainsOf(cl_device_id device) {
  return info<cl_bitfield>(clGetDeviceInfo, device, CL_DEVICE_PARTITION_AFFINITY_DOMAIN);
}

/// The affinity masks of the threads that have a name.
std::multiset<std::string> masksOf(const std::string &name) {
  std::multiset<std::string> masks;
  for (const auto &task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream status(task.path() / "status");
    std::string line;
    if (std::getline(status, line) && line == "Name:\t" + name)
      while (std::getline(status, line))
        if (line.starts_with("Cpus_allowed_list:")) masks.insert(line.substr(line.find('\t') + 1));
  }
  return masks;
}

TEST_F(SubDevices, HaveTheComputeUnitsThatTheSchemeGivesThem) {
  cl_device_id root = server();
  EXPECT_EQ(unitsOf(root, {equally, 7, 0}), Counts(3, 7));
  EXPECT_EQ(unitsOf(root, {byCounts, 1, 20, 3, 0, 0}), (Counts{1, 20, 3}));
  EXPECT_EQ(unitsOf(root, {byDomain, numa, 0}), Counts(2, 12));
  EXPECT_EQ(unitsOf(root, {byDomain, level3, 0}), Counts(4, 6));
  EXPECT_EQ(unitsOf(root, {byDomain, level2, 0}), Counts(12, 2));
  EXPECT_EQ(unitsOf(root, {byDomain, level1, 0}), Counts(12, 2));
  // Processors 4 to 14 lie under three of the large caches.
  const auto parts = partition(root, {byCounts, 4, 11, 0, 0});
  EXPECT_EQ(unitsOf(parts[1], {byDomain, level3, 0}), (Counts{2, 6, 3}));
}

TEST_F(SubDevices, ShareOutFewerThreadsThanProcessors) {
  cl_device_id root = server("3");
  EXPECT_EQ(unitsOf(root, {byDomain, numa, 0}), (Counts{1, 2}));
  EXPECT_EQ(unitsOf(root, {byDomain, level2, 0}), Counts(3, 1));
}

TEST_F(SubDevices, GoDownTheHierarchyAndSayWhereTheyAre) {
  cl_device_id root = server();
  EXPECT_EQ(info<Properties>(clGetDeviceInfo, root, CL_DEVICE_PARTITION_PROPERTIES),
            (Properties{equally, byCounts, byDomain}));
  EXPECT_EQ(domainsOf(root), cl_bitfield{numa | level3 | level2 | level1 | next});
  EXPECT_EQ(info<Properties>(clGetDeviceInfo, root, CL_DEVICE_PARTITION_TYPE), Properties{});

  using Uuid = std::array<cl_uchar, CL_UUID_SIZE_KHR>;
  std::set uuids{info<Uuid>(clGetDeviceInfo, root, CL_DEVICE_UUID_KHR)};
  SubDevice last;
  for (const auto level : {numa, level3, level2}) {
    cl_device_id parent = last ? last.get() : root;
    auto parts = partition(parent, {byDomain, next, 0});
    for (const SubDevice &part : parts)
      uuids.insert(info<Uuid>(clGetDeviceInfo, part, CL_DEVICE_UUID_KHR));
    last = std::move(parts.back());
    EXPECT_EQ(info<cl_device_id>(clGetDeviceInfo, last, CL_DEVICE_PARENT_DEVICE), parent);
    EXPECT_EQ(info<Properties>(clGetDeviceInfo, last, CL_DEVICE_PARTITION_TYPE),
              (Properties{byDomain, level, 0}));
  }
  EXPECT_EQ(uuids.size(), 1U + 2 + 2 + 3);
  EXPECT_EQ(domainsOf(last), 0U);
  EXPECT_EQ(refusal(last, {byDomain, next, 0}), CL_INVALID_VALUE);

  const auto single = partition(last, {equally, 1, 0});
  EXPECT_EQ(info<Properties>(clGetDeviceInfo, single[0], CL_DEVICE_PARTITION_PROPERTIES),
            Properties{0});
  EXPECT_EQ(refusal(single[0], {byCounts, 1, 0, 0}), CL_DEVICE_PARTITION_FAILED);
}

TEST_F(SubDevices, AreRefusedForBadSchemes) {
  cl_device_id root = server();
  for (const auto &[code, properties] : std::vector<std::pair<cl_int, Properties>>{
           {CL_INVALID_VALUE, {}},
           {CL_INVALID_VALUE, {0}},
           {CL_INVALID_VALUE, {0x7777, 1, 0}},
           {CL_INVALID_VALUE, {equally, 0, 0}},
           {CL_INVALID_VALUE, {equally, 2, equally, 2, 0}},
           {CL_INVALID_VALUE, {byCounts, 0, 0}},
           {CL_INVALID_VALUE, {byDomain, numa | level3, 0}},
           {CL_INVALID_VALUE, {byDomain, CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE, 0}},
           {CL_DEVICE_PARTITION_FAILED, {equally, 24, 0}},
           {CL_INVALID_DEVICE_PARTITION_COUNT, {equally, 25, 0}},
           {CL_INVALID_DEVICE_PARTITION_COUNT, {byCounts, -1, 0, 0}},
           {CL_INVALID_DEVICE_PARTITION_COUNT, {byCounts, 20, 5, 0, 0}}})
    EXPECT_EQ(refusal(root, properties), code) << testing::PrintToString(properties);
  EXPECT_EQ(refusal(root, {equally, 2, 0}, 11), CL_INVALID_VALUE);
}

TEST_F(SubDevices, RunTheirOwnBuildOrElseTheirParents) {
  cl_device_id root = withThreads("4");
  const auto parts = partition(root, {equally, 2, 0});
  const std::array<cl_device_id, 3> all{root, parts[0], parts[1]};
  const Context context(create(clCreateContext, nullptr, 3, all.data(), nullptr, nullptr));
  const char *source = "kernel void k(global T *out) { *out = N; }";
  const Program program(create(clCreateProgramWithSource, context, 1, &source, nullptr));
  const Buffer out(create(clCreateBuffer, context, 0, 4, nullptr));
  const auto build = [&](cl_device_id device, const char *options) {
    check(clBuildProgram(program, 1, &device, options, nullptr, nullptr));
  };
  const auto resultOn = [&](cl_device_id device) {
    const Queue queue(create(clCreateCommandQueueWithProperties, context, device, nullptr));
    const Kernel kernel = Session::makeKernel(program, "k");
    setArguments(kernel, out);
    const size_t one = 1;
    int result =
        clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, nullptr, 0, nullptr, nullptr);
    if (result == CL_SUCCESS)
      check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, 4, &result, 0, nullptr, nullptr));
    return result;
  };
  build(parts[0], "-D T=int -D N=1");
  EXPECT_EQ(resultOn(parts[1]), CL_INVALID_PROGRAM_EXECUTABLE);
  build(root, "-D T=int -D N=2");
  EXPECT_EQ(resultOn(parts[0]), 1);
  EXPECT_EQ(resultOn(parts[1]), 2);
  EXPECT_EQ(info<cl_int>(clGetProgramBuildInfo, program, parts[1], CL_PROGRAM_BUILD_STATUS),
            CL_BUILD_SUCCESS);
  EXPECT_EQ(clGetKernelWorkGroupInfo(Session::makeKernel(program, "k"), nullptr,
                                     CL_KERNEL_WORK_GROUP_SIZE, 0, nullptr, nullptr),
            CL_INVALID_DEVICE);
  build(root, "-D T=float -D N=2");
  EXPECT_EQ(failureOf(clCreateKernel, program, "k"), CL_INVALID_KERNEL_DEFINITION);
}

TEST_F(SubDevices, PrintAtOnceAndLoseNothing) {
  const auto parts = partition(withThreads("4"), {equally, 2, 0});
  const std::array<Session, 2> sessions{Session(parts[0]), Session(parts[1])};
  const std::array lines{std::string(999, 'a'), std::string(999, 'b')};
  testing::internal::CaptureStdout();
  for (const size_t part : {0, 1})
    check(sessions[part].enqueue(
        sessions[part].buildKernel("kernel void k() { printf(\"" + lines[part] + "\\n\"); }"),
        {{5000}}));
  for (const Session &session : sessions) check(clFinish(session.queue));
  std::istringstream text(testing::internal::GetCapturedStdout());
  const std::vector<std::string> printed(std::istream_iterator<std::string>(text), {});
  EXPECT_EQ(printed.size(), 10000U);
  for (const std::string &line : lines) EXPECT_EQ(std::ranges::count(printed, line), 5000);
}

TEST_F(SubDevices, KeepToTheirProcessorsAndEndTheirThreadsWithTheirLastUse) {
  cpu_set_t before, after;
  sched_getaffinity(0, sizeof before, &before);
  // Two threads for each processor, so that a sub-device with a helper has one processor.
  auto parts = partition(withThreads(std::to_string(2 * CPU_COUNT(&before) + 2)), {equally, 2, 0});
  {
    const Session session(parts.front());
    EXPECT_EQ(info<cl_uint>(clGetDeviceInfo, parts.front(), CL_DEVICE_REFERENCE_COUNT), 1U);
    EXPECT_EQ(failureOf(clCreateCommandQueueWithProperties, session.context, parts[1], nullptr),
              CL_INVALID_DEVICE);
    parts.clear();
    const Buffer buffer = session.makeBuffer(counting<int>(1 << 16));
    session.run(session.buildKernel(incrementSource), {{1 << 16}}, buffer);
    EXPECT_EQ(session.read<int>(buffer), counting(1 << 16, 1));
    EXPECT_TRUE(eventually([] {
      const auto masks = masksOf("weft-cpu");
      return masks.size() == 1 && masks.begin()->find_first_of(",-") == std::string::npos;
    }));

    // The thread that runs a launch is there too, for as long as the launch lasts.
    const Kernel waiting = session.buildKernel(
        "kernel void k(global int *n) { atomic_inc(n); while (atomic_or(n, 0) < 2); }");
    std::atomic<int> word = 0;
    check(clSetKernelArgSVMPointer(waiting, 0, &word));
    check(session.enqueue(waiting, {{1}}));
    ASSERT_TRUE(eventually([&] { return word == 1; }));
    EXPECT_TRUE(masksOf("weft-runner").contains(*masksOf("weft-cpu").begin()));
    word = 2;
    check(clFinish(session.queue));

    // So is the one that calls a native kernel.
    cpu_set_t inside{}, *place = &inside;
    const auto readMask = [](void *argument) {
      sched_getaffinity(0, sizeof(cpu_set_t), *static_cast<cpu_set_t **>(argument));
    };
    check(clEnqueueNativeKernel(session.queue, readMask, static_cast<void *>(&place),
                                sizeof(void *), 0, nullptr, nullptr, 0, nullptr, nullptr));
    check(clFinish(session.queue));
    EXPECT_EQ(CPU_COUNT(&inside), 1);
  }
  EXPECT_TRUE(eventually([] { return masksOf("weft-cpu").empty(); }));
  sched_getaffinity(0, sizeof after, &after);
  EXPECT_TRUE(CPU_EQUAL(&before, &after));
}

} // namespace
} // namespace weft::test
