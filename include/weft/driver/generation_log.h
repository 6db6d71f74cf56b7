#pragma once

#include "weft/driver/kernel_info.h"
#include "weft/driver/target.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

namespace weft {

/// How a launch that needs variant `b` differs from one that needed `a`.
inline std::vector<std::string_view> differences(const Variant &a, const Variant &b) {
  const std::pair<bool, std::string_view> facts[] = {
      {a.localSize != b.localSize || a.itemsAreGroups != b.itemsAreGroups, "the local size"},
      {a.localSizeMultiple != b.localSizeMultiple, "what divides the range"},
      {a.dimensions != b.dimensions, "the number of dimensions"},
      {a.zeroOffset != b.zeroOffset, "whether there is a global offset"},
      {a.smallIds != b.smallIds, "whether ids pass 2^31"},
      {a.smallBuffers != b.smallBuffers, "whether buffers may pass 2 GiB"},
      {a.distinctBuffers != b.distinctBuffers || a.overlaps != b.overlaps, "which buffers overlap"},
      {a.imageFacts != b.imageFacts, "an image's format or a sampler"},
      {a.argumentValues != b.argumentValues, "which strides are 1"},
      {a.reversedChoices != b.reversedChoices, "how many work-items can fill a vector"},
      {a.checked != b.checked || a.reference != b.reference || a.perturbed != b.perturbed ||
           a.disabledPasses != b.disabledPasses,
       "how it is checked"},
  };
  std::vector<std::string_view> found;
  for (const auto &[differs, fact] : facts)
    if (differs) found.push_back(fact);
  return found;
}

/// The line of WEFT_LOG=info as the generation of `variant` begins, after that of `earlier` ones.
inline std::string describeGeneration(const KernelInfo &kernel, const Variant &variant,
                                      std::span<const Variant> earlier) {
  if (variant.quick)
    return fmt::format("generating a quick first version of kernel '{}'", kernel.name);
  std::vector<std::string_view> fewest;
  for (const Variant &other : earlier)
    if (auto found = differences(other, variant);
        !other.quick && (fewest.empty() || found.size() < fewest.size()))
      fewest = std::move(found);
  if (fewest.empty())
    return fmt::format("generating kernel '{}', of {} operations", kernel.name, kernel.operations);
  return fmt::format("generating kernel '{}' again, as this launch differs in {}", kernel.name,
                     fmt::join(fewest, " and in "));
}

} // namespace weft
