#include "graph.h"
#include "host_memory.h"
#include "memory.h"
#include "stream.h"

namespace weft::cuda {
namespace {

class Device final : public driver::Device {
public:
  Device(driver::Host &host, int ordinal)
      : card_(ordinal), configuration_(describe(card_)), resources_{host, card_, configuration_} {}

  const driver::Properties &properties() const override { return configuration_.properties; }

  std::unique_ptr<driver::Memory> allocate(size_t bytes, driver::Placement placement,
                                           driver::Recipient recipient) override {
    if (placement == driver::Placement::Shared && !configuration_.managesMemory)
      placement = driver::Placement::Host;
    return allocator_.allocate(bytes, placement, recipient);
  }

  bool queuesCopiesWith(driver::Address start, size_t bytes) const override {
    // A child has none of its parent's pinned memory to stage in. Its copies fail in the stream.
    return isForkedChild() || isPinned(start, bytes);
  }

  std::unique_ptr<driver::Memory> allocateHostCopy(size_t bytes, driver::Recipient) override {
    return cuda::allocateHostCopy(card_, bytes);
  }

  bool uploadAhead(driver::Address to, const std::shared_ptr<const std::byte> &from,
                   size_t bytes) override {
    const Card::Scope scope(card_);
    setup_.upload(to, from, bytes);
    return true;
  }

  std::unique_ptr<driver::Executable> load(std::shared_ptr<const Module> module) override {
    return std::make_unique<Executable>(resources_, module);
  }

  std::unique_ptr<driver::Stream> openStream() override {
    return std::make_unique<Stream>(card_, setup_, transfers_, deviceClock_);
  }

  std::unique_ptr<driver::Graph>
  capture(const std::function<void(driver::Stream &)> &work) override {
    return Graph::capture(card_, transfers_, work);
  }

private:
  Card card_;
  Configuration configuration_;
  DeviceResources resources_;
  Setup setup_{card_};
  Allocator allocator_{card_, setup_, configuration_.hasMemoryPools};
  Transfers transfers_{resources_};
  DeviceClock deviceClock_{card_};
};

} // namespace

extern "C" [[gnu::visibility("default")]] void
weftFindDevices(driver::Host &host, std::vector<std::unique_ptr<driver::Device>> &found) {
  openLibrary();
  int cards = 0;
  call::cuDeviceGetCount(&cards);
  if (cards == 0) throw Error(CL_DEVICE_NOT_FOUND, "NVIDIA's driver finds no card");
  for (int ordinal = 0; ordinal < cards; ++ordinal) {
    try {
      found.push_back(std::make_unique<Device>(host, ordinal));
    } catch (const Error &error) {
      host.note(fmt::format("CUDA's card {} is left out: {}", ordinal, error.what()));
    }
  }
}

} // namespace weft::cuda
