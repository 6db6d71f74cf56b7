#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>
#include <vector>

/// The container of program binaries and cache entries: each field as a 64-bit length and its
/// bytes, then the 64-bit XXH3 hash of all that. Numbers are little-endian.
namespace weft {

std::string packRecord(llvm::ArrayRef<llvm::StringRef> fields);

/// The fields, which point into `record`, or nothing if it is damaged.
std::optional<std::vector<llvm::StringRef>> unpackRecord(llvm::StringRef record);

} // namespace weft
