#include "frontend/emit_ir.h"

#include "common/image_functions.h"
#include "frontend/builtin_declarations.h"
#include "frontend/inline_ptx.h"
#include "frontend/preprocessing.h"
#include "frontend/source_limits.h"

#include <clang/AST/Attr.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/CodeCompletionHandler.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace weft {
namespace {

/// Clang defines no variable for a sampler, and puts its bits wherever it is an argument. Any other
/// use, as in `?:`, is left to read the variable.
void replaceReads(GlobalVariable &sampler, uint32_t bits) {
  for (User *user : make_early_inc_range(sampler.users())) {
    auto *load = dyn_cast<LoadInst>(user);
    if (!load) continue;
    IRBuilder<> builder(load);
    FunctionCallee make = sampler.getParent()->getOrInsertFunction(
        samplerLiteralSymbol, load->getType(), builder.getInt32Ty());
    cast<Function>(make.getCallee())->setCallingConv(CallingConv::SPIR_FUNC);
    CallInst *call = builder.CreateCall(make, builder.getInt32(bits));
    call->setCallingConv(CallingConv::SPIR_FUNC);
    load->replaceAllUsesWith(call);
    load->eraseFromParent();
  }
  if (sampler.use_empty()) sampler.eraseFromParent();
}

/// Clang's code generator crashes on a kernel whose type is in parentheses or has an attribute.
void unwrapKernelType(clang::FunctionDecl &function) {
  if (function.hasAttr<clang::DeviceKernelAttr>())
    function.setType({function.getType()->castAs<clang::FunctionType>(), 0});
}

/// The object keeps calling its own copy, and offers it to those that have none.
void exportWeakly(Function &function) {
  const std::string name = function.getName().str();
  function.setName(name + ".inline");
  function.setLinkage(Function::InternalLinkage);
  GlobalAlias::create(GlobalValue::WeakAnyLinkage, name, &function);
}

} // namespace

/// Sees each declaration at program scope before the code generator does.
class EmitIr::DeclarationWatcher : public clang::ASTConsumer {
public:
  explicit DeclarationWatcher(EmitIr &action) : action_(action) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl *declaration : group) watch(*declaration);
    return true;
  }

private:
  void watch(clang::Decl &declaration) {
    if (auto *function = dyn_cast<clang::FunctionDecl>(&declaration)) {
      unwrapKernelType(*function);
      keepBody(*function);
    }
    if (auto *variable = dyn_cast<clang::VarDecl>(&declaration)) noteSampler(*variable);
    if (isa<clang::FileScopeAsmDecl>(declaration)) refuseAssembly(declaration);
    if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration))
      for (clang::Decl *inner : cast<clang::DeclContext>(declaration).decls()) watch(*inner);
  }

  static void refuseAssembly(const clang::Decl &declaration) {
    clang::DiagnosticsEngine &log = declaration.getASTContext().getDiagnostics();
    log.Report(declaration.getLocation(),
               log.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                   "inline assembly must be inside a function"));
  }

  /// In C99, the body of a plain `inline` function is no definition, and Clang may drop it. It
  /// keeps a weak one that is called, and any function that is not `inline`.
  void keepBody(clang::FunctionDecl &function) {
    if (!function.isInlined() || !function.doesThisDeclarationHaveABody() ||
        function.isInvalidDecl())
      return;
    if (!function.hasAttr<clang::DeviceKernelAttr>()) {
      if (!function.isExternallyVisible() || function.getLangOpts().CPlusPlus) return;
      function.addAttr(clang::WeakAttr::CreateImplicit(function.getASTContext()));
      if (!action_.isObject_) return;
      action_.inlineFunctions_.emplace_back(action_.getCodeGenerator()->GetMangledName(&function));
    }
    for (clang::FunctionDecl *declaration : function.redecls())
      declaration->setInlineSpecified(false);
  }

  void noteSampler(const clang::VarDecl &variable) {
    if (!variable.getType()->isSamplerT() || !variable.hasInit()) return;
    const clang::Expr *bits = variable.getInit()->IgnoreImpCasts();
    if (clang::Expr::EvalResult result; bits->EvaluateAsInt(result, variable.getASTContext()))
      action_.samplers_[variable.getName()] = result.Val.getInt().getZExtValue();
  }

  EmitIr &action_;
};

bool EmitIr::BeginSourceFileAction(clang::CompilerInstance &clang) {
  acceptExtensionPragmas(clang, target_);
  watchClock(clang, readsClock_);
  checkHeaderEncodings(clang);
  return EmitLLVMOnlyAction::BeginSourceFileAction(clang);
}

std::unique_ptr<clang::ASTConsumer> EmitIr::CreateASTConsumer(clang::CompilerInstance &clang,
                                                              StringRef file) {
  std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
  consumers.push_back(limitTypes(clang));
  consumers.push_back(std::make_unique<DeclarationWatcher>(*this));
  consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(clang, file));
  return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
}

void EmitIr::ExecuteAction() {
  clang::CompilerInstance &clang = getCompilerInstance();
  if (clang.getLangOpts().CPlusPlus) cppBuiltins_.emplace(clang, target_);
  limitTokens(clang, [this, declare = BuiltinDeclarations(clang, target_),
                      constrain = OutputConstraints(clang.getPreprocessor())](
                         const clang::Token &token) mutable {
    cppBuiltins_ ? (*cppBuiltins_)(token) : declare(token);
    constrain(const_cast<clang::Token &>(token)); // It is the very token that the parser gets.
  });
  try {
    EmitLLVMOnlyAction::ExecuteAction();
  } catch (const SourceRefused &) {
    // Clang has no clean-up code for exceptions, and this is the only way to reach its parser. That
    // must take back its pragma handlers, some of which the preprocessor would delete twice.
    delete clang.getPreprocessor().getCodeCompletionHandler();
    throw;
  }
}

std::unique_ptr<Module> EmitIr::takeRepairedModule(const clang::SourceManager &sources) {
  std::unique_ptr<Module> module = takeModule();
  restoreInlinePtx(*module, sources);
  if (cppBuiltins_) cppBuiltins_->restoreSymbols(*module);
  for (const std::string &name : inlineFunctions_)
    if (Function *function = module->getFunction(name); function && !function->isDeclaration())
      exportWeakly(*function);
  for (const auto &[name, bits] : samplers_)
    if (GlobalVariable *sampler = module->getNamedGlobal(name)) replaceReads(*sampler, bits);
  return module;
}

} // namespace weft
