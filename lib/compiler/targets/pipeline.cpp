#include "targets/pipeline.h"

#include "frontend/debug_options.h"
#include "frontend/front_end.h"
#include "pass_runner.h"
#include "targets/code_generator.h"

#include <llvm/IR/DebugInfo.h>

using namespace llvm;

namespace weft {

std::string runPipeline(llvm::Module &module, const KernelInfo &kernel, const Variant &variant,
                        const BackEnd &backEnd, const CompilerSettings &settings,
                        const PipelineJob &job) {
  const bool printsIr = !job.lastStage.empty() || (job.tracing && !job.tracing->printAfter.empty());
  module.getContext().setDiscardValueNames(!printsIr && !job.explains);
  const bool usesLines =
      variant.checked || job.explains || debugLevelOf(module) != DebugLevel::None;
  if (!usesLines && module.getNamedMetadata("llvm.dbg.cu")) StripDebugInfo(module);
  const DebugLevel level =
      module.getFunction(kernel.name)->getSubprogram() ? debugLevelOf(module) : DebugLevel::None;

  CompilationOptions options{.optimises = wantsOptimisation(module) &&
                                          level != DebugLevel::Variables && !variant.reference,
                             .emitsLines = level != DebugLevel::None,
                             .keepsVariables = level == DebugLevel::Variables,
                             .explains = job.explains,
                             .tuning = backEnd.tuning,
                             .disabledPasses = settings.disabledPasses};
  append_range(options.disabledPasses, variant.disabledPasses);
  const auto machine = createCodeGenerator(backEnd, options.optimises);
  Compilation compilation(module, kernel, variant, *machine, std::move(options));
  PassRunner runner(compilation, settings.verifiesIr, job.tracing.value_or(Tracing()));

  std::string output;
  for (const PipelineStage &stage : backEnd.pipeline.first(backEnd.pipeline.size() - 1)) {
    for (const char *name : stage.passes) {
      runner.run(getPass(name));
      if (!compilation.explanation.empty()) return compilation.explanation;
    }
    if (stage.name != job.lastStage) continue;
    raw_string_ostream(output) << module;
    return output;
  }
  const CodeGenFileType type =
      job.lastStage.empty() ? backEnd.output : CodeGenFileType::AssemblyFile;
  runner.time("(code generator)", [&] { output = emitCode(module, *machine, type, kernel); });
  return job.tracing ? runner.trace() : output;
}

} // namespace weft
