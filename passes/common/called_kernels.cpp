#include "common/called_kernels.h"

#include "common/kernel_metadata.h"

#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft {

void separateCalledKernels(Module &module) {
  const auto isCall = [](Use &use) { return isa<CallInst>(use.getUser()); };
  for (Function &kernel : module) {
    if (!isKernel(kernel) || none_of(kernel.uses(), isCall)) continue;
    ValueToValueMapTy copies;
    Function *body = CloneFunction(&kernel, copies);
    body->setCallingConv(CallingConv::SPIR_FUNC);
    kernel.replaceUsesWithIf(body, isCall);
  }
}

} // namespace weft
