#include "faults.h"

#include <fmt/ranges.h>

#include <span>

namespace weft::cpu {
namespace {

using checked::Action;
using checked::Mark;

std::string_view verbOf(Action action) {
  switch (action) {
  case Action::AtomicRead: return "atomically reads";
  case Action::AtomicWrite: return "atomically updates";
  case Action::Write: return "writes";
  default: return "reads";
  }
}

std::string inBytes(uint64_t count) {
  return fmt::format("{} byte{}", count, count == 1 ? "" : "s");
}

} // namespace

FaultWriter::Id FaultWriter::split(uint64_t item) const {
  const auto [width, height, depth] = range_.globalSize;
  return {item % width, item / width % height, item / width / height};
}

std::string FaultWriter::show(const Id &id) const {
  if (range_.dimensions == 1) return std::to_string(id[0]);
  return fmt::format("({})", fmt::join(std::span(id).first(range_.dimensions), ", "));
}

std::string FaultWriter::showItem(uint64_t item) const {
  Id id = split(item);
  for (size_t axis = 0; axis < 3; ++axis) id[axis] += range_.globalOffset[axis];
  return "work-item " + show(id);
}

std::string FaultWriter::showActor(uint64_t mark, uint64_t neighbour) const {
  uint64_t rest = (mark & Mark::actorMask) >> Mark::siteBits;
  if (tables_.subGroupWidth) return fmt::format("a work-item of sub-group {}", rest);
  const Id near = split(neighbour);
  uint64_t item = 0, stride = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint64_t first = near[axis] - near[axis] % range_.localSize[axis];
    const uint64_t size = std::min(range_.localSize[axis], range_.globalSize[axis] - first);
    item += (first + rest % size) * stride;
    rest /= size;
    stride *= range_.globalSize[axis];
  }
  return showItem(item);
}

std::string FaultWriter::showObject(const Extent &object) const {
  if (!object.argument) return object.name;
  return fmt::format("argument {} ('{}')", object.argument - kernel_.arguments.data(),
                     object.argument->name);
}

std::string FaultWriter::diagnostic(uint64_t site, std::string_view level,
                                    std::string_view text) const {
  const checked::Site &where = tables_.sites[site];
  return fmt::format("{}{}{}: {}\n{}", where.place, *where.place ? ": " : "", level, text,
                     where.quote);
}

Fault FaultWriter::write(uint64_t site, uint64_t item, std::string_view deed,
                         std::string_view notes) const {
  Fault fault{.item = item};
  Id local = split(item), group{};
  for (const size_t axis : {2, 1, 0}) {
    group[axis] = local[axis] / range_.localSize[axis];
    local[axis] %= range_.localSize[axis];
    fault.group = fault.group * range_.groupCount[axis] + group[axis];
  }

  const std::string sentence =
      fmt::format("{} of kernel '{}' {}", showItem(item), kernel_.name, deed);
  const std::string place = tables_.sites[site].place;
  fault.summary = place.empty() ? sentence : place + ": " + sentence;
  fault.report = diagnostic(site, "error", sentence).append(notes);
  if (kernel_.uses.groups) // Otherwise the driver has chosen the groups.
    fault.report += fmt::format("note: {} has local id {} in group {}\n", showItem(item),
                                show(local), show(group));
  if (place.empty())
    fault.report += "note: the program was loaded from a binary that has no source lines; empty or "
                    "turn off the application's own cache (PYOPENCL_NO_CACHE=1) to see them\n";
  return fault;
}

Fault FaultWriter::refused(uint64_t site, uint64_t item, const Extent &object, uint64_t offset,
                           uint64_t bytes) const {
  const Action action = tables_.sites[site].action;
  const std::string access =
      fmt::format("{} {} at offset {} of", verbOf(action), inBytes(bytes), int64_t(offset));
  if (!object.argument && !*object.name)
    return write(site, item, access + " a pointer that is null or was never set");

  const bool writes = action == Action::Write || action == Action::AtomicWrite;
  const bool isNull =
      object.argument && object.argument->kind == ArgumentKind::Buffer && !object.start;
  const std::string problem = isNull                         ? "is null"
                              : writes && !object.isWritable ? "is read-only"
                                                             : "has " + inBytes(object.bytes);
  return write(site, item, fmt::format("{} {}, which {}", access, showObject(object), problem));
}

Fault FaultWriter::wild(uint64_t site, uint64_t item, uint64_t address, uint64_t bytes) const {
  return write(site, item,
               fmt::format("{} {} at address {:#x}, through a pointer that {}",
                           verbOf(tables_.sites[site].action), inBytes(bytes), address,
                           address < 4096 ? "is null" : "leads to no memory"));
}

Fault FaultWriter::misaligned(uint64_t site, uint64_t item, const Extent &object, uint64_t offset,
                              uint64_t bytes, uint64_t alignment) const {
  return write(
      site, item,
      fmt::format("{} {} at offset {} of {}, which is misaligned: it must be a multiple of {}",
                  verbOf(tables_.sites[site].action), inBytes(bytes), offset, showObject(object),
                  alignment));
}

Fault FaultWriter::race(uint64_t site, uint64_t item, uint64_t mark, const Extent *object,
                        uint64_t address) const {
  const uint64_t otherSite = mark & Mark::siteMask;
  const std::string other = showActor(mark, item);
  const std::string place =
      object ? fmt::format("offset {} of {}", address - object->start, showObject(*object))
             : "local memory";
  return write(
      site, item,
      fmt::format("{} {} in a race with {}", verbOf(tables_.sites[site].action), place, other),
      diagnostic(otherSite, "note",
                 fmt::format("{} {} it here, and no barrier lies between the two", other,
                             verbOf(tables_.sites[otherSite].action))));
}

Fault FaultWriter::parted(uint64_t site, uint64_t item, uint64_t otherSite,
                          uint64_t otherItem) const {
  if (tables_.sites[site].action == Action::Return) return parted(otherSite, otherItem, site, item);
  const std::string other = showItem(otherItem);
  const std::string deed =
      fmt::format("waits at a barrier that {} of its group does not reach", other);
  return write(site, item, deed,
               tables_.sites[otherSite].action == Action::Return
                   ? fmt::format("note: {} has reached the end of the kernel instead\n", other)
                   : diagnostic(otherSite, "note", other + " waits at this one instead"));
}

} // namespace weft::cpu
