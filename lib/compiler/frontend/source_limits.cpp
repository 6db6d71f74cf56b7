#include "frontend/source_limits.h"

#include "frontend/statement_depth.h"
#include "host/isolation.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/core.h>

using namespace llvm;

namespace weft {
namespace {

/// Clang's own limit, which it explains with an option that OpenCL does not have.
constexpr size_t maxBrackets = 2048;
constexpr size_t maxLevels = 25'000;
constexpr int64_t maxAddedTokens = 16'000'000;
/// So many characters of a long token, or of a file that is included again, count as a token.
constexpr unsigned charactersPerToken = 16;
constexpr size_t maxTreeBytes = size_t{2} << 30;
constexpr size_t maxTypeDepth = 1024, maxMembers = 16'000'000;
constexpr unsigned maxWarnings = 1000;

class TokenLimits : public clang::PPCallbacks {
public:
  explicit TokenLimits(clang::CompilerInstance &clang) : clang_(clang) {}

  /// Every token: also those of directives, and those that a macro's argument expands to.
  void noteLexed(const clang::Token &token) {
    if (stackIsLow()) refuse(clang_, token.getLocation(), "the source is nested too deeply");
    if (!token.isAnnotation())
      spend(1 + token.getLength() / charactersPerToken, token.getLocation());
  }

  void noteParsed(const clang::Token &token) {
    depth_.add(token.getKind());
    if (depth_.openBrackets() > maxBrackets)
      refuse(clang_, token.getLocation(),
             fmt::format("brackets are nested more than {} deep", maxBrackets));
    if (depth_.levels() > maxLevels)
      refuse(clang_, token.getLocation(),
             fmt::format("operators and statements are nested more than {} deep; split this "
                         "statement into several",
                         maxLevels));
    // An index in an initialiser can make the tree grow by much at once.
    const bool endsList = token.is(clang::tok::semi) && followsBrace_;
    followsBrace_ = token.is(clang::tok::r_brace);
    if ((endsList || ++parsed_ % 65'536 == 0) &&
        clang_.getASTContext().getASTAllocatedMemory() > maxTreeBytes)
      refuse(clang_, token.getLocation(),
             fmt::format("the program's syntax tree takes more than {} bytes", maxTreeBytes));
  }

private:
  /// A macro may expand to no tokens at all.
  void MacroExpands(const clang::Token &name, const clang::MacroDefinition &, clang::SourceRange,
                    const clang::MacroArgs *) override {
    spend(1, name.getLocation());
  }

  /// The first inclusion of a file raises the limit by its own size.
  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind, clang::FileID,
                        clang::SourceLocation place) override {
    if (reason != LexedFileChangeReason::EnterFile) return;
    const StringRef text = clang_.getSourceManager().getBufferData(file);
    if (filesRead_.insert(text.data()).second)
      credit_ += text.size();
    else
      spend(charactersPerToken + text.size() / charactersPerToken, place);
  }

  void spend(int64_t tokens, clang::SourceLocation place) {
    credit_ -= tokens;
    if (credit_ < 0)
      refuse(clang_, place,
             fmt::format("macros and repeated includes expand to more than {} tokens",
                         maxAddedTokens));
  }

  clang::CompilerInstance &clang_;
  int64_t credit_ = maxAddedTokens;
  DenseSet<const char *> filesRead_;
  StatementDepth depth_;
  size_t parsed_ = 0;
  bool followsBrace_ = false;
};

class TypeLimits : public clang::ASTConsumer {
public:
  explicit TypeLimits(clang::CompilerInstance &clang) : clang_(clang) {}

private:
  /// An array counts as one member.
  struct Extent {
    size_t depth = 0, members = 0;
  };

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (const clang::Decl *declaration : group)
      if (const auto *name = dyn_cast<clang::TypedefNameDecl>(declaration))
        check(*name, extentOf(name->getUnderlyingType()));
    return true;
  }

  void HandleTagDeclDefinition(clang::TagDecl *tag) override {
    const auto *record = dyn_cast<clang::RecordDecl>(tag);
    if (!record) return;
    Extent whole;
    for (const clang::FieldDecl *field : record->fields()) {
      const Extent part = extentOf(field->getType());
      whole = {std::max(whole.depth, part.depth + 1), whole.members + part.members + 1};
    }
    check(*record, whole);
    records_[record] = whole;
  }

  Extent extentOf(clang::QualType type) const {
    bool isPointedTo = false;
    for (size_t depth = 0;; ++depth) {
      const clang::Type *outer = type.getTypePtr();
      if (const auto *record = dyn_cast<clang::RecordType>(outer)) {
        const Extent inner = records_.lookup(record->getDecl()->getDefinition());
        return {depth + inner.depth, isPointedTo ? 0 : inner.members};
      }
      if (const auto *array = dyn_cast<clang::ArrayType>(outer)) {
        type = array->getElementType();
      } else if (const auto *pointer = dyn_cast<clang::PointerType>(outer)) {
        type = pointer->getPointeeType();
        isPointedTo = true;
      } else {
        type = outer->getLocallyUnqualifiedSingleStepDesugaredType();
        if (type.getTypePtr() == outer) return {depth, 0};
      }
    }
  }

  void check(const clang::Decl &declaration, Extent extent) const {
    if (extent.depth > maxTypeDepth)
      refuse(clang_, declaration.getLocation(),
             fmt::format("types are nested more than {} deep", maxTypeDepth));
    if (extent.members > maxMembers)
      refuse(
          clang_, declaration.getLocation(),
          fmt::format("with those of its parts, this type has more than {} members", maxMembers));
  }

  clang::CompilerInstance &clang_;
  DenseMap<const clang::RecordDecl *, Extent> records_;
};

class LogPrinter : public clang::TextDiagnosticPrinter {
public:
  using TextDiagnosticPrinter::TextDiagnosticPrinter;

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &diagnostic) override {
    if (level != clang::DiagnosticsEngine::Note)
      isShown_ = level >= clang::DiagnosticsEngine::Error || getNumWarnings() < maxWarnings;
    if (isShown_) return TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
    // NOLINTNEXTLINE(bugprone-parent-virtual-call): this one only counts
    DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
  }

private:
  bool isShown_ = true; ///< The last warning or error, and so its notes.
};

} // namespace

void refuse(clang::CompilerInstance &clang, clang::SourceLocation place,
            const std::string &sentence) {
  clang::DiagnosticsEngine &diagnostics = clang.getDiagnostics();
  diagnostics.Report(place, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Fatal, "%0"))
      << sentence;
  throw SourceRefused();
}

void limitTokens(clang::CompilerInstance &clang,
                 unique_function<void(const clang::Token &)> onParsed) {
  clang::Preprocessor &preprocessor = clang.getPreprocessor();
  auto owned = std::make_unique<TokenLimits>(clang);
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher([&limits = *owned, &preprocessor, onParsed = std::move(onParsed),
                                parsed = 0U](const clang::Token &token) mutable {
    limits.noteLexed(token);
    if (std::exchange(parsed, preprocessor.getTokenCount()) == preprocessor.getTokenCount()) return;
    limits.noteParsed(token);
    onParsed(token);
  });
  preprocessor.addPPCallbacks(std::move(owned));
}

std::unique_ptr<clang::ASTConsumer> limitTypes(clang::CompilerInstance &clang) {
  return std::make_unique<TypeLimits>(clang);
}

std::unique_ptr<clang::DiagnosticConsumer> makeLogPrinter(raw_ostream &log,
                                                          clang::DiagnosticOptions &options) {
  return std::make_unique<LogPrinter>(log, options);
}

} // namespace weft
