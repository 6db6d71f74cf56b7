// The process in which `weft bench` takes one measurement. It writes lines of "key value" to
// REPORT.
//
//   weft-measure REPORT LIBRARY DEVICES identify
//   weft-measure REPORT LIBRARY DEVICES launch MILLISECONDS
//   weft-measure REPORT LIBRARY DEVICES host SIZE MILLISECONDS
//   weft-measure REPORT LIBRARY DEVICES time CASE SIZE OUTPUT MILLISECONDS
//   weft-measure REPORT LIBRARY DEVICES reference CASE SIZE OUTPUT
//
// DEVICES is a value for WEFT_DEVICES, or empty.
//
// OpenCL objects are not released, as they all live until the process ends.

#include "bench/case.h"
#include "bench/host_patterns.h"
#include "common/icd.h"
#include "common/system.h"
#include "weft/support/settings.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <functional>
#include <thread>

namespace weft::tools {
namespace {

using Range = std::vector<size_t>;
using Action = std::function<void()>;

double millisecondsOf(const Action &action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

/// The median time of `action`, repeated for `budget` milliseconds and at least three times.
double medianOf(double budget, const Action &action, const Action &prepare = [] {}) {
  std::vector<double> times;
  while (budget > 0 || times.size() < 3) {
    budget -= millisecondsOf(prepare);
    budget -= times.emplace_back(millisecondsOf(action));
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

cl_device_id firstDevice(const Platform &platform) {
  const std::vector<cl_device_id> devices = platform.devices();
  if (devices.empty()) throw Failure("{} has no device", platform.text(CL_PLATFORM_NAME));
  return devices[0];
}

class Session {
public:
  explicit Session(const Platform &platform) : cl_(platform.api()), device_(firstDevice(platform)) {
    context_ =
        create("clCreateContext", cl_.clCreateContext, nullptr, 1, &device_, explain, nullptr);
    queue_ = create("clCreateCommandQueue", cl_.clCreateCommandQueue, context_, device_, 0);
  }

  cl_kernel build(const std::string &source, const std::string &options) const {
    const char *text = source.c_str();
    cl_program program = create("clCreateProgramWithSource", cl_.clCreateProgramWithSource,
                                context_, 1, &text, nullptr);
    if (cl_.clBuildProgram(program, 1, &device_, options.c_str(), nullptr, nullptr) != CL_SUCCESS)
      throw Failure("the build failed:\n{}", Platform::textOf(cl_.clGetProgramBuildInfo, program,
                                                              device_, CL_PROGRAM_BUILD_LOG));
    return create("clCreateKernel for 'run'", cl_.clCreateKernel, program, "run");
  }

  cl_mem makeBuffer(const std::string &contents) const {
    cl_mem buffer = create("clCreateBuffer", cl_.clCreateBuffer, context_, CL_MEM_READ_WRITE,
                           contents.size(), nullptr);
    write(buffer, contents);
    return buffer;
  }
  void write(cl_mem buffer, const std::string &contents) const {
    check(cl_.clEnqueueWriteBuffer(queue_, buffer, CL_TRUE, 0, contents.size(), contents.data(), 0,
                                   nullptr, nullptr),
          "clEnqueueWriteBuffer");
  }
  std::string read(cl_mem buffer, size_t size) const {
    std::string contents(size, '\0');
    check(cl_.clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, size, contents.data(), 0, nullptr,
                                  nullptr),
          "clEnqueueReadBuffer");
    return contents;
  }

  /// The same three for an argument of a case, which may be an image.
  cl_mem makeObject(const CaseArgument &argument, const std::string &contents) const {
    if (!argument.image) return makeBuffer(contents);
    const auto &[format, region] = *argument.image;
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, region[0], region[1]};
    cl_mem image = create("clCreateImage", cl_.clCreateImage, context_, CL_MEM_READ_WRITE, &format,
                          &shape, nullptr);
    write(argument, image, contents);
    return image;
  }
  void write(const CaseArgument &argument, cl_mem object, const std::string &contents) const {
    if (!argument.image) return write(object, contents);
    check(cl_.clEnqueueWriteImage(queue_, object, CL_TRUE, origin, argument.image->region.data(), 0,
                                  0, contents.data(), 0, nullptr, nullptr),
          "clEnqueueWriteImage");
  }
  std::string read(const CaseArgument &argument, cl_mem object) const {
    if (!argument.image) return read(object, argument.bytes());
    std::string contents(argument.bytes(), '\0');
    check(cl_.clEnqueueReadImage(queue_, object, CL_TRUE, origin, argument.image->region.data(), 0,
                                 0, contents.data(), 0, nullptr, nullptr),
          "clEnqueueReadImage");
    return contents;
  }

  void setArgument(cl_kernel kernel, cl_uint index, size_t size, const void *value) const {
    check(cl_.clSetKernelArg(kernel, index, size, value), "clSetKernelArg");
  }
  /// Launches a kernel a number of times, and waits.
  void run(cl_kernel kernel, const Range &global, const Range &local, int times = 1) const {
    for (; times > 0; --times)
      check(cl_.clEnqueueNDRangeKernel(queue_, kernel, global.size(), nullptr, global.data(),
                                       local.empty() ? nullptr : local.data(), 0, nullptr, nullptr),
            "clEnqueueNDRangeKernel");
    check(cl_.clFinish(queue_), "clFinish");
  }

private:
  static constexpr size_t origin[3]{};

  static void explain(const char *sentence, const void *, size_t, void *) {
    std::fprintf(stderr, "%s\n", sentence);
  }

  const cl_icd_dispatch &cl_;
  cl_device_id device_;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
};

/// A runtime that has built and run a tiny kernel, and so has started its compiler and threads.
struct WarmSession : Session {
  explicit WarmSession(const Platform &platform) : Session(platform) {
    setArgument(kernel, 0, sizeof(cl_mem), &counters);
    run(kernel, group, group);
  }

  Range group{64}, manyGroups{16384};
  cl_kernel kernel = build("kernel void run(global int *c) { ++c[get_global_id(0)]; }", "");
  cl_mem counters = makeBuffer(std::string(manyGroups[0] * sizeof(cl_int), '\0'));
};

std::string identify(const Platform &platform) {
  return fmt::format("platform {}\nversion {}\ndevice {}\n", platform.text(CL_PLATFORM_NAME),
                     platform.text(CL_PLATFORM_VERSION),
                     platform.text(firstDevice(platform), CL_DEVICE_NAME));
}

std::string measureLaunches(const std::string &library, double budget) {
  std::optional<WarmSession> warm;
  std::string report =
      fmt::format("first_result_ms {}\n", millisecondsOf([&] { warm.emplace(Platform(library)); }));
  const auto add = [&](const char *key, int commands, const Action &action) {
    report += fmt::format("{} {}\n", key, medianOf(budget, action) * 1000 / commands);
  };
  const auto addLaunch = [&](const char *key, const Range &global, int times) {
    add(key, times, [&] { warm->run(warm->kernel, global, warm->group, times); });
  };
  addLaunch("round_trip_us", warm->group, 1);
  addLaunch("round_trip_16k_us", warm->manyGroups, 1);
  addLaunch("batched_launch_us", warm->group, 1000);
  add("read_word_us", 1, [&] { warm->read(warm->counters, sizeof(cl_int)); });
  return report;
}

std::string measureHost(const Platform &platform, size_t largestBytes, double budget) {
  HostBench bench(platform.api(), firstDevice(platform), largestBytes);
  std::string report;
  for (const HostPattern &pattern : hostPatterns(largestBytes)) {
    pattern.run(bench);
    report += fmt::format("{}_us {}\n", pattern.key,
                          medianOf(budget, [&] { pattern.run(bench); }) * 1000 / pattern.repeats);
  }
  return report;
}

/// A runtime may go on generating better code after the first result.
void awaitIdleRuntime() {
  using namespace std::chrono_literals;
  for (int turn = 0; turn < 6000; ++turn) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(10ms);
    if (std::clock() - before < CLOCKS_PER_SEC / 500) return;
  }
}

/// Saves the outputs of the first run. With no `budget`, that is the only run.
std::string measureCase(const Platform &platform, const Case &work, const std::string &outputFile,
                        std::optional<double> budget) {
  const WarmSession session(platform);
  const std::vector<CaseArgument> &arguments = work.arguments;
  std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed): every runtime gets the same
  std::vector<std::string> contents;
  std::vector<cl_mem> buffers;
  for (const CaseArgument &argument : arguments) {
    contents.push_back(argument.generate(random));
    buffers.push_back(argument.role < CaseArgument::Scratch
                          ? session.makeObject(argument, contents.back())
                          : nullptr);
  }

