#include "runtime/storage.h"

namespace weft {
namespace {

constexpr size_t host = 0;

bool sharesHostMemory(const Device *device) { return device->properties().sharesHostMemory; }

} // namespace

Storage::Storage(const Context &context, size_t size, void *hostMemory, bool forTransfers,
                 bool isCopiedIn)
    : context_(context), size_(size), sharedBlock_(context.sharedMemory().find(hostMemory)),
      forTransfers_(forTransfers), isCopiedIn_(isCopiedIn),
      hostOnly_(std::ranges::all_of(context.devices(), sharesHostMemory) ||
                (sharedBlock_ && sharedBlock_->use.type != CL_MEM_TYPE_DEVICE_INTEL &&
                 addressOf(hostMemory) % maxAlignment == 0)) {
  if (sharedBlock_ && sharedBlock_->placement == driver::Placement::Device)
    throw Error(CL_INVALID_HOST_PTR, "host_ptr is in a device's own memory");
  if (sharedBlock_ && !sharedBlock_->holds(addressOf(hostMemory), size))
    throw Error(CL_INVALID_BUFFER_SIZE,
                "{} bytes from host_ptr run past the end of its SVM allocation", size);
  places_.push_back({nullptr, nullptr, reinterpret_cast<driver::Address>(hostMemory)});
  if (hostOnly_)
    placeOf(nullptr);
  else
    current_ = {{0, PlaceSet().set(host, hostMemory)}, {size, {}}};
}

std::byte *Storage::hostCopy() {
  const std::lock_guard lock(mutex_);
  return reinterpret_cast<std::byte *>(places_[placeOf(nullptr)].address);
}

driver::Address Storage::addressOn(const Device &device) {
  const std::lock_guard lock(mutex_);
  const size_t place = hostOnly_ ? host : placeOf(&device);
  return places_[place].address;
}

void Storage::expectMapping(size_t offset, size_t size) {
  if (hostOnly_) return;
  const std::lock_guard lock(mutex_);
  if (const auto &memory = places_[placeOf(nullptr)].memory) memory->expectMapping(offset, size);
}

std::unique_ptr<driver::Memory> Storage::allocateHostCopy(driver::Recipient recipient) const {
  const auto user = std::ranges::find(context_.devices(), !forTransfers_, sharesHostMemory);
  driver::Device &owner =
      (user == context_.devices().end() ? context_.devices().front() : *user)->driver();
  try {
    if (forTransfers_) return owner.allocate(size_, driver::Placement::Host, recipient);
  } catch (const Error &error) {
    if (error.code() != CL_MEM_OBJECT_ALLOCATION_FAILURE) throw;
  }
  return owner.allocateHostCopy(size_, recipient);
}

/// Allocates the place if it is new.
size_t Storage::placeOf(const Device *device) {
  if (device && sharesHostMemory(device)) device = nullptr;
  const size_t index = std::ranges::find(places_, device, &Place::device) - places_.begin();
  if (index == places_.size()) places_.push_back({device, nullptr});
  Place &place = places_[index];
  if (place.address) return index;

  const driver::Recipient recipient{context_.number(), std::exchange(isCopiedIn_, false)};
  if (device) {
    place.memory = device->driver().allocate(size_, driver::Placement::Device, recipient);
  } else {
    place.memory = allocateHostCopy(recipient);
  }
  place.address = place.memory->address();
  return index;
}

driver::Address Storage::migrate(const Device *device, size_t begin, size_t end, Access access) {
  const std::lock_guard lock(mutex_);
  const size_t place = placeOf(device);
  const auto splitAt = [&](size_t offset) {
    return current_.try_emplace(offset, std::prev(current_.upper_bound(offset))->second).first;
  };
  const auto first = splitAt(begin), last = splitAt(end);
  if (access != Access::Overwrite)
    for (auto piece = first; piece != last; ++piece)
      fetch(place, piece->first, std::next(piece)->first, piece->second);
  if (access != Access::Read) {
    current_.erase(std::next(first), last);
    first->second = PlaceSet().set(place);
  }

  // Join the pieces that now agree with the one before.
  for (auto piece = first; piece->first <= end && piece->first < size_;) {
    const bool agrees = piece->first > 0 && std::prev(piece)->second == piece->second;
    piece = agrees ? current_.erase(piece) : std::next(piece);
  }
  return places_[place].address;
}

/// Bytes go from one device to another through the host. Those never written need not move.
void Storage::fetch(size_t place, size_t begin, size_t end, PlaceSet &current) {
  if (current.any() && !current.test(place)) {
    if (!current.test(host)) {
      size_t source = 1;
      while (!current.test(source)) ++source;
      copy(source, placeOf(nullptr), begin, end);
      current.set(host);
    }
    if (place != host) copy(host, place, begin, end);
  }
  current.set(place);
}

void Storage::copy(size_t from, size_t to, size_t begin, size_t end) {
  const driver::Address source = places_[from].address + begin;
  const driver::Address destination = places_[to].address + begin;
  if (from == host)
    places_[to].device->upload(destination, reinterpret_cast<void *>(source), end - begin);
  else
    places_[from].device->copyNow(
        {{source}, {destination, driver::Placement::Host}, {end - begin, 1, 1}});
}

} // namespace weft
