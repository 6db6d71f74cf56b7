#pragma once

#include <CL/cl.h>
#include <llvm/ADT/StringRef.h>

#include <string>

namespace weft {

/// What users store of a program. It names no target, so it opens on any device and processor.
///
/// The file is the four bytes `WEFT`, the format version as a little-endian 32-bit number, and a
/// record (see `record.h`). In version 1 its fields are the type (`object`, `library` or
/// `executable`), the options and the bitcode. Every later release must read every version.
struct ProgramBinary {
  cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
  std::string options;
  std::string bitcode; ///< The front end's `spir64` IR, without built-ins.

  std::string encode() const;
  /// Throws CL_INVALID_BINARY.
  static ProgramBinary decode(llvm::StringRef bytes);
};

} // namespace weft