  // Some runtimes generate code at the first launch, so a build lasts until the first result.
  cl_kernel kernel = nullptr;
  const auto run = [&] { session.run(kernel, work.global, work.local); };
  const double firstResult = millisecondsOf([&] {
    kernel = session.build(work.source, work.options);
    for (cl_uint i = 0; i < arguments.size(); ++i) {
      const void *value = arguments[i].role == CaseArgument::Value ? contents[i].data() : nullptr;
      if (buffers[i])
        session.setArgument(kernel, i, sizeof(cl_mem), &buffers[i]);
      else
        session.setArgument(kernel, i, contents[i].size(), value);
    }
    run();
  });

  std::string outputs;
  for (size_t i = 0; i < arguments.size(); ++i)
    if (arguments[i].isOutput()) outputs += session.read(arguments[i], buffers[i]);
  if (budget) awaitIdleRuntime();
  const double runTime = !budget ? 0 : medianOf(*budget, run, [&] {
    for (size_t i = 0; i < arguments.size(); ++i)
      if (arguments[i].role == CaseArgument::InOut)
        session.write(arguments[i], buffers[i], contents[i]);
  });
  writeFile(outputFile, outputs);
  return fmt::format("run_ms {}\nbuild_ms {}\n", runTime, std::max(firstResult - runTime, 0.0));
}

std::string measure(const std::vector<std::string> &words) {
  const std::string &library = words[2], &devices = words[3], &job = words[4];
  if (!devices.empty()) setenv(settings::devices.name, devices.c_str(), 1);
  if (job == "identify") return identify(Platform(library));
  if (job == "launch") return measureLaunches(library, std::stod(words.at(5)));
  if (job == "host")
    return measureHost(Platform(library), largestTransfer(words.at(5)), std::stod(words.at(6)));
  Case work(words.at(5), words.at(6));
  if (job == "time")
    return measureCase(Platform(library), work, words.at(7), std::stod(words.at(8)));
  work.options += " -cl-opt-disable";
  return measureCase(Platform(library), work, words.at(7), std::nullopt);
}

} // namespace
} // namespace weft::tools

int main(int argc, char **argv) try {
  using namespace weft::tools;
  if (argc < 5) throw Failure("weft-measure is a part of 'weft bench'");
  writeFile(argv[1], measure({argv, argv + argc}));
  return Success;
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return weft::tools::Failed;
}
