#pragma once

#include "runtime/device.h"

#include <map>

namespace weft {

/// A context's buffers that have CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, by where each device has them.
/// A launch finds here which buffers its pointers lead to, and so which must move to its device.
class DeviceAddresses {
public:
  /// Allocates `buffer` on every device, and returns where, in the context's order.
  std::vector<driver::Address> add(Buffer &buffer);
  void remove(const Buffer &buffer);

  /// The buffer that `address` is in, or else at the end of. Null if there is none.
  Ref<Buffer> find(const Device &device, driver::Address address) const;
  std::vector<Ref<Buffer>> all(const Device &device) const;

private:
  mutable std::mutex mutex_;
  std::multimap<std::pair<const Device *, driver::Address>, Buffer *> buffers_;
};

} // namespace weft
