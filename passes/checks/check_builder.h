#pragma once

#include "common/source_places.h"
#include "weft/abi/checked.h"

#include <llvm/IR/IRBuilder.h>

/// Until the work-item loops exist, a test is a call that stands for `if (condition) hook(...)`.
/// The passes in between then see the kernel's own control flow, and can even widen it.
namespace weft {

/// `(i1 condition, i64 hook, ptr state, ...)`, where `hook` is an offset in `checked::State`. The
/// second is for a hook that never returns.
inline constexpr llvm::StringLiteral callSymbol = "weft.check.call", failSymbol = "weft.check.fail";
/// `(ptr state, i64 mark, i64 item, generic ptr address, i64 cellBytes, i64 action, i1 isLocal)`:
/// an access to one cell, which is surely in local memory if `isLocal`.
inline constexpr llvm::StringLiteral touchSymbol = "weft.check.touch";

/// Adds tests to a kernel whose last argument is the `checked::State`, and collects their tables.
class CheckBuilder : public llvm::IRBuilder<> {
public:
  /// `inLockStep` says that the kernel's work-items may share vectors.
  CheckBuilder(llvm::Function &kernel, bool inLockStep);

  /// Both are made at the kernel's entry, and `atEntry` goes on after them.
  llvm::Value *state, *item;
  void atEntry() { SetInsertPoint(entry_); }

  llvm::Value *read(llvm::Type *type, llvm::Value *record, size_t offset);
  llvm::Value *readState(size_t offset) { return read(getInt64Ty(), state, offset); }

  /// Calls a hook with the state and `arguments`, which are of 64 bits or pointers.
  void callIf(llvm::Value *condition, size_t hook, llvm::ArrayRef<llvm::Value *> arguments);
  void failIf(llvm::Value *condition, size_t hook, llvm::ArrayRef<llvm::Value *> arguments);
  void touch(llvm::Value *mark, llvm::Value *address, uint64_t cellBytes, checked::Action action,
             bool isLocal);

  /// Accesses of one kind at one place share a site, which fits a `checked::Mark`.
  uint64_t siteOf(checked::Action action, const llvm::DILocation *location);
  uint64_t addSite(checked::Action action, const llvm::DILocation *location);
  /// See `checked::Object`.
  uint64_t addObject(const llvm::Twine &name, uint64_t bytes, uint64_t slot, bool isConstant);

  void defineTables(uint64_t cellBytes, uint64_t subGroupWidth);

private:
  void mark(llvm::StringRef symbol, llvm::ArrayRef<llvm::Value *> arguments);
  void markIf(llvm::StringRef symbol, llvm::Value *condition, size_t hook,
              llvm::ArrayRef<llvm::Value *> arguments);
  llvm::Constant *text(llvm::StringRef contents);

  llvm::Module &module_;
  bool inLockStep_;
  llvm::Instruction *entry_;
  SourceQuoter quoter_;
  std::vector<llvm::Constant *> sites_, objects_;
  llvm::DenseMap<std::pair<uint64_t, const llvm::DILocation *>, uint64_t> siteNumbers_;
  llvm::StringMap<llvm::Constant *> texts_;
};

} // namespace weft
