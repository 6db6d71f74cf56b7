// What Weft leaves alone in its host, what it does without, and how it forks and exits.

#include "robustness.h"

#include <sys/mount.h>

#include <cfenv>
#include <clocale>
#include <csignal>
#include <cstring>
#include <sstream>

namespace weft::test {
namespace {

/// What a library might change for the whole process or for its caller's thread, as text.
std::string hostState() {
  std::ostringstream state;
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  for (int number = 1; number < SIGRTMIN - 2; ++number) { // The C library has two of its own.
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    state << number << ':' << reinterpret_cast<void *>(action.sa_handler) << ',' << action.sa_flags
          << ',' << sigismember(&blocked, number) << ' ';
  }
  stack_t alternate{};
  sigaltstack(nullptr, &alternate);
  cpu_set_t processors;
  sched_getaffinity(0, sizeof processors, &processors);
  state << alternate.ss_sp << ' ' << CPU_COUNT(&processors) << ' ' << std::fegetround() << ' '
        << std::fetestexcept(FE_ALL_EXCEPT) << ' ' << fegetexcept() << ' '
        << std::setlocale(LC_ALL, nullptr) << ' '
        << reinterpret_cast<void *>(std::get_new_handler()) << ' '
        << std::filesystem::current_path();
#if defined(__x86_64__)
  state << ' ' << __builtin_ia32_stmxcsr();
#endif
  return state.str();
}

TEST(Host, KeepsItsSignalsFloatingPointStateAndRandomNumbers) {
  inNewProcess([] {
    std::signal(SIGUSR1, [](int) {});
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &own, nullptr);
    std::fesetround(FE_TOWARDZERO);
    srandom(1);
    const long first = random();
    srandom(1);

    const std::string before = hostState();
    const Session session(cpu());
    EXPECT_TRUE(adds(session, 1));
    EXPECT_THROW(session.buildProgram("kernel void k() { oops }"), std::runtime_error);
    session.run(session.buildKernel("kernel void k(global int *n) { n[0] = 1 / n[0]; }"), {{1}},
                session.makeBuffer(std::vector{0}));
    EXPECT_EQ(hostState(), before);
    EXPECT_EQ(random(), first);
  });
}

TEST(Host, HasNoSayInHowKernelsRoundWhenTheyAreBuiltOrRun) {
  inNewProcess([] {
    std::fesetround(FE_UPWARD);
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040); // Subnormals count as zero.
#endif
    const Session session(cpu());
    const Buffer out = session.allocate(3 * sizeof(float) << 16);
    session.run(session.buildKernel("kernel void k(global float *out, float tiny, float least) {"
                                    "  float one = 1;"
                                    "  vstore3((float3)(one + 0x1p-30f, one + tiny, least / 2),"
                                    "          get_global_id(0), out); }"),
                {{1 << 16}}, out, 0x1p-30F, 0x1p-126F);
    std::vector<uint32_t> expected;
    for (int i = 0; i < 1 << 16; ++i)
      expected.insert(expected.end(), {0x3f80'0000, 0x3f80'0000, 0x0040'0000});
    EXPECT_TRUE(session.read<uint32_t>(out) == expected);
  });
}

TEST(Host, NeedsNoEnvironmentNoWritableFolderAndNoChildren) {
  inNewProcess([] {
    std::signal(SIGCHLD, SIG_IGN);
    clearenv();
    std::filesystem::current_path("/proc");
    const LoweredLimit noWrites(RLIMIT_FSIZE, 0); // Any would kill the process.
    EXPECT_TRUE(adds(Session(cpu()), 1));
  });
}

/// The limits are files that the test puts over the real ones, in a mount namespace of its own.
TEST(Host, InACgroupIsOfferedOnlyItsShare) {
  const auto mountLimits = [] {
    const std::string user = std::to_string(geteuid()), group = std::to_string(getegid());
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) return false;
    std::ofstream("/proc/self/setgroups") << "deny";
    std::ofstream("/proc/self/uid_map") << "0 " + user + " 1";
    std::ofstream("/proc/self/gid_map") << "0 " + group + " 1";
    if (mount("none", "/sys/fs/cgroup", "tmpfs", 0, nullptr) != 0) return false;
    std::ofstream("/sys/fs/cgroup/cpu.max") << "50000 100000\n";
    std::ofstream("/sys/fs/cgroup/memory.max") << (1 << 30) << '\n';
    std::ofstream("/sys/fs/cgroup/membership") << "0::/job/step\n";
    return mount("/sys/fs/cgroup/membership", "/proc/self/cgroup", nullptr, MS_BIND, nullptr) == 0;
  };
  if (statusOfChild(mountLimits) != 0) GTEST_SKIP() << "this system allows no private mounts";
  inNewProcess([&] {
    ASSERT_TRUE(mountLimits());
    EXPECT_EQ(info<cl_uint>(clGetDeviceInfo, cpu(), CL_DEVICE_MAX_COMPUTE_UNITS), 1U);
    EXPECT_EQ(info<cl_ulong>(clGetDeviceInfo, cpu(), CL_DEVICE_GLOBAL_MEM_SIZE), 1U << 30);
    EXPECT_EQ(info<cl_ulong>(clGetDeviceInfo, cpu(), CL_DEVICE_MAX_MEM_ALLOC_SIZE), 1U << 29);
    EXPECT_TRUE(adds(Session(cpu()), 1));
  });
}

/// Starts `body` on a thread, and cancels it once it is under way.
void cancelDuring(std::function<void()> body) {
  const auto run = [](void *function) -> void * {
    (*static_cast<std::function<void()> *>(function))();
    return nullptr;
  };
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, nullptr, run, &body), 0);
  linger();
  pthread_cancel(thread);
  pthread_join(thread, nullptr);
}

