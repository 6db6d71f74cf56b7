#pragma once

#include "weft/driver/compiler.h"
#include "weft/support/jobs.h"

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

/// What a driver gives the runtime. The runtime has checked every argument, and owns the order of
/// commands, mapping, sub-buffers, migration and printf.
///
/// Methods may be called from any thread, and report failure by throwing `Error`. An object is
/// destroyed only once the work that uses it has ended.
namespace weft::driver {

/// An address as kernels see it, or a host pointer.
using Address = uint64_t;

/// The clock of profiling and of the timer queries, on every device.
using Clock = std::chrono::steady_clock;

struct Properties {
  cl_device_type type = 0;
  std::string name, vendor;
  cl_uint vendorId = 0;
  std::array<cl_uchar, 16> uuid{}; ///< The same in every process, and for no other device.
  Target target;

  /// Kernels work on host memory as it is, so buffers need no copy on the device.
  bool sharesHostMemory = false;
  /// Kernels take a pointer at any address, even one that is misaligned for its type.
  bool toleratesMisalignment = false;
  /// Launches honour `Launch::reachable`, so WEFT_CHECK works.
  bool checksKernels = false;
  /// Streams only queue work. Otherwise they do it before they return; see `Stream`.
  bool asynchronous = false;
  /// What kernels can do with `Placement::Shared` memory, and with the host's own.
  cl_device_svm_capabilities svm = 0;
  /// `Device::partition` works. By affinity, it does for the domains named here.
  bool partitions = false;
  cl_device_affinity_domain affinityDomains = 0;

  cl_uint computeUnits = 1, clockMegahertz = 0;
  cl_uint vectorBytes = 0; ///< The width of the vector unit that a work-item can use.
  size_t maxGroupItems = 1, groupSizeMultiple = 1;
  Size3 maxGroupSize{1, 1, 1};
  cl_device_fp_config halfConfig = 0, singleConfig = 0, doubleConfig = 0;
  bool hasByteDotProduct = false; ///< One instruction sums four products of bytes.

  cl_ulong globalBytes = 0, maxAllocationBytes = 0, cacheBytes = 0;
  cl_uint cacheLineBytes = 0;
  cl_ulong localBytes = 0; ///< Without the padding between arguments.
  bool dedicatedLocalMemory = false, errorCorrection = false;
  size_t maxArgumentBytes = 0;

