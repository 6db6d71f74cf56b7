#include "allocation.h"
#include "configuration.h"
#include "kernel.h"
#include "transfers.h"

#include <deque>

namespace weft::cpu {
namespace {

class Executable final : public driver::Executable {
public:
  Executable(driver::Host &host, std::shared_ptr<const Module> module, unsigned threads)
      : module_(std::move(module)) {
    for (const KernelInfo &info : module_->kernels())
      kernels_.emplace_back(host, *module_, info, threads);
  }

  driver::Kernel &kernel(size_t index) override { return kernels_[index]; }

private:
  std::shared_ptr<const Module> module_;
  std::deque<Kernel> kernels_;
};

class Device final : public driver::Device {
public:
  explicit Device(driver::Host &host) : host_(host), properties_(describeDevice(machine_, host)) {}

  const driver::Properties &properties() const override { return properties_; }

  std::unique_ptr<driver::Memory> allocate(size_t bytes, driver::Placement) override {
    return std::make_unique<Allocation>(bytes);
  }

  std::unique_ptr<driver::Executable> load(std::shared_ptr<const Module> module) override {
    return std::make_unique<Executable>(host_, std::move(module), properties_.computeUnits);
  }

  std::unique_ptr<driver::Stream> openStream() override;

  Pool &pool() const {
    return perProcess<Pool>(properties_.computeUnits, [this] { machine_.spreadThisThread(); });
  }

private:
  driver::Host &host_;
  Machine machine_;
  driver::Properties properties_;
};

/// A synchronous stream: the calling thread does the work, with the pool's help.
class Stream final : public driver::Stream {
public:
  explicit Stream(const Device &device) : device_(device) {}

  void launch(const driver::PreparedLaunch &launch, std::span<const std::byte> arguments,
              driver::Address printfBuffer) override {
    runLaunch(device_.pool(), launch, arguments, printfBuffer);
  }
  void copy(const driver::Copy &copy) override { runCopy(device_.pool(), copy); }
  void fill(driver::Address start, size_t bytes, std::span<const std::byte> pattern) override {
    runFill(device_.pool(), start, bytes, pattern);
  }

private:
  const Device &device_;
};

std::unique_ptr<driver::Stream> Device::openStream() { return std::make_unique<Stream>(*this); }

} // namespace

extern "C" [[gnu::visibility("default")]] void
weftFindDevices(driver::Host &host, std::vector<std::unique_ptr<driver::Device>> &found) {
  found.push_back(std::make_unique<Device>(host));
}

} // namespace weft::cpu
