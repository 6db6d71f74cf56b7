#include "storage/bitcode.h"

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

std::unique_ptr<llvm::Module> readFunction(StringRef bitcode, StringRef root,
                                           LLVMContext &context) {
  auto lazy = getLazyBitcodeModule(MemoryBufferRef(bitcode, "program"), context);
  check(lazy.takeError());
  std::unique_ptr<llvm::Module> module = std::move(*lazy);

  SetVector<Function *> needed;
  needed.insert(module->getFunction(root));
  for (size_t i = 0; i < needed.size(); ++i) {
    check(needed[i]->materialize());
    for (Instruction &instruction : instructions(*needed[i]))
      if (auto *call = dyn_cast<CallInst>(&instruction); call && call->getCalledFunction())
        needed.insert(call->getCalledFunction());
  }
  for (Function &function : *module)
    if (function.isMaterializable()) function.deleteBody();
  check(module->materializeAll());
  return module;
}

} // namespace weft