  /// To the queries of extensions that only this kind of device has.
  std::map<cl_device_info, std::vector<cl_uint>> answers;
};

enum class Placement {
  Device,
  Host, ///< Memory that both the host and this device's kernels can use, at one address.
  /// Also at one address, but it may move to whoever uses it. This is shared virtual memory.
  Shared,
};

/// Whom new memory is for. It never shows a context the bytes of another.
struct Recipient {
  uint64_t context; ///< A number that no other context of the process has had, and never zero.
  /// Every byte is written before the application can see it, so it may start with any contents.
  bool overwrites = false;
};
/// For memory in which the application sees only what Weft puts there.
inline constexpr Recipient weftItself{.context = 0, .overwrites = true};

/// An allocation, aligned to `maxAlignment`. Nothing else in the process has its addresses.
class Memory {
public:
  virtual ~Memory() = default;
  virtual Address address() const = 0;
  /// A hint that this range of a host copy is about to be mapped, and so copied to or from.
  virtual void expectMapping(size_t /*offset*/, size_t /*bytes*/) {}
};

/// Memory that a launch may use, for checked mode.
struct Reachable {
  /// The pointer argument that leads into it. If there is none, only a stored pointer can.
  std::optional<size_t> argument;
  Address start = 0; ///< Zero if it starts where the argument points.
  size_t bytes = 0;  ///< `SIZE_MAX` if its extent is not known.
  bool readOnly = false;
  bool wrapsHostMemory = false; ///< The application may use the memory on either side too.
};

/// The ways in which WEFT_VERIFY runs a launch. Only a CPU is asked for any but the first.
enum class Path {
  Optimised,
  Scalar, ///< `Variant::reference`, with no other fact of the launch. So are all that follow.
  /// Groups and work-items in reverse order, and all bits set in unwritten local and private
  /// memory.
  Perturbed,
  RoundedUp,
  RoundedDown,
  /// It stops, with an `Error` that says why, before it would leave `Launch::reachable`.
  Confined,
};

/// What is known of a launch when it is enqueued. Unused dimensions have sizes of 1.
struct Launch {
  cl_uint dimensions = 1;
  Size3 globalOffset{0, 0, 0}, globalSize{1, 1, 1};
  std::optional<Size3> localSize; ///< If there is none, the driver chooses.
  size_t localArgumentBytes = 0;  ///< What the `local` pointer arguments need, with padding.
  /// The most bytes that a pointer argument leads to, or `SIZE_MAX` if that is not known.
  size_t largestBuffer = 0;
  /// The memory of one pointer argument may also be reached in another way.
  bool buffersOverlap = false;
  /// If it is not empty, the only such cases. See `Variant::overlaps`.
  std::vector<std::pair<size_t, size_t>> overlaps;
  Address variables = 0; ///< The program's `VariableBlock` on this device, if it has one.
  std::vector<uint32_t> imageFacts; ///< For `Variant::imageFacts`.
  /// The block that `ArgumentInfo` describes, as yet without the addresses of buffers.
  std::span<const std::byte> arguments;
  uint64_t context = 0;             ///< As in `Recipient`, for local and private memory.
  std::vector<Reachable> reachable; ///< Empty unless it is checked or confined.
  Path path = Path::Optimised;
  std::vector<std::string> disabledPasses; ///< For `Variant::disabledPasses`.
  /// `Kernel::prepare` may return before the code exists, as `PreparedLaunch::awaitCode` follows.
  bool mayDeferCode = false;
  bool isProfiled = false; ///< The application may judge the kernel by this launch's time.
};

/// A launch with its code and its groups chosen. Only its own driver looks inside.
class PreparedLaunch {
public:
  virtual ~PreparedLaunch() = default;
  /// Whether `awaitCode` would return at once.
  virtual bool hasCode() const { return true; }
  /// Returns once the launch can run, or throws why it cannot.
  virtual void awaitCode() {}
};

class Kernel {
public:
  virtual ~Kernel() = default;
  virtual size_t maxGroupItems() const = 0;
  /// A bound on that which takes no compilation. `prepare` must refuse what it cannot run.
  virtual size_t boundOnGroupItems() const { return maxGroupItems(); }
  /// A local size that divides the range of `launch`, which has none. If the kernel can see its
  /// groups, it is the one that `prepare` would choose.
  virtual Size3 suggestLocalSize(const Launch & /*launch*/) const { return {1, 1, 1}; }
  /// Generates code if it must, or has a job do so. The runtime calls it on the thread that
  /// enqueues, unless it verifies.
  virtual std::unique_ptr<PreparedLaunch> prepare(const Launch &launch) = 0;
};

/// A built program on one device.
class Executable {
public:
  virtual ~Executable() = default;
  /// `index` counts in `Module::kernels`.
  virtual Kernel &kernel(size_t index) = 0;
  /// Ends the build. Returns what the device adds to its log, or throws if it refuses the code.
  virtual std::string check() { return {}; }
};

/// A copy of a box of bytes. The two sides do not overlap.
struct Copy {
  struct Side {
    Address address = 0;
    Placement placement = Placement::Device; ///< `Host` may be any memory of the process.
    size_t rowPitch = 0, slicePitch = 0;

    /// From the first byte of a box to its end.
    size_t span(const Size3 &box) const {
      return (box[2] - 1) * slicePitch + (box[1] - 1) * rowPitch + box[0];
    }
  };
  Side from, to;
  Size3 extent{}; ///< Bytes in a row, rows in a slice, slices.
};

/// A point in an asynchronous stream. It costs the device nothing until it is timed or marked, and
/// so may seem to be reached only with later work.
class Fence {
public:
  virtual ~Fence() = default;
  /// Blocks until the stream has got here. Throws if work before that has failed.
  virtual void wait() = 0;
  /// Whether `wait` would end at once.
  virtual bool isReached() noexcept = 0;
  /// Keeps the work that is queued from now on from delaying `wait`.
  virtual void mark() {}
  /// When the stream got here, or a little before. Only for a timed fence, after `wait`.
  virtual Clock::time_point time() const = 0;
  /// The time from an earlier fence of the stream, which a device may know more exactly.
  virtual Clock::duration since(const Fence &earlier) const { return time() - earlier.time(); }
};

/// Work that a device has captured, to queue it again at the cost of one command.
class Graph {
public:
  virtual ~Graph() = default;
};

/// Where work runs, in order.
///
/// An asynchronous stream is called by one thread at a time, as early as possible. A synchronous
/// one is called when the work is due, on a thread that has nothing else to do and a megabyte of
/// stack to spare, perhaps by several at once; it is never asked for a fence.
class Stream {
public:
  virtual ~Stream() = default;

