// A driver for tests, with a target of its own: sub-groups of 64, no images and no doubles. It
// borrows the CPU's back end, and has the CPU's driver do its work.

#include "weft/driver/driver.h"
#include "weft/support/error.h"

#include <dlfcn.h>

namespace weft::test {
namespace {

using namespace driver;

class ThirdDevice final : public Device {
public:
  explicit ThirdDevice(std::unique_ptr<Device> cpu)
      : cpu_(std::move(cpu)), properties_(cpu_->properties()) {
    properties_.type = CL_DEVICE_TYPE_ACCELERATOR;
    properties_.name = "A third target";
    properties_.uuid[0] ^= 1;
    properties_.partitions = false;
    properties_.affinityDomains = 0;
    properties_.target = {.backEnd = "cpu",
                          .subGroupSizes = {64},
                          .defaultSubGroupSize = 64,
                          .maxSubGroups = properties_.maxGroupItems / 64,
                          .hasImages = false,
                          .hasDoubles = false};
  }

  const Properties &properties() const override { return properties_; }
  std::unique_ptr<Memory> allocate(size_t bytes, Placement placement,
                                   Recipient recipient) override {
    return cpu_->allocate(bytes, placement, recipient);
  }
  std::unique_ptr<Executable> load(std::shared_ptr<const Module> module) override {
    return cpu_->load(std::move(module));
  }
  std::unique_ptr<Stream> openStream() override { return cpu_->openStream(); }

private:
  std::unique_ptr<Device> cpu_;
  Properties properties_;
};

} // namespace

extern "C" [[gnu::visibility("default")]] void
weftFindDevices(Host &host, std::vector<std::unique_ptr<Device>> &found) {
  void *library = dlopen(WEFT_CPU_DRIVER, RTLD_NOW);
  if (!library) throw Error(CL_DEVICE_NOT_FOUND, "{}", dlerror());
  std::vector<std::unique_ptr<Device>> cpus;
  reinterpret_cast<FindDevices *>(dlsym(library, findDevicesSymbol))(host, cpus);
  found.push_back(std::make_unique<ThirdDevice>(std::move(cpus.front())));
}

} // namespace weft::test
