#pragma once

#include <clang/AST/Decl.h>

namespace weft {

inline constexpr llvm::StringLiteral intelSubGroupPrefix = "intel_sub_group_";

/// The overloads of a function of cl_intel_subgroups and its companions for `char`, `short` and
/// `long`, if `name` is one. Clang has them only in a header that takes long to read.
llvm::SmallVector<clang::NamedDecl *, 0> declareIntelSubGroupFunction(clang::ASTContext &context,
                                                                      clang::IdentifierInfo &name,
                                                                      clang::SourceLocation place);

} // namespace weft
