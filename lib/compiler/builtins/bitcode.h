#pragma once

#include <string_view>

namespace weft::builtins {

/// The bitcode that was compiled from kernel-lib, for a card or for a CPU, which may lack FMA.
std::string_view libraryBitcode(bool hasFma, bool isCard);

} // namespace weft::builtins
