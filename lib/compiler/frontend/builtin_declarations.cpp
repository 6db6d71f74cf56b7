#include "frontend/builtin_declarations.h"

#include "frontend/intel_sub_groups.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Lookup.h>

using namespace llvm;

namespace weft {

BuiltinDeclarations::BuiltinDeclarations(clang::CompilerInstance &clang, const Target &target)
    : clang_(clang), hasIntelSubGroups_(target.hasIntelSubGroups) {
  clang.getLangOpts().DeclareOpenCLBuiltins = false;
}

void BuiltinDeclarations::operator()(const clang::Token &token) {
  while (!inScope_.empty()) clang_.getSema().IdResolver.RemoveDecl(inScope_.pop_back_val());
  // A call is `min(a, b)` or `(min)(a, b)`.
  if (name_ &&
      (token.is(clang::tok::l_paren) || (token.is(clang::tok::r_paren) && nameFollowsParenthesis_)))
    declare(*name_, token.getLocation());
  name_ = token.is(clang::tok::identifier) ? token.getIdentifierInfo() : nullptr;
  nameFollowsParenthesis_ = std::exchange(followsParenthesis_, token.is(clang::tok::l_paren));
}

/// They are kept, since making them at each call would take most of the time of a long kernel.
const BuiltinDeclarations::Declarations &
BuiltinDeclarations::overloadsOf(clang::IdentifierInfo &name, clang::SourceLocation place) {
  const auto [entry, isNew] = overloads_.try_emplace(&name);
  // Clang knows many of the names as those of C's library, which OpenCL does not have.
  const unsigned id = name.getBuiltinID();
  if (!isNew || (id && !clang_.getASTContext().BuiltinInfo.isPredefinedLibFunction(id)))
    return entry->second;
  if (hasIntelSubGroups_ && name.getName().starts_with(intelSubGroupPrefix))
    return entry->second = declareIntelSubGroupFunction(clang_.getASTContext(), name, place);
  clang::LookupResult found(clang_.getSema(), &name, place, clang::Sema::LookupOrdinaryName);
  found.suppressDiagnostics();
  clang_.getLangOpts().DeclareOpenCLBuiltins = true;
  if (clang_.getSema().LookupBuiltin(found)) entry->second.assign(found.begin(), found.end());
  clang_.getLangOpts().DeclareOpenCLBuiltins = false;
  return entry->second;
}

void BuiltinDeclarations::declare(clang::IdentifierInfo &name, clang::SourceLocation place) {
  clang::Sema &sema = clang_.getSema();
  Declarations own;
  for (clang::NamedDecl *visible : sema.IdResolver.decls(&name)) {
    if (!visible->isInIdentifierNamespace(clang::Decl::IDNS_Ordinary)) continue;
    if (isa<clang::FunctionDecl>(visible))
      own.push_back(visible);
    else if (own.empty())
      return;
    else
      break;
  }

  const Declarations &builtins = overloadsOf(name, place);
  if (builtins.empty()) return;
  // The program's own are repeated, since a label or tag of that name would end the lookup.
  inScope_ = own;
  for (clang::NamedDecl *builtin : builtins)
    if (all_of(own, [&](clang::NamedDecl *function) {
          return sema.IsOverload(function->getAsFunction(), builtin->getAsFunction(), false);
        }))
      inScope_.push_back(builtin);
  for (clang::NamedDecl *declaration : inScope_) sema.IdResolver.AddDecl(declaration);
}

} // namespace weft
