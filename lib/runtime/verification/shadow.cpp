#include "runtime/verification/shadow.h"

#include <cstring>

namespace weft::verification {
namespace {

using driver::Address;

/// Around each span, for kernels that get away with reading or writing a little outside a buffer.
constexpr size_t margin = 4096;

char *at(Address address) { return reinterpret_cast<char *>(address); }

/// The objects, in groups that overlap in host memory.
std::vector<std::vector<const MemoryObject *>> groupOverlapping(const LaunchMemory &memory) {
  std::vector<const MemoryObject *> sorted;
  sorted.reserve(memory.objects.size());
  for (const MemoryObject &object : memory.objects) sorted.push_back(&object);
  std::ranges::sort(sorted, {}, &MemoryObject::onHost);
  std::vector<std::vector<const MemoryObject *>> groups;
  for (Address end = 0; const MemoryObject *object : sorted) {
    if (object->onHost >= end) groups.emplace_back();
    groups.back().push_back(object);
    end = std::max(end, object->onHost + object->bytes);
  }
  return groups;
}

} // namespace

Shadow::Shadow(const LaunchMemory &memory, const Device &device, uint64_t context, bool relocates) {
  size_t used = 0;
  for (const auto &group : groupOverlapping(memory)) {
    if (!relocates && std::ranges::none_of(group, &MemoryObject::isWritten)) continue;
    // The kernel finds each object as well aligned as it really is.
    used += margin + (group.front()->onDevice - used) % margin;
    Span &span = spans_.emplace_back(Span{used, 0, group.front()->onHost});
    for (const MemoryObject *object : group) {
      const size_t offset = object->onHost - span.source;
      if ((used + offset - object->onDevice) % maxAlignment)
        throw Error(CL_INVALID_OPERATION, "its buffers overlap on the host and not on the device");
      addresses_[object] = used + offset;
      span.bytes = std::max(span.bytes, offset + object->bytes);
      if (relocates && object->hasKnownAddress()) relocated_.emplace(object->onDevice, object);
    }
    used += span.bytes;
  }

  memory_ = device.driver().allocate(used + 2 * margin, driver::Placement::Host, {context, true});
  const Address base = memory_->address() + -memory_->address() % margin;
  for (Span &span : spans_) span.start += base;
  for (auto &[object, address] : addresses_) address += base;
}

uint64_t Shadow::refill() {
  uint64_t hash = 0;
  for (const Span &span : spans_) {
    std::memset(at(span.start - margin), 0, margin);
    std::memcpy(at(span.start), at(span.source), span.bytes);
    std::memset(at(span.start + span.bytes), 0, margin);
    hash = 31 * hash + std::hash<std::string_view>()({at(span.start), span.bytes});
    relocate(span.start, span.bytes);
  }
  return hash;
}

Address Shadow::addressOf(const MemoryObject &object) const {
  const auto entry = addresses_.find(&object);
  return entry == addresses_.end() ? 0 : entry->second;
}

void Shadow::relocate(Address start, size_t bytes) const {
  if (relocated_.empty()) return;
  forEachWord(start, bytes, [&](Address *word) {
    const auto above = relocated_.upper_bound(*word);
    if (above == relocated_.begin()) return;
    const MemoryObject &object = *std::prev(above)->second;
    if (const size_t offset = *word - object.onDevice; offset <= object.bytes)
      *word = addressOf(object) + offset;
  });
}

} // namespace weft::verification
