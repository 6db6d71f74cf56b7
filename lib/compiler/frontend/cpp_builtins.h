#pragma once

#include "frontend/builtin_declarations.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>

namespace clang {
class NamespaceDecl;
} // namespace clang

namespace weft {

/// What `BuiltinDeclarations` does, for C++, whose parser looks too far ahead for that.
///
/// From the first call on, a built-in is found in the global namespace but belongs to another, so
/// no declaration of the program's conflicts with it. It is withdrawn once the program has a
/// function with the same parameters, a template that takes any, or anything else of that name.
class CppBuiltins {
public:
  CppBuiltins(clang::CompilerInstance &clang, const Target &target)
      : clang_(clang), source_(clang, target) {}

  /// Takes each token that reaches the parser.
  void operator()(const clang::Token &token);

  /// Gives the built-ins their symbols, and others to the program's functions that had those.
  void restoreSymbols(llvm::Module &module) const;

private:
  void declare(clang::IdentifierInfo &name, clang::SourceLocation place);
  void withdrawReplaced(clang::IdentifierInfo &name);

  clang::CompilerInstance &clang_;
  BuiltinDeclarations source_;
  clang::NamespaceDecl *home_ = nullptr;
  llvm::DenseMap<clang::IdentifierInfo *, BuiltinDeclarations::Declarations> visible_;
  llvm::StringSet<> symbols_;
  clang::IdentifierInfo *name_ = nullptr; ///< The token before, if that was an identifier.
  bool followsScope_ = false;
};

} // namespace weft
