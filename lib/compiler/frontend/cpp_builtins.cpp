#include "frontend/cpp_builtins.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclContextInternals.h>
#include <clang/AST/Mangle.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Sema.h>

using namespace llvm;

namespace weft {
namespace {

constexpr StringLiteral builtinMark = ".built-in";

/// As `template <class T> T max(T, T)` does, to which C++ would prefer the built-in.
bool takesAnyTypes(const clang::FunctionDecl &function, unsigned count) {
  return function.getNumParams() == count &&
         all_of(function.parameters(), [](const clang::ParmVarDecl *parameter) {
           return parameter->getType().getNonReferenceType()->isTemplateTypeParmType();
         });
}

} // namespace

void CppBuiltins::operator()(const clang::Token &token) {
  using namespace clang::tok;
  // A use is `min(a, b)`, `(min)(a, b)` or `using ::min`.
  if (name_ && token.isOneOf(l_paren, r_paren)) declare(*name_, token.getLocation());
  name_ = token.is(identifier) ? token.getIdentifierInfo() : nullptr;
  if (name_ && followsScope_) declare(*name_, token.getLocation());
  if (name_) withdrawReplaced(*name_);
  followsScope_ = token.is(coloncolon);
}

void CppBuiltins::declare(clang::IdentifierInfo &name, clang::SourceLocation place) {
  if (visible_.contains(&name)) return;
  const auto &builtins = visible_[&name] = source_.overloadsOf(name, place);
  if (builtins.empty()) return;
  clang::ASTContext &context = clang_.getASTContext();
  if (!home_)
    home_ = clang::NamespaceDecl::Create(context, context.getTranslationUnitDecl(), false, {}, {},
                                         &context.Idents.get("__opencl"), nullptr, false);
  const std::unique_ptr<clang::MangleContext> mangler(context.createMangleContext());
  for (clang::NamedDecl *builtin : builtins) {
    std::string symbol;
    raw_string_ostream text(symbol);
    mangler->mangleName(builtin->getAsFunction(), text);
    symbols_.insert(symbol);
    builtin->addAttr(clang::AsmLabelAttr::CreateImplicit(context, symbol + builtinMark.str()));
    builtin->setDeclContext(home_);
    context.getTranslationUnitDecl()->makeDeclVisibleInContext(builtin);
  }
  withdrawReplaced(name);
}

void CppBuiltins::withdrawReplaced(clang::IdentifierInfo &name) {
  const auto entry = visible_.find(&name);
  if (entry == visible_.end() || entry->second.empty()) return;
  clang::TranslationUnitDecl &program = *clang_.getASTContext().getTranslationUnitDecl();
  for (clang::NamedDecl *found : to_vector(program.lookup(&name))) {
    clang::NamedDecl *own = found->getUnderlyingDecl();
    if (own->getDeclContext() == home_ || isa<clang::UsingDecl>(own)) continue;
    erase_if(entry->second, [&](clang::NamedDecl *builtin) {
      clang::FunctionDecl *function = own->getAsFunction();
      if (function && clang_.getSema().IsOverload(function, builtin->getAsFunction(), false) &&
          !takesAnyTypes(*function, builtin->getAsFunction()->getNumParams()))
        return false;
      (*program.getLookupPtr())[&name].remove(builtin);
      return true;
    });
  }
}

void CppBuiltins::restoreSymbols(Module &module) const {
  for (Function &function : module)
    if (symbols_.contains(function.getName())) function.setName(function.getName().str() + ".own");
  for (Function &function : module)
    if (StringRef name = function.getName(); name.consume_back(builtinMark))
      function.setName(name.str());
}

} // namespace weft
