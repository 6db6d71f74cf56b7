#pragma once

#include "builtins/link_builtins.h"
#include "builtins/signature.h"

#include <llvm/ADT/StringMap.h>

#include <memory>

namespace weft::builtins {

/// The functions of kernel-lib, as one program sees them. The bitcode is opened at first need, and
/// only the functions that are asked for are read.
class Library {
public:
  Library(llvm::Module &program, const BuiltinOptions &options)
      : program_(program), options_(options) {}

  /// The overload with this signature and number of parameters, or null. One whose name has a
  /// prefix such as `__relaxed_` or `__ptx_` stands in for it where the options allow.
  llvm::Function *find(const Signature &signature, size_t parameterCount);

  /// Declares the result of `find` in the program, under a name that no program can use.
  llvm::Function *import(llvm::Function &function);

  BuiltinOptions &options() { return options_; }

  /// Gives the program internal copies of all that it imported or calls by a `__weft_` name.
  void link() &&;

private:
  void open();

  llvm::Module &program_;
  BuiltinOptions options_;
  std::unique_ptr<llvm::Module> module_;
  llvm::StringMap<llvm::Function *> overloads_;
};

} // namespace weft::builtins
