#include "api/dispatch.h"

#include "runtime/object.h"

#include <array>
#include <bit>
#include <cstddef>

namespace weft {
namespace {

cl_int CL_API_CALL windowsOnly() { return CL_INVALID_OPERATION; }

DispatchTable makeDispatchTable() {
  // The slots for Direct3D have no types or entry points here, but a loader expects no null.
  using Slot = void (*)();
  std::array<Slot, sizeof(DispatchTable) / sizeof(Slot)> slots{};
  slots.fill(reinterpret_cast<Slot>(&windowsOnly));
  // With newer headers, OpenCL 3.1's slot is in the base.
  slots[offsetof(cl_icd_dispatch, clSetContextDestructorCallback) / sizeof(Slot) + 1] =
      reinterpret_cast<Slot>(&::clGetKernelSuggestedLocalWorkSize);
  auto table = std::bit_cast<DispatchTable>(slots);
#define WEFT_ENTRY(version, name) table.name = &::name;
#include "api/entry_points.def"
#undef WEFT_ENTRY
  return table;
}

} // namespace

const DispatchTable dispatchTable = makeDispatchTable();

} // namespace weft
