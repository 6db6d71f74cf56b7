#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>
#include <vector>

namespace weft {

/// A hash of `parts`, in hexadecimal.
std::string fingerprint(llvm::ArrayRef<llvm::StringRef> parts);

/// The disk cache. An entry is one checksummed file, renamed into place, so processes can share
/// the folder. Any trouble is a miss. Entries belong to one build of the compiler library.
class Cache {
public:
  /// With an empty `folder`, nothing is kept. When the entries pass `maxBytes`, those unused for
  /// longest go.
  Cache(std::string folder, uint64_t maxBytes);

  std::optional<std::vector<std::string>> find(llvm::ArrayRef<llvm::StringRef> key) const;
  void store(llvm::ArrayRef<llvm::StringRef> key, llvm::ArrayRef<llvm::StringRef> fields) const;

private:
  std::string nameOf(llvm::ArrayRef<llvm::StringRef> key) const;
  void makeRoom(uint64_t bytes) const;

  std::string folder_;
  uint64_t maxBytes_;
  std::string compilerIdentity_;
};

} // namespace weft
