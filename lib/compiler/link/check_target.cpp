#include "link/checks.h"

#include "common/check_program.h"
#include "common/image_functions.h"
#include "common/kernel_metadata.h"

#include <fmt/ranges.h>

using namespace llvm;

namespace weft {
namespace {

bool uses(const Function &function, function_ref<bool(const Type *)> isIt) {
  const auto has = [&](const Value &value) { return isIt(value.getType()->getScalarType()); };
  return any_of(function.args(), has) ||
         any_of(instructions(function), [&](const Instruction &instruction) {
           return has(instruction) || any_of(make_pointee_range(instruction.operand_values()), has);
         });
}

} // namespace

std::vector<std::string> checkTarget(const llvm::Module &module, const Target &target) {
  std::vector<std::string> errors;
  for (const Function &function : module) {
    if (function.isDeclaration() || errors.size() >= maxErrors) continue;
    if (const auto size = requiredSubGroupSize(function);
        size && isKernel(function) && !is_contained(target.subGroupSizes, *size))
      errors.push_back(
          fmt::format("error: kernel {} requires sub-groups of {}, but the device has: {}",
                      sourceName(function), *size, fmt::join(target.subGroupSizes, ", ")));
    const auto refuse = [&](std::string_view feature) {
      errors.push_back(errorAt(function, fmt::format("function {} uses {}, which the device lacks",
                                                     sourceName(function), feature)));
    };
    if (!target.hasImages && uses(function, isImageOrSampler)) refuse("images");
    if (!target.hasDoubles && uses(function, std::mem_fn(&Type::isDoubleTy))) refuse("doubles");
  }
  return errors;
}

} // namespace weft
