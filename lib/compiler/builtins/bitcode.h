#pragma once

#include <string_view>

namespace weft::builtins {

/// The bitcode that was compiled from kernel-lib, for targets with or without fused multiply-add.
std::string_view libraryBitcode(bool hasFma);

} // namespace weft::builtins
