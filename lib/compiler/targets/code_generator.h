#pragma once

#include "targets/back_end.h"

#include <llvm/ADT/StringMap.h>

namespace weft {

/// The use of a target machine, which serves one thread at a time. It is then kept for the next
/// kernel, as making its tables takes a twentieth of a short build.
class CodeGenerator {
public:
  CodeGenerator(const BackEnd &backEnd, llvm::CodeGenOptLevel level);
  CodeGenerator(const CodeGenerator &) = delete;
  ~CodeGenerator();

  llvm::TargetMachine &operator*() const { return *machine_; }
  llvm::TargetMachine *operator->() const { return machine_.get(); }

private:
  llvm::CodeGenOptLevel level_;
  std::string key_;
  std::unique_ptr<llvm::TargetMachine> machine_;
};

struct MachineCode {
  std::string bytes;
  llvm::StringMap<uint64_t> frameBytes; ///< The stack that each function takes, on a CPU.
};

/// Runs LLVM's code generator on a finished module. Errors go to the module's context.
MachineCode emitCode(llvm::Module &module, llvm::TargetMachine &machine,
                     llvm::CodeGenFileType type);

} // namespace weft
