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
    return isPinned(start, bytes);
  }

  std::unique_ptr<driver::Executable> load(std::shared_ptr<const Module> module) override {
    return std::make_unique<Executable>(resources_, std::move(module));
  }

  std::unique_ptr<driver::Stream> openStream() override {
    return std::make_unique<Stream>(card_, clearing_, transfers_, deviceClock_);
  }

private:
  Card card_;
  Configuration configuration_;
  DeviceResources resources_;
  Clearing clearing_;
  Allocator allocator_{card_, clearing_};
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
