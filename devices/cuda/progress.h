#pragma once

#include "card.h"

#include <chrono>
#include <deque>
#include <memory>

namespace weft::cuda {

/// A CUDA event, from the card's spares if it has one. It is of the kind that is quickest to query.
class Event {
public:
  /// The card's context must be current.
  Event(Card &card, bool timed);
  Event(const Event &) = delete;
  ~Event();

  CUevent handle() const { return handle_; }
  /// Both must be timed, and have been reached.
  std::chrono::nanoseconds since(const Event &earlier) const;

private:
  Card &card_;
  HandlePool<CUevent> &spares_;
  CUevent handle_;
};

/// A CUDA stream, and how far it is known to have got.
///
/// A position counts the pieces of work that have been queued. Learning that one is reached takes
/// no event while it is the last: the stream is then idle. Otherwise it takes a marker, which is an
/// event at that position or a later one.
class Progress {
public:
  explicit Progress(Card &card);
  ~Progress();

  CUstream stream() const { return stream_; }
  uint64_t position() const { return queued_; }
  /// Counts what has just been queued. If that was the recording of `marker`, it becomes one.
  void advance(std::shared_ptr<const Event> marker = nullptr);

  /// An event that follows `position`, recorded now if there is none. Null if it has been reached.
  std::shared_ptr<const Event> mark(uint64_t position);
  /// Throws if the stream has failed.
  bool hasReached(uint64_t position);
  void wait(uint64_t position);
  /// After a call has failed, the work before it may still be running. It must end before its
  /// command fails and its memory is freed, which may be the application's.
  void settle() const;

private:
  struct Marker {
    uint64_t position;
    std::shared_ptr<const Event> event;
  };

  Marker markerFor(uint64_t position) const;
  void reach(uint64_t position);

  Card &card_;
  CUstream stream_;
  std::mutex mutex_;
  std::atomic<uint64_t> queued_{0}, reached_{0};
  std::deque<Marker> markers_; ///< In order, and none is known to be reached.
};

} // namespace weft::cuda
