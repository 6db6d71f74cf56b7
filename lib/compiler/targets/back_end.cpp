#include "targets/back_end.h"

#include "registry.h"
#include "weft/support/error.h"

#include <fmt/format.h>

namespace weft {

BackEnd makeBackEnd(const Target &target) {
  constexpr std::pair<std::string_view, BackEnd (*)(const Target &)> backEnds[] = {
      {"cpu", makeCpuBackEnd},
      {"ptx", makePtxBackEnd},
  };
  for (const auto &[name, make] : backEnds)
    if (name == target.backEnd) return make(target);
  throw Error(CL_COMPILER_NOT_AVAILABLE, "the compiler has no back end '{}'", target.backEnd);
}

std::string BackEnd::identity() const {
  return fmt::format("{} {} {} {} {} {} {} {} {}", triple, processor, features, tuning,
                     fmt::join(target.subGroupSizes, ","), target.defaultSubGroupSize,
                     target.maxSubGroups, target.hasImages, target.hasDoubles);
}

std::vector<Stage> BackEnd::stages() const {
  std::vector<Stage> stages;
  for (const PipelineStage &stage : pipeline) {
    stages.push_back({stage.name, stage.description});
    for (const char *name : stage.passes) {
      const RegisteredPass &pass = *findPass(name);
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
