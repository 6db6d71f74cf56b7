#include "cpu/launch_plan.h"

#include "weft/driver/choices.h"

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

const StepShape wideStep{{0, 1, 2}, {32, 2, 1}}, tallStep{{1, 0, 2}, {4, 8, 1}};

/// The size of the groups that really run, and their variant.
std::pair<Size3, Variant> groupsFor(LaunchPlanner &&planner, const driver::Launch &launch,
                                    const StepShape &step = wideStep) {
  const auto [local, variant] = planner.plan(launch);
  return {local ? *local : planner.chooseTile(launch.globalSize, launch.localSize, variant, step),
          variant};
}

TEST(LaunchPlan, PromisesOnlyWhatEveryGroupKeeps) {
  for (const KernelInfo *kernel : {&blind, &grouped}) {
    for (size_t width = 1; width < 3000; ++width) {
      const Size3 global{width, 1 + width % 41, 1 + width % 3};
      const StepShape &step = width % 5 ? wideStep : tallStep;
      const auto [local, variant] =
          groupsFor({*kernel, 8}, {.dimensions = 3, .globalSize = global}, step);
      for (size_t axis = 0; axis < 3; ++axis) {
        const size_t edge = global[axis] % local[axis],
                     multiple = std::min(variant.localSizeMultiple[axis], step.size[axis]);
        ASSERT_TRUE(edge == 0 || !kernel->uses.groups);
        if (variant.localSize[axis])
          ASSERT_TRUE(variant.localSize[axis] == local[axis] && edge == 0);
        else
          ASSERT_TRUE(local[axis] % multiple == 0 && edge % multiple == 0);
      }
    }
  }
}

TEST(LaunchPlan, SpecialisesOnOnlyAFewSetsOfIncrements) {
  KernelInfo kernel;
  for (size_t offset = 0; offset < 3; ++offset)
    kernel.arguments.push_back({.offset = offset, .size = 1, .isIncrement = true});
  LaunchPlanner planner(kernel, 8);
  for (const unsigned units : {1, 2, 0, 3, 4, 5, 1, 6, 4}) {
    const std::array block{std::byte(units & 1), std::byte(units >> 1 & 1), std::byte(units >> 2)};
    unsigned known = 0;
    for (const auto &[offset, value] : planner.plan({.arguments = block}).variant.argumentValues)
      known |= value << offset;
    EXPECT_EQ(known, units > 4 ? 0 : units);
  }
}

TEST(LaunchPlan, StartsFewGroupsOfOneWorkItemAsScalarCode) {
  const KernelInfo looping{.uses = {.loops = true}};
  const auto reversed = [&](size_t items, size_t local) {
    return LaunchPlanner(looping, 2)
        .plan({.globalSize = {items, 1, 1}, .localSize = Size3{local, 1, 1}})
        .variant.reversedChoices;
  };
  EXPECT_EQ(reversed(8, 1), choices::anyWidening);
  EXPECT_EQ(reversed(8, 8), 0U);
  EXPECT_EQ(reversed(1000, 1), 0U);
}

TEST(LaunchPlan, CutsTilesForTheThreadsThatWillRunThem) {
  const LaunchPlanner planner(blind, 192);
  EXPECT_EQ(planner.chooseTile({256, 1, 1}, {}, {}, wideStep, 1)[0], 64U);
  EXPECT_EQ(planner.chooseTile({256, 1, 1}, {}, {}, wideStep)[0], 1U);
}

TEST(LaunchPlan, FusesGroupsOfOneWorkItemOnlyIfTheyShareNothing) {
  const auto fuses = [](size_t localBytes) {
    return !LaunchPlanner(grouped, 2)
                .plan({.globalSize = {10000, 1, 1},
                       .localSize = Size3{1, 1, 1},
                       .localArgumentBytes = localBytes})
                .localSize;
  };
  EXPECT_TRUE(fuses(0));
  EXPECT_FALSE(fuses(4));
  const driver::Launch checked{
      .globalSize = {10000, 1, 1}, .localSize = Size3{1, 1, 1}, .reachable = {{}}};
  EXPECT_TRUE(LaunchPlanner(grouped, 2).plan(checked).localSize);
}

TEST(LaunchPlan, KeepsFullGroupsSpecialisedBesideEdges) {
  const Size3 local{64, 2, 1}, global{200, 4, 1};
  const LaunchPlan plan =
      LaunchPlanner(grouped, 8).plan({.globalSize = global, .localSize = local});
  EXPECT_EQ(plan.variant.localSize, (std::array<uint32_t, 3>{64, 2, 1}));
  const Variant edges = edgeVariant(plan, global).value_or(plan.variant);
  EXPECT_EQ(edges.localSize[0], 0U);
  EXPECT_EQ(edges.localSizeMultiple, (std::array<uint32_t, 3>{8, 1, 1}));
  EXPECT_FALSE(edgeVariant(plan, {192, 4, 1}));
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
  const driver::Launch launch{.globalSize = {1'000'002, 1, 1}, .localSize = {{2, 1, 1}}};
  EXPECT_GE(groupsFor({blind, 8}, launch).first[0], 256U);
  EXPECT_EQ(groupsFor({grouped, 8}, launch).first[0], 2U);
}

TEST(LaunchPlan, MakesTilesLongWhereTheCodeHasItsRows) {
  const driver::Launch launch{.dimensions = 2, .globalSize = {1024, 1024, 1}};
  const Size3 wide = groupsFor({blind, 2}, launch).first,
              tall = groupsFor({blind, 2}, launch, tallStep).first;
  EXPECT_GT(wide[0], wide[1]);
  EXPECT_GT(tall[1], tall[0]);
}

TEST(LaunchPlan, LeavesAGroupForEveryThread) {
  for (const KernelInfo *kernel : {&blind, &grouped})
    for (const size_t items : {8, 100, 1024}) {
      const Size3 global{items, 1, 1};
      EXPECT_GE(groupsOf(global, groupsFor({*kernel, 8}, {.globalSize = global}).first), 8U);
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
