#pragma once

#include "registry.h"
#include "weft/driver/compiler.h"

#include <llvm/ADT/MapVector.h>

namespace weft {

/// Takes a kernel through passes. Each goes through `run`, which can skip, time, verify and print.
class PassRunner {
public:
  PassRunner(Compilation &compilation, bool verifies, Tracing tracing = {},
             Invariant holding = initialInvariants)
      : compilation_(compilation), verifies_(verifies), tracing_(std::move(tracing)),
        holding_(holding) {}

  void run(const RegisteredPass &pass);
  /// For work outside the passes.
  void time(llvm::StringRef name, llvm::function_ref<void()> work);
  /// What `Tracing` asked for.
  std::string trace() const;

private:
  bool runOnUnit(const RegisteredPass &pass);
  bool runOn(const RegisteredPass &pass, llvm::Function &function);
  void verify(const RegisteredPass &pass);
  [[noreturn]] void fail(const RegisteredPass &pass, const llvm::Twine &problem) const;

  Compilation &compilation_;
  bool verifies_, hasUnverifiedChange_ = false;
  Tracing tracing_;
  Invariant holding_;
  std::string printed_;
  llvm::MapVector<llvm::StringRef, std::chrono::duration<double, std::milli>> times_;
};

} // namespace weft