TEST(Host, MayCancelAThreadThatBuildsOrWaits) {
  if (isSanitized) GTEST_SKIP() << "the sanitizers lose track of a cancelled thread's stack";
  const Session session(cpu());
  std::string source = "kernel void k(global float *x) {";
  for (int i = 0; i < 10'000; ++i) source += "x[1] = x[0] * x[2] + 1;\n";
  const Program program = session.makeProgram(source + "}");
  cancelDuring([&] { clBuildProgram(program, 0, nullptr, "", nullptr, nullptr); });
  EXPECT_NO_THROW(Session::makeKernel(program, "k"));

  const Event gate(create(clCreateUserEvent, session.context));
  const Event stored = store(session.queue, session.allocate(4), 1, {gate});
  cancelDuring([&] { clFinish(session.queue); });
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_TRUE(eventually([&] { return statusOf(stored) == CL_COMPLETE; }));
}

TEST(Host, MayReleaseAProgramInTheCallbackOfItsBuild) {
  const Session session(cpu());
  const char *source = "oops";
  cl_program program = create(clCreateProgramWithSource, session.context, 1, &source, nullptr);
  const auto release = [](cl_program built, void *) { clReleaseProgram(built); };
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", release, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_TRUE(contains(session.lastMessage(), "'oops'"));
}

TEST(Host, MayForkWhileOtherThreadsStartWeftAndBuild) {
  if (isSanitized) GTEST_SKIP() << "a child may inherit the sanitizer's own locks";
  inNewProcess([] {
    const std::jthread builder([](const std::stop_token &stop) {
      for (int amount = 100; !stop.stop_requested(); ++amount)
        EXPECT_TRUE(adds(Session(cpu()), amount));
    });
    // Children pile up, so that the forks fall all over the first build, which has most locks.
    std::vector<pid_t> children;
    for (int amount = 0; amount < 12; ++amount) {
      if (children.emplace_back(fork()) == 0) {
        alarm(60);
        _exit(!adds(Session(cpu()), amount));
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    for (const pid_t child : children) {
      int status = -1;
      waitpid(child, &status, 0);
      EXPECT_EQ(status, 0);
    }
  });
}

TEST(Host, MayExitWhileOtherThreadsBuildAndLaunch) {
  inNewProcess([] {
    setenv("WEFT_CACHE_SIZE", "0", 1); // `exit` removes the folder.
    static std::atomic<int> builds = 0;
    // The last of all handlers. The threads go on for two builds each after every other has run.
    std::atexit([] {
      if (!eventually([before = builds.load()] { return builds >= before + 4; })) _exit(1);
    });
    for (const int first : {0, 1 << 20})
      std::thread([first] {
        const Session session(cpu());
        for (int amount = first;; ++amount, ++builds)
          if (!adds(session, amount)) _exit(1);
      }).detach();
    EXPECT_TRUE(eventually([] { return builds > 1; }));
  });
}

TEST(Host, DoesNotWaitAtExitForALongBuild) {
  inNewProcess([] {
    static std::atomic<bool> isBuilt = false;
    std::atexit([] {
      if (isBuilt) _exit(1);
    });
    std::string source = "kernel void k(global float *x) {";
    for (int i = 0; i < 500'000; ++i) source += "x[1] = sin(x[0]) * x[2] + 1;\n";
    static const Session &session = *new Session(cpu());
    static const Program &kept = *new Program(session.makeProgram(source + "}"));
    cl_program program = kept;
    std::thread([program] {
      clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
      isBuilt = true;
    }).detach();
    EXPECT_TRUE(eventually([&] {
      return info<cl_build_status>(clGetProgramBuildInfo, program, session.device,
                                   CL_PROGRAM_BUILD_STATUS) == CL_BUILD_IN_PROGRESS;
    }));
    for (int i = 0; i < 3; ++i) linger();
  });
}

TEST(Host, ThatHasNoRoomGetsErrorCodesAndLaterItsResults) {
  if (isSanitized) GTEST_SKIP() << "the sanitizer needs unlimited addresses";
  inNewProcess([] {
    cl_device_id device = cpu();
    const Context context(create(clCreateContext, nullptr, 1, &device, nullptr, nullptr));
    const auto withRoomFor = [](size_t megabytes) {
      return LoweredLimit(RLIMIT_AS, processBytes("VmSize") + (megabytes << 20));
    };
    {
      const LoweredLimit limit = withRoomFor(16); // Less than the stack of a thread.
      EXPECT_EQ(failureOf(clCreateCommandQueueWithProperties, context, device, nullptr),
                CL_OUT_OF_RESOURCES);
      EXPECT_EQ(failureOf(clCreateBuffer, context, 0, size_t{64} << 20, nullptr),
                CL_MEM_OBJECT_ALLOCATION_FAILURE);
      EXPECT_EQ(clSVMAlloc(context, 0, size_t{64} << 20, 0), nullptr);
    }

    const Session session(device);
    const Kernel large = session.buildKernel(
        "kernel void k(global int *n) { char own[20 << 20]; own[n[0]] = 1; n[0] = own[n[1]]; }");
    const Buffer zeros = session.makeBuffer(std::vector{0, 0});
    session.run(large, {{1}}, zeros);
    const Program program = session.makeProgram(incrementSource);
    const Event gate(create(clCreateUserEvent, session.context));
    {
      const LoweredLimit limit = withRoomFor(16);
      EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_OUT_OF_HOST_MEMORY);
      EXPECT_EQ(clSetEventCallback(
                    gate, CL_COMPLETE, [](cl_event, cl_int, void *) {}, nullptr),
                CL_OUT_OF_RESOURCES);
      check(session.enqueue(large, {{1}}));
      EXPECT_EQ(clFinish(session.queue), CL_OUT_OF_RESOURCES);
      const Event polled = store(session.queue, zeros, 1);
      EXPECT_TRUE(eventually([&] { return statusOf(polled) == CL_COMPLETE; }));
    }
    check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    EXPECT_TRUE(adds(session, 1));
  });
}

} // namespace
} // namespace weft::test
