#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string>
#include <string_view>

/// The file of WEFT_TRACE, in Chrome's trace event format.
///
/// It is whole JSON after every event, so a crash loses nothing. Processes that have it open at the
/// same time share it; one that finds itself alone starts it afresh. Two locked bytes arrange this.
namespace weft::timeline {

inline constexpr std::string_view fileStart = "{\"traceEvents\":[", fileEnd = "\n]}\n";
enum Lock { InUse, Writing };

inline bool setLock(int file, Lock byte, short kind, bool waits = true) {
  struct flock range{};
  range.l_type = kind, range.l_whence = SEEK_SET, range.l_start = byte, range.l_len = 1;
  while (fcntl(file, waits ? F_OFD_SETLKW : F_OFD_SETLK, &range) != 0)
    if (errno != EINTR) return false;
  return true;
}

inline bool writeAt(int file, std::string_view text, off_t offset) {
  return pwrite(file, text.data(), text.size(), offset) == std::ssize(text);
}

/// A mistyped command, such as `weft run --trace ./solver input`, must not cost the user a file.
inline bool holdsSomethingElse(int file) {
  std::string start(fileStart.size(), '\0');
  const ssize_t length = pread(file, start.data(), start.size(), 0);
  if (length <= 0 || start == fileStart) return false;
  errno = EEXIST;
  return true;
}

/// Why `openFile` or `append` has just failed.
inline const char *problem() {
  return errno == EEXIST ? "it exists, and is not a timeline" : std::strerror(errno);
}

/// Returns a descriptor, or -1 with `errno` set.
inline int openFile(const std::string &path, int flags) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | flags, 0666);
  if (file < 0) return -1;
  const bool isShared = !setLock(file, InUse, F_WRLCK, false) && errno == EAGAIN;
  if (!isShared && (holdsSomethingElse(file) || ftruncate(file, 0) != 0 ||
                    !writeAt(file, std::string(fileStart).append(fileEnd), 0))) {
    const int cause = errno;
    close(file);
    errno = cause;
    return -1;
  }
  setLock(file, InUse, F_RDLCK);
  return file;
}

/// Adds JSON objects, which commas separate. Returns false with `errno` set if it cannot.
inline bool append(int file, std::string_view events) {
  setLock(file, Writing, F_WRLCK);
  const off_t end = lseek(file, 0, SEEK_END) - std::ssize(fileEnd);
  const std::string text = end > std::ssize(fileStart) ? ",\n" : "\n";
  errno = 0; // A full disk may take a part, with no error.
  const bool written = writeAt(file, std::string(text).append(events).append(fileEnd), end);
  const int cause = errno ? errno : ENOSPC;
  if (!written && ftruncate(file, end) == 0) writeAt(file, fileEnd, end);
  setLock(file, Writing, F_UNLCK);
  errno = cause;
  return written;
}

} // namespace weft::timeline
