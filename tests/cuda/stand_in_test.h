#pragma once

#include "cuda/library.h"
#include "cuda_stand_in/control.h"
#include "helpers.h"

#include <optional>

namespace weft::test {

/// A test that sets the stand-in's cards up itself, and so needs a process of its own, which CTest
/// gives it. It fails if Weft breaks a rule of the Driver API.
class StandInTest : public testing::Test {
protected:
  void SetUp() override {
    if (standin::calls("cuInit")) GTEST_SKIP() << "CUDA has been started; run this test alone";
    setenv("WEFT_DEVICES", "cuda", 1);
  }
  void TearDown() override {
    standin::pauseStreams(false);
    EXPECT_EQ(standin::takeViolations(), std::vector<std::string>{});
  }

  static void setCards(const char *cards) { setenv("CUDA_STAND_IN_CARDS", cards, 1); }
  static void setLimits(const char *limits) { setenv("CUDA_STAND_IN_LIMITS", limits, 1); }

  /// On the first card.
  Session &gpu() { return session_ ? *session_ : session_.emplace(devices().front()); }

private:
  std::optional<Session> session_;
};

/// Counts the calls of a CUDA function from now on.
class CallCount {
public:
  explicit CallCount(std::string function)
      : function_(std::move(function)), before_(standin::calls(function_)) {}
  uint64_t operator()() const { return standin::calls(function_) - before_; }

private:
  std::string function_;
  uint64_t before_;
};

} // namespace weft::test
