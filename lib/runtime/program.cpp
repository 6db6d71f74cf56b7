#include "runtime/program.h"

#include "runtime/plugins.h"
#include "runtime/timeline.h"
#include "runtime/verification/report.h"
#include "weft/support/floating_point.h"
#include "weft/support/settings.h"

namespace weft {
namespace {

/// What build logs call the application's source.
constexpr const char *sourceName = "program.cl";

std::string withAddedOptions(const std::string &options) {
  const ForkGate::Pass pass = holdBackFork();
  // Never destroyed, since the application's exit handlers may still build.
  static const std::string &added = *new std::string(settings::buildOptions.value().value_or(""));
  return added.empty() ? options : options + ' ' + added;
}

/// Compiles for one device into `build`, and returns the status of the OpenCL call.
cl_int buildFor(const Device &device, const std::function<BuildResult(const Device &)> &step,
                Program::Build &build) noexcept try {
  const DefaultFloatingPoint floatingPoint;
  try {
    const cl_ulong started = nanoseconds();
    BuildResult result = step(device);
    if (timeline::isOn()) timeline::addBuild(device, result, started);
    build.log = std::move(result.log);
    if (result.module && result.module->type() == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
      if (const VariableBlock *block = result.module->variables())
        build.variables = std::make_shared<Variables>(device, *block);
      std::shared_ptr<driver::Executable> executable = device.driver().load(result.module);
      build.log += executable->check();
      construct(device, *result.module, *executable, build.variables.get());
      build.executable = std::move(executable);
      if (verification::isOn())
        build.reference = std::make_shared<verification::ReferenceProgram>(device, result.module,
                                                                           build.executable);
    }
    build.module = std::move(result.module);
    return result.status;
  } catch (const Error &error) {
    build.log += error.what();
    return error.code();
  } catch (const std::exception &error) {
    build.log += error.what();
    return CL_OUT_OF_HOST_MEMORY;
  }
} catch (const std::bad_alloc &) {
  return CL_OUT_OF_HOST_MEMORY; // There is no memory even for the log.
}

/// The line of a build log that best says why the build failed.
std::string_view firstError(std::string_view log) {
  if (const size_t error = log.find("error"); error != std::string_view::npos)
    log.remove_prefix(log.rfind('\n', error) + 1);
  return log.substr(0, log.find('\n'));
}

} // namespace

Program::Program(Context &context, std::string source) : Program(context, context.devices(), {}) {
  source_ = std::move(source);
}

Program::Program(Context &context, spirv::Program spirv) : Program(context, context.devices(), {}) {
  spirv_ = std::move(spirv);
}

Program::Program(Context &context, Devices devices, Binaries binaries)
    : context_(context), devices_(std::move(devices)), binaries_(std::move(binaries)) {
  for (const Device *device : devices_) builds_[device] = {};
  for (const auto &[device, module] : binaries_) builds_[device].module = module;
}

Device &Program::device(cl_device_id handle) const {
  Device &device = Device::from(handle);
  if (std::ranges::count(devices_, &device)) return device;
  throw Error(CL_INVALID_DEVICE, "device {} is not one of the program's", device.selector());
}

void Program::specialise(cl_uint id, uint64_t bits) {
  const std::lock_guard lock(mutex_);
  constants_[id] = bits;
}

spirv::Constants Program::constants() const {
  const std::lock_guard lock(mutex_);
  return constants_;
}

Program::Build Program::buildOf(const Device &device) const {
  const std::lock_guard lock(mutex_);
  for (const Device *owner = &device; owner; owner = owner->parent())
    if (const auto entry = builds_.find(owner);
        entry != builds_.end() && (entry->second.module || entry->second.status != CL_BUILD_NONE))
      return entry->second;
  return {};
}

std::shared_ptr<const Module> Program::executableModule() const {
  const std::lock_guard lock(mutex_);
  for (const Device *device : devices_)
    if (const Build &build = builds_.at(device); build.executable) return build.module;
  throw Error(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built successfully");
}

std::optional<Error> Program::build(const Devices &devices, const std::string &options) {
  if (!source_ && !spirv_ && binaries_.empty())
    throw Error(CL_INVALID_OPERATION, "a program from clLinkProgram cannot be built again");
  return runCompiler(devices, options, [&](const Device &device) {
    const Target &target = device.properties().target;
    const std::string all = withAddedOptions(options);
    if (spirv_) return compiler().build(*spirv_, constants(), all, target);
    return source_ ? compiler().build(SourceFile{sourceName, *source_}, all, target)
                   : compiler().build(*binaries_.at(&device), all, target);
  });
}

void Program::buildIfExecutable() {
  const auto isWaiting = [&](const Binaries::value_type &entry) {
    return entry.second->type() == CL_PROGRAM_BINARY_TYPE_EXECUTABLE &&
           buildOf(*entry.first).status == CL_BUILD_NONE;
  };
  if (binaries_.empty()) return;
  std::call_once(builtUnasked_, [&] {
    if (std::ranges::all_of(binaries_, isWaiting)) build(devices_, "");
  });
}

std::optional<Error> Program::compile(const Devices &devices, const std::string &options,
                                      std::span<const SourceFile> headers) {
  if (!source_ && !spirv_)
    throw Error(CL_INVALID_OPERATION, "the program has no source or SPIR-V to compile");
  return runCompiler(devices, options, [&](const Device &device) {
    if (spirv_) return compiler().compile(*spirv_, constants(), withAddedOptions(options));
    return compiler().compile({sourceName, *source_}, headers, withAddedOptions(options),
                              device.properties().target);
  });
}

std::optional<Error> Program::link(const std::string &options, std::span<Program *const> inputs) {
  // A device is linked for if every input is compiled for it, and left out if none is.
  Devices linkable;
  std::map<const Device *, std::vector<std::shared_ptr<const Module>>> modules;
  for (Device *device : devices_) {
    auto &found = modules[device];
    for (const Program *input : inputs)
      if (auto module = input->buildOf(*device).module;
          module && module->type() != CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
        found.push_back(std::move(module));
    if (found.size() == inputs.size())
      linkable.push_back(device);
    else if (!found.empty())
      throw Error(CL_INVALID_OPERATION,
                  "only {} of the {} inputs are compiled objects or libraries for device {}",
                  found.size(), inputs.size(), device->selector());
  }
  if (linkable.empty())
    throw Error(CL_INVALID_OPERATION, "no input is a compiled object or a library");
  return runCompiler(linkable, options, [&](const Device &device) {
    return compiler().link(modules.at(&device), options, device.properties().target);
  });
}

std::optional<Error> Program::runCompiler(const Devices &devices, const std::string &options,
                                          const std::function<BuildResult(const Device &)> &step) {
  std::vector<Build> results(devices.size(), {.options = options});
  std::unique_lock lock(mutex_);
  if (attachment_.use_count() > 1)
    throw Error(CL_INVALID_OPERATION, "the program still has kernel objects");
  for (const Device *device : devices)
    if (builds_.at(device).status == CL_BUILD_IN_PROGRESS)
      throw Error(CL_INVALID_OPERATION, "the program is being built by another thread");
  for (const Device *device : devices) builds_.at(device) = {.status = CL_BUILD_IN_PROGRESS};
  lock.unlock();

  // Nothing throws until every device has its result, or one would stay in progress for ever.
  const Device *failed = nullptr;
  cl_int failure = CL_SUCCESS;
  for (size_t i = 0; i < devices.size(); ++i) {
    Build &result = results[i];
    const cl_int status = buildFor(*devices[i], step, result);
    result.status = status == CL_SUCCESS ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    if (status != CL_SUCCESS && !failed) failed = devices[i], failure = status;
    const std::lock_guard storing(mutex_);
    builds_.at(devices[i]) = std::move(result);
  }
  if (!failed) return std::nullopt;
  return Error(failure, "the build log of device {} says: {}", failed->selector(),
               firstError(buildOf(*failed).log));
}

} // namespace weft
