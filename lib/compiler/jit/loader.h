#pragma once

#include "weft/driver/compiler.h"

namespace weft {

/// Maps an object file, or an archive of them, into this process. It may call only a short list of
/// helpers, and never sees the process's own symbols.
std::unique_ptr<LoadedCode> loadObjects(std::string_view code, bool writesPerfMap);

} // namespace weft
