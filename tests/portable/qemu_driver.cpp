// A driver for tests, never installed: an AArch64 CPU on any machine. It plans launches as the CPU
// driver does, and so asks for the same variants of the code.

#include "cpu/configuration.h"
#include "cpu/launch_plan.h"
#include "emulator.h"

#include <algorithm>
#include <cstring>
#include <deque>

namespace weft::test {
namespace {

constexpr size_t groupItemLimit = 4096;

struct PreparedLaunch final : driver::PreparedLaunch {
  struct Part {
    const MemoryFile *program = nullptr;
    Emulator::Launch launch;
  };
  std::array<Part, 2> parts; ///< The whole groups, and those at the edges that need other code.
};

class Kernel final : public driver::Kernel {
public:
  Kernel(Emulator &emulator, const Module &module, const KernelInfo &info)
      : emulator_(emulator), module_(module), info_(info), planner_(info, 1) {}

  size_t maxGroupItems() const override { return groupItemLimit; }
  Size3 suggestLocalSize(const driver::Launch &launch) const override {
    return planner_.chooseLocalSize(launch.globalSize);
  }

  std::unique_ptr<driver::PreparedLaunch> prepare(const driver::Launch &launch) override {
    const std::lock_guard lock(mutex_);
    const cpu::LaunchPlan plan = planner_.plan(launch);
    const MemoryFile &program = programFor(plan.variant);
    const Size3 localSize = plan.localSize
                                ? *plan.localSize
                                : planner_.chooseTile(launch.globalSize, launch.localSize,
                                                      plan.variant, emulator_.run(program, {}));
    cpu::LaunchRange range{.dimensions = launch.dimensions, .variables = launch.variables};
    uint64_t groups = 1;
    for (size_t axis = 0; axis < 3; ++axis) {
      range.globalOffset[axis] = launch.globalOffset[axis];
      range.globalSize[axis] = launch.globalSize[axis];
      range.localSize[axis] = localSize[axis];
      groups *= range.groupCount[axis] = (launch.globalSize[axis] - 1) / localSize[axis] + 1;
    }

    auto prepared = std::make_unique<PreparedLaunch>();
    prepared->parts.fill({&program, {{}, range, launch.localArgumentBytes}});
    const std::optional<Variant> edges = cpu::edgeVariant(plan, launch.globalSize);
    if (edges) prepared->parts[1].program = &programFor(*edges);
    for (uint64_t first = 0; first < groups;) {
      const cpu::GroupRun run = edges ? cpu::runFrom(first, range) : cpu::GroupRun{groups, false};
      std::vector<uint64_t> &runs = prepared->parts[run.atEdge].launch.runs;
      runs.insert(runs.end(), {first, std::min(run.end, groups)});
      first = run.end;
    }
    return prepared;
  }

private:
  const MemoryFile &programFor(const Variant &variant) {
    for (const auto &[known, program] : programs_)
      if (known == variant) return *program;
    return *programs_.emplace_back(variant, Emulator::link(module_.generate(info_, variant)))
                .second;
  }

  Emulator &emulator_;
  const Module &module_;
  const KernelInfo &info_;
  std::mutex mutex_;
  cpu::LaunchPlanner planner_;
  std::vector<std::pair<Variant, std::unique_ptr<MemoryFile>>> programs_;
};

struct Executable final : driver::Executable {
  driver::Kernel &kernel(size_t index) override { return kernels[index]; }

  std::shared_ptr<const Module> module;
  std::deque<Kernel> kernels;
};

class Stream final : public driver::Stream {
public:
  explicit Stream(Emulator &emulator) : emulator_(emulator) {}

  void launch(const driver::PreparedLaunch &prepared, std::span<const std::byte> arguments,
              driver::Address printfBuffer) override {
    for (auto [program, launch] : static_cast<const PreparedLaunch &>(prepared).parts) {
      launch.arguments = arguments;
      launch.range.printfBuffer = reinterpret_cast<void *>(printfBuffer);
      if (!launch.runs.empty()) emulator_.run(*program, launch);
    }
  }

  void copy(const driver::Copy &copy) override {
    for (size_t z = 0; z < copy.extent[2]; ++z)
      for (size_t y = 0; y < copy.extent[1]; ++y) {
        const auto row = [&](const driver::Copy::Side &side) {
          return reinterpret_cast<void *>(side.address + z * side.slicePitch + y * side.rowPitch);
        };
        std::memcpy(row(copy.to), row(copy.from), copy.extent[0]);
      }
  }

  void fill(driver::Address start, size_t bytes, std::span<const std::byte> pattern) override {
    for (size_t done = 0; done < bytes; done += pattern.size())
      std::ranges::copy(pattern, reinterpret_cast<std::byte *>(start + done));
  }

private:
  Emulator &emulator_;
};

class Device final : public driver::Device {
public:
  explicit Device(driver::Host &host) : properties_(cpu::describeDevice(cpu::Machine(), host)) {
    properties_.name = "AArch64 under qemu-user";
    properties_.target.architecture = "neon";
    properties_.vectorBytes = 16;
    properties_.groupSizeMultiple = 4;
    properties_.singleConfig |= CL_FP_FMA;
    properties_.computeUnits = 1;
    properties_.partitions = false;
    properties_.affinityDomains = 0;
    properties_.sharesHostMemory = false;
    properties_.svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    properties_.maxAllocationBytes = 1 << 30;
  }

  const driver::Properties &properties() const override { return properties_; }

  std::unique_ptr<driver::Memory> allocate(size_t bytes, driver::Placement,
                                           driver::Recipient) override {
    return emulator_.allocate(bytes);
  }

  std::unique_ptr<driver::Executable> load(std::shared_ptr<const Module> module) override {
    auto executable = std::make_unique<Executable>();
    executable->module = module;
    for (const KernelInfo &info : module->kernels())
      executable->kernels.emplace_back(emulator_, *module, info);
    return executable;
  }

  std::unique_ptr<driver::Stream> openStream() override {
    return std::make_unique<Stream>(emulator_);
  }

private:
  driver::Properties properties_;
  Emulator emulator_;
};

} // namespace

extern "C" [[gnu::visibility("default")]] void
weftFindDevices(driver::Host &host, std::vector<std::unique_ptr<driver::Device>> &found) {
  found.push_back(std::make_unique<Device>(host));
}

} // namespace weft::test
