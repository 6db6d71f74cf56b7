#include "ptx_target.h"

#include "pipeline.h"
#include "weft/error.h"
#include "weft/ptx_abi.h"

using namespace llvm;

namespace weft {
namespace {

/// Each architecture with the first PTX version that has it, from 7.0 on. The one that CUDA 12
/// calls sm_101 is left out, since CUDA 13 no longer reads that name.
constexpr PtxTarget targets[] = {{75, 70}, {80, 70},  {86, 71},  {87, 74},  {88, 90},  {89, 78},
                                 {90, 78}, {100, 86}, {103, 88}, {110, 90}, {120, 87}, {121, 88}};
static_assert(targets[0].architecture == ptx::oldestArchitecture);

} // namespace

PtxTarget PtxTarget::from(const Target &target) {
  StringRef name = target.architecture;
  if (name.empty()) return targets[0];
  if (unsigned number = 0; name.consume_front_insensitive("sm_") && !name.getAsInteger(10, number))
    for (const PtxTarget &known : reverse(targets))
      if (known.architecture <= number) return known;
  throw Error(CL_INVALID_VALUE, "unknown CUDA architecture '{}'; use {} or a later one, like sm_90",
              target.architecture, targets[0].name());
}

std::unique_ptr<TargetMachine> PtxTarget::createMachine(bool optimise) const {
  return createCodeGenerator(Triple("nvptx64-nvidia-cuda"), name(),
                             "+ptx" + std::to_string(version),
                             optimise ? CodeGenOptLevel::Aggressive : CodeGenOptLevel::Less);
}

} // namespace weft
