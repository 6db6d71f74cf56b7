#pragma once

#include "builtins/link_builtins.h"
#include "weft/driver/compiler.h"

#include <llvm/Target/TargetMachine.h>

namespace weft {

/// A `Stage`, with its passes by their names in `passes/registry.cpp`.
struct PipelineStage {
  std::string_view name, description;
  std::initializer_list<const char *> passes;
};

/// The part of the compiler that knows a kind of processor, set up for one of them.
struct BackEnd {
  Target target;
  /// The last stage is `asm`, which has no passes.
  std::span<const PipelineStage> pipeline;
  /// What drivers get: an object file, which may have line tables and checks, or assembly.
  llvm::CodeGenFileType output;
  BuiltinOverrides builtins;

  // The processor, as LLVM's code generator knows it.
  std::string triple, processor, features;
  std::string tuning; ///< The model whose timings guide scheduling. It adds no instructions.
  llvm::CodeGenOptLevel optimisation;

  /// Tells this target from every other, for cache keys.
  std::string identity() const;
  std::vector<Stage> stages() const;
  bool hasPass(llvm::StringRef name) const;
};

/// Throws if the target's back end or architecture is unknown, or cannot run its sub-groups.
BackEnd makeBackEnd(const Target &target);

/// The back ends that `makeBackEnd` chooses from.
BackEnd makeCpuBackEnd(const Target &target);
BackEnd makePtxBackEnd(const Target &target);

} // namespace weft
