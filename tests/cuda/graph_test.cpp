// Command buffers as CUDA graphs.

#include "api/api_test.h"
#include "api/command_buffer.h"
#include "stand_in_test.h"

namespace weft::test {
namespace {

class Graphs : public StandInTest {
protected:
  /// Runs a buffer of three launches five times.
  void runAll() {
    const Buffer counts = gpu().makeBuffer(std::vector(2, 0));
    const Kernel kernel = gpu().buildKernel(incrementSource);
    setArguments(kernel, counts);
    CommandBuffer commands(gpu().queue);
    for (const size_t items : {2, 1, 1}) check(commands.launch(kernel, items));
    check(commands.finalise());
    for (int run = 0; run < 5; ++run) check(commands.enqueue());
    EXPECT_EQ(gpu().read<int>(counts), (std::vector{15, 5}));
  }
};

TEST_F(Graphs, ACommandBufferIsOneCallFromItsSecondRunOn) {
  runAll();
  EXPECT_EQ(standin::calls("cuLaunchKernel"), 3U + 3U) << "the first run and the capture";
  EXPECT_EQ(standin::calls("cuGraphLaunch"), 4U);
  EXPECT_EQ(standin::calls("cuGraphDestroy"), 1U);
  EXPECT_EQ(standin::calls("cuGraphExecDestroy"), 1U);
}

TEST_F(Graphs, ACommandBufferStillRunsIfItsCaptureFails) {
  standin::failCall("cuLaunchKernel", 5, cuda::CUDA_ERROR_UNKNOWN);
  runAll();
  EXPECT_EQ(standin::calls("cuGraphLaunch"), 0U);
  EXPECT_EQ(standin::calls("cuStreamEndCapture"), 1U);
}

} // namespace
} // namespace weft::test
