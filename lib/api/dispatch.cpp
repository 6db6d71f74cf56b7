#include "runtime/object.h"

#include <CL/cl_icd.h>

#include <array>
#include <bit>

namespace weft {
namespace {

cl_int CL_API_CALL windowsOnly() { return CL_INVALID_OPERATION; }

cl_icd_dispatch makeDispatchTable() {
  // The slots for Direct3D have no types or entry points here, but a loader expects no null.
  std::array<void (*)(), sizeof(cl_icd_dispatch) / sizeof(void *)> slots{};
  slots.fill(reinterpret_cast<void (*)()>(&windowsOnly));
  auto table = std::bit_cast<cl_icd_dispatch>(slots);
#define WEFT_ENTRY(version, name) table.name = &::name;
#include "api/entry_points.def"
#undef WEFT_ENTRY
  return table;
}

} // namespace

const cl_icd_dispatch dispatchTable = makeDispatchTable();

} // namespace weft
