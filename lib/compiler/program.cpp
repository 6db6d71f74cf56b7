#include "program.h"

#include "bitcode.h"
#include "common/kernel_metadata.h"
#include "common/variables.h"
#include "images/bind_images.h"
#include "isolation.h"
#include "weft/error.h"

#include <fmt/format.h>

namespace weft {
namespace {

[[noreturn]] void throwNotBuilt() {
  throw Error(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built as an executable");
}

std::string describe(const Variant &variant) {
  const auto &[localSize, multiple, zeroOffset, smallIds, smallBuffers, distinctBuffers, imageFacts,
               unitArguments, checked] = variant;
  return fmt::format("{} {} {} {} {} {} {} {} {}", fmt::join(localSize, "x"),
                     fmt::join(multiple, "x"), zeroOffset, smallIds, smallBuffers, distinctBuffers,
                     fmt::join(imageFacts, ","), unitArguments, checked);
}

} // namespace

std::string Program::generate(const KernelInfo &, const Variant &) const { throwNotBuilt(); }

std::string Program::print(const KernelInfo &, const Variant &, std::string_view) const {
  throwNotBuilt();
}

Executable::Executable(ProgramBinary binary, const llvm::Module &linked, std::string linkedBitcode,
                       std::shared_ptr<const BackEnd> backEnd, Cache cache)
    : Program(std::move(binary)), bitcode_(std::move(linkedBitcode)),
      // Not the linked bitcode, whose order depends on whether it came from source or a binary.
      fingerprint_(fingerprint({contents().bitcode, backEnd->identity()})),
      kernels_(readKernelMetadata(linked)), variables_(readVariableBlock(linked)),
      backEnd_(std::move(backEnd)), cache_(std::move(cache)) {}

std::string Executable::generate(const KernelInfo &kernel, const Variant &variant) const {
  const std::string facts = describe(variant);
  const llvm::StringRef key[] = {"code", fingerprint_, kernel.name, facts};
  if (auto entry = cache_.find(key); entry && entry->size() == 1) return std::move(entry->front());
  std::string code = runPipeline(kernel, variant, "");
  cache_.store(key, {code});
  return code;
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
    const std::optional<KernelInfo> bound = bindImages(*module, kernel, variant);
    output = backEnd_->run(*module, bound ? *bound : kernel, variant, lastStage);
    if (!context.errors().empty())
      throw Error(CL_OUT_OF_RESOURCES, "cannot generate kernel '{}': {}", kernel.name,
                  context.errors());
  });
  return output;
}

} // namespace weft
