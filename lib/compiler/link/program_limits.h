#pragma once

#include <llvm/IR/Module.h>

#include <string>
#include <vector>

namespace weft {

/// Says what would take the pipelines time or memory out of all proportion to the source.
/// `docs/limits.md` states each limit.
///
/// Expects a whole program with its built-ins, in which `checkProgram` has found no recursion.
/// Every call will be inlined, so a kernel is measured as it will be then. A hint that could unroll
/// a loop into a huge amount of code is weakened.
std::vector<std::string> enforceProgramLimits(llvm::Module &module);

} // namespace weft
