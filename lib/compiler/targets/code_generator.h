#pragma once

#include "targets/back_end.h"

#include <llvm/ADT/StringMap.h>

namespace weft {

/// A machine serves one thread at a time.
std::unique_ptr<llvm::TargetMachine> createCodeGenerator(const BackEnd &backEnd,
                                                         llvm::CodeGenOptLevel level);

struct MachineCode {
  std::string bytes;
  llvm::StringMap<uint64_t> frameBytes; ///< The stack that each function takes, on a CPU.
};

/// Runs LLVM's code generator on a finished module. Errors go to the module's context.
MachineCode emitCode(llvm::Module &module, llvm::TargetMachine &machine,
                     llvm::CodeGenFileType type);

} // namespace weft
