#include "frontend/watched_files.h"

#include "storage/cache.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/MemoryBuffer.h>

using namespace llvm;

namespace weft {
namespace {

class Snapshot : public vfs::File {
public:
  Snapshot(const vfs::Status &status, std::shared_ptr<MemoryBuffer> contents)
      : status_(vfs::Status::copyWithNewSize(status, contents->getBufferSize())),
        contents_(std::move(contents)) {}

  ErrorOr<vfs::Status> status() override { return status_; }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &name, int64_t, bool,
                                                   bool) override {
    return MemoryBuffer::getMemBufferCopy(contents_->getBuffer(), name);
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status status_;
  std::shared_ptr<MemoryBuffer> contents_;
};

class WatchedFileSystem : public vfs::ProxyFileSystem {
public:
  explicit WatchedFileSystem(FileSurveys &surveys)
      : ProxyFileSystem(vfs::getRealFileSystem()), surveys_(surveys) {}

  ErrorOr<vfs::Status> status(const Twine &path) override {
    const std::string name = path.str();
    auto found = ProxyFileSystem::status(name);
    if (!found || !found->isRegularFile())
      note(name, found ? "+" : "-");
    else if (auto snapshot = read(name, *found))
      return snapshot->status();
    return found;
  }

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
    const std::string name = path.str();
    const auto found = ProxyFileSystem::status(name);
    if (!found || !found->isRegularFile()) {
      note(name, found ? "+" : "-");
      if (!found) return found.getError();
      if (found->isOther() && name != "/dev/null")
        return std::make_error_code(std::errc::operation_not_supported);
      return ProxyFileSystem::openFileForRead(name);
    }
    auto snapshot = read(name, *found);
    if (!snapshot) return snapshot.getError();
    return std::make_unique<Snapshot>(*snapshot);
  }

  /// LLVM counts on there being one, but it may have been deleted.
  ErrorOr<std::string> getCurrentWorkingDirectory() const override {
    const auto folder = ProxyFileSystem::getCurrentWorkingDirectory();
    return folder ? *folder : "/";
  }

private:
  /// Reads each file once, as Clang refuses one whose size is not what it was told.
  ErrorOr<Snapshot> read(const std::string &path, const vfs::Status &status) {
    if (const auto known = snapshots_.find(path); known != snapshots_.end()) return known->second;
    auto contents = MemoryBuffer::getFileAsStream(path);
    note(path, contents ? fingerprint({(*contents)->getBuffer()}) : "");
    if (!contents) return contents.getError();
    return snapshots_.try_emplace(path, status, std::move(*contents)).first->second;
  }

  /// A file that was seen in two states matches no later survey.
  void note(const std::string &path, const std::string &survey) {
    std::string &noted = surveys_.try_emplace(path, survey).first->second;
    if (noted != survey) noted = "changing";
  }

  FileSurveys &surveys_;
  StringMap<Snapshot> snapshots_;
};

} // namespace

std::string surveyFile(const std::string &path) {
  if (!sys::fs::is_regular_file(path)) return sys::fs::exists(path) ? "+" : "-";
  const auto file = MemoryBuffer::getFileAsStream(path);
  return file ? fingerprint({(*file)->getBuffer()}) : "";
}

IntrusiveRefCntPtr<vfs::FileSystem> watchFiles(FileSurveys &surveys) {
  return makeIntrusiveRefCnt<WatchedFileSystem>(surveys);
}

} // namespace weft
