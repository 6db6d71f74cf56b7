#include "workarounds/workarounds.h"

#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>

using namespace llvm;

namespace weft {
namespace {

/// A load with no description of its memory counts as volatile, and so is never folded.
class PinMaskedLoads final : public MachineFunctionPass {
public:
  PinMaskedLoads() : MachineFunctionPass(id) {}

  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(MachineFunction &function) override {
    const TargetInstrInfo &opcodes = *function.getSubtarget().getInstrInfo();
    for (MachineBasicBlock &block : function)
      for (MachineInstr &instruction : block)
        // As in VMOVDQU32Zrmkz: to a register, from memory, with a mask.
        if (instruction.canFoldAsLoad() && opcodes.getName(instruction.getOpcode()).contains("rmk"))
          instruction.dropMemRefs(function);
    return true;
  }

private:
  static inline char id = 0;
};

} // namespace

void keepMaskedLoadsApart() {
  static const RegisterTargetPassConfigCallback registration(
      [](TargetMachine &machine, PassManagerBase &, TargetPassConfig *passes) {
        if (maskedLoadFolding.isNeededBy(machine))
          passes->insertPass(&FinalizeISelID, new PinMaskedLoads);
      });
}

} // namespace weft
