#include "cuda_stand_in/ptx/grid.h"

#include "cuda_stand_in/failure.h"
#include "cuda_stand_in/ptx/thread.h"

#include <weft/support/floating_point.h>

#include <fmt/ranges.h>

#include <algorithm>

namespace weft::standin {
namespace {

using State = Thread::State;

const Instruction &current(const Thread &thread) { return thread.next[-1]; }

std::string describe(const Thread &thread) {
  return fmt::format("thread ({}) of block ({}) at line {}", fmt::join(thread.id, ", "),
                     fmt::join(thread.block->id, ", "), thread.next ? current(thread).line : 0);
}

void run(Thread &thread) {
  try {
    if (!thread.next) thread.enter(*thread.block->launch.kernel);
    do {
      const Instruction &instruction = *thread.next++;
      if (thread.get<bool>(instruction.guard) != instruction.guardNegated)
        instruction.run(thread, instruction);
    } while (thread.state == State::Running);
  } catch (const Failure &failure) {
    throw Failure(failure.result, "{}: {}", describe(thread), failure.what());
  }
}

/// Completes the instruction of the threads in `threads` for which `takesPart` holds.
void release(std::span<Thread> threads, auto takesPart) {
  Meeting meeting{threads, 0, 0, 0};
  for (const Thread &thread : threads) {
    if (!takesPart(thread)) continue;
    meeting.lanes |= 1U << thread.lane;
    meeting.count += 1;
    meeting.votes += thread.offer != 0;
  }
  for (Thread &thread : threads) {
    if (!takesPart(thread)) continue;
    thread.resume(thread, current(thread), meeting);
    thread.state = State::Yielded;
  }
}

/// Threads that have exited are not waited for, here or at a barrier.
void releaseWarp(std::span<Thread> warp) {
  for (const Thread &first : warp) {
    if (first.state == State::Converging) {
      release(warp, [&](const Thread &thread) {
        return thread.state == State::Converging && thread.next == first.next;
      });
    } else if (first.state == State::AtWarp) {
      const auto isMember = [&](const Thread &thread) {
        return (first.meetingKey >> thread.lane & 1) && thread.state != State::Exited;
      };
      const auto isMissing = [&](const Thread &thread) {
        return isMember(thread) &&
               (thread.state != State::AtWarp || thread.meetingKey != first.meetingKey ||
                thread.resume != first.resume ||
                current(thread).modes.variant != current(first).modes.variant);
      };
      if (std::ranges::none_of(warp, isMissing)) release(warp, isMember);
    }
  }
}

/// Called when no thread can run: all that are left must be at one barrier.
void releaseBarrier(std::span<Thread> threads, const Thread &first) {
  for (const Thread &thread : threads) {
    if (thread.state == State::Exited) continue;
    if (thread.state != State::AtBarrier)
      throw Failure(LaunchFailed, "{} waits for members of its warp that never come",
                    describe(thread));
    const bool aligned = current(thread).modes.variant || current(first).modes.variant;
    if (thread.meetingKey != first.meetingKey || (aligned && thread.next != first.next))
      throw Failure(LaunchFailed, "{} and {} wait at different barriers", describe(first),
                    describe(thread));
  }
  release(threads, [](const Thread &thread) { return thread.state != State::Exited; });
}

void runBlock(std::span<Thread> threads, bool backwards) {
  for (Thread &thread : threads) {
    thread.state = State::Yielded;
    thread.next = nullptr;
    thread.activations.clear();
    thread.slotStack.clear();
    thread.local.clear();
  }
  for (;; backwards = !backwards) {
    for (std::size_t step = 0; step < threads.size(); ++step) {
      Thread &thread = threads[backwards ? threads.size() - 1 - step : step];
      if (thread.state != State::Yielded) continue;
      thread.state = State::Running;
      run(thread);
    }
    for (std::size_t first = 0; first < threads.size(); first += warpSize)
      releaseWarp(threads.subspan(first, std::min<std::size_t>(warpSize, threads.size() - first)));
    if (std::ranges::find(threads, State::Yielded, &Thread::state) != threads.end()) continue;
    const auto live = std::ranges::find_if(
        threads, [](const Thread &thread) { return thread.state != State::Exited; });
    if (live == threads.end()) return;
    releaseBarrier(threads, *live);
  }
}

Dimensions position(std::uint64_t index, const Dimensions &size) {
  return {std::uint32_t(index % size[0]), std::uint32_t(index / size[0] % size[1]),
          std::uint32_t(index / size[0] / size[1])};
}

} // namespace

void runGrid(const Launch &launch, GlobalMemory &memory) {
  const DefaultFloatingPoint floatingPoint;
  Block block{launch, memory};
  std::vector<std::byte> shared(launch.kernel->staticSharedBytes + launch.dynamicSharedBytes);
  block.shared.resize(launch.module->shared.size());
  std::byte *unused = shared.data();
  for (const std::size_t index : launch.kernel->sharedVariables) {
    Region &variable = block.shared[index] = launch.module->shared[index];
    if (index == 0) variable.size = launch.dynamicSharedBytes;
    variable.bytes = unused;
    unused += variable.size;
  }

  std::vector<Thread> threads(volume(launch.block));
  for (std::size_t index = 0; index < threads.size(); ++index) {
    threads[index].block = &block;
    threads[index].id = position(index, launch.block);
    threads[index].lane = index % warpSize;
  }
  for (std::uint64_t index = volume(launch.grid); index-- > 0;) {
    block.id = position(index, launch.grid);
    std::ranges::fill(shared, std::byte(garbageByte));
    runBlock(threads, index % 2 == 0);
  }
}

} // namespace weft::standin
