#include "common/retarget.h"

#include <llvm/MC/MCSubtargetInfo.h>

using namespace llvm;

namespace weft {

void retarget(Module &module, const TargetMachine &machine, StringRef tuning) {
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  for (Function &function : module) {
    // A call whose convention differs from its callee's counts as unreachable.
    function.setCallingConv(CallingConv::C);
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction)) call->setCallingConv(CallingConv::C);
    if (function.isDeclaration()) continue;
    // There is no C library for loops to become calls into.
    function.addFnAttr("no-builtins");
    if (machine.getTargetTriple().isX86() && machine.getMCSubtargetInfo()->checkFeatures("+avx2"))
      function.addFnAttr(permutesMark);
    if (tuning.empty()) continue;
    for (const StringRef name : {"target-cpu", "target-features", "min-legal-vector-width"})
      function.removeFnAttr(name);
    function.addFnAttr("tune-cpu", tuning);
    function.addFnAttr("prefer-vector-width", "512");
  }
}

} // namespace weft
