#pragma once

#include "cuda_stand_in/api/functions.h"
#include "cuda_stand_in/control.h"

#include <gtest/gtest.h>

#include <array>

namespace weft::standin {

void *findFunction(const char *name, int version);

#define FUNCTION(name, version, needs, parameters)                                                 \
  inline const auto name = reinterpret_cast<decltype(&api::name)>(findFunction(#name, version));
#include "cuda_stand_in/api/functions.def"
#undef FUNCTION

using Words = std::vector<std::uint64_t>;

/// Two cards, an sm_90 and an sm_75, with the first one's context current and a stream in it.
/// Fails on a violation that the test did not expect.
class StandIn : public testing::Test {
protected:
  void SetUp() override;
  void TearDown() override;

  /// A module with a kernel `k`. When `body` starts, %t is the thread's x and %out points to its
  /// own 64-bit word. %p, %h, %r and %d are registers of 1, 16, 32 and 64 bits, numbered 0 to 9.
  static std::string moduleWith(std::string_view body, std::string_view before = "",
                                std::string_view directives = "");

  static Result load(const std::string &text, Handle &module);
  static Handle kernelOf(const std::string &text);
  static Address allocate(std::size_t bytes);
  Result launch(Handle kernel, Address out, std::array<unsigned, 3> grid = {1, 1, 1},
                std::array<unsigned, 3> block = {1, 1, 1}, unsigned sharedBytes = 0) const;
  Words read(Address address, std::size_t count) const;

  /// Runs one block, with its words zeroed, and returns them. Leaves the outcome in `result`.
  Words run(const std::string &text, unsigned threads = 1, unsigned sharedBytes = 0);

  /// Whether `actual` is `expected`, and the only violation so far mentions `cause`.
  static testing::AssertionResult refused(Result actual, Result expected, std::string_view cause);

  Handle context = 0;
  Handle stream = 0;
  Result result = Success;
};

} // namespace weft::standin
