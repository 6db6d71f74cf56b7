#include "runtime/verification/comparison.h"

#include "runtime/verification/elements.h"

namespace weft::verification {
namespace {

using driver::Address;

constexpr size_t usualChunkBytes = 4096, leastKeptBytes = 4 << 20;
/// A larger element is not printed whole.
constexpr size_t maxShownBytes = 128;

const char *at(Address address) { return reinterpret_cast<const char *>(address); }

} // namespace

Comparison::Comparison(Output output) : output_(std::move(output)) {
  const ElementType &element = output_.writes.element;
  const auto size = static_cast<int64_t>(element.bytes);
  firstElement_ =
      output_.start - (static_cast<int64_t>(output_.start - output_.origin) % size + size) % size;
  chunkBytes_ = std::max<size_t>(usualChunkBytes / element.bytes, 1) * element.bytes;
  hashes_.resize((output_.end - firstElement_ + chunkBytes_ - 1) / chunkBytes_);

  std::string mask(element.bytes, '\0');
  for (const ElementType::Field &field : element.fields)
    std::fill_n(&mask[field.offset], field.count * field.bytes, '\xFF');
  if (mask.find('\0') != std::string::npos)
    while (mask_.size() < chunkBytes_) mask_ += mask;
}

Comparison::Chunk Comparison::chunkAt(size_t index) const {
  const Address first = firstElement_ + index * chunkBytes_;
  return {first, std::max(first, output_.start), std::min(first + chunkBytes_, output_.end)};
}

uint64_t Comparison::hashOf(size_t index) const {
  const Chunk chunk = chunkAt(index);
  const std::string_view bytes(at(chunk.start), chunk.end - chunk.start);
  if (mask_.empty()) return std::hash<std::string_view>()(bytes);
  std::string masked(bytes);
  std::transform(masked.begin(), masked.end(), &mask_[chunk.start - chunk.firstElement],
                 masked.begin(), std::bit_and<char>());
  return std::hash<std::string>()(masked);
}

void Comparison::rememberHashes() {
  for (size_t index = 0; index < hashes_.size(); ++index) hashes_[index] = hashOf(index);
}

bool Comparison::keepReference() {
  differed_.resize(hashes_.size());
  for (size_t index = 0; index < hashes_.size(); ++index)
    differed_[index] = hashOf(index) != hashes_[index];
  const size_t count = std::count(differed_.begin(), differed_.end(), true);

  // Of too many, the first ones fill half the room, and the others are sampled evenly.
  const size_t room = std::max(hashes_.size() / 8, leastKeptBytes / chunkBytes_ + 2);
  const size_t stride = count <= room ? 1 : 2 * count / room + 1;
  for (size_t index = 0, seen = 0; index < hashes_.size(); ++index) {
    seen += differed_[index];
    if (!differed_[index] || (seen > room / 2 && seen % stride != 0)) continue;
    const Chunk chunk = chunkAt(index);
    kept_[index].assign(at(chunk.start), chunk.end - chunk.start);
  }
  return count > 0;
}

bool Comparison::hasChangedElsewhere() const {
  for (size_t index = 0; index < hashes_.size(); ++index)
    if (!differed_[index] && hashOf(index) != hashes_[index]) return true;
  return false;
}

/// `use` gets the addresses of an element and of a scalar in it, and the scalar's field.
template <class Use> void Comparison::forEachScalar(const Chunk &chunk, Use use) const {
  const ElementType &type = output_.writes.element;
  for (Address element = chunk.firstElement; element < chunk.end; element += type.bytes)
    for (const ElementType::Field &field : type.fields)
      for (size_t i = 0; i < field.count; ++i)
        if (const Address scalar = element + field.offset + i * field.bytes;
            scalar >= chunk.start && scalar + field.bytes <= chunk.end)
          use(element, scalar, field);
}

void Comparison::compare(const Chunk &chunk, const std::string &reference,
                         Differences &differences) const {
  const ElementType &type = output_.writes.element;
  const auto kept = [&](Address address) { return &reference[address - chunk.start]; };
  double scale = 0, count = 0;
  forEachScalar(chunk, [&](Address, Address scalar, const ElementType::Field &field) {
    scale += (magnitudeOf(field, kept(scalar)) - scale) / ++count;
  });

  forEachScalar(chunk, [&](Address element, Address scalar, const ElementType::Field &field) {
    const ScalarPair pair{field, kept(scalar), at(scalar)};
    differences.examined += !pair.areZero();
    if (pair.agree(output_.writes, scale) || differences.scalars++) return;
    differences.place = output_.describeElement(element);
    if (type.bytes <= maxShownBytes && element >= chunk.start &&
        element + type.bytes <= chunk.end) {
      differences.found = showElement(type, at(element));
      differences.expected = showElement(type, kept(element));
    } else {
      differences.place = fmt::format("byte {} of {}", scalar - element, differences.place);
      differences.found = showScalar(field, pair.other);
      differences.expected = showScalar(field, pair.reference);
    }
  });
}

Differences Comparison::compare() const {
  Differences differences;
  for (const auto &[index, reference] : kept_) compare(chunkAt(index), reference, differences);
  return differences;
}

} // namespace weft::verification
