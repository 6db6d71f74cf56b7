#include "runtime/pending_reads.h"

#include <algorithm>

namespace weft {

PendingReads::Overlap PendingReads::find(driver::Address start, driver::Address end,
                                         const Queue *orderedBy) {
  const std::lock_guard lock(mutex_);
  Overlap overlap;
  size_t visits = 0;
  for (auto entry = byStart_.lower_bound(start - std::min<driver::Address>(start, longest_));
       entry != byStart_.end() && entry->first < end; ++entry) {
    if (++visits > maxVisits) return {true, true, nullptr};
    const std::shared_ptr<Read> &read = entry->second;
    if (read->end <= start) continue;
    overlap.any = true;
    overlap.anyStaged |= read->piece != nullptr;
    if (!overlap.source || read->serial > overlap.source->serial) overlap.source = read;
  }
  const Read *last = overlap.source.get();
  const bool covers = last && last->piece && !last->hasGaps && orderedBy &&
                      last->orderedBy == orderedBy && last->start <= start && end <= last->end;
  if (!covers) overlap.source = nullptr;
  return overlap;
}

void PendingReads::add(const std::shared_ptr<Read> &read) {
  const std::lock_guard lock(mutex_);
  read->serial = ++added_;
  longest_ = std::max(longest_, read->end - read->start);
  const auto added = byStart_.emplace(read->start, read);
  // A loop reads into the same memory again and again. The last read ends last, and stands for all.
  if (added == byStart_.begin() || !read->orderedBy) return;
  if (const Read &before = *std::prev(added)->second;
      before.start == read->start && before.end <= read->end &&
      before.orderedBy == read->orderedBy && (read->piece || !before.piece))
    byStart_.erase(std::prev(added));
}

void PendingReads::remove(const Read &read) {
  const std::lock_guard lock(mutex_);
  auto entry = byStart_.lower_bound(read.start);
  // Those with one start are in the order of their serials.
  const auto isOlder = [&] {
    return entry != byStart_.end() && entry->first == read.start &&
           entry->second->serial < read.serial;
  };
  while (isOlder()) ++entry;
  if (entry != byStart_.end() && entry->second.get() == &read) byStart_.erase(entry);
  if (byStart_.empty()) longest_ = 0;
}

} // namespace weft
