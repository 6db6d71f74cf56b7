// The back end for NVIDIA's cards. docs/ptx.md describes its pipeline.

#include "weft/abi/ptx.h"
#include "targets/back_end.h"
#include "weft/support/error.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace weft {
namespace {

// clang-format off
const PipelineStage pipeline[] = {
  {"linked", "the front end's IR with its built-ins",
   {"bind-images", "ptx-lines", "remove-unused"}},
  {"prepared", "inlined, in PTX's address spaces",
   {"ptx-shared-memory", "retarget", "ptx-address-spaces", "safe-division", "safe-conversions",
    "ptx-contraction", "ptx-aliasing", "pin-collective-loops", "ptx-inline", "unpin-branches",
    "wrap-products", "ptx-generic-pointers", "ptx-images", "ptx-read-only"}},
  {"entry", "with the launch's parameters, ids and barriers",
   {"ptx-warps", "ptx-entry", "ptx-atomics", "remove-unused"}},
  {"final", "optimised, as the code generator gets it",
   {"ptx-split-vectors", "ptx-pointer-induction", "ptx-optimise", "ptx-split-vectors",
    "ptx-division", "ptx-block-copies", "ptx-constant-bank", "split-long-blocks",
    "wrapping-indices", "vector-initialisers"}},
  {"asm", "PTX"},
};
// clang-format on

struct Architecture {
  unsigned number;  ///< 90 for `sm_90`.
  unsigned version; ///< 78 for PTX 7.8.
};

/// Each architecture with the first PTX version that has it, from 7.0 on. The one that CUDA 12
/// calls sm_101 is left out, since CUDA 13 no longer reads that name.
constexpr Architecture architectures[] = {{75, 70},  {80, 70},  {86, 71},  {87, 74},
                                          {88, 90},  {89, 78},  {90, 78},  {100, 86},
                                          {103, 88}, {110, 90}, {120, 87}, {121, 88}};
static_assert(architectures[0].number == ptx::oldestArchitecture);

Architecture findArchitecture(const std::string &name) {
  if (name.empty()) return architectures[0];
  StringRef rest = name;
  if (unsigned number = 0; rest.consume_front_insensitive("sm_") && !rest.getAsInteger(10, number))
    for (const Architecture &known : reverse(architectures))
      if (known.number <= number) return known;
  throw Error(CL_INVALID_VALUE,
              "unknown CUDA architecture '{}'; use sm_{} or a later one, like sm_90", name,
              architectures[0].number);
}

} // namespace

BackEnd makePtxBackEnd(const Target &target) {
  const Architecture architecture = findArchitecture(target.architecture);
  return {.target = target,
          .pipeline = pipeline,
          .output = CodeGenFileType::AssemblyFile,
          .builtins = {.isCard = true,
                       .byteDotProducts = {{Intrinsic::nvvm_idp4a_u_u, Intrinsic::nvvm_idp4a_u_s},
                                           {Intrinsic::nvvm_idp4a_s_u, Intrinsic::nvvm_idp4a_s_s}}},
          .triple = "nvptx64-nvidia-cuda",
          .processor = fmt::format("sm_{}", architecture.number),
          .features = fmt::format("+ptx{}", architecture.version),
          .optimisation = CodeGenOptLevel::Aggressive};
}

} // namespace weft
