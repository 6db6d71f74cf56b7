#pragma once

#include "weft/driver/target.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

namespace clang {
class CompilerInstance;
class IdentifierInfo;
class NamedDecl;
class SourceLocation;
class Token;
} // namespace clang

namespace weft {

/// Declares OpenCL's built-in functions at each call, and nowhere else.
///
/// Clang would declare them only where the program has nothing of that name, so that a program's
/// `int sign(int)` would take `sign(0.25f)` too, and would refuse a declaration that matches one.
/// Here the program's functions and the built-ins are overloads, and of two with the same
/// parameters the program's wins. A variable or type hides them, as in C.
///
/// The parser looks up the name of a call when it has read one more token, and the name of a
/// declarator later than that. So the built-ins are in scope from that token to the next.
class BuiltinDeclarations {
public:
  /// Turns Clang's own declarations off.
  BuiltinDeclarations(clang::CompilerInstance &clang, const Target &target);

  /// Takes each token that reaches the parser.
  void operator()(const clang::Token &token);

  using Declarations = llvm::SmallVector<clang::NamedDecl *, 0>;
  /// None of them is in any scope yet.
  const Declarations &overloadsOf(clang::IdentifierInfo &name, clang::SourceLocation place);

private:
  void declare(clang::IdentifierInfo &name, clang::SourceLocation place);

  clang::CompilerInstance &clang_;
  bool hasIntelSubGroups_;
  llvm::DenseMap<clang::IdentifierInfo *, Declarations> overloads_;
  Declarations inScope_;
  clang::IdentifierInfo *name_ = nullptr; ///< The token before, if that was an identifier.
  bool followsParenthesis_ = false, nameFollowsParenthesis_ = false;
};

} // namespace weft