  /// `arguments` is the block that `ArgumentInfo` describes, at any alignment.
  virtual void launch(const PreparedLaunch &launch, std::span<const std::byte> arguments,
                      Address printfBuffer) = 0;
  virtual void copy(const Copy &copy) = 0;
  /// The size of `pattern` is a power of two, at most `maxAlignment`, that divides `bytes`.
  virtual void fill(Address start, size_t bytes, std::span<const std::byte> pattern) = 0;

  /// Only for a graph of this device.
  virtual void replay(const Graph & /*graph*/) {}

  /// A hint that this device, or else the host, will next use a range of `Shared` memory.
  virtual void prefetch(Address /*start*/, size_t /*bytes*/, bool /*toHost*/) {}

  virtual std::unique_ptr<Fence> record(bool /*timed*/) { return nullptr; }
  /// A timed fence just before the next work, which leaves out what the host does to prepare that.
  virtual std::unique_ptr<Fence> recordStart() { return record(true); }
  /// Holds later work back until another stream of this device has reached `fence`.
  virtual void waitFor(const Fence & /*fence*/) {}
};

class Device {
public:
  virtual ~Device() = default;
  virtual const Properties &properties() const = 0;
  /// The memory holds zeros or what the same context left in it, unless `recipient` overwrites it.
  virtual std::unique_ptr<Memory> allocate(size_t bytes, Placement placement,
                                           Recipient recipient) = 0;
  /// The host's copy of a buffer, which this device's kernels need not reach.
  virtual std::unique_ptr<Memory> allocateHostCopy(size_t bytes, Recipient recipient) {
    return allocate(bytes, Placement::Host, recipient);
  }
  /// Whether a stream can queue a copy to or from this host memory. If not, the call may block or
  /// touch the memory early, so the runtime stages the bytes in `Placement::Host` memory.
  virtual bool queuesCopiesWith(Address /*start*/, size_t /*bytes*/) const { return true; }
  /// Starts a copy from `Placement::Host` memory, which all that is queued later, in any stream,
  /// waits for. False if the device has no such means.
  virtual bool uploadAhead(Address /*to*/, const std::shared_ptr<const std::byte> & /*from*/,
                           size_t /*bytes*/) {
    return false;
  }
  virtual std::unique_ptr<Executable> load(std::shared_ptr<const Module> module) = 0;
  virtual std::unique_ptr<Stream> openStream() = 0;
  /// The launches, copies and fills that `work` gives to a stream, which does not run them. Null if
  /// the device has no such means, or has failed to.
  virtual std::unique_ptr<Graph> capture(const std::function<void(Stream &)> & /*work*/) {
    return nullptr;
  }
  /// Calls a native kernel on this thread, which a CPU sub-device first binds to its processors.
  virtual void callNative(const std::function<void()> &kernel) { kernel(); }

  /// Sub-devices, which this device outlives. They run what it has loaded, in its memory.
  using Parts = std::vector<std::unique_ptr<Device>>;
  /// One for each count of compute units. No count is zero, and together they fit.
  virtual Parts partition(std::span<const cl_uint> /*counts*/) { return {}; }
  /// One for each domain of a kind in `Properties::affinityDomains`.
  virtual Parts partitionByAffinity(cl_device_affinity_domain /*kind*/) { return {}; }
};

/// What the runtime gives a driver. It lasts as long as the process.
class Host {
public:
  /// Loads the compiler library at the first call.
  virtual const Compiler &compiler() = 0;
  virtual Jobs &jobs() = 0;
  /// While finding devices: why there is none, or what is wrong with a setting.
  virtual void note(std::string_view sentence) = 0;
  /// A line for WEFT_LOG=info.
  virtual void inform(std::string_view sentence) = 0;
  /// What the driver has learnt of a kernel's speed, for that log, WEFT_STATS and WEFT_EXPLAIN.
  virtual void remark(std::string_view sentence) = 0;

protected:
  ~Host() = default;
};

/// A driver is `lib/weft/drivers/NAME.so`, where NAME is its name in WEFT_DEVICES. This is its one
/// export, which is called once, and should be quick.
inline constexpr const char *findDevicesSymbol = "weftFindDevices";
using FindDevices = void(Host &host, std::vector<std::unique_ptr<Device>> &found);

} // namespace weft::driver
