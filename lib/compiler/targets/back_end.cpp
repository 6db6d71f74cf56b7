#include "targets/back_end.h"

#include "registry.h"
#include "weft/driver/targets.h"
#include "weft/support/error.h"

#include <fmt/ranges.h>

namespace weft {

BackEnd makeBackEnd(const Target &target) {
  // Each with the target that has all of its sizes of sub-group.
  for (const auto &[widest, make] :
       {std::pair(cpuTarget(), &makeCpuBackEnd), std::pair(ptxTarget(), &makePtxBackEnd)}) {
    if (widest.backEnd != target.backEnd) continue;
    if (!std::ranges::includes(widest.subGroupSizes, target.subGroupSizes) ||
        !llvm::is_contained(target.subGroupSizes, target.defaultSubGroupSize))
      throw Error(CL_COMPILER_NOT_AVAILABLE,
                  "the device's sizes of sub-group must include its default, and be among: {}",
                  fmt::join(widest.subGroupSizes, ", "));
    return make(target);
  }
  throw Error(CL_COMPILER_NOT_AVAILABLE, "the compiler has no back end '{}'", target.backEnd);
}

std::string BackEnd::identity() const {
  return fmt::format("{} {} {} {} {} {} {} {} {} {} {}", triple, processor, features, tuning,
                     fmt::join(target.subGroupSizes, ","), target.defaultSubGroupSize,
                     target.maxSubGroups, target.hasImages, target.hasDoubles,
                     target.hasIntelSubGroups, target.isNvidiaCard);
}

std::vector<Stage> BackEnd::stages() const {
  std::vector<Stage> stages;
  for (const PipelineStage &stage : pipeline) {
    stages.push_back({stage.name, stage.description});
    for (const char *name : stage.passes) {
      const RegisteredPass &pass = getPass(name);
      stages.back().passes.push_back({pass.name, pass.description, pass.isOptional});
    }
  }
  return stages;
}

bool BackEnd::hasPass(llvm::StringRef name) const {
  return llvm::any_of(
      pipeline, [&](const PipelineStage &stage) { return llvm::is_contained(stage.passes, name); });
}

} // namespace weft
