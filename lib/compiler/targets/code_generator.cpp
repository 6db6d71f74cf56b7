#include "targets/code_generator.h"

#include "thresholds.h"
#include "weft/support/error.h"
#include "workarounds/workarounds.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Pass.h>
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

/// For a long kernel, leaves out a pass of NVPTX's whose time grows with the square of the length.
/// It only saves some arithmetic on addresses.
class CodeGenPasses final : public legacy::PassManager {
public:
  explicit CodeGenPasses(bool isLong) : isLong_(isLong) {}

  void add(Pass *pass) override {
    if (isLong_ && pass->getPassName() == "Straight line strength reduction")
      delete pass;
    else
      PassManager::add(pass);
  }

private:
  bool isLong_;
};

} // namespace

std::unique_ptr<TargetMachine> createCodeGenerator(const BackEnd &backEnd, bool optimises) {
  const Triple triple(backEnd.triple);
  registerCodeGenerators();
  std::string problem;
  const llvm::Target *target = TargetRegistry::lookupTarget(triple, problem);
  if (!target) throw Error(CL_COMPILER_NOT_AVAILABLE, "no code generator for {}", triple.str());
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict; // the source's FP_CONTRACT decides, in the IR
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, backEnd.processor, backEnd.features, options, Reloc::PIC_, CodeModel::Small,
      optimises ? backEnd.optimisation : CodeGenOptLevel::Less));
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
  CodeGenPasses passes(/*isLong=*/module.getInstructionCount() > thresholds::longPtxKernelSize);
  machine.addPassesToEmitFile(passes, stream, nullptr, type);
  passes.run(module);
  return code.str().str();
}

} // namespace weft
