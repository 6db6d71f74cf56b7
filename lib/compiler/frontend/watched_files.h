#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <map>

namespace weft {

/// What is at `path` now, as text that changes when the file appears, goes or is edited.
std::string surveyFile(const std::string &path);

/// The survey of each path as it was when it was used.
using FileSurveys = std::map<std::string, std::string>;

/// The real file system, which notes in `surveys` each path that is asked for.
///
/// A file is read whole when it is opened. So its survey is of the very bytes that were compiled,
/// and a process that rewrites it meanwhile cannot raise SIGBUS in this one. Pipes and devices,
/// which might never end, cannot be opened.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> watchFiles(FileSurveys &surveys);

} // namespace weft
