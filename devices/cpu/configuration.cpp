#include "configuration.h"

#include "kernel.h"
#include "weft/driver/targets.h"
#include "weft/support/settings.h"
#include "weft/support/uuid.h"

#include <fmt/ranges.h>

namespace weft::cpu {
namespace {

struct InstructionSet {
  const char *name;
  cl_uint vectorBytes;
  bool hasFma;
};

/// Those that this processor runs, from the least to the best.
std::vector<InstructionSet> instructionSets() {
#if defined(__x86_64__)
  std::vector<InstructionSet> sets{{"sse4.2", 16, false}};
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    sets.push_back({"avx2", 32, true});
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq"))
    sets.push_back({"avx512", 64, true});
  return sets;
#else
  return {{"neon", 16, true}};
#endif
}

InstructionSet chooseInstructionSet(driver::Host &host, Target &target) {
  const std::vector<InstructionSet> sets = instructionSets();
  const std::optional<std::string> wanted = settings::cpuInstructionSet.value();
  if (!wanted) return sets.back();
  std::vector<std::string_view> names;
  for (const InstructionSet &set : sets) {
    if (wanted == set.name) {
      target.architecture = set.name;
      return set;
    }
    names.emplace_back(set.name);
  }
  host.note(fmt::format("{} is '{}', which is ignored; this processor runs: {}",
                        settings::cpuInstructionSet.name, *wanted, fmt::join(names, ", ")));
  return sets.back();
}

/// The maker's PCI vendor id.
cl_uint vendorId(std::string_view vendor) {
  return vendor == "GenuineIntel" ? 0x8086 : vendor == "AuthenticAMD" ? 0x1022 : 0;
}

/// Programs take a GPU of Intel's or AMD's to have that maker's instructions, and CLBlast takes one
/// with `cl_intel_subgroups` to have sub-groups of 8.
void presentAsGpu(driver::Properties &device) {
  device.type = CL_DEVICE_TYPE_GPU;
  device.vendor = "Weft";
  device.vendorId = 0;
  device.target.hasIntelSubGroups = false;
}

} // namespace

driver::Properties describeDevice(const Machine &machine, driver::Host &host) {
  driver::Properties device;
  device.target = cpuTarget();
  device.toleratesMisalignment = device.checksKernels = true;
  const InstructionSet instructions = chooseInstructionSet(host, device.target);
  device.type = CL_DEVICE_TYPE_CPU;
  device.name = machine.model;
  device.vendor = machine.vendor;
  device.vendorId = vendorId(machine.vendor);
  device.uuid = uuidFor(machine.vendor + ' ' + machine.model);
  device.sharesHostMemory = true;
  device.svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
               CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS;

  device.computeUnits = settings::cpuThreads.value().value_or(machine.processors);
  device.partitions = true;
  device.affinityDomains = Units{machine.allowed, 0, device.computeUnits}.affinityDomains();
  device.clockMegahertz = machine.megahertz;
  device.vectorBytes = instructions.vectorBytes;
  device.maxGroupItems = Kernel::groupItemLimit;
  device.maxGroupSize.fill(Kernel::groupItemLimit);
  device.groupSizeMultiple = instructions.vectorBytes / sizeof(cl_float);
  constexpr cl_device_fp_config ieee = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
  device.halfConfig = ieee;
  device.singleConfig =
      ieee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT | (instructions.hasFma ? CL_FP_FMA : 0);
  device.doubleConfig = ieee | CL_FP_FMA | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF;

  device.globalBytes = machine.memoryBytes;
  device.maxAllocationBytes = machine.memoryBytes / 2;
  device.cacheBytes = machine.cacheBytes;
  device.cacheLineBytes = machine.cacheLineBytes;
  device.localBytes = 512 << 10;
  device.maxArgumentBytes = 4096;
  if (settings::cpuAsGpu.isOn()) presentAsGpu(device);
  return device;
}

driver::Properties describePart(driver::Properties parent, const Units &units) {
  parent.uuid =
      uuidFor(fmt::format("{} {} {}+{}", parent.vendor, parent.name, units.first, units.count));
  parent.computeUnits = units.count;
  parent.affinityDomains = units.affinityDomains();
  return parent;
}

} // namespace weft::cpu
