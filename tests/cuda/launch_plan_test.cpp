#include "cuda/launch_plan.h"

#include <gtest/gtest.h>

namespace weft::cuda {
namespace {

const Configuration card{
    {.computeUnits = 100, .groupSizeMultiple = 32, .maxGroupSize = {1024, 1024, 64}},
    {.grid = {0x7FFFFFFF, 65535, 65535}}};
const KernelInfo blind, observant{.uses = {.groups = true}};

LaunchPlan planOf(const KernelInfo &kernel, const Size3 &range) {
  return {kernel, {.dimensions = 3, .globalSize = range}, card};
}

std::vector<Grid> gridsOf(const LaunchPlan &plan) {
  std::vector<Grid> grids;
  plan.forEachGrid([&](const Grid &grid) { grids.push_back(grid); });
  return grids;
}

TEST(CudaLaunchPlan, ChoosesWholeWarpsThatDivideTheRange) {
  EXPECT_EQ(planOf(observant, {1 << 20, 1, 1}).localSize(), (Size3{256, 1, 1}));
  EXPECT_EQ(planOf(observant, {1920, 1080, 1}).localSize(), (Size3{192, 1, 1}));
  EXPECT_EQ(planOf(observant, {16, 4096, 1}).localSize(), (Size3{16, 16, 1}));
  EXPECT_EQ(planOf(observant, {1, 1, 1 << 20}).localSize(), (Size3{1, 1, 64}));
}

TEST(CudaLaunchPlan, SpreadsASmallRangeOverMoreBlocks) {
  EXPECT_EQ(planOf(observant, {4096, 1, 1}).localSize(), (Size3{64, 1, 1}));
}

TEST(CudaLaunchPlan, LeavesAnEdgeOnlyIfTheKernelCannotTell) {
  EXPECT_EQ(planOf(observant, {1000003, 1, 1}).localSize(), (Size3{1, 1, 1}));

  const LaunchPlan plan = planOf(blind, {1000003, 1, 1});
  const std::vector<Grid> grids = gridsOf(plan);
  ASSERT_EQ(grids.size(), 2U);
  EXPECT_EQ(grids[0].blocks[0] * grids[0].threads[0], 1000003U / 256 * 256);
  EXPECT_EQ(grids[1].values.firstId[0], 1000003U / 256 * 256);
  EXPECT_EQ(grids[1].blocks[0] * grids[1].threads[0], 1000003U % 256);
  EXPECT_FALSE(plan.variant().zeroOffset);
}

TEST(CudaLaunchPlan, SplitsARangeOfMoreThanTwoBillionBlocks) {
  const LaunchPlan plan = planOf(observant, {size_t{256} << 32, 1, 1});
  const std::vector<Grid> grids = gridsOf(plan);
  ASSERT_EQ(grids.size(), 3U);
  EXPECT_EQ(grids[2].blocks, (Size3{2, 1, 1}));
  EXPECT_EQ(grids[2].values.firstGroup[0], 0xFFFFFFFEU);
  EXPECT_EQ(grids[2].values.firstId[0], size_t{256} * 0xFFFFFFFE);
  EXPECT_FALSE(plan.variant().smallIds);
  EXPECT_FALSE(plan.variant().zeroOffset);
}

} // namespace
} // namespace weft::cuda
