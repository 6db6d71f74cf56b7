#include "isolation.h"

#include "weft/error.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/thread.h>

#include <cfenv>
#include <mutex>

using namespace llvm;

namespace weft {
namespace {

/// Clang and LLVM recurse on the depth of expressions. Untouched pages cost nothing.
constexpr unsigned stackBytes = 256 << 20;

/// LLVM has no clean-up code for exceptions, so this leaks the failed job. The process lives.
[[noreturn]] void throwFatalError(void *, const char *reason, bool) {
  throw Error(CL_OUT_OF_RESOURCES, "internal compiler error: {}", reason);
}

void collectError(const DiagnosticInfo *diagnostic, void *errors) {
  if (diagnostic->getSeverity() != DS_Error) return;
  raw_string_ostream text(*static_cast<std::string *>(errors));
  DiagnosticPrinterRawOStream printer(text);
  text << "error: ";
  diagnostic->print(printer);
  text << "\n";
}

} // namespace

void runIsolated(function_ref<void()> work) {
  static std::once_flag installed;
  std::call_once(installed, [] { install_fatal_error_handler(throwFatalError); });

  std::exception_ptr failure;
  llvm::thread(std::optional(stackBytes), [&] {
    std::fesetenv(FE_DFL_ENV); // constants are folded with the host's arithmetic
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
  }).join();
  if (failure) std::rethrow_exception(failure);
}

QuietContext::QuietContext() { setDiagnosticHandlerCallBack(collectError, &errors_); }

} // namespace weft
