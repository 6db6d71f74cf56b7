#pragma once

#include <llvm/ADT/FunctionExtras.h>

#include <memory>
#include <string>

namespace clang {
class ASTConsumer;
class CompilerInstance;
class DiagnosticConsumer;
class DiagnosticOptions;
class SourceLocation;
class Token;
} // namespace clang

namespace llvm {
class raw_ostream;
} // namespace llvm

/// Stops Clang on source that would overflow its stack, or take time or memory out of all
/// proportion. `docs/limits.md` states each limit.
namespace weft {

/// Thrown through Clang, between two tokens or declarations, once the log says why the source
/// is refused. The `CompilerInstance` is then only fit to be destroyed.
struct SourceRefused {};

/// Logs `sentence` as a fatal error, and throws `SourceRefused`.
[[noreturn]] void refuse(clang::CompilerInstance &clang, clang::SourceLocation place,
                         const std::string &sentence);

/// Limits nesting and expansion. A preprocessor has one watcher, so this one passes on the tokens
/// that reach the parser.
void limitTokens(clang::CompilerInstance &clang,
                 llvm::unique_function<void(const clang::Token &)> onParsed);

/// Limits the types that declarations build from each other.
std::unique_ptr<clang::ASTConsumer> limitTypes(clang::CompilerInstance &clang);

/// Prints diagnostics as Clang does, up to a limit on warnings.
std::unique_ptr<clang::DiagnosticConsumer> makeLogPrinter(llvm::raw_ostream &log,
                                                          clang::DiagnosticOptions &options);

} // namespace weft
