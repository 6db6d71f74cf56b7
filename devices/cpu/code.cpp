#include "code.h"

#include "weft/support/error.h"
#include "weft/support/floating_point.h"

#include <fmt/ranges.h>

namespace weft::cpu {

void Code::work() {
  const DefaultFloatingPoint floatingPoint;
  const auto &[host, module, info] = source_;
  const auto start = driver::Clock::now();
  host.inform(announcement_);
  loaded = host.compiler().load(module->generate(info, variant));
  runGroups = reinterpret_cast<RunGroups *>(loaded->symbol(runGroupsSymbol));
  scratchBytes = reinterpret_cast<ScratchBytes *>(loaded->symbol(scratchBytesSymbol));
  step = static_cast<const StepShape *>(loaded->symbol(stepShapeSymbol));
  if (!runGroups || !scratchBytes || !step)
    throw Error(CL_OUT_OF_RESOURCES, "the code of kernel '{}' has no entry point", info.name);
  generationTime = driver::Clock::now() - start;
  host.inform(fmt::format(
      "{}{}code for kernel '{}' with local size {} took {:.1f} ms", variant.quick ? "quick " : "",
      variant.reference ? "scalar " : "", info.name,
      variant.localSize[0] ? fmt::format("{}", fmt::join(variant.localSize, "x")) : "any",
      std::chrono::duration<double, std::milli>(generationTime).count()));
}

} // namespace weft::cpu
