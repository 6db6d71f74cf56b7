#include "cpu/launch_plan.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace weft::cpu {
namespace {

const KernelInfo blind{}, grouped{.uses = {.groups = true}};

size_t groupsOf(const Size3 &global, const Size3 &local) {
  size_t groups = 1;
  for (size_t axis = 0; axis < 3; ++axis) groups *= (global[axis] + local[axis] - 1) / local[axis];
  return groups;
}

TEST(LaunchPlan, PromisesOnlyWhatEveryGroupKeeps) {
  for (const KernelInfo *kernel : {&blind, &grouped}) {
    LaunchPlanner planner(*kernel, 8);
    for (size_t width = 1; width < 3000; ++width) {
      const Size3 global{width, 1 + width % 7, 1 + width % 2};
      const auto [local, variant] = planner.plan({.dimensions = 3, .globalSize = global});
      for (size_t axis = 0; axis < 3; ++axis) {
        const size_t edge = global[axis] % local[axis], multiple = variant.localSizeMultiple[axis];
        ASSERT_TRUE(edge == 0 || !kernel->uses.groups);
        if (variant.localSize[axis])
          ASSERT_TRUE(variant.localSize[axis] == local[axis] && edge == 0);
        else
          ASSERT_TRUE(local[axis] % multiple == 0 && edge % multiple == 0);
      }
    }
  }
}

TEST(LaunchPlan, NeedsFewVariantsForManySizes) {
  for (const KernelInfo *kernel : {&blind, &grouped}) {
    LaunchPlanner planner(*kernel, 8);
    std::vector<Variant> variants;
    for (size_t local = 1; local <= 1024; ++local) {
      const Variant variant =
          planner.plan({.globalSize = {local * 37, 1, 1}, .localSize = {{local, 1, 1}}}).variant;
      if (std::ranges::count(variants, variant) == 0) variants.push_back(variant);
    }
    EXPECT_LE(variants.size(), 8U);
  }
}

TEST(LaunchPlan, FusesTheGroupsOfAKernelThatCannotSeeThem) {
  const driver::Launch launch{.globalSize = {1'000'003, 1, 1}, .localSize = {{1, 1, 1}}};
  EXPECT_GE(LaunchPlanner(blind, 8).plan(launch).localSize[0], 256U);
  EXPECT_EQ(LaunchPlanner(grouped, 8).plan(launch).localSize[0], 1U);
}

TEST(LaunchPlan, LeavesAGroupForEveryThread) {
  for (const KernelInfo *kernel : {&blind, &grouped})
    for (const size_t items : {8, 100, 1024}) {
      const Size3 global{items, 1, 1};
      EXPECT_GE(groupsOf(global, LaunchPlanner(*kernel, 8).plan({.globalSize = global}).localSize),
                8U);
    }
}

TEST(LaunchPlan, AssumesOnlyTrueFacts) {
  LaunchPlanner planner(blind, 1);
  const size_t limit = Variant::smallLimit;
  const Variant best = planner.plan({.globalSize = {limit, 1, 1}, .largestBuffer = limit}).variant;
  EXPECT_TRUE(best.zeroOffset && best.smallIds && best.smallBuffers && best.distinctBuffers);
  const Variant worst =
      planner
          .plan({.globalOffset = {0, 0, limit}, .largestBuffer = limit + 1, .buffersOverlap = true})
          .variant;
  EXPECT_FALSE(worst.zeroOffset || worst.smallIds || worst.smallBuffers || worst.distinctBuffers);
}

} // namespace
} // namespace weft::cpu
