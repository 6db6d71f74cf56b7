#pragma once

#include <llvm/IR/Module.h>

namespace weft {

std::string writeBitcode(const llvm::Module &module);

/// Throws CL_INVALID_BINARY if `bitcode` cannot be read.
std::unique_ptr<llvm::Module> readBitcode(llvm::StringRef bitcode, llvm::LLVMContext &context);

/// Reads only the function `root` and what it calls, so that the cost of one kernel does not grow
/// with the program.
std::unique_ptr<llvm::Module> readFunction(llvm::StringRef bitcode, llvm::StringRef root,
                                           llvm::LLVMContext &context);

} // namespace weft
