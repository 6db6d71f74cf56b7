#pragma once

#include "targets/back_end.h"

namespace weft {

/// A machine serves one thread at a time.
std::unique_ptr<llvm::TargetMachine> createCodeGenerator(const BackEnd &backEnd, bool optimises);

/// Runs LLVM's code generator on the finished module of `kernel`.
std::string emitCode(llvm::Module &module, llvm::TargetMachine &machine, llvm::CodeGenFileType type,
                     const KernelInfo &kernel);

} // namespace weft
