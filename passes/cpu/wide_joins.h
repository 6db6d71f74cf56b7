#pragma once

#include "vectoriser/shape_analysis.h"

namespace weft {

/// Turns the varying phis of blocks with very many predecessors into private variables.
///
/// After a long `switch`, each variable has a phi, though most cases leave it as it was. The phis
/// cost a blend for every variable in every case, and the stores cost one for each assignment.
///
/// Expects normal form. It changes no branch and no shape, so the schedule of `shapes` still holds.
void demoteWideJoins(llvm::Function &kernel, const ShapeAnalysis &shapes);

} // namespace weft
