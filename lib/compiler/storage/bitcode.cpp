#include "storage/bitcode.h"

#include "common/kernel_metadata.h"
#include "weft/support/error.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft {
namespace {

void check(llvm::Error problem) {
  if (problem)
    throw Error(CL_INVALID_BINARY, "cannot read the program's IR: {}",
                toString(std::move(problem)));
}

std::unique_ptr<llvm::Module> readLazily(StringRef bitcode, LLVMContext &context) {
  auto lazy = getLazyBitcodeModule(MemoryBufferRef(bitcode, "program"), context);
  check(lazy.takeError());
  return std::move(*lazy);
}

void leaveOthersUndefined(llvm::Module &module) {
  for (Function &function : module)
    if (function.isMaterializable()) function.deleteBody();
  check(module.materializeAll());
}

void readReachable(ArrayRef<Function *> roots) {
  SetVector<Function *> needed(from_range, roots);
  for (size_t i = 0; i < needed.size(); ++i) {
    check(needed[i]->materialize());
    for (Instruction &instruction : instructions(*needed[i]))
      for (Value *operand : instruction.operands())
        if (isa<Function, GlobalAlias, ConstantExpr>(operand))
          if (auto *function = dyn_cast<Function>(operand->stripPointerCastsAndAliases()))
            needed.insert(function);
  }
}

} // namespace

std::string writeBitcode(const llvm::Module &module) {
  SmallVector<char, 0> bytes;
  BitcodeWriter writer(bytes);
  writer.writeModule(module);
  writer.writeStrtab();
  return {bytes.begin(), bytes.end()};
}

std::unique_ptr<llvm::Module> readBitcode(StringRef bitcode, LLVMContext &context) {
  auto module = parseBitcodeFile(MemoryBufferRef(bitcode, "program"), context);
  check(module.takeError());
  return std::move(*module);
}

std::unique_ptr<llvm::Module> readFunctions(StringRef bitcode, const StringSet<> &names,
                                            LLVMContext &context) {
  std::unique_ptr<llvm::Module> module = readLazily(bitcode, context);
  for (const StringRef name : names.keys()) check(module->getFunction(name)->materialize());
  leaveOthersUndefined(*module);
  return module;
}

std::unique_ptr<llvm::Module> readFunction(StringRef bitcode, StringRef root,
                                           LLVMContext &context) {
  std::unique_ptr<llvm::Module> module = readLazily(bitcode, context);
  readReachable({module->getFunction(root)});
  leaveOthersUndefined(*module);
  return module;
}

std::unique_ptr<llvm::Module> readKernels(StringRef bitcode, LLVMContext &context) {
  std::unique_ptr<llvm::Module> module = readLazily(bitcode, context);
  // Before any body is read, only an alias, an initialiser or the like can use a function.
  const auto isRoot = [](const Function &function) {
    return isKernel(function) || !function.materialized_use_empty();
  };
  readReachable(to_vector(make_pointer_range(make_filter_range(*module, isRoot))));
  for (Function &function : make_early_inc_range(*module))
    if (function.isMaterializable()) function.setComdat(nullptr);
  leaveOthersUndefined(*module);
  for (Function &function : make_early_inc_range(*module))
    if (function.isDeclaration() && function.use_empty() && !isKernel(function))
      function.eraseFromParent();
  return module;
}

} // namespace weft
