#pragma once

#include "compilation.h"

namespace weft {

/// Gives the kernel its own source lines, and notes what gdb or an explanation will need of them.
void prepareLines(Compilation &compilation);

/// Drops the records of variables, and the lines too unless gdb or an explanation needs them.
void keepOnlyLines(Compilation &compilation);

} // namespace weft
