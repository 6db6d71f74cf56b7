#pragma once

#include <llvm/ADT/Twine.h>
#include <llvm/Support/ErrorHandling.h>

namespace weft {

/// An assertion that stays on in every build. If it fails, the compiler's job ends with an error
/// that says what was expected, and the process lives.
inline void expect(bool holds, const llvm::Twine &expected) {
  if (!holds) llvm::reportFatalInternalError("expected " + expected);
}

} // namespace weft
