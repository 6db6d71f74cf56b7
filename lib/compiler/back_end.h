#pragma once

#include "weft/compiler.h"

#include <llvm/IR/Module.h>

namespace weft {

/// The part of the compiler that knows the target: all that follows the linking of built-ins.
class BackEnd {
public:
  virtual ~BackEnd() = default;

  virtual TargetKind kind() const = 0;
  virtual bool hasFma() const = 0;
  /// Tells this target from every other, for cache keys.
  virtual std::string identity() const = 0;

  virtual std::vector<Stage> stages() const = 0;
  /// Turns one kernel of a `spir64` module into the driver's code, or into text after `lastStage`
  /// if that is not empty.
  virtual std::string run(llvm::Module &module, const KernelInfo &kernel, const Variant &variant,
                          std::string_view lastStage) const = 0;
};

/// Throws if the target's architecture is unknown.
std::shared_ptr<const BackEnd> makeBackEnd(const Target &target);

} // namespace weft
