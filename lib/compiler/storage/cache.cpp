#include "storage/cache.h"

#include "host/isolation.h"
#include "storage/record.h"
#include "weft/support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Threading.h>
#include <llvm/Support/raw_ostream.h>

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;

namespace weft {
namespace {

/// A file that has a byte for every unit that the entries may take, or more. Processes append to it
/// without a lock, so none need list the folder to know that there is room.
constexpr StringLiteral tallyName = "/weft-tally";
constexpr uint64_t tallyUnit = 4096;
/// Reading one takes twice as much, in one block.
constexpr uint64_t maxEntryBytes = maxBlockBytes / 4;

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

/// LLVM's own temporary files install signal handlers, which a library must not.
void replaceFile(const std::string &path, StringRef contents) {
  int descriptor = -1;
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  const std::string temporary = fmt::format("{}-{}-{}", path, llvm::get_threadid(), now);
  if (sys::fs::openFileForWrite(temporary, descriptor, sys::fs::CD_CreateNew)) return;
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

Cache::Cache(std::string folder, uint64_t maxBytes)
    : maxBytes_(maxBytes), compilerIdentity_(identifyCompiler()) {
  if (!compilerIdentity_.empty() && maxBytes > 0) folder_ = std::move(folder);
}

std::string Cache::nameOf(ArrayRef<StringRef> key) const {
  // pruneCache only ever removes files with this prefix.
  return "/llvmcache-" + fingerprint({compilerIdentity_, fingerprint(key)});
}

std::optional<std::vector<std::string>> Cache::find(ArrayRef<StringRef> key) const {
  if (folder_.empty()) return std::nullopt;
  const std::string name = nameOf(key), path = folder_ + name;
  sys::fs::file_status status;
  if (sys::fs::status(path, status) || !sys::fs::is_regular_file(status) ||
      status.getSize() > std::min(maxBytes_, maxEntryBytes))
    return std::nullopt;
  // Read rather than mapped: a mapped file that someone truncates raises SIGBUS.
  const auto file = MemoryBuffer::getFileAsStream(path);
  if (!file) return std::nullopt;
  const auto fields = unpackRecord((*file)->getBuffer());
  if (!fields || fields->empty() || fields->front() != name) return std::nullopt;

  // Eviction goes by the time of access, which most mounts set once a day or never.
  const timespec times[] = {{0, UTIME_NOW}, {0, UTIME_OMIT}};
  utimensat(AT_FDCWD, path.c_str(), times, 0);
  return std::vector<std::string>(fields->begin() + 1, fields->end());
}

void Cache::store(ArrayRef<StringRef> key, ArrayRef<StringRef> fields) const {
  if (folder_.empty()) return;
  const std::string name = nameOf(key);
  std::vector<StringRef> named{name};
  append_range(named, fields);
  uint64_t bytes = 0;
  for (const StringRef field : named) bytes += field.size();
  if (bytes > std::min(maxBytes_ / 2, maxEntryBytes) || sys::fs::create_directories(folder_))
    return;
  const std::string record = packRecord(named);
  makeRoom(record.size());
  replaceFile(folder_ + name, record);
}

/// Counts an entry before it is written, so that one which a killed process leaves is counted too.
void Cache::makeRoom(uint64_t bytes) const {
  const std::string path = folder_ + tallyName.str(), marks(divideCeil(bytes, tallyUnit), '+');
  const int tally =
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW, 0666);
  const bool counted = write(tally, marks.data(), marks.size()) == std::ssize(marks);
  const uint64_t units = counted ? lseek(tally, 0, SEEK_END) : 0;
  close(tally);
  // A tally that is new says nothing of what the folder holds.
  if (units > marks.size() && units <= maxBytes_ / tallyUnit) return;

  // A quarter is freed, so that listing the folder stays rare.
  const uint64_t kept =
      std::max<uint64_t>(maxBytes_ - std::clamp(bytes, maxBytes_ / 4, maxBytes_), 1);
  if (counted) std::ignore = truncate(path.c_str(), divideCeil(kept, tallyUnit) + marks.size());
  CachePruningPolicy policy;
  policy.Interval = policy.Expiration = std::chrono::seconds(0);
  policy.MaxSizePercentageOfAvailableSpace = 0;
  policy.MaxSizeBytes = kept;
  try {
    runIsolated([&] { pruneCache(folder_, policy); });
  } catch (const Error &) { // NOLINT(bugprone-empty-catch): the folder has just been deleted
  }
}

} // namespace weft
