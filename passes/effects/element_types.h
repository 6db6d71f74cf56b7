#pragma once

#include "weft/driver/kernel_effects.h"

#include <llvm/IR/Argument.h>
#include <llvm/IR/DataLayout.h>

namespace weft {

/// That of `type`, or of its innermost elements if it is an array. LLVM's integers have no sign, so
/// they count as signed.
ElementType describeElement(llvm::Type *type, const llvm::DataLayout &layout);

/// What a kernel's argument is declared to point to. Nothing for `void` or an unknown struct.
std::optional<ElementType> declaredElement(const llvm::Argument &argument);

} // namespace weft
