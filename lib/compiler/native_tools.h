#pragma once

#include <llvm/ExecutionEngine/RuntimeDyld.h>
#include <llvm/Object/ObjectFile.h>

namespace weft {

/// Makes loaded code known to gdb, for as long as this lasts, and to perf.
///
/// gdb reads the object file through its interface for generated code. perf reads the names of
/// functions from `/tmp/perf-PID.map`, after the process has ended, so that file stays.
class Announcement {
public:
  /// Null unless the file has debug information.
  static std::unique_ptr<Announcement> of(const llvm::object::ObjectFile &file,
                                          const llvm::RuntimeDyld::LoadedObjectInfo &places);

  explicit Announcement(llvm::object::OwningBinary<llvm::object::ObjectFile> placed);
  Announcement(const Announcement &) = delete;
  ~Announcement();

  /// As gdb's manual defines it.
  struct Entry {
    Entry *next, *previous;
    const char *file;
    uint64_t bytes;
  };

private:
  llvm::object::OwningBinary<llvm::object::ObjectFile> placed_;
  Entry entry_{};
};

} // namespace weft
