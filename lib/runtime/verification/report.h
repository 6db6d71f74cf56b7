#pragma once

#include <string>
#include <string_view>

/// What WEFT_VERIFY says on standard error, and its count of launches.
namespace weft::verification {

bool isOn();

/// Each launch ends in one of these four.
void reportAgreement();
/// Nothing is wrong, but OpenCL lets the results differ in any way. Only WEFT_LOG=info says so.
void reportNothingToCompare(std::string_view kernel, std::string_view reason);
/// Each sentence is printed once.
void reportSkipped(std::string_view kernel, std::string_view reason);
/// `diagnostics` may be empty, once there have been enough of them.
void reportDifference(std::string_view diagnostics);

} // namespace weft::verification
