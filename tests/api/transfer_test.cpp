#include "api/api_test.h"

#include <random>
#include <set>

namespace weft::test {
namespace {

using Bytes = std::vector<uint8_t>;
using Size3 = std::array<size_t, 3>;

/// A box with pitches of its own, and the offsets of its bytes by the specification's formula.
struct Rectangle {
  Size3 origin;
  size_t rowPitch, slicePitch;

  std::vector<size_t> offsets(const Size3 &region) const {
    std::vector<size_t> all;
    for (size_t z = 0; z < region[2]; ++z)
      for (size_t y = 0; y < region[1]; ++y)
        for (size_t x = 0; x < region[0]; ++x)
          all.push_back((origin[2] + z) * slicePitch + (origin[1] + y) * rowPitch + origin[0] + x);
    return all;
  }
};

class Transfers : public DeviceTest {
protected:
  size_t below(size_t limit) { return random() % limit; }

  Bytes randomBytes(size_t count) {
    Bytes bytes(count);
    for (uint8_t &byte : bytes) byte = random();
    return bytes;
  }

  Size3 randomRegion() { return {1 + below(6), 1 + below(4), 1 + below(3)}; }

  Rectangle randomRectangle(const Size3 &region) {
    const size_t rowPitch = region[0] + below(8);
    return {{below(9), below(4), below(2)}, rowPitch, rowPitch * (region[1] + below(3))};
  }

  cl_int copy(cl_mem from, const Rectangle &a, cl_mem to, const Rectangle &b,
              const Size3 &region) const {
    return clEnqueueCopyBufferRect(queue, from, to, a.origin.data(), b.origin.data(), region.data(),
                                   a.rowPitch, a.slicePitch, b.rowPitch, b.slicePitch, 0, nullptr,
                                   nullptr);
  }

