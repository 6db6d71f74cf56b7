#include "debug/passes.h"

#include "common/source_places.h"
#include "debug/findings.h"

#include <llvm/IR/DebugInfo.h>

using namespace llvm;

namespace weft {

void prepareLines(Compilation &compilation) {
  Function &kernel = *compilation.kernel;
  giveKernelItsLines(kernel);
  if (compilation.options.explains) {
    DISubprogram *function = kernel.getSubprogram();
    compilation.firstLine = DILocation::get(kernel.getContext(), function->getLine(), 0, function);
    markBuiltinCalls(compilation.module);
  } else if (compilation.options.emitsLines) {
    compilation.debugInfo.emplace(kernel);
  }
}

void keepOnlyLines(Compilation &compilation) {
  if (!compilation.debugInfo && !compilation.options.explains) StripDebugInfo(compilation.module);
  for (Function &function : compilation.module)
    for (Instruction &instruction : instructions(function)) instruction.dropDbgRecords();
}

} // namespace weft
