#include "cpu/allocation.h"
#include "cpu/machine.h"
#include "cpu/mappings.h"
#include "support/device_test.h"
#include "weft/support/cgroup.h"
#include "weft/support/error.h"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <map>
#include <set>

namespace weft::cpu {
namespace {

CgroupLimits limitsOf(const std::map<std::string, std::string> &files) {
  const std::filesystem::path root = test::scratchFolder() / "root";
  std::filesystem::remove_all(root);
  for (const auto &[name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  return readCgroupLimits(root);
}

TEST(Cgroups, Version2GivesTheTightestLimitsOfAnyAncestor) {
  const CgroupLimits limits = limitsOf({{"proc/self/cgroup", "0::/job/task\n"},
                                        {"sys/fs/cgroup/job/cpu.max", "250000 100000\n"},
                                        {"sys/fs/cgroup/job/memory.max", "8000\n"},
                                        {"sys/fs/cgroup/job/task/cpu.max", "max 100000\n"},
                                        {"sys/fs/cgroup/job/task/memory.max", "5000\n"}});
  EXPECT_EQ(limits.processors, 3U);
  EXPECT_EQ(limits.memoryBytes, 5000U);
}

TEST(Cgroups, Version1IsReadAtTheRootOfAContainer) {
  const CgroupLimits limits =
      limitsOf({{"proc/self/cgroup", "4:memory:/box\n3:cpuset:/box\n2:cpu,cpuacct:/box\n"},
                {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
                {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
                {"sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n"}});
  EXPECT_EQ(limits.processors, 1U);
  EXPECT_EQ(limits.memoryBytes, 7000U);
}

TEST(Cgroups, MaySetNoLimit) {
  const CgroupLimits limits = limitsOf({{"proc/self/cgroup", "1:cpu:/\n0::/\n"},
                                        {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                                        {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"},
                                        {"sys/fs/cgroup/memory.max", "max\n"}});
  EXPECT_FALSE(limits.processors || limits.memoryBytes);
}

TEST(Allocations, AreAlignedAndStartInDifferentCacheSets) {
  for (const size_t bytes : {64 << 10, 4 << 20}) {
    std::set<size_t> offsets;
    for (int i = 0; i < 8; ++i) {
      const Allocation allocation(bytes);
      EXPECT_EQ(allocation.address() % maxAlignment, 0U);
      allocation.data()[0] = allocation.data()[bytes - 1] = std::byte{1};
      offsets.insert(allocation.address() % 4096);
    }
    EXPECT_GE(offsets.size(), 4U);
  }
}

TEST(Allocations, OwnTheRestOfTheirLast256Bytes) {
  EXPECT_GE(malloc_usable_size(Allocation(1).data()), 256U);
  EXPECT_GE(malloc_usable_size(Allocation(257).data()), 512U);
}

void *hugePageOf(const Allocation &allocation) {
  return allocation.data() - allocation.address() % hugePage;
}

bool isMapped(void *page) { return msync(page, 1, MS_ASYNC) == 0; }

TEST(Allocations, UseReleasedMemoryAgainButNeverShareIt) {
  constexpr size_t bytes = 8 << 20;
  void *released = hugePageOf(Allocation(bytes));
  ASSERT_TRUE(isMapped(released));
  const Allocation larger(2 * bytes), first(bytes), second(bytes);
  EXPECT_NE(hugePageOf(larger), released);
  EXPECT_EQ(hugePageOf(first), released);
  EXPECT_NE(hugePageOf(second), released);
}

TEST(Allocations, AreClearedForAnotherContextButNotForTheSame) {
  for (const size_t bytes : {64 << 10, 4 << 20}) {
    const auto markedBytesFor = [&](uint64_t context) {
      const Allocation allocation(bytes, {context});
      const std::span all(allocation.data(), bytes);
      const size_t marked = std::ranges::count(all, std::byte{7});
      std::ranges::fill(all, std::byte{7});
      return marked;
    };
    EXPECT_EQ(markedBytesFor(1), 0U);
    EXPECT_EQ(markedBytesFor(2), 0U);
    EXPECT_GT(markedBytesFor(1), bytes / 2);
  }
}

TEST(Allocations, KeepOnlyAFewReleasedBlocksAndNoLargeOne) {
  const auto keptOf = [](size_t count, size_t bytes) {
    std::vector<void *> pages;
    std::deque<Allocation> allocations;
    while (pages.size() < count) pages.push_back(hugePageOf(allocations.emplace_back(bytes)));
    allocations.clear();
    return std::ranges::count_if(pages, isMapped);
  };
  EXPECT_EQ(keptOf(2, 40 << 20), 0);
  EXPECT_EQ(keptOf(30, 32 << 20), 8);
}

TEST(Allocations, FailWithAnError) {
  for (const size_t bytes : {size_t{1} << 60, SIZE_MAX}) EXPECT_THROW(Allocation{bytes}, Error);
}

} // namespace
} // namespace weft::cpu
