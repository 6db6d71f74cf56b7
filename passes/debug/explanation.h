#pragma once

#include "cpu/regions.h"
#include "weft/kernel_info.h"

#include <memory>

namespace weft {

/// Says how a kernel was vectorised and why, in the form of a compiler's diagnostics. It only
/// listens: the passes run as they do for a launch.
class Explanation {
public:
  /// Expects a kernel from `giveKernelItsLines`, whose calls have not been inlined. If
  /// `scalarReason` is not null, it says why the regions that `vectoriseRegion` never sees are left
  /// scalar.
  Explanation(llvm::Function &kernel, const KernelInfo &info, const Variant &variant,
              const char *scalarReason);
  ~Explanation();

  /// Before the regions are vectorised.
  void watch(RegionGraph &graph);
  /// After that.
  std::string text() const;

private:
  class RegionReport;

  const KernelInfo &info_;
  const Variant &variant_;
  const char *scalarReason_;
  const llvm::DILocation *start_ = nullptr;
  bool isHuge_ = false, stridesOverRange_ = false;
  std::vector<std::unique_ptr<RegionReport>> regions_;
};

} // namespace weft
