#pragma once

#include "targets/back_end.h"

namespace weft {

/// What a run of the pipeline returns. By default, that is the driver's code.
struct PipelineJob {
  std::string_view lastStage; ///< If not empty, the IR or assembly after this stage.
  bool explains = false;      ///< The text of `Module::explain`.
  std::optional<Tracing> tracing;
};

/// Takes one kernel of a `spir64` module, with its built-ins, through the back end's pipeline.
std::string runPipeline(llvm::Module &module, const KernelInfo &kernel, const Variant &variant,
                        const BackEnd &backEnd, const CompilerSettings &settings,
                        const PipelineJob &job);

} // namespace weft
