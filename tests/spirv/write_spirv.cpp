// Translates bitcode on standard input to SPIR-V 1.4, with the extensions that Weft lists.

#include "translator.h"
#include "weft/driver/spirv.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>

#include <iostream>

int main() {
  const llvm::ExitOnError orExit;
  llvm::LLVMContext context;
  const auto bitcode = orExit(llvm::errorOrToExpected(llvm::MemoryBuffer::getSTDIN()));
  const auto module = orExit(llvm::parseBitcodeFile(*bitcode, context));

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
