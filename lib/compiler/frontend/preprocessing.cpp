#include "frontend/preprocessing.h"

#include "frontend/source_limits.h"
#include "weft/driver/features.h"
#include "weft/support/source_text.h"

#include <clang/Basic/DiagnosticParse.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/core.h>

#include <ctime>

using namespace llvm;

namespace weft {
namespace {

class ExtensionPragmas : public clang::PPCallbacks {
public:
  ExtensionPragmas(clang::DiagnosticsEngine &diagnostics, const Target &target)
      : diagnostics_(diagnostics), target_(target) {}

private:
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

  clang::DiagnosticsEngine &diagnostics_;
  const Target &target_;
};

class ClockMacros : public clang::PPCallbacks {
public:
  ClockMacros(clang::CompilerInstance &clang, bool &readsClock)
      : clang_(clang), readsClock_(readsClock) {}

private:
  void MacroExpands(const clang::Token &token, const clang::MacroDefinition &macro,
                    clang::SourceRange, const clang::MacroArgs *) override {
    if (!macro.getMacroInfo()->isBuiltinMacro()) return;
    const StringRef name = token.getIdentifierInfo()->getName();
    if (!is_contained({"__DATE__", "__TIME__", "__TIMESTAMP__"}, name)) return;
    readsClock_ = true;

    // Clang prints this option's time, as UTC, in place of the file's.
    std::optional<uint64_t> &time = clang_.getPreprocessorOpts().SourceDateEpoch;
    time.reset();
    const clang::PreprocessorLexer *lexer = clang_.getPreprocessor().getCurrentFileLexer();
    const auto file = lexer ? lexer->getFileEntry() : std::nullopt;
    if (std::tm local{}; name == "__TIMESTAMP__" && !(file && file->getModificationTime()) &&
                         localtime_r(&start_, &local))
      time = start_ + local.tm_gmtoff;
  }

  clang::CompilerInstance &clang_;
  bool &readsClock_;
  std::time_t start_ = std::time(nullptr);
};

class HeaderEncodings : public clang::PPCallbacks {
public:
  explicit HeaderEncodings(clang::CompilerInstance &clang) : clang_(clang) {}

private:
  void InclusionDirective(clang::SourceLocation, const clang::Token &, StringRef name, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef file, StringRef,
                          StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    if (!file || !checked_.insert(&file->getFileEntry()).second) return;
    if (const auto text = clang_.getFileManager().getBufferForFile(*file))
      if (const auto problem = findEncodingProblem(name, (*text)->getBuffer()))
        refuse(clang_, {}, *problem);
  }

  clang::CompilerInstance &clang_;
  DenseSet<const clang::FileEntry *> checked_;
};

} // namespace

void acceptExtensionPragmas(clang::CompilerInstance &clang, const Target &target) {
  clang.getPreprocessor().addPPCallbacks(
      std::make_unique<ExtensionPragmas>(clang.getDiagnostics(), target));
}

void watchClock(clang::CompilerInstance &clang, bool &readsClock) {
  clang.getPreprocessor().addPPCallbacks(std::make_unique<ClockMacros>(clang, readsClock));
}

std::optional<std::string> findEncodingProblem(StringRef name, StringRef text) {
  const auto encoding = wideEncodingOf(text);
  if (!encoding) return std::nullopt;
  return fmt::format("'{}' is in {}; save it as UTF-8", name.str(), *encoding);
}

void checkHeaderEncodings(clang::CompilerInstance &clang) {
  clang.getPreprocessor().addPPCallbacks(std::make_unique<HeaderEncodings>(clang));
}

} // namespace weft
