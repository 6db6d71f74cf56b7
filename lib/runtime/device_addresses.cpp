#include "runtime/device_addresses.h"

#include "runtime/buffer.h"

namespace weft {

std::vector<driver::Address> DeviceAddresses::add(Buffer &buffer) {
  std::vector<driver::Address> starts;
  decltype(buffers_) entries;
  for (const Device *device : buffer.context().devices()) {
    starts.push_back(buffer.storage().addressOn(*device));
    entries.emplace(std::pair(device, starts.back()), &buffer);
  }
  const std::lock_guard lock(mutex_);
  buffers_.merge(entries);
  return starts;
}

void DeviceAddresses::remove(const Buffer &buffer) {
  const std::lock_guard lock(mutex_);
  for (const Device *device : buffer.context().devices()) {
    auto entry = buffers_.lower_bound({device, buffer.addressOn(*device)});
    while (entry->second != &buffer) ++entry;
    buffers_.erase(entry);
  }
}

Ref<Buffer> DeviceAddresses::find(const Device &device, driver::Address address) const {
  const std::lock_guard lock(mutex_);
  const auto above = buffers_.upper_bound({&device, address});
  if (above == buffers_.begin()) return {};
  const auto &[place, buffer] = *std::prev(above);
  if (place.first != &device || address - place.second > buffer->size()) return {};
  return Ref<Buffer>::ifAlive(*buffer);
}

std::vector<Ref<Buffer>> DeviceAddresses::all(const Device &device) const {
  std::vector<Ref<Buffer>> found; // Outlives the lock, since it may have a buffer's last hold.
  const std::lock_guard lock(mutex_);
  found.reserve(buffers_.size());
  for (const auto &[place, buffer] : buffers_)
    if (place.first == &device)
      if (Ref<Buffer> held = Ref<Buffer>::ifAlive(*buffer)) found.push_back(std::move(held));
  return found;
}

} // namespace weft
