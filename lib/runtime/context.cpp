#include "runtime/context.h"

#include "runtime/queue.h"

namespace weft {

void Context::addQueue(Queue &queue) {
  const std::lock_guard lock(queuesMutex_);
  queues_.push_back(&queue);
}

void Context::removeQueue(Queue &queue) {
  const std::lock_guard lock(queuesMutex_);
  std::erase(queues_, &queue);
}

bool Context::mayOverlapCommands() {
  const std::lock_guard lock(queuesMutex_);
  return queues_.size() > 1 || !std::ranges::all_of(queues_, &Queue::inOrder);
}

void Context::finishQueues() {
  std::vector<Ref<Queue>> queues;
  {
    const std::lock_guard lock(queuesMutex_);
    queues.reserve(queues_.size());
    for (Queue *queue : queues_)
      if (Ref<Queue> held = Ref<Queue>::ifAlive(*queue)) queues.push_back(std::move(held));
  }
  for (const Ref<Queue> &queue : queues) queue->flush();
  for (const Ref<Queue> &queue : queues) scheduler_.finish(*queue);
}

} // namespace weft
