#pragma once

#include "frontend/build_options.h"
#include "weft/driver/compiler.h"

#include <llvm/IR/Module.h>

/// Which debug information a program gets, and which of it reaches its code.
namespace weft {

/// Has Clang describe `source` as far as `-g` or the settings need. For `-g`, a copy of the source
/// goes into the cache's folder, where gdb finds it. An object always has its line numbers, for
/// the errors of a link.
void requestDebugInfo(BuildOptions &options, const SourceFile &source,
                      const CompilerSettings &settings);

/// The level travels in the IR, through linking too.
void recordDebugLevel(llvm::Module &module, DebugLevel level);
DebugLevel debugLevelOf(const llvm::Module &module);
/// A program binary is only debuggable while it is built with `-g`, since applications keep
/// binaries without knowing that a setting added that option. Returns whether it changed.
bool limitDebugLevel(llvm::Module &module, DebugLevel level);

} // namespace weft
