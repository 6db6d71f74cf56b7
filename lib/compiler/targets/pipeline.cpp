#include "targets/pipeline.h"

#include "common/normal_form.h"
#include "frontend/debug_options.h"
#include "frontend/front_end.h"
#include "pass_runner.h"
#include "targets/code_generator.h"
#include "targets/object_code.h"
#include "weft/support/error.h"
#include "workgroup/huge_kernels.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>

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
                                          level != DebugLevel::Variables && !variant.reference &&
                                          !variant.quick,
                             .emitsLines = level != DebugLevel::None,
                             .keepsVariables = level == DebugLevel::Variables,
                             .explains = job.explains,
                             .tuning = backEnd.tuning,
                             .disabledPasses = settings.disabledPasses};
  append_range(options.disabledPasses, variant.disabledPasses);
  const CodeGenerator machine(backEnd, variant.quick       ? CodeGenOptLevel::None
                                       : options.optimises ? backEnd.optimisation
                                                           : CodeGenOptLevel::Less);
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
  // Broken IR would crash the code generator, and the host program with it.
  if (raw_string_ostream problems(output); verifyModule(module, &problems))
    throw Error(CL_OUT_OF_RESOURCES, "internal compiler error in kernel '{}': {}", kernel.name,
                output);
  // LLVM's register coalescer takes time that grows with the square of such a function's edges.
  if (any_of(module, [](Function &code) { return usesFastCodeGen(code) && isTangled(code); }))
    machine->setOptLevel(CodeGenOptLevel::None);
  runner.time("(code generator)", [&] {
    output = job.lastStage.empty() && backEnd.output == CodeGenFileType::ObjectFile
                 ? emitObjects(module, *machine, backEnd, kernel,
                               settings.jobs ? &settings.jobs() : nullptr)
                 : emitCode(module, *machine, CodeGenFileType::AssemblyFile).bytes;
  });
  return job.tracing ? runner.trace() : output;
}

} // namespace weft
