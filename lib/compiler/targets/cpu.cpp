// The back end for CPUs. docs/architecture.md follows a kernel through its pipeline.

#include "targets/back_end.h"
#include "weft/support/error.h"

#include <llvm/TargetParser/Host.h>

using namespace llvm;

namespace weft {
namespace {

// clang-format off
const PipelineStage pipeline[] = {
  {"linked", "the front end's IR with its built-ins",
   {"bind-images", "check-argument", "source-lines", "remove-unused"}},
  {"prepared", "one work-item, inlined and optimised for the launch",
   {"retarget", "perturb", "safe-division", "contraction", "narrow-conversions",
    "safe-conversions", "arguments", "inline-verbatim", "keep-variables", "add-checks",
    "keep-only-lines", "forget-address-claims", "pin-collective-loops", "inline",
    "wrap-products", "generic-pointers", "lower-images", "launch-facts", "sub-groups",
    "whole-vectors", "simplify", "short-arrays"}},
  {"regions", "cut at barriers",
   {"classify-size", "retry-loops", "narrow-counters", "pieces", "dimension-order", "grid-stride",
    "call-frames", "private-memory", "regions", "tidy-regions", "sub-group-lanes",
    "unpin-branches", "region-lines"}},
  {"vectorised", "each region widened across work-items",
   {"waiting-loops", "prepare-subroutines", "merge-neighbours",
    "plan-factor", "plan-sub-groups", "plan-interleave", "plan-guards", "plan-layouts", "explain",
    "widen-sub-groups", "widen"}},
  {"loops", "wrapped in work-item and work-group loops",
   {"group-loops", "remove-unused", "loud-poison", "relax-memory", "idle-updates", "lower-checks"}},
  {"final", "as the code generator gets it",
   {"tidy-loops", "simplify-loops", "vectorise-within",
    "widen-masks", "batch-chains", "lower-halves", "outline-loops", "split-long-blocks",
    "truncating-stores", "narrowed-shuffles", "byte-shuffles", "short-products", "half-selects",
    "fast-code-generation", "attach-lines", "remove-unused"}},
  {"asm", "assembly"},
};
// clang-format on

struct Architecture {
  StringRef name, triple, tuning, features;
  bool hasFma;
};

constexpr Architecture architectures[] = {
    {"sse4.2", "x86_64-unknown-linux-gnu", "generic", "+sse4.2,+popcnt,+cx16", false},
    {"avx2", "x86_64-unknown-linux-gnu", "generic",
     "+avx2,+fma,+f16c,+bmi,+bmi2,+lzcnt,+popcnt,+cx16", true},
    {"avx512", "x86_64-unknown-linux-gnu", "skylake-avx512",
     "+avx512f,+avx512vl,+avx512bw,+avx512dq,+avx512cd,+bmi,+bmi2,+lzcnt,+popcnt,+cx16", true},
    {"neon", "aarch64-unknown-linux-gnu", "generic", "+neon", true},
};

/// Virtual machines hide features that a model should have, so only the feature bits are trusted.
const Architecture &hostArchitecture() {
  static const StringMap<bool> found = sys::getHostCPUFeatures();
  static const std::string triple = sys::getProcessTriple(), features = [] {
    std::vector<std::string> present;
    for (const auto &[name, isPresent] : found)
      if (isPresent) present.push_back("+" + name.str());
    llvm::sort(present);
    return join(present, ",");
  }();
  static const Architecture host{"", triple, sys::getHostCPUName(), features,
                                 !Triple(triple).isX86() || found.lookup("fma")};
  return host;
}

const Architecture &findArchitecture(const std::string &name) {
  if (name.empty()) return hostArchitecture();
  for (const Architecture &known : architectures)
    if (known.name.equals_insensitive(name)) return known;
  throw Error(CL_INVALID_VALUE, "unknown CPU architecture '{}'; the known ones are {}", name,
              join(map_range(architectures, [](auto &known) { return known.name; }), ", "));
}

} // namespace

BackEnd makeCpuBackEnd(const Target &target) {
  const Architecture &architecture = findArchitecture(target.architecture);
  return {.target = target,
          .pipeline = pipeline,
          .output = CodeGenFileType::ObjectFile,
          .builtins = {.hasFma = architecture.hasFma},
          .triple = architecture.triple.str(),
          .processor = Triple(architecture.triple).isX86() ? "x86-64" : "generic",
          .features = architecture.features.str(),
          .tuning = architecture.tuning.str(),
          .optimisation = CodeGenOptLevel::Default};
}

} // namespace weft
