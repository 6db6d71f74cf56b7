#pragma once

#include "weft/driver/target.h"

#include <llvm/IR/Module.h>

/// What a program must satisfy, so that it fails in its build and not in a launch.
namespace weft {

/// Throws unless the module is valid IR for `spir64`. For all IR that Clang has not just made.
void verifyInput(const llvm::Module &module);

/// An error for each kernel whose name, parameters or metadata `readKernelMetadata` cannot take,
/// and for each declaration that is mistaken for a primitive or for part of the library. Expects a
/// program from `prepareWholeProgram`.
std::vector<std::string> checkInterfaces(const llvm::Module &module);

/// Finds what the passes or a code generator cannot take in a program from `prepareWholeProgram`,
/// and returns an error for each. Types, instructions and intrinsics are admitted by lists, which
/// are the same for every device, so whatever else a producer can write fails the build and not the
/// launch.
std::vector<std::string> checkOperations(const llvm::Module &module);

/// An error for each function that needs what the target lacks: a size of sub-group, images or
/// doubles. Clang refuses most of that in source, but not in a binary or in SPIR-V. Expects a
/// program without its built-ins, which may use doubles on any target.
std::vector<std::string> checkTarget(const llvm::Module &module, const Target &target);

/// The metadata of an `asm` statement that has its place in the source, as text.
inline constexpr llvm::StringLiteral inlinePtxPlace = "weft.place";

/// An error for each `asm` statement whose operands do not fit their constraints, or for every one
/// if the target has no inline PTX. Only a card can judge their text.
std::vector<std::string> checkInlinePtx(const llvm::Module &module, const Target &target);

/// Says what would take the pipelines time or memory out of all proportion to the source.
/// `docs/limits.md` states each limit.
///
/// Expects a whole program with its built-ins, in which `checkProgram` has found no recursion.
/// Every call will be inlined, so a kernel is measured as it will be then. A hint that could unroll
/// a loop into a huge amount of code is weakened.
std::vector<std::string> enforceProgramLimits(llvm::Module &module);

/// An error for each kernel with an image or sampler that cannot be followed back to an argument or
/// a literal, as `lowerImages` must. That is one which is still in memory once all calls are
/// inlined. Expects a whole program that is within its limits.
std::vector<std::string> checkImages(const llvm::Module &module);

} // namespace weft
