#include "runtime/constant_names.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

namespace weft {
namespace {

struct Constant {
  std::string_view name;
  int64_t value;
};

// CMake makes both lists from the Khronos headers, with the core's names first.
constexpr Constant enumerants[] = {
#include "enumerants.inc"
};
constexpr Constant flags[] = {
#include "flags.inc"
};

} // namespace

std::string nameOf(int64_t constant) {
  const Constant *found = std::ranges::find(enumerants, constant, &Constant::value);
  if (found != std::end(enumerants)) return std::string(found->name);
  return constant < 0 ? std::to_string(constant) : fmt::format("{:#x}", constant);
}

std::string namesOf(std::string_view prefix, uint64_t bits) {
  std::vector<std::string> names;
  for (const auto &[name, bit] : flags)
    if (name.starts_with(prefix) && bits & bit) {
      names.emplace_back(name);
      bits &= ~bit;
    }
  if (bits || names.empty()) names.push_back(fmt::format("{:#x}", bits));
  return fmt::format("{}", fmt::join(names, " | "));
}

} // namespace weft
