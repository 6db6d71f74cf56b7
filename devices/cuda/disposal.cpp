#include "disposal.h"

#include <utility>

namespace weft::cuda {

void Disposal::whenIdle(std::function<void()> action, size_t bytes) noexcept {
  try {
    const std::lock_guard lock(mutex_);
    actions_.push_back(std::move(action));
    bytes_ += bytes;
    if (busyStreams_ > 0 && actions_.size() <= maxActions && bytes_ <= maxBytes) return;
  } catch (const std::bad_alloc &) {
    action(); // NOLINT(bugprone-use-after-move): a push that fails moves nothing
  }
  runAll();
}

void Disposal::runAll() noexcept {
  std::unique_lock lock(mutex_);
  const auto due = std::exchange(actions_, {});
  bytes_ = 0;
  lock.unlock();
  for (const auto &action : due) action();
}

} // namespace weft::cuda
