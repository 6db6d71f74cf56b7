#pragma once

#include <llvm/IR/Module.h>

namespace weft::ptx {

/// Gives each vector of three in a variable's initialiser a fourth element.
///
/// LLVM 22's NVPTX printer leaves out the padding between such vectors in an array, so that all but
/// the first lie in the wrong place. That includes variables that the optimiser has made.
void padInitialisers(llvm::Module &module);

} // namespace weft::ptx
