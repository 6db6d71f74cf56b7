/// The objects behind the API's handles. One lock guards them all, and every call holds it.
#pragma once

#include "cuda_stand_in/api/address_space.h"
#include "cuda_stand_in/api/functions.h"
#include "cuda_stand_in/api/machine.h"
#include "cuda_stand_in/api/scheduler.h"
#include "cuda_stand_in/ptx/module.h"

#include <condition_variable>
#include <mutex>

namespace weft::standin {

struct Event {
  bool timed;
  std::shared_ptr<const Marker> marker; ///< Null until it is recorded.
};

struct Kernel {
  Handle module;
  const Function *function;
  std::uint64_t maxDynamicSharedBytes;
};

struct MemoryPool {};

template <class T> using Table = std::map<Handle, std::shared_ptr<T>>;

/// What dies with a context.
struct Objects {
  Table<Region> allocations; ///< By address.
  Table<Region> pinned;      ///< By address.
  Table<Region> pooled;      ///< The allocations that are from a pool.
  Table<MemoryPool> pools;
  Table<Module> modules;
  Table<Kernel> kernels;
  Table<Stream> streams;
  Table<Event> events;
  Table<Graph> graphs, executableGraphs;
};

/// A card and its primary context, which is the only kind there is here.
struct Card : Objects {
  Card(const CardLimits &limits, Handle context)
      : limits(limits), context(context), memory(Pool::Kind::Device, limits.memory) {}

  CardLimits limits;
  Handle context;
  unsigned retained = 0;
  Pool memory;
  Scheduler scheduler;
};

struct Driver {
  std::mutex mutex;
  std::condition_variable_any changed;
  bool paused = false;
  std::deque<Card> cards; ///< Empty until cuInit succeeds.
  std::string lastPtx;
  std::optional<Pool> pinnedMemory; ///< Likewise.
  Table<Region> registered;         ///< The application's memory that is pinned, by address.
  std::uint64_t stalls = 0;
  Handle lastHandle = 0x1000; ///< Handles are never used twice.
};

/// Never destroyed: other threads may call the API while the process exits.
extern Driver &driver;

/// The card of the calling thread's context. Throws Failure if there is none.
Card &currentCard();

template <class T> Handle add(Table<T> &table, std::shared_ptr<T> object) {
  table.emplace(++driver.lastHandle, std::move(object));
  return driver.lastHandle;
}

/// Throws Failure unless `handle` is a live object of the current context.
template <class T> const std::shared_ptr<T> &lookUp(Table<T> Objects::*table, Handle handle) {
  const auto &objects = currentCard().*table;
  const auto found = objects.find(handle);
  if (found == objects.end())
    throw Failure(InvalidHandle, "{:#x} is no such object of the current context", handle);
  return found->second;
}

/// Throws Failure(InvalidValue) with `rule` unless it `holds`.
inline void require(bool holds, std::string_view rule) {
  if (!holds) throw Failure(InvalidValue, "{}", rule);
}

template <class T> T &pointee(T *pointer) {
  require(pointer, "a pointer is null");
  return *pointer;
}

/// Queues `action` on a stream of the current context.
void enqueue(Handle stream, std::function<void()> action);

/// Waits for the work that is queued now in any of the card's streams.
void awaitCard(Card &card);

} // namespace weft::standin
