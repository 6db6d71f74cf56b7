// A driver for tests that plants miscompiles. Its devices are the CPU and the cards, except that
// the optimised code of a kernel `k` is that of `k_miscompiled`, if the program has one. The
// fault goes away without the pass `widen`, or on a card `ptx-optimise`.

#include "weft/driver/driver.h"
#include "weft/support/error.h"

#include <dlfcn.h>

#include <algorithm>
#include <deque>

namespace weft::test {
namespace {

using namespace driver;

struct FaultyKernel final : Kernel {
  FaultyKernel(Kernel &real, Kernel &optimised) : real(real), optimised(optimised) {}

  size_t maxGroupItems() const override { return real.maxGroupItems(); }
  Size3 suggestLocalSize(const Launch &launch) const override {
    return real.suggestLocalSize(launch);
  }
  std::unique_ptr<PreparedLaunch> prepare(const Launch &launch) override {
    const bool isSpared = std::ranges::any_of(launch.disabledPasses, [](const std::string &pass) {
      return pass == "widen" || pass == "ptx-optimise";
    });
    return (launch.path == Path::Optimised && !isSpared ? optimised : real).prepare(launch);
  }

  Kernel &real, &optimised;
};

struct FaultyExecutable final : Executable {
  Kernel &kernel(size_t index) override { return kernels[index]; }

  std::unique_ptr<Executable> real;
  std::deque<FaultyKernel> kernels;
};

struct FaultyDevice final : Device {
  explicit FaultyDevice(std::unique_ptr<Device> real) : real(std::move(real)) {}

  const Properties &properties() const override { return real->properties(); }
  std::unique_ptr<Memory> allocate(size_t bytes, Placement placement,
                                   Recipient recipient) override {
    return real->allocate(bytes, placement, recipient);
  }
  bool queuesCopiesWith(Address start, size_t bytes) const override {
    return real->queuesCopiesWith(start, bytes);
  }
  std::unique_ptr<Stream> openStream() override { return real->openStream(); }

  std::unique_ptr<Executable> load(std::shared_ptr<const Module> module) override {
    auto executable = std::make_unique<FaultyExecutable>();
    executable->real = real->load(module);
    const std::span<const KernelInfo> all = module->kernels();
    for (size_t index = 0; index < all.size(); ++index) {
      const size_t twin =
          std::ranges::find(all, all[index].name + "_miscompiled", &KernelInfo::name) - all.begin();
      executable->kernels.emplace_back(executable->real->kernel(index),
                                       executable->real->kernel(twin < all.size() ? twin : index));
    }
    return executable;
  }

  std::unique_ptr<Device> real;
};

} // namespace

extern "C" [[gnu::visibility("default")]] void
weftFindDevices(Host &host, std::vector<std::unique_ptr<Device>> &found) {
  for (const char *path : {WEFT_CPU_DRIVER, WEFT_CUDA_DRIVER}) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library) throw Error(CL_DEVICE_NOT_FOUND, "{}", dlerror());
    std::vector<std::unique_ptr<Device>> devices;
    reinterpret_cast<FindDevices *>(dlsym(library, findDevicesSymbol))(host, devices);
    found.push_back(std::make_unique<FaultyDevice>(std::move(devices.front())));
  }
}

} // namespace weft::test
