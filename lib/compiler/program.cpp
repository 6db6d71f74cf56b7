#include "program.h"

#include "bitcode.h"
#include "common/kernel_metadata.h"
#include "common/variables.h"
#include "cpu_pipeline.h"
#include "debug_options.h"
#include "images/bind_images.h"
#include "isolation.h"
#include "verification/effects.h"
#include "weft/diagnostics.h"
#include "weft/error.h"
#include "weft/typical_launch.h"

#include <fmt/format.h>
#include <llvm/IR/DebugInfo.h>

namespace weft {
namespace {

[[noreturn]] void throwNotBuilt() {
  throw Error(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built as an executable");
}

std::string describe(const Variant &variant) {
  const auto &[localSize, multiple, itemsAreGroups, zeroOffset, smallIds, smallBuffers,
               distinctBuffers, imageFacts, unitArguments, checked, reference, perturbed] = variant;
  return fmt::format("{} {} {} {} {} {} {} {} {} {} {} {}", fmt::join(localSize, "x"),
                     fmt::join(multiple, "x"), itemsAreGroups, zeroOffset, smallIds, smallBuffers,
                     distinctBuffers, fmt::join(imageFacts, ","), unitArguments, checked, reference,
                     perturbed);
}

} // namespace

std::string Program::generate(const KernelInfo &, const Variant &) const { throwNotBuilt(); }

std::string Program::print(const KernelInfo &, const Variant &, std::string_view) const {
  throwNotBuilt();
}

KernelEffects Program::effects(const KernelInfo &, bool) const { throwNotBuilt(); }

Executable::Executable(ProgramBinary binary, const llvm::Module &linked, std::string linkedBitcode,
                       std::shared_ptr<const BackEnd> backEnd, Cache cache,
                       const CompilerSettings &settings)
    : Program(std::move(binary)), bitcode_(std::move(linkedBitcode)),
      // Not the linked bitcode, whose order depends on whether it came from source or a binary.
      fingerprint_(fingerprint({contents().bitcode, backEnd->identity()})),
      kernels_(readKernelMetadata(linked)), variables_(readVariableBlock(linked)),
      backEnd_(std::move(backEnd)), cache_(std::move(cache)), explains_(settings.explain),
      onGenerated_(settings.onGenerated) {}

std::string Executable::generate(const KernelInfo &kernel, const Variant &variant) const {
  const std::string facts = describe(variant);
  const llvm::StringRef key[] = {"code", fingerprint_, kernel.name, facts};
  if (explains_ == CompilerSettings::Explain::AtLaunch)
    printDiagnostics(stderr, explain(kernel, variant));
  const auto start = std::chrono::steady_clock::now();
  auto entry = cache_.find(key);
  const bool isCached = entry && entry->size() == 1;
  std::string code = isCached ? std::move(entry->front()) : "";
  if (!isCached) runIsolated([&] { cache_.store(key, {code = runPipeline(kernel, variant, "")}); });
  if (onGenerated_) onGenerated_(kernel, start, isCached);
  return code;
}

std::string Executable::explain(const KernelInfo &kernel, const Variant &variant) const {
  return backEnd_->kind() == TargetKind::Cpu ? runPipeline(kernel, variant, explanationStage) : "";
}

KernelEffects Executable::effects(const KernelInfo &kernel, bool acrossDevices) const {
  KernelEffects effects;
  runIsolated([&] {
    QuietContext context;
    const auto module = readFunction(bitcode_, kernel.name, context);
    effects = readEffects(*module->getFunction(kernel.name), acrossDevices);
  });
  return effects;
}

std::string Executable::remarks() const {
  std::string text;
  if (explains_ != CompilerSettings::Explain::InLog) return text;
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
  if (llvm::none_of(backEnd_->stages(), [&](const Stage &known) { return known.name == stage; }))
    throw Error(CL_INVALID_VALUE, "the pipeline has no stage '{}'", stage);
  return runPipeline(kernel, variant, stage);
}

std::string Executable::runPipeline(const KernelInfo &kernel, const Variant &variant,
                                    std::string_view lastStage) const {
  std::string output;
  runIsolated([&] {
    QuietContext context;
    const auto module = readFunction(bitcode_, kernel.name, context);
    context.setDiscardValueNames(lastStage.empty());
    const bool usesLines = variant.checked || lastStage == explanationStage ||
                           debugLevelOf(*module) != DebugLevel::None;
    if (module->getNamedMetadata("llvm.dbg.cu") &&
        (!usesLines || backEnd_->kind() != TargetKind::Cpu))
      llvm::StripDebugInfo(*module);
    const std::optional<KernelInfo> bound = bindImages(*module, kernel, variant);
    output = backEnd_->run(*module, bound ? *bound : kernel, variant, lastStage);
    if (!context.errors().empty())
      throw Error(CL_OUT_OF_RESOURCES, "cannot generate kernel '{}': {}", kernel.name,
                  context.errors());
  });
  return output;
}

} // namespace weft
