#pragma once

#include <llvm/IR/Module.h>

/// The one allow-list for what IR may claim once Weft has changed it.
///
/// A flag, attribute or piece of metadata is a fact about one work-item, on one path, at one time.
/// A pass that merges, clones, reorders or cuts code names its change here, and all that is not
/// listed as surviving that change is dropped. A kind that a later LLVM adds is then safe.
namespace weft {

enum class Change {
  /// Each work-item still computes its own values on its own path, but at another time, in another
  /// copy of the code, or between the instructions of other work-items. Facts about values stay.
  /// Facts about memory go: `!alias.scope`, for one, holds for a single call of a function.
  Reordered,
  /// The instruction also runs for work-items that would not have reached it, or its result stands
  /// for that of another work-item. Facts about values go too: `nuw`, `inbounds`, `!range`.
  Speculated,
};

void keepValidFacts(llvm::Instruction &instruction, Change change);

/// For `Change::Reordered`, and also removes the declarations of alias scopes.
void keepValidFacts(llvm::Function &function);

/// For a module whose work-items see each other's writes while they run. Removes `noalias` too,
/// which tells LLVM that a barrier or an atomic operation cannot change the memory. Inlining would
/// turn it into alias scopes.
void keepFactsOfSharedMemory(llvm::Module &module);

/// Says that nothing writes an argument's memory while the kernel runs, in place of whatever the
/// front end said of its use.
void markUnchanging(llvm::Argument &argument);

/// Withdraws what the source claims of its addresses, where programs expect a CPU not to mind.
///
/// One claim is alignment, but for that of atomic operations: a buffer may wrap the host's memory
/// at any address, and programs read words at any byte. What needs an alignment must prove it. The
/// other is that an unsigned index does not step back, as in `p[(size_t)-1]`.
void forgetAddressClaims(llvm::Module &module);

} // namespace weft
