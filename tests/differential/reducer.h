#pragma once

#include "generator.h"

#include <chrono>

namespace differential {

/// Removes launches, statements, operands and arguments from a test for as long as it stays valid
/// and `fails` holds, until nothing more can go or the time is up.
Test reduce(Test test, const std::function<bool(const Test &)> &fails,
            std::chrono::seconds timeLimit);

} // namespace differential
