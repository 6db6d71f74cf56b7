#pragma once

#include <llvm/IR/Module.h>

#include <string>
#include <vector>

namespace weft {

/// A check reports at most this many errors, as Clang does.
inline constexpr size_t maxErrors = 50;

/// The name that the program gave to `value`, in quotes.
std::string sourceName(const llvm::GlobalValue &value);

/// An error for the build log, without a last newline. If the program has source lines, it starts
/// with the place of the instruction, of the function, or of a use of `value`.
std::string errorAt(const llvm::Instruction &cause, const std::string &sentence);
std::string errorAt(const llvm::Function &function, const std::string &sentence);
std::string errorAtUse(const llvm::GlobalValue &value, const std::string &sentence);

/// Finds, in a whole program with its built-ins, names that are not defined and recursion. Returns
/// an error for each.
///
/// Kernels are generated at their first launch, too late for a build log, so this runs at build.
std::vector<std::string> checkProgram(llvm::Module &module);

} // namespace weft
