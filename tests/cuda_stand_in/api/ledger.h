/// The stand-in's records: calls made, failures to inject and rules broken.
#pragma once

#include <string>
#include <string_view>

namespace weft::standin {

/// Counts a call, and returns the error that a test wants from it, or 0.
int countCall(std::string_view function);

/// Counts a launch, and returns the error that a test wants from the running kernel, or 0.
int countLaunch();

void reportViolation(const std::string &sentence);

} // namespace weft::standin
