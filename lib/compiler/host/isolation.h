#pragma once

#include "weft/support/fork_gate.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/LLVMContext.h>

#include <string>

/// Keeps LLVM and the host program from harming each other.
namespace weft {

/// Called before any other use of LLVM, whose answer to trouble would be to abort.
void prepareIsolation(ForkGate *gate);

/// Holds back `fork` while LLVM is used outside `runIsolated`.
ForkGate::Pass passForkGate();

/// Runs `work` as a job: on a thread of its own, with a large stack, the default floating-point
/// state and none of the application's signals. Passes on what it throws. An error that LLVM thinks
/// fatal abandons the job, and becomes an `Error` too. A job within a job shares its thread.
void runIsolated(llvm::function_ref<void()> work);

/// The same, for work that a running job waits for. That job holds back `fork` for both: a `fork`
/// that waits for it would keep a second from beginning.
void runPartIsolated(llvm::function_ref<void()> work);

/// Whether the job has used so much of its stack that it should go no deeper.
bool stackIsLow();

/// Ends this thread's job, if it has one, for want of a block of memory. LLVM's containers are not
/// fit to be destroyed once an allocation has failed, so nothing is unwound, and the job's memory
/// is lost. `runIsolated` then throws CL_OUT_OF_RESOURCES if the block was larger than
/// `maxBlockBytes`, and otherwise CL_OUT_OF_HOST_MEMORY.
void abandonJob(size_t bytes);

/// Counts the locks of the whole process that this thread's job holds. If it is abandoned with one,
/// later jobs are refused, since they might wait for ever.
void countLocks(int change);

/// No real program needs more at once. One line of source can ask for any amount, with an index in
/// an initialiser or a macro that repeats its argument.
inline constexpr size_t maxBlockBytes = size_t{512} << 20;

/// A context that collects its errors, where a plain one prints them and exits.
class ErrorCollectingContext : public llvm::LLVMContext {
public:
  ErrorCollectingContext();
  const std::string &errors() const { return errors_; }

private:
  std::string errors_;
};

} // namespace weft
