#include "runtime/verification/outputs.h"

#include <fmt/ranges.h>

#include <set>

namespace weft::verification {
namespace {

using driver::Address;

ElementType pixelOf(const ImageFormat &format) {
  using enum ElementType::Kind;
  const ChannelType &type = *format.type;
  const auto kind = type.kind == ChannelType::Float ? Float : type.isSigned() ? Signed : Unsigned;
  return {format.pixelBytes(), {{0, kind, type.bits / 8, format.order->channels.size()}}};
}

/// Each way in which the kernel may write, with all the bytes that it may lead to.
std::vector<Output> listWrites(const LaunchMemory &memory, const Shadow &shadow,
                               const KernelInfo &kernel, const KernelEffects &effects) {
  std::vector<Output> all;
  std::set<const MemoryObject *> named{memory.variables};
  for (const auto &[index, object, offset] : memory.pointers) {
    if (!object || !effects.arguments[index]) continue;
    const Address start = shadow.addressOf(*object);
    Output &output = all.emplace_back(
        Output{fmt::format("argument {} ('{}')", index, kernel.arguments[index].name), start,
               start + object->bytes, start + offset, *effects.arguments[index]});
    if (kernel.arguments[index].kind == ArgumentKind::Image) {
      output.image = object->buffer->image();
      output.writes.element = pixelOf(output.image->format);
    }
    named.insert(object);
  }
  for (const KernelEffects::Variable &variable : effects.variables) {
    const Address start = shadow.addressOf(*memory.variables) + variable.offset;
    all.push_back({fmt::format("the variable '{}'", variable.name), start, start + variable.bytes,
                   start, variable.writes});
  }
  for (const MemoryObject &object : memory.objects)
    if (const Address start = shadow.addressOf(object);
        effects.elsewhere && !named.contains(&object))
      all.push_back(
          {fmt::format("the memory at {:#x}, which a stored pointer leads to", object.onDevice),
           start, start + object.bytes, start, *effects.elsewhere});
  return all;
}

} // namespace

std::string Output::describeElement(Address address) const {
  const auto offset = static_cast<int64_t>(address - origin);
  if (!image) return fmt::format("element {}", offset / static_cast<int64_t>(writes.element.bytes));
  std::vector<size_t> place{offset % image->rowPitch / writes.element.bytes};
  if (image->type->dimensions > 1) place.push_back(offset % image->slicePitch / image->rowPitch);
  if (image->type->hasSlices()) place.push_back(offset / image->slicePitch);
  return fmt::format("pixel ({})", fmt::join(place, ", "));
}

std::vector<Output> findOutputs(const LaunchMemory &memory, const Shadow &shadow,
                                const KernelInfo &kernel, const KernelEffects &effects) {
  const std::vector<Output> all = listWrites(memory, shadow, kernel, effects);
  std::set<Address> cuts;
  for (const Output &output : all) cuts.insert({output.start, output.origin, output.end});
  std::multimap<Address, const Output *> toCome;
  for (const Output &output : all) toCome.emplace(output.start, &output);

  std::vector<Output> parts;
  std::vector<const Output *> covering;
  for (auto cut = cuts.begin(); cut != cuts.end(); ++cut) {
    while (!toCome.empty() && toCome.begin()->first <= *cut)
      covering.push_back(toCome.extract(toCome.begin()).mapped());
    std::erase_if(covering, [&](const Output *output) { return output->end <= *cut; });
    if (covering.empty()) continue;
    // An origin above the cut gives a distance that has wrapped around.
    Output &part = parts.emplace_back(**std::ranges::min_element(
        covering, {}, [&](const Output *output) { return *cut - output->origin; }));
    part.start = *cut, part.end = *std::next(cut);
    for (const Output *other : covering) {
      part.writes.agreement = std::max(part.writes.agreement, other->writes.agreement);
      part.writes.dependsOnOrder |= other->writes.dependsOnOrder;
    }
  }
  return parts;
}

} // namespace weft::verification
