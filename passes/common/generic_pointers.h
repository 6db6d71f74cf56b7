#pragma once

#include <llvm/IR/IRBuilder.h>

/// Where generic pointers point, in `spir64` IR or in PTX's address spaces.
namespace weft {

/// Clang writes a null pointer to a named space as a cast of the generic one, which LLVM cannot
/// tell is null. This replaces each such constant by the plain null.
void foldNullCasts(llvm::LLVMContext &context);

/// The `AddressSpace` that `pointer` is in unless it is null, if all its origins can be seen.
std::optional<unsigned> knownSpace(const llvm::Value &pointer);

/// Emits whether a generic pointer is in `AddressSpace::Local`, or in `AddressSpace::Private`.
using SpaceTest =
    llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &, llvm::Value *pointer, unsigned space)>;

/// Replaces each call of `Primitive::AddressSpaceOf` by its answer, or else by run-time tests.
///
///     %g = addrspacecast ptr addrspace(3) %l to ...
///     %space = call @__weft_address_space_of(%g)     ->  %space = 3
///
/// The optimiser would change the answer: it reads an unchanging array from where it was copied.
void answerSpaceQueries(llvm::Module &module, SpaceTest isIn);

} // namespace weft
