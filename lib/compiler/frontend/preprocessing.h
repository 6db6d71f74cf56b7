#pragma once

#include "weft/driver/target.h"

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace clang {
class CompilerInstance;
} // namespace clang

/// What Weft adds to Clang's preprocessor.
namespace weft {

/// Clang warns of a pragma for an extension that it does not know or that needs none. For those
/// that the device has, this keeps it quiet, or `-Werror` would refuse a valid program.
void acceptExtensionPragmas(clang::CompilerInstance &clang, const Target &target);

/// Sets `readsClock` when `__DATE__`, `__TIME__` or `__TIMESTAMP__` is expanded. In text that is
/// not a file, the last is the time of the build.
void watchClock(clang::CompilerInstance &clang, bool &readsClock);

/// A sentence that refuses the file `name`, if its text is in UTF-16 or UTF-32.
std::optional<std::string> findEncodingProblem(llvm::StringRef name, llvm::StringRef text);

/// Refuses the source if it includes such a file.
void checkHeaderEncodings(clang::CompilerInstance &clang);

} // namespace weft
