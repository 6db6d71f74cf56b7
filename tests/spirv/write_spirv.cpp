// Translates bitcode on standard input to SPIR-V 1.4, with the extensions that Weft lists.

#include "translator.h"
#include "weft/driver/spirv.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>

#include <iostream>

namespace {

/// The translator would convert a signed `true` to 1.0, and not to -1.0.
void extendSignedBooleans(llvm::Function &function) {
  for (llvm::Instruction &conversion : instructions(function))
    if (llvm::isa<llvm::SIToFPInst>(conversion))
      if (llvm::Use &operand = conversion.getOperandUse(0);
          operand->getType()->isIntOrIntVectorTy(1))
        operand = llvm::IRBuilder<>(&conversion)
                      .CreateSExt(operand, operand->getType()->getWithNewBitWidth(32));
}

} // namespace

int main() {
  const llvm::ExitOnError orExit;
  llvm::LLVMContext context;
  const auto bitcode = orExit(llvm::errorOrToExpected(llvm::MemoryBuffer::getSTDIN()));
  const auto module = orExit(llvm::parseBitcodeFile(*bitcode, context));
  llvm::for_each(*module, extendSignedBooleans);

  SPIRV::TranslatorOpts options;
  options.maxVersion = 0x00010000 | weft::spirv::lastMinorVersion << 8;
  options.enableAllExtensions();
  for (auto &extension : options.extensions) {
    std::function<bool(SPIRV::ExtensionID)> isThis = [&](auto id) { return id == extension.first; };
    const std::vector<std::string> names = options.getAllowedSPIRVExtensionNames(isThis);
    extension.second = !names.empty() && llvm::is_contained(weft::spirv::extensions, names.front());
  }
  std::string problem;
  if (llvm::writeSpirv(module.get(), options, std::cout, problem)) return EXIT_SUCCESS;
  std::cerr << problem << '\n';
  return EXIT_FAILURE;
}
