#pragma once

#include "frontend/watched_files.h"
#include "weft/driver/compiler.h"

namespace weft {

/// Saves one build in a folder of its own, laid out as `weft/driver/saved_program.h` says. If it
/// cannot, it says so on standard error, and the build goes on.
class ProgramSaver {
public:
  /// Saves all but the headers on disk, so that a build which never ends leaves them too. With an
  /// empty `parent`, it does nothing.
  ProgramSaver(llvm::StringRef parent, const SourceFile &program,
               std::span<const SourceFile> headers, llvm::StringRef options);

  void addFiles(const FileSurveys &pathsTried);

private:
  void write(const llvm::Twine &name, llvm::StringRef contents);
  void check(std::error_code error);

  std::string folder_, directory_;
};

/// The file system as the build that is saved in `folder` saw it.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> savedFiles(const std::string &folder);

} // namespace weft
