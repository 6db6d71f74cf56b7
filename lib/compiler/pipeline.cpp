#include "pipeline.h"

#include "masked_loads.h"
#include "weft/error.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include <mutex>

using namespace llvm;

namespace weft {
namespace {

/// Fills LLVM's registry of targets, all at once, since it has no lock.
void registerCodeGenerators() {
  static std::once_flag registered;
  std::call_once(registered, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    keepMaskedLoadsApart();
  });
}

} // namespace

std::unique_ptr<TargetMachine> createCodeGenerator(const Triple &triple, StringRef processor,
                                                   StringRef features, CodeGenOptLevel level) {
  registerCodeGenerators();
  std::string problem;
  const llvm::Target *target = TargetRegistry::lookupTarget(triple, problem);
  if (!target) throw Error(CL_COMPILER_NOT_AVAILABLE, "no code generator for {}", triple.str());
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict; // the source's FP_CONTRACT decides, in the IR
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, processor, features, options, Reloc::PIC_, CodeModel::Small, level));
}

void retargetModule(llvm::Module &module, const TargetMachine &machine) {
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  for (Function &function : module) {
    // A call whose convention differs from its callee's counts as unreachable.
    function.setCallingConv(CallingConv::C);
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction)) call->setCallingConv(CallingConv::C);
    // There is no C library for loops to become calls into.
    if (!function.isDeclaration()) function.addFnAttr("no-builtins");
  }
}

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
