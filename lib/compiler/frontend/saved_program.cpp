#include "frontend/saved_program.h"

#include "storage/cache.h"
#include "weft/driver/saved_program.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace weft {
namespace {

/// Where `path` is in a saved program's folder. No `..` leads out of that.
std::string mirrorOf(const Twine &path, StringRef directory) {
  SmallString<256> absolute;
  path.toVector(absolute);
  sys::path::make_absolute(directory, absolute);
  sys::path::remove_dots(absolute, /*remove_dot_dot=*/true);
  return (saved::files + absolute).str();
}

class SavedFileSystem : public vfs::ProxyFileSystem {
public:
  explicit SavedFileSystem(const std::string &folder)
      : ProxyFileSystem(vfs::getRealFileSystem()), folder_(folder + "/") {
    if (const auto file = MemoryBuffer::getFileAsStream(folder_ + saved::directory))
      directory_ = (*file)->getBuffer().rtrim("\r\n");
    if (!directory_.starts_with('/')) directory_ = "/";
  }

  ErrorOr<vfs::Status> status(const Twine &path) override {
    const auto found = ProxyFileSystem::status(folder_ + mirrorOf(path, directory_));
    return found ? vfs::Status::copyWithNewName(*found, path) : found;
  }
  bool exists(const Twine &path) override { return bool(status(path)); }

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
    return vfs::File::getWithPath(
        ProxyFileSystem::openFileForRead(folder_ + mirrorOf(path, directory_)), path);
  }

  ErrorOr<std::string> getCurrentWorkingDirectory() const override { return directory_; }
  std::error_code setCurrentWorkingDirectory(const Twine &) override { return {}; }

private:
  std::string folder_, directory_;
};

} // namespace

ProgramSaver::ProgramSaver(StringRef parent, const SourceFile &program,
                           std::span<const SourceFile> headers, StringRef options) {
  if (parent.empty()) return;
  SmallString<256> directory;
  directory_ = sys::fs::current_path(directory) ? "/" : directory.str();
  SmallVector<StringRef> parts{program.text, options, directory_};
  for (const SourceFile &header : headers) parts.append({header.name, header.text});
  folder_ = (parent + "/" + fingerprint(parts).substr(0, 12)).str();

  write(program.name, program.text);
  write(saved::options, (options + "\n").str());
  write(saved::directory, directory_ + "\n");
  // Of two with one name, the first counts.
  for (const SourceFile &header : reverse(headers))
    write(mirrorOf(header.name, directory_), header.text);
}

void ProgramSaver::addFiles(const FileSurveys &pathsTried) {
  for (const std::string &path : make_first_range(pathsTried)) {
    if (folder_.empty()) return;
    if (sys::fs::is_directory(path))
      check(sys::fs::create_directories(folder_ + "/" + mirrorOf(path, directory_)));
    else if (sys::fs::is_regular_file(path))
      if (const auto file = MemoryBuffer::getFileAsStream(path))
        write(mirrorOf(path, directory_), (*file)->getBuffer());
  }
}

void ProgramSaver::write(const Twine &name, StringRef contents) {
  if (folder_.empty()) return;
  const std::string path = (folder_ + "/" + name).str();
  std::error_code error = sys::fs::create_directories(sys::path::parent_path(path));
  if (!error)
    error = errorToErrorCode(writeToOutput(path, [&](raw_ostream &file) {
      file << contents;
      return llvm::Error::success();
    }));
  check(error);
}

void ProgramSaver::check(std::error_code error) {
  if (!error) return;
  std::fprintf(stderr, "weft: cannot save a program in %s: %s\n", folder_.c_str(),
               error.message().c_str());
  folder_.clear();
}

IntrusiveRefCntPtr<vfs::FileSystem> savedFiles(const std::string &folder) {
  return makeIntrusiveRefCnt<SavedFileSystem>(folder);
}

} // namespace weft
