#pragma once

#include "support/session.h"

#include <gtest/gtest.h>

#include <filesystem>

namespace weft::test {

/// A fixture that gives each test a `Session` of its own. The parameter indexes `devices()`.
class DeviceTest : public testing::TestWithParam<size_t>, public Session {
public:
  DeviceTest() : Session(devices().at(GetParam())) {}
};

/// A name such as `cpu0`, for the end of a test's name.
std::string deviceLabel(const testing::TestParamInfo<size_t> &parameter);

/// A folder that belongs to this process and is removed when it ends.
const std::filesystem::path &scratchFolder();

} // namespace weft::test

/// Runs every `TEST_P(Fixture, ...)` on every device. `Fixture` is or extends `DeviceTest`:
///
///     using Buffers = weft::test::DeviceTest;
///     WEFT_ON_EVERY_DEVICE(Buffers);
#define WEFT_ON_EVERY_DEVICE(Fixture)                                                              \
  INSTANTIATE_TEST_SUITE_P(, Fixture, testing::Range(size_t{0}, ::weft::test::devices().size()),   \
                           ::weft::test::deviceLabel)
