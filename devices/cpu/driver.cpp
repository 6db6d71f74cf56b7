#include "allocation.h"
#include "configuration.h"
#include "kernel.h"
#include "running.h"
#include "transfers.h"

#include <deque>

namespace weft::cpu {
namespace {

class Executable final : public driver::Executable {
public:
  Executable(driver::Host &host, const std::shared_ptr<const Module> &module, unsigned threads) {
    for (const KernelInfo &info : module->kernels())
      kernels_.emplace_back(host, module, info, threads);
  }

  driver::Kernel &kernel(size_t index) override { return kernels_[index]; }

private:
  std::deque<Kernel> kernels_;
};

/// The whole processor or a sub-device: compute units, and a pool with a thread for each.
class Device final : public driver::Device {
public:
  Device(driver::Host &host, const Machine &machine)
      : host_(host), properties_(describeDevice(machine, host)),
        units_{machine.allowed, 0, properties_.computeUnits} {}

  Device(const Device &parent, Units units)
      : host_(parent.host_), properties_(describePart(parent.properties_, units)),
        units_(std::move(units)), ownPool_(std::make_unique<Pool>(units_)) {}

  const driver::Properties &properties() const override { return properties_; }

  std::unique_ptr<driver::Memory> allocate(size_t bytes, driver::Placement,
                                           driver::Recipient recipient) override {
    return std::make_unique<Allocation>(bytes, recipient);
  }

  std::unique_ptr<driver::Executable> load(std::shared_ptr<const Module> module) override {
    return std::make_unique<Executable>(host_, module, properties_.computeUnits);
  }

  std::unique_ptr<driver::Stream> openStream() override;

  void callNative(const std::function<void()> &kernel) override {
    perform([&](Pool &) { kernel(); });
  }

  Parts partition(std::span<const cl_uint> counts) override {
    return partsWith(units_.split(counts));
  }
  Parts partitionByAffinity(cl_device_affinity_domain kind) override {
    return partsWith(units_.splitByAffinity(kind));
  }

  /// Calls `work` with the pool. For a sub-device, this thread is on its processors meanwhile.
  template <class Work> void perform(Work work) const {
    if (!ownPool_) return work(perProcess<Pool>(units_));
    const Processors::Confinement confinement(units_.processors);
    work(*ownPool_);
  }

private:
  Parts partsWith(std::vector<Units> all) const {
    Parts parts;
    for (Units &units : all) parts.push_back(std::make_unique<Device>(*this, std::move(units)));
    return parts;
  }

  driver::Host &host_;
  driver::Properties properties_;
  Units units_;
  std::unique_ptr<Pool> ownPool_; ///< Null for the root device, whose pool is the process's.
};

/// A synchronous stream: the calling thread does the work, with the pool's help.
class Stream final : public driver::Stream {
public:
  explicit Stream(const Device &device) : device_(device) {}

  void launch(const driver::PreparedLaunch &launch, std::span<const std::byte> arguments,
              driver::Address printfBuffer) override {
    device_.perform([&](Pool &pool) { runLaunch(pool, launch, arguments, printfBuffer); });
  }
  void copy(const driver::Copy &copy) override {
    device_.perform([&](Pool &pool) { runCopy(pool, copy); });
  }
  void fill(driver::Address start, size_t bytes, std::span<const std::byte> pattern) override {
    device_.perform([&](Pool &pool) { runFill(pool, start, bytes, pattern); });
  }

private:
  const Device &device_;
};

std::unique_ptr<driver::Stream> Device::openStream() { return std::make_unique<Stream>(*this); }

} // namespace

extern "C" [[gnu::visibility("default")]] void
weftFindDevices(driver::Host &host, std::vector<std::unique_ptr<driver::Device>> &found) {
  found.push_back(std::make_unique<Device>(host, Machine()));
}

} // namespace weft::cpu
