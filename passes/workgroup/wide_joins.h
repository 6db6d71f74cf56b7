#pragma once

#include "analysis/shape_analysis.h"

namespace weft {

/// Turns the varying phis of blocks with very many predecessors into private variables.
///
///     %v = phi [%x, %case0], [7, %case1], [%x, ...  ->  store %x, ptr %slot    ; before the switch
///                                                       store 7, ptr %slot     ; in %case1
///
/// After a long `switch`, each variable has a phi, though most cases leave it as it was. The phis
/// cost a blend for every variable in every case, and the stores cost one for each assignment. No
/// branch or shape changes, so the schedule of `shapes` still holds.
void demoteWideJoins(llvm::Function &kernel, const ShapeInfo &shapes);

} // namespace weft
