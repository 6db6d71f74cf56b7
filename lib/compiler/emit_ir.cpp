#include "emit_ir.h"

#include "common/image_functions.h"
#include "source_limits.h"
#include "weft/features.h"

#include <clang/Basic/DiagnosticParse.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/CodeCompletionHandler.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Lookup.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace weft {
namespace {

/// Clang warns of a pragma for an extension that it does not know or that needs none. For those
/// that the device has, this keeps it quiet, or `-Werror` would refuse a valid program.
class ExtensionPragmas : public clang::PPCallbacks {
public:
  ExtensionPragmas(clang::DiagnosticsEngine &diagnostics, TargetKind target)
      : diagnostics_(diagnostics), target_(target) {}

  void PragmaOpenCLExtension(clang::SourceLocation start, const clang::IdentifierInfo *name,
                             clang::SourceLocation end, unsigned) override {
    const auto isNamed = [&](const Feature &feature) {
      return feature.isOn(target_) && name->getName() == StringRef(feature.name);
    };
    if (none_of(languageFeatures, isNamed) && none_of(apiExtensions, isNamed)) return;
    diagnostics_.pushMappings(start);
    for (const unsigned warning : {clang::diag::warn_pragma_unknown_extension,
                                   clang::diag::warn_pragma_unsupported_extension})
      diagnostics_.setSeverity(warning, clang::diag::Severity::Ignored, start);
    diagnostics_.popMappings(end);
  }

private:
  clang::DiagnosticsEngine &diagnostics_;
  TargetKind target_;
};

/// Clang declares all the overloads of a built-in anew at each call, and only if the program has
/// nothing of that name. This watches the tokens, and declares them for good in two cases: the
/// program adds an overload of its own, or it calls the built-in often, which would take most of
/// the time and memory of a long kernel.
class BuiltinKeeper {
public:
  explicit BuiltinKeeper(clang::CompilerInstance &clang) : clang_(clang) {}

  void operator()(const clang::Token &token) {
    if (name_ && token.is(clang::tok::l_paren)) noteCall(clang_.getSema(), token.getLocation());
    name_ = token.is(clang::tok::identifier) ? token.getIdentifierInfo() : nullptr;
  }

private:
  static constexpr unsigned often = 32;

  void noteCall(clang::Sema &sema, clang::SourceLocation place) {
    unsigned &calls = calls_[name_];
    if (calls == often || name_->getBuiltinID()) return;
    const auto own = to_vector(sema.IdResolver.decls(name_));
    const auto isOverload = [](auto *found) {
      return found->template hasAttr<clang::OverloadableAttr>();
    };
    if (own.empty() ? ++calls < often : !all_of(own, isOverload)) return;
    calls = often;

    clang::LookupResult found(sema, name_, place, clang::Sema::LookupOrdinaryName);
    found.suppressDiagnostics();
    if (!sema.LookupBuiltin(found)) return;
    for (clang::NamedDecl *builtin : found) {
      const auto replacesIt = [&](clang::NamedDecl *overload) {
        return !sema.IsOverload(overload->getAsFunction(), builtin->getAsFunction(), false);
      };
      if (any_of(own, replacesIt)) continue;
      sema.TUScope->AddDecl(builtin);
      sema.IdResolver.AddDecl(builtin);
    }
  }

  clang::CompilerInstance &clang_;
  clang::IdentifierInfo *name_ = nullptr; ///< The token before, if that was an identifier.
  DenseMap<clang::IdentifierInfo *, unsigned> calls_;
};

/// Sees each declaration at program scope before the code generator does.
class DeclarationWatcher : public clang::ASTConsumer {
public:
  explicit DeclarationWatcher(StringMap<uint32_t> &samplers) : samplers_(samplers) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl *declaration : group) {
      if (auto *function = dyn_cast<clang::FunctionDecl>(declaration)) keepBody(*function);
      if (auto *variable = dyn_cast<clang::VarDecl>(declaration)) noteSampler(*variable);
    }
    return true;
  }

private:
  /// The body of a plain `inline` function is only there to be inlined, in C99. Clang drops it if
  /// that is forbidden, or if nothing calls it.
  static void keepBody(clang::FunctionDecl &function) {
    if (!function.isInlined()) return;
    function.dropAttr<clang::NoInlineAttr>();
    if (!function.hasAttr<clang::DeviceKernelAttr>()) return;
    for (clang::FunctionDecl *declaration : function.redecls())
      declaration->setInlineSpecified(false);
  }

  void noteSampler(const clang::VarDecl &variable) {
    if (!variable.getType()->isSamplerT() || !variable.hasInit()) return;
    const clang::Expr *bits = variable.getInit()->IgnoreImpCasts();
    if (clang::Expr::EvalResult result; bits->EvaluateAsInt(result, variable.getASTContext()))
      samplers_[variable.getName()] = result.Val.getInt().getZExtValue();
  }

  StringMap<uint32_t> &samplers_;
};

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

} // namespace

bool EmitIr::BeginSourceFileAction(clang::CompilerInstance &clang) {
  clang.getPreprocessor().addPPCallbacks(
      std::make_unique<ExtensionPragmas>(clang.getDiagnostics(), target_));
  return EmitLLVMOnlyAction::BeginSourceFileAction(clang);
}

std::unique_ptr<clang::ASTConsumer> EmitIr::CreateASTConsumer(clang::CompilerInstance &clang,
                                                              StringRef file) {
  std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
  consumers.push_back(limitTypes(clang));
  consumers.push_back(std::make_unique<DeclarationWatcher>(samplers_));
  consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(clang, file));
  return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
}

void EmitIr::ExecuteAction() {
  clang::CompilerInstance &clang = getCompilerInstance();
  limitTokens(clang, BuiltinKeeper(clang));
  try {
    EmitLLVMOnlyAction::ExecuteAction();
  } catch (const SourceRefused &) {
    // Clang has no clean-up code for exceptions, and this is the only way to reach its parser. That
    // must take back its pragma handlers, some of which the preprocessor would delete twice.
    delete clang.getPreprocessor().getCodeCompletionHandler();
    throw;
  }
}

std::unique_ptr<Module> EmitIr::takeRepairedModule() {
  std::unique_ptr<Module> module = takeModule();
  // Kernel writers expect a plain `inline` function to be defined.
  for (Function &function : *module)
    if (function.hasAvailableExternallyLinkage()) function.setLinkage(Function::InternalLinkage);
  for (const auto &[name, bits] : samplers_)
    if (GlobalVariable *sampler = module->getNamedGlobal(name)) replaceReads(*sampler, bits);
  return module;
}

} // namespace weft
