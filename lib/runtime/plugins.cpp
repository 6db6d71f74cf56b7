#include "runtime/plugins.h"

#include "runtime/job_pool.h"
#include "runtime/log.h"
#include "runtime/timeline.h"
#include "weft/support/error.h"
#include "weft/support/floating_point.h"
#include "weft/support/settings.h"

#include <dlfcn.h>
#include <ltdl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <mutex>

namespace weft {
namespace {

namespace fs = std::filesystem;

fs::path findOwnFolder() {
  Dl_info self{};
  dladdr(reinterpret_cast<void *>(&installedDrivers), &self);
  std::error_code ignored;
  return fs::canonical(self.dli_fname, ignored).parent_path();
}

/// `lib/weft`, which holds libOpenCL.so.1 and lies beside libweft.so.
fs::path findPartsFolder(const fs::path &own) {
  std::error_code ignored;
  return fs::is_directory(own / "weft/drivers", ignored) ? own / "weft" : own;
}

// Found at load time, since the path may be relative to a working directory that changes later.
// Never destroyed, since the application's exit handlers may still call OpenCL.
const fs::path &ownFolder = *new fs::path(findOwnFolder());
const fs::path &partsFolder = *new fs::path(findPartsFolder(ownFolder));

// Looked for once, since the version that Weft reports must not change.
const bool hasSpirvHelper =
    access((partsFolder / spirv::helperProgram).c_str(), X_OK) == 0 && compilerIsInstalled();

ForkGate forkGate;
[[maybe_unused]] const int forkHooks =
    pthread_atfork([] { forkGate.close(); }, [] { forkGate.reopen(); }, [] { forkGate.renew(); });

void *loadSymbol(const fs::path &library, const char *name, cl_int failureCode) {
  static std::mutex mutex; // libltdl is not thread-safe.
  const std::lock_guard lock(mutex);
  lt_dladvise advice = nullptr;
  lt_dlhandle handle = nullptr;
  if (!lt_dlinit() && !lt_dladvise_init(&advice) && !lt_dladvise_local(&advice) &&
      !lt_dladvise_resident(&advice))
    handle = lt_dlopenadvise(library.c_str(), advice);
  lt_dladvise_destroy(&advice);
  if (void *symbol = handle ? lt_dlsym(handle, name) : nullptr) return symbol;
  // libltdl reports every failure to open as "file not found".
  if (!handle)
    throw Error(failureCode,
                "cannot load {}: it is damaged, or it or a library it needs is missing",
                library.string());
  throw Error(failureCode, "{} has no function {}", library.string(), name);
}

void chooseDiagnostics(CompilerSettings &chosen) {
  using enum CompilerSettings::Explain;
  const auto explain = settings::explain.value().value_or(settings::Explain::Off);
  if (explain != settings::Explain::Off)
    chosen.explain = explain == settings::Explain::AtLaunch ? AtLaunch : InLog;
  chosen.keepsLines = settings::check.isOn() || chosen.explain != Never;
  chosen.disabledPasses = settings::disablePasses.value().value_or(chosen.disabledPasses);
  chosen.verifiesIr = settings::verifyIr.isOn();
  chosen.writesPerfMap = settings::perf.isOn();
  chosen.dumpFolder = settings::dump.value().value_or("");
  if (timeline::isOn()) chosen.onGenerated = timeline::addCode;
}

} // namespace

ForkGate::Pass holdBackFork() { return ForkGate::Pass(&forkGate); }

bool isInstallableClientDriver() { return partsFolder != ownFolder; }

std::vector<std::string> installedDrivers() {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto &entry : fs::directory_iterator(partsFolder / "drivers", ignored))
    if (entry.path().extension() == ".so") names.push_back(entry.path().stem());
  std::ranges::sort(names);
  return names;
}

driver::FindDevices &loadDriver(const std::string &name) {
  return *reinterpret_cast<driver::FindDevices *>(loadSymbol(
      partsFolder / "drivers" / (name + ".so"), driver::findDevicesSymbol, CL_DEVICE_NOT_FOUND));
}

const Compiler &compiler() {
  const ForkGate::Pass pass = holdBackFork();
  static const Compiler *const instance = [] {
    const DefaultFloatingPoint floatingPoint;
    auto *create = reinterpret_cast<CompilerFactory *>(loadSymbol(
        partsFolder / compilerLibrary, compilerFactorySymbol, CL_COMPILER_NOT_AVAILABLE));
    CompilerSettings chosen{.cacheFolder = settings::cacheFolder(), .forkGate = &forkGate};
    chosen.cacheBytes = settings::cacheSize.value().value_or(chosen.cacheBytes);
    if (hasSpirvHelper) chosen.spirvHelper = partsFolder / spirv::helperProgram;
    chosen.jobs = jobPool;
    chooseDiagnostics(chosen);
    return create(chosen);
  }();
  return *instance;
}

bool compilerIsInstalled() {
  std::error_code ignored;
  return fs::exists(partsFolder / compilerLibrary, ignored);
}

bool readsSpirv() { return hasSpirvHelper; }

} // namespace weft
