#pragma once

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>

namespace weft {

std::string writeBitcode(const llvm::Module &module);

/// Throws CL_INVALID_BINARY if `bitcode` cannot be read.
std::unique_ptr<llvm::Module> readBitcode(llvm::StringRef bitcode, llvm::LLVMContext &context);

/// Reads only the function `root` and what it calls, so that the cost of one kernel does not grow
/// with the program.
std::unique_ptr<llvm::Module> readFunction(llvm::StringRef bitcode, llvm::StringRef root,
                                           llvm::LLVMContext &context);

/// Leaves out the functions that no kernel reaches, which are most of some programs' headers.
std::unique_ptr<llvm::Module> readKernels(llvm::StringRef bitcode, llvm::LLVMContext &context);

/// Reads the bodies of the named functions only.
std::unique_ptr<llvm::Module> readFunctions(llvm::StringRef bitcode, const llvm::StringSet<> &names,
                                            llvm::LLVMContext &context);

} // namespace weft
