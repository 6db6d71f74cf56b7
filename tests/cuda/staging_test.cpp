// Queued copies that share the application's memory must act on it in the queue's order.

#include "helpers.h"

#include <random>

namespace weft::test {
namespace {

class Copies : public DeviceTest {
protected:
  static constexpr size_t words = 256, row = 16;

  /// Queues random commands behind a slow kernel, and compares the outcome with a model's.
  void runAtRandom(unsigned seed, std::span<int> host) {
    std::mt19937 random(seed);
    std::ranges::generate(host, [&] { return int(random() % 100000); });
    std::vector<int> hostModel(host.begin(), host.end()), model = counting<int>(words);
    const Buffer buffer = makeBuffer(model), scratch = allocate(4);
    launchOver(queue, slow, scratch);
    for (int step = 0; step < 30; ++step) {
      if (random() % 5 == 0) {
        launchOver(queue, increment, buffer);
        for (int &value : model) ++value;
        continue;
      }
      // Few sizes and places, so that ranges are often equal, and often overlap in part.
      const size_t width = row >> random() % 3, height = 1 + random() % 3;
      const size_t inHost = random() % 8 * row / 2, inBuffer = random() % 8 * row;
      const bool isRead = random() % 2, isBlocking = random() % 12 == 0;
      enqueueBox(buffer, isRead, isBlocking, inBuffer, &host[inHost], width, height);
      for (size_t y = 0; y < height; ++y)
        for (size_t x = 0; x < width; ++x) {
          int &near = hostModel[inHost + y * row + x], &far = model[inBuffer + y * row + x];
          isRead ? near = far : far = near;
        }
      if (isBlocking) ASSERT_TRUE(std::ranges::equal(host, hostModel)) << "seed " << seed;
    }
    ASSERT_EQ(read<int>(buffer), model) << "seed " << seed;
    ASSERT_TRUE(std::ranges::equal(host, hostModel)) << "seed " << seed;
  }

  void enqueueBox(cl_mem buffer, bool isRead, bool isBlocking, size_t start, int *host,
                  size_t width, size_t height) const {
    const std::array<size_t, 3> origin{start * 4}, zero{}, size{width * 4, height, 1};
    const auto line = [&](auto function) {
      return function(queue, buffer, isBlocking, origin[0], size[0], host, 0, nullptr, nullptr);
    };
    const auto box = [&](auto function) {
      return function(queue, buffer, isBlocking, origin.data(), zero.data(), size.data(), row * 4,
                      0, row * 4, 0, host, 0, nullptr, nullptr);
    };
    if (height == 1) return check(isRead ? line(clEnqueueReadBuffer) : line(clEnqueueWriteBuffer));
    check(isRead ? box(clEnqueueReadBufferRect) : box(clEnqueueWriteBufferRect));
  }

  Kernel increment = buildKernel(incrementSource);
  Kernel slow = buildKernel(
      "kernel void k(global volatile int *n) { for (int i = 0; i < 9999; ++i) *n = i; }");
};
WEFT_ON_EVERY_DEVICE(Copies);

TEST_P(Copies, KeepTheirOrderInOrdinaryMemory) {
  std::vector<int> host(words);
  for (unsigned seed = 0; seed < 200 && !HasFailure(); ++seed) runAtRandom(seed, host);
}

TEST_P(Copies, KeepTheirOrderInPinnedMemory) {
  const PinnedInts host(context, queue, words);
  for (unsigned seed = 0; seed < 200 && !HasFailure(); ++seed) runAtRandom(seed, host.values);
}

TEST_P(Copies, TakeWhatAReadInAnotherQueueHasDelivered) {
  const Queue other = makeQueue();
  const Buffer from = makeBuffer(counting<int>(words)), to = allocate(words * 4);
  std::vector<int> host(words);
  launchOver(queue, slow, allocate(4));
  const Event delivered = startRead(queue, from, host);
  startWrite(other, to, host, delivered);
  check(clFinish(other));
  EXPECT_EQ(read<int>(to), counting<int>(words));
}

TEST_P(Copies, LargerThanTheStagingMemoryArriveWhole) {
  const std::vector<int> values = counting<int>((9 << 20) / 4 + 3);
  const Buffer buffer = allocate(values.size() * 4);
  std::vector<int> back(values.size());
  startWrite(queue, buffer, values);
  startRead(queue, buffer, back);
  check(clFinish(queue));
  EXPECT_TRUE(back == values);
}

} // namespace
} // namespace weft::test
