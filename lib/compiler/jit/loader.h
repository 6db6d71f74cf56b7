#pragma once

#include "weft/driver/compiler.h"

namespace weft {

/// Maps an object file into this process. It may call only a short list of helpers, and never
/// sees the process's own symbols.
std::unique_ptr<LoadedCode> loadObject(std::string_view objectFile, bool writesPerfMap);

} // namespace weft
