#include "remote_driver.h"

#include "weft/driver/driver.h"
#include "weft/support/error.h"
#include "weft/support/threads.h"

#include <dlfcn.h>

#include <condition_variable>
#include <cstring>
#include <deque>
#include <future>
#include <map>

extern "C" {
[[gnu::visibility("default")]] weft::test::RemoteCounters weftRemoteCounters;
}

namespace weft::test {
namespace {

using namespace driver;

/// The allocations of one device, so that an address from elsewhere is caught.
class AddressSpace {
public:
  void add(Address start, size_t bytes) {
    const std::lock_guard lock(mutex_);
    ends_[start] = start + bytes;
  }
  void remove(Address start) {
    const std::lock_guard lock(mutex_);
    ends_.erase(start);
  }
  void check(Address start, size_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto above = ends_.upper_bound(start);
    if (above == ends_.begin() || start + bytes > std::prev(above)->second)
      throw Error(CL_OUT_OF_RESOURCES, "{:#x} is not memory of this device", start);
  }

private:
  std::mutex mutex_;
  std::map<Address, Address> ends_;
};

struct RemoteMemory final : Memory {
  RemoteMemory(AddressSpace &space, std::unique_ptr<Memory> real, size_t bytes)
      : space(space), real(std::move(real)) {
    std::memset(reinterpret_cast<void *>(address()), 0xCD, bytes);
    space.add(address(), bytes);
  }
  ~RemoteMemory() override { space.remove(address()); }
  Address address() const override { return real->address(); }

  AddressSpace &space;
  std::unique_ptr<Memory> real;
};

struct RemoteLaunch final : PreparedLaunch {
  bool hasCode() const override { return real->hasCode(); }
  void awaitCode() override { real->awaitCode(); }

  std::unique_ptr<PreparedLaunch> real;
  bool faults = false;
};

struct RemoteKernel final : Kernel {
  RemoteKernel(Kernel &real, bool faults) : real(real), faults(faults) {}
  size_t maxGroupItems() const override { return 256; }
  Size3 suggestLocalSize(const Launch &launch) const override {
    return real.suggestLocalSize(launch);
  }
  std::unique_ptr<PreparedLaunch> prepare(const Launch &launch) override {
    auto prepared = std::make_unique<RemoteLaunch>();
    prepared->real = real.prepare(launch);
    prepared->faults = faults;
    return prepared;
  }

  Kernel &real;
  bool faults;
};

struct RemoteExecutable final : Executable {
  Kernel &kernel(size_t index) override { return kernels[index]; }

  std::unique_ptr<Executable> real;
  std::deque<RemoteKernel> kernels;
};

struct RemoteFence final : Fence {
  void wait() override { reached.get(); }
  bool isReached() noexcept override {
    return reached.wait_for(Clock::duration()) == std::future_status::ready;
  }
  Clock::time_point time() const override { return reached.get(); }

  std::shared_future<Clock::time_point> reached;
};

class RemoteStream final : public Stream {
public:
  RemoteStream(AddressSpace &space, std::unique_ptr<Stream> real) : space_(space) {
    line_->real = std::move(real);
    if (!startThread("weft-remote", [line = line_] { line->work(); }))
      throw Error(CL_OUT_OF_RESOURCES, "cannot start a stream");
  }
  ~RemoteStream() override { line_->push(nullptr); }

  void launch(const PreparedLaunch &launch, std::span<const std::byte> arguments,
              Address printfBuffer) override {
    const auto &remote = static_cast<const RemoteLaunch &>(launch);
    perform([&remote, block = std::vector(arguments.begin(), arguments.end()),
             printfBuffer](Stream &real) {
      if (remote.faults) throw Error(CL_OUT_OF_RESOURCES, "the device has faulted");
      real.launch(*remote.real, block, printfBuffer);
    });
  }

  void copy(const Copy &copy) override {
    const auto [width, height, depth] = copy.extent;
    for (const Copy::Side &side : {copy.from, copy.to})
      if (side.placement == Placement::Device)
        space_.check(side.address,
                     (depth - 1) * side.slicePitch + (height - 1) * side.rowPitch + width);
    if (copy.from.placement == Placement::Host)
      weftRemoteCounters.bytesUploaded += width * height * depth;
    if (copy.to.placement == Placement::Host)
      weftRemoteCounters.bytesDownloaded += width * height * depth;
    perform([copy](Stream &real) { real.copy(copy); });
  }

