#pragma once

#include "frontend/build_options.h"
#include "frontend/watched_files.h"
#include "weft/driver/compiler.h"

#include <llvm/IR/Module.h>

namespace weft {

struct FrontEndResult {
  std::unique_ptr<llvm::Module> module; ///< Null if the source has errors.
  std::string log;
  /// Every path that Clang looked at on disk, whether it found a file there or not.
  FileSurveys pathsTried;
  bool readsClock = false; ///< The result depends on the date or the time.
};

/// Runs Clang on `source`, for unoptimised `spir64` IR. `headers` hide files of the same name.
/// If OpenCL C 3.0 would cure the errors of an older version, the log says so.
FrontEndResult runFrontEnd(llvm::LLVMContext &context, const SourceFile &source,
                           std::span<const SourceFile> headers, const BuildOptions &options,
                           const Target &target);

/// The build options that matter after the front end. They travel in the IR, through linking too.
/// `hasEdgeGroups` says that the module's language allows non-uniform work-groups.
void recordOptions(llvm::Module &module, const BuildOptions &options, bool hasEdgeGroups);
bool wantsOptimisation(const llvm::Module &module);
bool wantsCorrectRounding(const llvm::Module &module);
bool wantsResourceReport(const llvm::Module &module);
bool acceptsRelaxedMath(const llvm::Module &module);
/// Applies `-cl-uniform-work-group-size` to a program that was compiled without it.
void requireUniformGroups(llvm::Module &module);
/// The same for `-weft-loud-poison`.
void requireLoudPoison(llvm::Module &module);

} // namespace weft
