#include "targets/code_generator.h"

#include "thresholds.h"
#include "weft/support/error.h"
#include "workarounds/workarounds.h"
#include "workgroup/huge_kernels.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Pass.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>

#include <map>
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
    // The register coalescer's rule goes through all uses of a value for each copy of it. This
    // copy of LLVM is Weft's alone, and so are its options.
    if (cl::Option *rule = cl::getRegisteredOptions().lookup("terminal-rule"))
      rule->addOccurrence(0, rule->ArgStr, "false");
  });
}

/// Leaves out passes that take time and gain little or nothing.
class CodeGenPasses final : public legacy::PassManager {
public:
  CodeGenPasses(const llvm::Module &module, const Triple &triple) {
    // Its time grows with the square of the length, and it only saves arithmetic on addresses.
    if (module.getInstructionCount() > thresholds::longPtxKernelSize)
      unwanted_.push_back("Straight line strength reduction");
    // So does theirs, and NVIDIA's assembler orders blocks and folds addresses again.
    if (triple.isNVPTX() && module.getInstructionCount() > thresholds::veryLongPtxKernelSize)
      append_values(unwanted_, "Branch Probability Basic Block Placement", "CodeGen Prepare");
    // The first is quadratic too, and the processor reorders anyway. The others are never asked to
    // act, but have their analyses run.
    if (triple.isX86())
      append_values(unwanted_, "Post RA top-down list latency scheduler",
                    "X86 Load Value Injection (LVI) Load Hardening",
                    "Merge contiguous icmps into a memcmp", "Expand memcmp() to load/stores",
                    "Partially inline calls to library functions", "Stack Frame Layout Analysis");
  }

  void add(Pass *pass) override {
    if (is_contained(unwanted_, pass->getPassName()))
      delete pass;
    else
      PassManager::add(pass);
  }

private:
  SmallVector<StringRef, 8> unwanted_;
};

/// LLVM tells the size of a frame only in a warning.
struct FrameListener final : DiagnosticHandler {
  FrameListener(std::unique_ptr<DiagnosticHandler> others, StringMap<uint64_t> &frameBytes)
      : others(std::move(others)), frameBytes(frameBytes) {}

  bool handleDiagnostics(const DiagnosticInfo &diagnostic) override {
    const auto *frame = dyn_cast<DiagnosticInfoStackSize>(&diagnostic);
    if (frame) frameBytes[frame->getFunction().getName()] = frame->getStackSize();
    return frame || others->handleDiagnostics(diagnostic);
  }

  std::unique_ptr<DiagnosticHandler> others;
  StringMap<uint64_t> &frameBytes;
};

std::unique_ptr<TargetMachine> createMachine(const BackEnd &backEnd, CodeGenOptLevel level) {
  const Triple triple(backEnd.triple);
  registerCodeGenerators();
  std::string problem;
  const llvm::Target *target = TargetRegistry::lookupTarget(triple, problem);
  if (!target) throw Error(CL_COMPILER_NOT_AVAILABLE, "no code generator for {}", triple.str());
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict; // the source's FP_CONTRACT decides, in the IR
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, backEnd.processor, backEnd.features, options, Reloc::PIC_, CodeModel::Small, level));
}

struct SpareMachines {
  std::mutex mutex;
  std::multimap<std::string, std::unique_ptr<TargetMachine>> byKey;
} spares;

} // namespace

CodeGenerator::CodeGenerator(const BackEnd &backEnd, CodeGenOptLevel level)
    : level_(level), key_(backEnd.identity() + char('0' + int(level))) {
  std::unique_lock lock(spares.mutex);
  auto spare = spares.byKey.extract(key_);
  lock.unlock();
  machine_ = spare ? std::move(spare.mapped()) : createMachine(backEnd, level);
}

CodeGenerator::~CodeGenerator() {
  // NVPTX's machine keeps the names of every kernel that it has seen.
  if (machine_->getTargetTriple().isNVPTX() || machine_->getOptLevel() != level_ ||
      std::uncaught_exceptions())
    return;
  // Nothing is allocated under the lock, as a job that runs out of memory is not unwound.
  decltype(spares.byKey) entry;
  entry.emplace(std::move(key_), std::move(machine_));
  const std::lock_guard lock(spares.mutex);
  spares.byKey.merge(entry);
}

MachineCode emitCode(llvm::Module &module, TargetMachine &machine, CodeGenFileType type) {
  for (Function &function : module) {
    keepSplitBlocksApart(function);
    if (type == CodeGenFileType::ObjectFile) function.addFnAttr("warn-stack-size", "0");
  }
  MachineCode code;
  LLVMContext &context = module.getContext();
  auto listener = std::make_unique<FrameListener>(context.getDiagnosticHandler(), code.frameBytes);
  std::unique_ptr<DiagnosticHandler> &others = listener->others;
  context.setDiagnosticHandler(std::move(listener));

  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  CodeGenPasses passes(module, machine.getTargetTriple());
  machine.addPassesToEmitFile(passes, stream, nullptr, type);
  passes.run(module);
  context.setDiagnosticHandler(std::exchange(others, nullptr));
  code.bytes = bytes.str();
  return code;
}

} // namespace weft
