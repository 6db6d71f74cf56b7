#pragma once

#include <llvm/ExecutionEngine/RuntimeDyld.h>
#include <llvm/Object/ObjectFile.h>

namespace weft {

/// Adds the functions of loaded code to `/tmp/perf-PID.map`. perf reads that file after the process
/// has ended, so it stays.
void addToPerfMap(const llvm::object::ObjectFile &placed);

/// Makes loaded code known to gdb for as long as this lasts, through its interface for generated
/// code.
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
