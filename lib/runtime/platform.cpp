#include "runtime/platform.h"

#include "runtime/constant_names.h"
#include "runtime/log.h"
#include "runtime/nvidia_opencl.h"
#include "runtime/plugins.h"
#include "runtime/timeline.h"
#include "runtime/verification/report.h"
#include "weft/support/diagnostics.h"
#include "weft/support/floating_point.h"
#include "weft/support/settings.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace weft {
namespace {

// Made at load time: a forked child could inherit the lock of a static that is made at first use.
Platform &platform = *new Platform;

} // namespace

Platform &Platform::instance() { return platform; }

bool Platform::staysUnlisted() {
  if (!isInstallableClientDriver() || settings::devices.value() || !wouldDisplaceNvidiaOpenCl())
    return false;
  log(LogLevel::Error, fmt::format("no platform: this ICD loader would list Weft before NVIDIA's "
                                   "OpenCL; set {} or use 'weft run' to get it",
                                   settings::devices.name));
  return true;
}

const std::vector<Device *> &Platform::devices() {
  std::call_once(found_, [this] {
    findDevices();
    hasFound_ = true;
  });
  return selected_;
}

Target Platform::commonFeatures() const {
  Target common;
  if (!hasFound_) return common;
  for (const Device *device : selected_) {
    common.hasImages &= device->properties().target.hasImages;
    common.hasDoubles &= device->properties().target.hasDoubles;
  }
  return common;
}

std::vector<Device *> Platform::devicesOfType(cl_device_type type) {
  std::vector<Device *> matches;
  for (Device *device : devices())
    if ((type & device->properties().type) ||
        ((type & CL_DEVICE_TYPE_DEFAULT) && device == selected_.front()))
      matches.push_back(device);
  return matches;
}

std::vector<Device *> Platform::devices(cl_device_type type) {
  if (std::vector<Device *> matches = devicesOfType(type); !matches.empty()) return matches;
  if (selected_.empty()) throw Error(CL_DEVICE_NOT_FOUND, "Weft has no device");
  const bool cpuCouldServe = type & CL_DEVICE_TYPE_GPU;
  throw Error(
      CL_DEVICE_NOT_FOUND, "Weft has no device of type {}{}", namesOf("CL_DEVICE_TYPE_", type),
      cpuCouldServe ? fmt::format("; {}=1 offers the CPU as one", settings::cpuAsGpu.name) : "");
}

const std::string &Platform::notes() {
  devices();
  return notes_;
}

void Platform::findDevices() {
  const ForkGate::Pass pass = holdBackFork();
  const DefaultFloatingPoint floatingPoint;
  for (const std::string &sentence : settings::refusals()) note(sentence);

  const std::vector<std::string> drivers = installedDrivers();
  if (drivers.empty()) note("there is no driver in lib/weft/drivers beside Weft's library");
  const std::optional<std::vector<std::string>> wanted = settings::devices.value();
  for (const std::string &selector : wanted ? *wanted : defaultDrivers(drivers))
    select(selector, drivers);
  if (verification::isOn() && std::ranges::count(drivers, "cpu"))
    for (const Ref<Device> &cpu : devicesOf("cpu")) reference_ = cpu.get();

  if (!readsSpirv())
    notes_ += fmt::format("no SPIR-V, and so OpenCL 3.0: lib/weft/{} is not installed; building it "
                          "needs SPIRV-LLVM-Translator 22\n",
                          spirv::helperProgram);
  for (const Device *device : selected_)
    inform(fmt::format("{} is {}, with {} compute units", device->selector(),
                       device->properties().name, device->properties().computeUnits));
}

std::vector<std::string> Platform::defaultDrivers(std::vector<std::string> drivers) {
  const std::optional<std::string> other =
      isInstallableClientDriver() ? findNvidiaOpenCl() : std::nullopt;
  if (other && std::erase(drivers, "cuda"))
    noteAbsence(
        fmt::format("no cuda device: the cards are left to NVIDIA's OpenCL ({}); {}=cuda,cpu or "
                    "'weft run' offers them",
                    *other, settings::devices.name));
  return drivers;
}

void Platform::select(const std::string &selector, const std::vector<std::string> &drivers) {
  const std::string driverName = selector.substr(0, selector.find(':'));
  if (!std::ranges::binary_search(drivers, driverName))
    return note(fmt::format("{} names the unknown device '{}'; the valid names are: {}",
                            settings::devices.inForce()->variable, selector,
                            fmt::join(drivers, ", ")));

  std::vector<std::string> valid{driverName};
  for (const Ref<Device> &device : devicesOf(driverName)) {
    valid.push_back(device->selector());
    if ((selector == driverName || selector == device->selector()) &&
        std::ranges::count(selected_, device.get()) == 0)
      selected_.push_back(device.get());
  }
  if (std::ranges::count(valid, selector) == 0)
    note(fmt::format("{} names the unknown device '{}'; the valid names for that driver are: {}",
                     settings::devices.inForce()->variable, selector, fmt::join(valid, ", ")));
}

const std::vector<Ref<Device>> &Platform::devicesOf(const std::string &driverName) {
  const auto [entry, isNew] = byDriver_.try_emplace(driverName);
  std::vector<Ref<Device>> &devices = entry->second;
  if (!isNew) return devices;
  try {
    std::vector<std::unique_ptr<driver::Device>> found;
    loadDriver(driverName)(*this, found);
    for (auto &device : found)
      devices.push_back(
          make<Device>(fmt::format("{}:{}", driverName, devices.size()), std::move(device)));
  } catch (const std::bad_alloc &) {
    byDriver_.erase(entry); // The next call tries again.
    throw;
  } catch (const std::exception &error) {
    noteAbsence(fmt::format("no {} device: {}", driverName, error.what()));
  }
  return devices;
}

const Compiler &Platform::compiler() { return weft::compiler(); }

void Platform::note(std::string_view sentence) {
  log(LogLevel::Error, sentence);
  notes_.append(sentence).push_back('\n');
}

void Platform::noteAbsence(std::string_view sentence) {
  log(settings::devices.value() ? LogLevel::Error : LogLevel::Info, sentence);
  notes_.append(sentence).push_back('\n');
}

void Platform::inform(std::string_view sentence) { log(LogLevel::Info, sentence); }

void Platform::remark(std::string_view sentence) {
  inform(sentence);
  if (timeline::isOn()) timeline::addRemark(sentence);
  if (settings::explain.value() == settings::Explain::AtLaunch)
    printDiagnostics(stderr, fmt::format("remark: {}\n", sentence));
}

} // namespace weft
