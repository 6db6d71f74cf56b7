#include "frontend/debug_options.h"

#include "storage/cache.h"

#include <llvm/IR/Constants.h>

#include <filesystem>
#include <fstream>

using namespace llvm;

namespace weft {
namespace {

constexpr StringLiteral debugFlag = "weft.debug";

/// The folder that the source seems to be in. Any trouble only leaves gdb without the text.
std::string keepSource(const SourceFile &source, const CompilerSettings &settings) {
  namespace fs = std::filesystem;
  if (settings.cacheFolder.empty() || !settings.cacheBytes) return ".";
  std::error_code ignored;
  const fs::path folder =
      fs::absolute(settings.cacheFolder, ignored) / "sources" / fingerprint({source.text});
  const fs::path file = folder / fs::path(source.name).filename();
  fs::create_directories(folder, ignored);
  if (fs::file_size(file, ignored) != source.text.size())
    std::ofstream(file, std::ios::binary) << source.text;
  return folder;
}

} // namespace

void requestDebugInfo(BuildOptions &options, const SourceFile &source,
                      const CompilerSettings &settings) {
  const bool quotesLines = options.debug != DebugLevel::None || settings.keepsLines;
  if (!quotesLines && !options.isObject) return;
  const std::string folder = options.debug == DebugLevel::None ? "." : keepSource(source, settings);
  append_values(options.clangArguments,
                options.debug == DebugLevel::Variables ? "-debug-info-kind=standalone"
                                                       : "-debug-info-kind=line-tables-only",
                "-dwarf-version=4", "-fdebug-compilation-dir=" + folder, "-main-file-name",
                source.name);
  // The embedded source is for diagnostics. Version 4 has no place for it in the object file.
  if (quotesLines) options.clangArguments.emplace_back("-gembed-source");
}

void recordDebugLevel(llvm::Module &module, DebugLevel level) {
  if (level != DebugLevel::None)
    module.addModuleFlag(llvm::Module::Max, debugFlag, uint32_t(level));
}

DebugLevel debugLevelOf(const llvm::Module &module) {
  const auto *flag = mdconst::extract_or_null<ConstantInt>(module.getModuleFlag(debugFlag));
  return flag ? DebugLevel(flag->getZExtValue()) : DebugLevel::None;
}

bool limitDebugLevel(llvm::Module &module, DebugLevel level) {
  if (debugLevelOf(module) <= level) return false;
  module.setModuleFlag(llvm::Module::Max, debugFlag, uint32_t(level));
  return true;
}

} // namespace weft
