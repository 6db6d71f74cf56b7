#include "builtins/library.h"

#include "builtins/bitcode.h"
#include "common/primitives.h"
#include "weft/support/error.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>

using namespace llvm;

namespace weft::builtins {
namespace {

constexpr StringLiteral importPrefix = "weft.";

std::string keyOf(const Signature &signature, size_t parameterCount) {
  const StringRef element = signature.element ? signature.element->name : "";
  return (signature.name + " " + element + Twine(signature.width) + " " + Twine(parameterCount))
      .str();
}

bool needsLibrary(const Function &function) {
  return function.isDeclaration() && function.getName().starts_with("__weft_") &&
         !asPrimitive(function);
}

} // namespace

void Library::open() {
  if (module_) return;
  const MemoryBufferRef bitcode(
      libraryBitcode(options_.overrides.hasFma, options_.overrides.isCard), "kernel-lib");
  module_ = cantFail(getLazyBitcodeModule(bitcode, program_.getContext()));
  module_->setTargetTriple(program_.getTargetTriple());
  module_->setDataLayout(program_.getDataLayout());
  while (!module_->named_metadata_empty())
    module_->eraseNamedMetadata(&*module_->named_metadata_begin());

  for (Function &function : *module_)
    if (auto signature = Signature::parse(function.getName()); signature && !asPrimitive(function))
      overloads_[keyOf(*signature, function.arg_size())] = &function;
}

Function *Library::find(const Signature &signature, size_t parameterCount) {
  open();
  const std::string key = keyOf(signature, parameterCount);
  const bool isCard = options_.overrides.isCard;
  const std::pair<std::string, bool> prefixes[] = {
      {"__ptx_relaxed_", isCard && options_.relaxedMath},
      {"__ptx_inexact_", isCard && !options_.correctRounding},
      {"__ptx_", isCard},
      {"__relaxed_", options_.relaxedMath},
      {"", true},
  };
  for (const auto &[prefix, applies] : prefixes)
    if (Function *function = applies ? overloads_.lookup(prefix + key) : nullptr) {
      cantFail(function->materialize());
      return function;
    }
  return nullptr;
}

Function *Library::import(Function &function) {
  if (!function.getName().starts_with(importPrefix))
    function.setName((importPrefix + function.getName()).str());
  auto *declaration = cast<Function>(
      program_.getOrInsertFunction(function.getName(), function.getFunctionType()).getCallee());
  declaration->setCallingConv(function.getCallingConv());
  return declaration;
}

void Library::link() && {
  if (any_of(program_, needsLibrary)) open();
  if (!module_) return;
  const auto internalise = [](Module &program, const StringSet<> &linked) {
    for (const auto &name : linked)
      if (GlobalValue *value = program.getNamedValue(name.getKey());
          value && !value->isDeclaration())
        value->setLinkage(GlobalValue::InternalLinkage);
  };
  if (Linker::linkModules(program_, std::move(module_), Linker::LinkOnlyNeeded, internalise))
    throw weft::Error(CL_BUILD_PROGRAM_FAILURE, "the built-in functions could not be linked");
}

} // namespace weft::builtins
