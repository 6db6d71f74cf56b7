#pragma once

#include <atomic>
#include <cstddef>

/// A driver for tests, whose two devices are as awkward as the interface allows: memory of their
/// own, and streams that run behind the host. A kernel named `fault` breaks its stream.
namespace weft::test {

struct RemoteCounters {
  std::atomic<size_t> bytesUploaded, bytesDownloaded, streamWaits;
};

/// The driver exports its counters under this name.
inline constexpr const char *remoteCountersSymbol = "weftRemoteCounters";

} // namespace weft::test
