#include "pipeline.h"

#include "weft/error.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>

using namespace llvm;

namespace weft {

std::string emitCode(llvm::Module &module, TargetMachine &machine, CodeGenFileType type,
                     const KernelInfo &kernel) {
  // Broken IR would crash the code generator, and the host program with it.
  std::string problems;
  if (raw_string_ostream stream(problems); verifyModule(module, &stream))
    throw Error(CL_OUT_OF_RESOURCES, "internal compiler error in kernel '{}': {}", kernel.name,
                problems);

  SmallString<0> code;
  raw_svector_ostream stream(code);
  legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, stream, nullptr, type);
  passes.run(module);
  return code.str().str();
}

} // namespace weft
