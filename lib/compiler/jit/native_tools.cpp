#include "jit/native_tools.h"

#include <fmt/format.h>
#include <llvm/Object/SymbolSize.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <mutex>

using namespace llvm;

// gdb looks for these two names among the exports of each library. They are protected, so that
// another compiler in the process, which has its own, does not share the list.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
struct AnnouncementList {
  uint32_t version, action;
  weft::Announcement::Entry *changed, *first;
};
[[gnu::visibility("protected")]] AnnouncementList __jit_debug_descriptor{.version = 1};

[[gnu::visibility("protected"), gnu::noinline]] void __jit_debug_register_code() {
  asm volatile("" ::: "memory");
}
}
// NOLINTEND(bugprone-reserved-identifier)

namespace weft {
namespace {

std::mutex listMutex;

enum Action : uint32_t { Added = 1, Removed };

void tellDebugger(Action action, Announcement::Entry &entry) {
  __jit_debug_descriptor.action = action;
  __jit_debug_descriptor.changed = &entry;
  __jit_debug_register_code();
}

} // namespace

void addToPerfMap(const object::ObjectFile &placed) {
  std::string lines;
  for (const auto &[symbol, bytes] : object::computeSymbolSizes(placed))
    if (bytes && expectedToOptional(symbol.getType()) == object::SymbolRef::ST_Function) {
      // The work-item loops of kernel `blur` are `blur.groups`.
      StringRef name = expectedToOptional(symbol.getName()).value_or("");
      name.consume_back(".groups");
      lines += fmt::format("{:x} {:x} {}\n", expectedToOptional(symbol.getAddress()).value_or(0),
                           bytes, name.str());
    }

  // Anyone can create a file there, so it must prove to be this user's.
  const int file = open(fmt::format("/tmp/perf-{}.map", getpid()).c_str(),
                        O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
  if (file < 0) return;
  if (struct stat status{}; fstat(file, &status) == 0 && status.st_uid == geteuid())
    std::ignore = write(file, lines.data(), lines.size());
  close(file);
}

std::unique_ptr<Announcement> Announcement::of(const object::ObjectFile &file,
                                               const RuntimeDyld::LoadedObjectInfo &places) {
  if (!file.hasDebugInfo()) return nullptr;
  return std::make_unique<Announcement>(places.getObjectForDebug(file));
}

Announcement::Announcement(object::OwningBinary<object::ObjectFile> placed)
    : placed_(std::move(placed)) {
  const StringRef bytes = placed_.getBinary()->getData();
  const std::lock_guard lock(listMutex);
  entry_ = {std::exchange(__jit_debug_descriptor.first, &entry_), nullptr, bytes.data(),
            bytes.size()};
  if (entry_.next) entry_.next->previous = &entry_;
  tellDebugger(Added, entry_);
}

Announcement::~Announcement() {
  const std::lock_guard lock(listMutex);
  (entry_.previous ? entry_.previous->next : __jit_debug_descriptor.first) = entry_.next;
  if (entry_.next) entry_.next->previous = entry_.previous;
  tellDebugger(Removed, entry_);
}

} // namespace weft
