#include "program.h"

#include "common/kernel_metadata.h"
#include "common/variables.h"
#include "effects/effects.h"
#include "frontend/debug_options.h"
#include "frontend/front_end.h"
#include "host/isolation.h"
#include "storage/bitcode.h"
#include "weft/driver/typical_launch.h"
#include "weft/support/diagnostics.h"
#include "weft/support/error.h"

#include <fmt/ranges.h>

namespace weft {
namespace {

[[noreturn]] void throwNotBuilt() {
  throw Error(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built as an executable");
}

std::string describe(const Variant &variant) {
  const auto &[localSize, multiple, dimensions, itemsAreGroups, zeroOffset, smallIds, smallBuffers,
               distinctBuffers, overlaps, imageFacts, argumentValues, reversedChoices, checked,
               reference, perturbed, quick, disabledPasses] = variant;
  return fmt::format("{} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {}",
                     fmt::join(localSize, "x"), fmt::join(multiple, "x"), dimensions,
                     itemsAreGroups, zeroOffset, smallIds, smallBuffers, distinctBuffers, overlaps,
                     fmt::join(imageFacts, ","), argumentValues, reversedChoices, checked,
                     reference, perturbed, quick, fmt::join(disabledPasses, ","));
}

} // namespace

std::string Program::generate(const KernelInfo &, const Variant &) const { throwNotBuilt(); }

std::string Program::print(const KernelInfo &, const Variant &, std::string_view) const {
  throwNotBuilt();
}

std::string Program::trace(const KernelInfo &, const Variant &, const Tracing &) const {
  throwNotBuilt();
}

KernelEffects Program::effects(const KernelInfo &, bool) const { throwNotBuilt(); }

Executable::Executable(ProgramBinary binary, const llvm::Module &linked, std::string linkedBitcode,
                       BackEnd backEnd, Cache cache, const CompilerSettings &settings)
    : Program(std::move(binary)), bitcode_(std::move(linkedBitcode)),
      // Not the linked bitcode, whose order depends on whether it came from source or a binary.
      fingerprint_(fingerprint({contents().bitcode, backEnd.identity(),
                                llvm::join(settings.disabledPasses, ","),
                                settings.verifiesIr ? "verified" : ""})),
      kernels_(readKernelMetadata(linked, backEnd.target)), variables_(readVariableBlock(linked)),
      backEnd_(std::move(backEnd)), cache_(std::move(cache)), settings_(settings) {
  for (KernelInfo &kernel : kernels_) {
    kernel.reportsResources = wantsResourceReport(linked);
    kernel.hasLines = debugLevelOf(linked) != DebugLevel::None;
  }
}

std::string Executable::generate(const KernelInfo &kernel, const Variant &variant) const {
  const std::string facts = describe(variant);
  const llvm::StringRef key[] = {"code", fingerprint_, kernel.name, facts};
  if (settings_.explain == CompilerSettings::Explain::AtLaunch && !variant.quick)
    printDiagnostics(stderr, explain(kernel, variant));
  const auto start = std::chrono::steady_clock::now();
  auto entry = cache_.find(key);
  const bool isCached = entry && entry->size() == 1;
  std::string code = isCached ? std::move(entry->front()) : "";
  if (!isCached) runIsolated([&] { cache_.store(key, {code = runPipeline(kernel, variant, {})}); });
  if (settings_.onGenerated) settings_.onGenerated(kernel, start, isCached);
  return code;
}

bool Executable::isCached(const KernelInfo &kernel, const Variant &variant) const {
  return cache_.find({"code", fingerprint_, kernel.name, describe(variant)}).has_value();
}

std::string Executable::explain(const KernelInfo &kernel, const Variant &variant) const {
  return backEnd_.hasPass("explain") ? runPipeline(kernel, variant, {.explains = true}) : "";
}

KernelEffects Executable::effects(const KernelInfo &kernel, bool acrossDevices) const {
  KernelEffects effects;
  runIsolated([&] {
    ErrorCollectingContext context;
    const auto module = readFunction(bitcode_, kernel.name, context);
    effects = readEffects(*module->getFunction(kernel.name), acrossDevices);
  });
  return effects;
}

std::string Executable::remarks() const {
  std::string text;
  if (settings_.explain != CompilerSettings::Explain::InLog) return text;
  for (const KernelInfo &kernel : kernels_) {
    try {
      text += explain(kernel, typicalVariant(kernel));
    } catch (const Error &error) {
      text +=
          fmt::format("warning: kernel '{}' cannot be explained: {}\n", kernel.name, error.what());
    }
  }
  return text;
}

std::string Executable::print(const KernelInfo &kernel, const Variant &variant,
                              std::string_view stage) const {
  if (llvm::none_of(backEnd_.pipeline,
                    [&](const PipelineStage &known) { return known.name == stage; }))
    throw Error(CL_INVALID_VALUE, "the pipeline has no stage '{}'", stage);
  return runPipeline(kernel, variant, {.lastStage = stage});
}

std::string Executable::trace(const KernelInfo &kernel, const Variant &variant,
                              const Tracing &tracing) const {
  return runPipeline(kernel, variant, {.tracing = tracing});
}

std::string Executable::runPipeline(const KernelInfo &kernel, const Variant &variant,
                                    const PipelineJob &job) const {
  std::string output;
  runIsolated([&] {
    ErrorCollectingContext context;
    const auto module = readFunction(bitcode_, kernel.name, context);
    output = weft::runPipeline(*module, kernel, variant, backEnd_, settings_, job);
    if (!context.errors().empty())
      throw Error(CL_OUT_OF_RESOURCES, "cannot generate kernel '{}': {}", kernel.name,
                  context.errors());
  });
  return output;
}

} // namespace weft
