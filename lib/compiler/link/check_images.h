#pragma once

#include <llvm/IR/Module.h>

#include <string>
#include <vector>

namespace weft {

/// An error for each kernel with an image or sampler that cannot be followed back to an argument or
/// a literal, as `LowerImagesPass` must. That is one which is still in memory once all calls are
/// inlined. Expects a whole program that is within its limits.
std::vector<std::string> checkImages(const llvm::Module &module);

} // namespace weft
