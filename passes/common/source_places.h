#pragma once

#include <llvm/IR/DebugInfoMetadata.h>

#include <string>

/// Source lines for diagnostics, from the debug information of a program that has any.
namespace weft {

/// Clang's kernel is a stub that calls the real one. This hides that call, before it is inlined.
void giveKernelItsLines(llvm::Function &kernel);

/// `file:line:column`, or empty if `location` is null or has no line.
std::string placeOf(const llvm::DILocation *location);

/// Shows source lines as a compiler does. The text comes from the debug information itself, since
/// a program is seldom a file.
class SourceQuoter {
public:
  /// The line with a caret below it, if its text is known, and then a note for each call that led
  /// to it. Each line ends in a newline.
  std::string quote(const llvm::DILocation *location);

private:
  llvm::StringRef lineAt(const llvm::DILocation &location);

  llvm::DenseMap<const llvm::DIFile *, llvm::SmallVector<llvm::StringRef, 0>> lines_;
};

} // namespace weft
