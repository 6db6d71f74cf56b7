#pragma once

namespace weft {

/// Makes the x86 code generator leave each masked load as an instruction of its own. Call it once.
///
/// LLVM 22 folds an AVX-512 masked load into any user that has the same mask. But some instructions
/// read their whole operand whatever the mask: `vpmaddwd` then faults beside a buffer, and a
/// shuffle sees what is in memory where the load would have put zeros. The code generator makes
/// such loads from selects too, so the IR cannot prevent it.
void keepMaskedLoadsApart();

} // namespace weft
