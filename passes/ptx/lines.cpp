#include "ptx/passes.h"

#include "common/source_places.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft::ptx {
namespace {

/// PTX's `.file` has no place for a source or a checksum, and ptxas knows no escape for a quote.
DIFile *plainFile(const DIFile &file) {
  const auto withoutQuotes = [](std::string text) {
    std::ranges::replace(text, '"', '\'');
    return text;
  };
  return DIFile::get(file.getContext(), withoutQuotes(file.getFilename().str()),
                     withoutQuotes(file.getDirectory().str()));
}

void usePlainFile(DIScope &scope) {
  constexpr unsigned fileOperand = 0;
  if (!isa<DIFile>(scope) && scope.getFile())
    scope.replaceOperandWith(fileOperand, plainFile(*scope.getFile()));
}

} // namespace

void keepLines(Function &kernel) {
  Module &module = *kernel.getParent();
  stripNonLineTableDebugInfo(module);
  DebugInfoFinder found;
  found.processModule(module);
  module.eraseNamedMetadata(module.getNamedMetadata("llvm.dbg.cu"));

  // With any other kind of unit, the PTX is for a debugger, and ptxas does not optimise it.
  DIBuilder builder(module);
  const DICompileUnit &old = *kernel.getSubprogram()->getUnit();
  DICompileUnit *unit =
      builder.createCompileUnit(old.getSourceLanguage(), old.getFile(), old.getProducer(), true, "",
                                0, "", DICompileUnit::DebugDirectivesOnly);
  usePlainFile(*unit);
  for (DIScope *scope : found.scopes()) usePlainFile(*scope);
  for (DISubprogram *function : found.subprograms()) {
    usePlainFile(*function);
    if (function->getUnit()) function->replaceUnit(unit);
  }
  builder.finalize();
  giveKernelItsLines(kernel);
}

} // namespace weft::ptx
