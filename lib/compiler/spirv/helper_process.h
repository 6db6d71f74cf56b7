#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace weft {

/// Runs `program` with `input` on its standard input, and returns all that it writes to its
/// standard output and error. It must read its input before it writes much.
///
/// The program gets no environment, no other file and none of the terminal's signals. The caller's
/// signal state is neither changed nor relied on, so how the program ended is not known. Throws
/// CL_OUT_OF_RESOURCES if it cannot be started. Call it from `runIsolated`, which keeps another
/// thread from forking with a copy of the program's end of the connection.
std::string runHelper(const std::string &program, llvm::StringRef input);

} // namespace weft
