#include "cache.h"

#include "record.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <dlfcn.h>

using namespace llvm;

namespace weft {
namespace {

constexpr uint64_t sizeLimit = uint64_t{1} << 30;

/// The size and age of the library that holds this code, which change whenever it is rebuilt.
std::string identifyCompiler() {
  Dl_info library{};
  sys::fs::file_status status;
  if (!dladdr(reinterpret_cast<void *>(&identifyCompiler), &library) ||
      sys::fs::status(library.dli_fname, status))
    return "";
  return utostr(status.getSize()) + "@" +
         itostr(status.getLastModificationTime().time_since_epoch().count());
}

/// LLVM's own temporary files install signal handlers, which a guest must not.
void replaceFile(const std::string &path, StringRef contents) {
  int descriptor = -1;
  SmallString<256> temporary;
  if (sys::fs::createUniqueFile(path + "-%%%%%%%%", descriptor, temporary)) return;
  raw_fd_ostream file(descriptor, /*shouldClose=*/true);
  file << contents;
  file.close();
  if (file.has_error() || sys::fs::rename(temporary, path))
    std::ignore = sys::fs::remove(temporary);
  file.clear_error();
}

} // namespace

std::string fingerprint(ArrayRef<StringRef> parts) {
  BLAKE3 hash;
  for (const StringRef part : parts) {
    hash.update(utostr(part.size()) + ":");
    hash.update(part);
  }
  return toHex(hash.final<20>(), /*LowerCase=*/true);
}

Cache::Cache(std::string folder) : compilerIdentity_(identifyCompiler()) {
  if (!compilerIdentity_.empty()) folder_ = std::move(folder);
}

std::string Cache::pathOf(ArrayRef<StringRef> key) const {
  // pruneCache only ever removes files with this prefix.
  return folder_ + "/llvmcache-" + fingerprint({compilerIdentity_, fingerprint(key)});
}

std::optional<std::vector<std::string>> Cache::find(ArrayRef<StringRef> key) const {
  if (folder_.empty()) return std::nullopt;
  // Read rather than mapped: a mapped file that someone truncates raises SIGBUS.
  const auto file = MemoryBuffer::getFileAsStream(pathOf(key));
  if (!file) return std::nullopt;
  const auto fields = unpackRecord((*file)->getBuffer());
  if (!fields) return std::nullopt;
  return std::vector<std::string>(fields->begin(), fields->end());
}

void Cache::store(ArrayRef<StringRef> key, ArrayRef<StringRef> fields) const {
  if (folder_.empty() || sys::fs::create_directories(folder_)) return;
  replaceFile(pathOf(key), packRecord(fields));
  CachePruningPolicy policy;
  policy.Expiration = std::chrono::seconds(0);
  policy.MaxSizePercentageOfAvailableSpace = 0;
  policy.MaxSizeBytes = sizeLimit;
  pruneCache(folder_, policy);
}

} // namespace weft
