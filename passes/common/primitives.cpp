#include "common/primitives.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace weft {

std::optional<Primitive> asPrimitive(const Function &function) {
  if (!function.isDeclaration()) return std::nullopt;
  return StringSwitch<std::optional<Primitive>>(function.getName())
      .Case("_Z12get_work_dimv", Primitive::WorkDimensions)
      .Case("_Z15get_global_sizej", Primitive::GlobalSize)
      .Case("_Z13get_global_idj", Primitive::GlobalId)
      .Case("_Z17get_global_offsetj", Primitive::GlobalOffset)
      .Case("_Z14get_local_sizej", Primitive::LocalSize)
      .Case("_Z23get_enqueued_local_sizej", Primitive::EnqueuedLocalSize)
      .Case("_Z12get_local_idj", Primitive::LocalId)
      .Case("_Z14get_num_groupsj", Primitive::GroupCount)
      .Case("_Z12get_group_idj", Primitive::GroupId)
      .Case("__weft_barrier", Primitive::Barrier)
      .Case("__weft_printf_buffer", Primitive::PrintfBuffer)
      .Default(std::nullopt);
}

std::optional<Primitive> calledPrimitive(const Value &value) {
  const auto *call = dyn_cast<CallBase>(&value);
  if (!call || !call->getCalledFunction()) return std::nullopt;
  return asPrimitive(*call->getCalledFunction());
}

} // namespace weft