  std::mt19937 random{1}; // NOLINT(bugprone-random-generator-seed): runs must repeat
};
WEFT_ON_EVERY_DEVICE(Transfers);

TEST_P(Transfers, MoveExactlyTheirRange) {
  for (const size_t size : {1, 1000, (3 << 20) + 17}) {
    const Bytes data = randomBytes(size);
    Bytes expected = randomBytes(size + 20), back(size);
    const Buffer first = allocate(size + 10), second = makeBuffer(expected);
    check(clEnqueueWriteBuffer(queue, first, CL_FALSE, 3, size, data.data(), 0, nullptr, nullptr));
    check(clEnqueueCopyBuffer(queue, first, second, 3, 7, size, 0, nullptr, nullptr));
    check(clEnqueueReadBuffer(queue, second, CL_TRUE, 7, size, back.data(), 0, nullptr, nullptr));
    std::ranges::copy(data, &expected[7]);
    EXPECT_TRUE(back == data) << size;
    EXPECT_TRUE(read<uint8_t>(second) == expected) << size;
  }
}

TEST_P(Transfers, RefuseRangesOutsideTheBuffer) {
  const Buffer buffer = allocate(16);
  std::array<char, 32> host{};
  const auto readAt = [&](size_t offset, size_t size, void *to) {
    return clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, size, to, 0, nullptr, nullptr);
  };
  EXPECT_EQ(readAt(8, 9, host.data()), CL_INVALID_VALUE);
  EXPECT_EQ(lastMessage(), "clEnqueueReadBuffer: 9 bytes at offset 8 do not fit in a buffer of 16 "
                           "(CL_INVALID_VALUE)");
  EXPECT_EQ(readAt(SIZE_MAX, 2, host.data()), CL_INVALID_VALUE);
  EXPECT_EQ(readAt(0, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(readAt(16, 0, host.data()), CL_SUCCESS);
}

TEST_P(Transfers, FillWithPatternsOfEverySize) {
  for (size_t size = 1; size <= 128; size *= 2)
    for (const size_t bytes : {3 * size, (1 << 20) + 5 * size}) {
      const Bytes pattern = randomBytes(size);
      Bytes expected(bytes + 2 * size, 0xAA);
      const Buffer buffer = makeBuffer(expected);
      check(clEnqueueFillBuffer(queue, buffer, pattern.data(), size, size, bytes, 0, nullptr,
                                nullptr));
      for (size_t i = 0; i < bytes; ++i) expected[size + i] = pattern[i % size];
      EXPECT_TRUE(read<uint8_t>(buffer) == expected) << size << " into " << bytes;
    }
}

TEST_P(Transfers, RefuseBadPatterns) {
  const Buffer buffer = allocate(768);
  const Bytes pattern(256);
  for (const auto &[size, offset, bytes] :
       {Size3{0, 0, 4}, Size3{3, 0, 6}, Size3{256, 0, 256}, Size3{4, 2, 4}, Size3{4, 0, 6}})
    EXPECT_EQ(clEnqueueFillBuffer(queue, buffer, pattern.data(), size, offset, bytes, 0, nullptr,
                                  nullptr),
              CL_INVALID_VALUE);
}

TEST_P(Transfers, MoveRectanglesBetweenAnyPitches) {
  for (int round = 0; round < 100; ++round) {
    const Size3 region = randomRegion();
    const Rectangle a = randomRectangle(region), b = randomRectangle(region);
    const Bytes source = randomBytes(512), before = randomBytes(512);
    Bytes expected = before, host = before;
    const auto from = a.offsets(region), to = b.offsets(region);
    for (size_t i = 0; i < from.size(); ++i) expected[to[i]] = source[from[i]];

    const Buffer input = makeBuffer(source), copied = makeBuffer(before),
                 written = makeBuffer(before);
    check(copy(input, a, copied, b, region));
    check(clEnqueueWriteBufferRect(queue, written, CL_FALSE, b.origin.data(), a.origin.data(),
                                   region.data(), b.rowPitch, b.slicePitch, a.rowPitch,
                                   a.slicePitch, source.data(), 0, nullptr, nullptr));
    check(clEnqueueReadBufferRect(queue, input, CL_TRUE, a.origin.data(), b.origin.data(),
                                  region.data(), a.rowPitch, a.slicePitch, b.rowPitch, b.slicePitch,
                                  host.data(), 0, nullptr, nullptr));
    ASSERT_EQ(host, expected);
    ASSERT_EQ(read<uint8_t>(copied), expected);
    ASSERT_EQ(read<uint8_t>(written), expected);
  }
}

TEST_P(Transfers, MoveLargeRectanglesWithLongRows) {
  const Size3 region{70'001, 5, 3};
  const Rectangle a{{1, 1, 0}, 70'010, 420'060}, b{{0, 0, 0}, 70'001, 350'005};
  const Bytes source = randomBytes(3 * a.slicePitch);
  Bytes expected;
  for (const size_t offset : a.offsets(region)) expected.push_back(source[offset]);
  const Buffer packed = allocate(expected.size());
  check(copy(makeBuffer(source), a, packed, {b.origin, 0, 0}, region));
  EXPECT_TRUE(read<uint8_t>(packed) == expected);
}

TEST_P(Transfers, RefuseACopyExactlyWhenItsSidesShareAByte) {
  const Buffer buffer = allocate(1024), alias = subBuffer(buffer, 0, 1024);
  std::array<int, 2> outcomes{};
  for (int round = 0; round < 500; ++round) {
    const Size3 region = randomRegion();
    const Rectangle a = randomRectangle(region), b = randomRectangle(region);
    std::set<size_t> bytes;
    for (const Rectangle &side : {a, b})
      for (const size_t offset : side.offsets(region)) bytes.insert(offset);
    const bool overlap = bytes.size() < 2 * region[0] * region[1] * region[2];
    ASSERT_EQ(copy(buffer, a, alias, b, region), overlap ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
    ++outcomes[overlap];
  }
  EXPECT_GT(std::min(outcomes[0], outcomes[1]), 50);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 7, 8, 0, nullptr, nullptr),
            CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 8, 8, 0, nullptr, nullptr), CL_SUCCESS);
}

TEST_P(Transfers, RefuseBadRectangles) {
  const Buffer from = allocate(64), to = allocate(64);
  const auto with = [&](const Rectangle &side, const Size3 &region) {
    return copy(from, side, to, {}, region);
  };
  EXPECT_EQ(with({{0, 0, 0}, 4, 16}, {4, 4, 4}), CL_SUCCESS);
  EXPECT_EQ(with({{1, 0, 0}, 4, 16}, {4, 4, 4}), CL_INVALID_VALUE);
  EXPECT_EQ(with({{0, 0, 0}, 4, 16}, {4, 0, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(with({{0, 0, 0}, 3, 0}, {4, 2, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(with({{0, 0, 0}, 4, 4}, {4, 2, 2}), CL_INVALID_VALUE);
  EXPECT_EQ(with({{0, 0, 0}, 4, 10}, {4, 2, 2}), CL_INVALID_VALUE);
  EXPECT_EQ(with({{0, size_t{1} << 62, 0}, 4, 0}, {4, 1, 1}), CL_INVALID_VALUE) << "wraps to 0";
}

} // namespace
} // namespace weft::test