  void fill(Address start, size_t bytes, std::span<const std::byte> pattern) override {
    space_.check(start, bytes);
    perform([=, kept = std::vector(pattern.begin(), pattern.end())](Stream &real) {
      real.fill(start, bytes, kept);
    });
  }

  std::unique_ptr<Fence> record(bool) override {
    auto promise = std::make_shared<std::promise<Clock::time_point>>();
    auto fence = std::make_unique<RemoteFence>();
    fence->reached = promise->get_future();
    line_->push([promise](Line &line) {
      line.failure ? promise->set_exception(line.failure) : promise->set_value(Clock::now());
    });
    return fence;
  }

  void waitFor(const Fence &fence) override {
    ++weftRemoteCounters.streamWaits;
    perform(
        [reached = static_cast<const RemoteFence &>(fence).reached](Stream &) { reached.get(); });
  }

private:
  /// What the stream shares with its thread, which a null step ends.
  struct Line {
    using Step = std::function<void(Line &)>;

    void push(Step step) {
      const std::lock_guard lock(mutex);
      steps.push_back(std::move(step));
      pushed.notify_one();
    }
    Step pop() {
      std::unique_lock lock(mutex);
      pushed.wait(lock, [&] { return !steps.empty(); });
      Step step = std::move(steps.front());
      steps.pop_front();
      return step;
    }
    void work() {
      while (const Step step = pop()) step(*this);
    }

    std::unique_ptr<Stream> real;
    std::exception_ptr failure;
    std::mutex mutex;
    std::condition_variable pushed;
    std::deque<Step> steps;
  };

  void perform(std::function<void(Stream &)> action) {
    line_->push([action = std::move(action)](Line &line) {
      try {
        if (!line.failure) action(*line.real);
      } catch (const Error &) {
        line.failure = std::current_exception();
      }
    });
  }

  AddressSpace &space_;
  std::shared_ptr<Line> line_ = std::make_shared<Line>();
};

class RemoteDevice final : public Device {
public:
  RemoteDevice(std::shared_ptr<Device> real, int index)
      : real_(std::move(real)), properties_(real_->properties()) {
    properties_.type = CL_DEVICE_TYPE_ACCELERATOR;
    properties_.sharesHostMemory = false;
    properties_.asynchronous = true;
    properties_.uuid[0] ^= 1 + index;
    properties_.svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    properties_.partitions = false;
    properties_.affinityDomains = 0;
  }

  const Properties &properties() const override { return properties_; }

  std::unique_ptr<Memory> allocate(size_t bytes, Placement placement,
                                   Recipient recipient) override {
    auto real = real_->allocate(bytes, placement, recipient);
    if (placement == Placement::Host) return real;
    return std::make_unique<RemoteMemory>(space_, std::move(real), bytes);
  }

  std::unique_ptr<Executable> load(std::shared_ptr<const Module> module) override {
    auto executable = std::make_unique<RemoteExecutable>();
    executable->real = real_->load(module);
    for (const KernelInfo &info : module->kernels())
      executable->kernels.emplace_back(executable->real->kernel(executable->kernels.size()),
                                       info.name == "fault");
    return executable;
  }

  std::unique_ptr<Stream> openStream() override {
    return std::make_unique<RemoteStream>(space_, real_->openStream());
  }

private:
  std::shared_ptr<Device> real_;
  Properties properties_;
  AddressSpace space_;
};

} // namespace

extern "C" [[gnu::visibility("default")]] void
weftFindDevices(Host &host, std::vector<std::unique_ptr<Device>> &found) {
  void *library = dlopen(WEFT_CPU_DRIVER, RTLD_NOW);
  if (!library) throw Error(CL_DEVICE_NOT_FOUND, "{}", dlerror());
  std::vector<std::unique_ptr<Device>> processors;
  reinterpret_cast<FindDevices *>(dlsym(library, findDevicesSymbol))(host, processors);
  const std::shared_ptr<Device> real = std::move(processors.front());
  for (int i = 0; i < 2; ++i) found.push_back(std::make_unique<RemoteDevice>(real, i));
}

} // namespace weft::test
