#include "runtime/timeline.h"

#include "runtime/statistics.h"
#include "weft/support/settings.h"
#include "weft/support/threads.h"
#include "weft/support/timeline_file.h"

#include <CL/cl_ext.h>
#include <fmt/ranges.h>

#include <bit>
#include <map>

namespace weft::timeline {
namespace {

constexpr std::pair<cl_command_type, std::string_view> transfers[] = {
    {CL_COMMAND_READ_BUFFER, "read buffer"},
    {CL_COMMAND_READ_BUFFER_RECT, "read buffer"},
    {CL_COMMAND_WRITE_BUFFER, "write buffer"},
    {CL_COMMAND_WRITE_BUFFER_RECT, "write buffer"},
    {CL_COMMAND_COPY_BUFFER, "copy buffer"},
    {CL_COMMAND_COPY_BUFFER_RECT, "copy buffer"},
    {CL_COMMAND_FILL_BUFFER, "fill buffer"},
    {CL_COMMAND_MAP_BUFFER, "map buffer"},
    {CL_COMMAND_READ_IMAGE, "read image"},
    {CL_COMMAND_WRITE_IMAGE, "write image"},
    {CL_COMMAND_COPY_IMAGE, "copy image"},
    {CL_COMMAND_COPY_IMAGE_TO_BUFFER, "copy image"},
    {CL_COMMAND_COPY_BUFFER_TO_IMAGE, "copy image"},
    {CL_COMMAND_FILL_IMAGE, "fill image"},
    {CL_COMMAND_MAP_IMAGE, "map image"},
    {CL_COMMAND_UNMAP_MEM_OBJECT, "unmap"},
    {CL_COMMAND_MIGRATE_MEM_OBJECTS, "migrate"},
    {CL_COMMAND_SVM_MEMCPY, "copy SVM"},
    {CL_COMMAND_SVM_MEMFILL, "fill SVM"},
    {CL_COMMAND_SVM_MAP, "map SVM"},
    {CL_COMMAND_SVM_UNMAP, "unmap SVM"},
    {CL_COMMAND_SVM_MIGRATE_MEM, "migrate SVM"},
    {CL_COMMAND_MEMCPY_INTEL, "copy USM"},
    {CL_COMMAND_MEMFILL_INTEL, "fill USM"},
    {CL_COMMAND_MIGRATEMEM_INTEL, "migrate USM"},
};

/// A JSON string. The names in a program need not be UTF-8.
std::string quoted(std::string_view text) {
  std::string json = "\"";
  for (size_t length = 1; !text.empty(); text.remove_prefix(length)) {
    const auto lead = static_cast<unsigned char>(text[0]);
    length = lead >= 0xC2 && lead <= 0xF4 ? std::countl_one(lead) : 1;
    const auto continues = [](char byte) { return (byte & 0xC0) == 0x80; };
    if (length > text.size() || !std::ranges::all_of(text.substr(1, length - 1), continues))
      length = 1;
    const bool isPlain = length > 1 || (lead >= ' ' && lead < 0x7F && lead != '"' && lead != '\\');
    json += isPlain ? std::string(text.substr(0, length)) : fmt::format("\\u{:04x}", lead);
  }
  return json + '"';
}

std::string microseconds(cl_ulong time) {
  return fmt::format("{}.{:03}", time / 1000, time % 1000);
}

struct Slice {
  std::string track, category, name;
  std::string row, device; ///< For the statistics.
  cl_ulong started, ended;
  std::string details; ///< The members of a JSON object.
};

class Recorder {
public:
  void add(const Slice &slice) {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(hasStarted_, true)) start();
    statistics_.add(slice.category == "kernel", slice.row, slice.device,
                    slice.ended - slice.started);
    if (file_ < 0) return;

    std::string events;
    const unsigned thread = findLane(slice, events);
    events += fmt::format(
        R"({{"ph":"X","pid":{},"tid":{},"cat":"{}","name":{},"ts":{},"dur":{},"args":{{{}}}}})",
        getpid(), thread, slice.category, quoted(slice.name), microseconds(slice.started),
        microseconds(slice.ended - slice.started), slice.details);
    if (!append(file_, events)) giveUp();
  }

  void addRemark(std::string_view sentence) {
    const std::lock_guard lock(mutex_);
    if (settings::stats.isOn()) statistics_.addRemark(sentence);
  }

  void printTotals() {
    const std::lock_guard lock(mutex_);
    std::fputs(statistics_.format(terminalColumns()).c_str(), stderr);
  }

private:
  /// What Perfetto takes for a thread. Its slices may not overlap.
  struct Lane {
    unsigned thread;
    cl_ulong freeFrom = 0;
  };

  void start() {
    path_ = settings::trace.value().value_or("");
    if (path_.empty()) return;
    for (size_t at; (at = path_.find("%p")) != std::string::npos;)
      path_.replace(at, 2, std::to_string(getpid()));
    file_ = openFile(path_, O_CLOEXEC);
    if (file_ < 0 ||
        !append(file_,
                fmt::format(R"({{"ph":"M","pid":{},"name":"process_name","args":{{"name":{}}}}})",
                            getpid(), quoted(program_invocation_short_name))))
      giveUp();
  }

  void giveUp() {
    std::fprintf(stderr, "weft: cannot write the timeline to %s: %s\n", path_.c_str(), problem());
    if (file_ >= 0) close(std::exchange(file_, -1));
  }

  /// Adds the name of a new lane to `events`.
  unsigned findLane(const Slice &slice, std::string &events) {
    std::vector<Lane> &lanes = tracks_[slice.track];
    auto lane =
        std::ranges::find_if(lanes, [&](Lane &one) { return one.freeFrom <= slice.started; });
    if (lane == lanes.end()) {
      lane = lanes.insert(lane, {++threads_});
      events +=
          fmt::format(R"({{"ph":"M","pid":{},"tid":{},"name":"thread_name","args":{{"name":{}}}}},)"
                      "\n",
                      getpid(), lane->thread, quoted(slice.track));
    }
    lane->freeFrom = slice.ended;
    return lane->thread;
  }

  std::mutex mutex_;
  bool hasStarted_ = false;
  std::string path_;
  int file_ = -1;
  unsigned threads_ = 0;
  std::map<std::string, std::vector<Lane>> tracks_;
  Statistics statistics_;
};

template <class Make> void record(Make make) noexcept try {
  perProcess<Recorder>().add(make());
} catch (const std::exception &) { // NOLINT(bugprone-empty-catch): there is no memory for it
}

Slice compilerSlice(std::string_view step, std::string_view subject, bool fromCache,
                    cl_ulong started) {
  const std::string row = fmt::format("{}{}", step, fromCache ? ", cached" : "");
  return {.track = "compiler",
          .category = fromCache ? "cache" : "build",
          .name = subject.empty() ? row : fmt::format("{}: {}", row, subject),
          .row = row,
          .started = started,
          .ended = nanoseconds(),
          .details = fmt::format(R"("cached":{})", fromCache)};
}

} // namespace

bool isOn() {
  static const bool wanted = [] {
    if (settings::stats.isOn()) std::atexit([] { perProcess<Recorder>().printTotals(); });
    return settings::stats.isOn() || !settings::trace.value().value_or("").empty();
  }();
  return wanted;
}

unsigned numberQueue() {
  static std::atomic<unsigned> queues{0};
  return isOn() ? ++queues : 0;
}

void addCommand(unsigned queue, const Device &device, cl_command_type type, const Command *command,
                cl_int status, cl_ulong queued, cl_ulong started, cl_ulong ended) noexcept {
  const auto *transfer =
      std::ranges::find(transfers, type, &std::pair<cl_command_type, std::string_view>::first);
  const bool isTransfer = transfer != std::end(transfers);
  if (!started || (!command && !isTransfer)) return;
  // A CPU has added each command of the buffer.
  if (type == CL_COMMAND_COMMAND_BUFFER_KHR && !device.properties().asynchronous) return;
  record([&] {
    const bool isKernel = type == CL_COMMAND_NDRANGE_KERNEL || type == CL_COMMAND_TASK;
    const std::string name(isTransfer ? transfer->second : command->name());
    std::string details =
        fmt::format(R"("device":{},"queue":{},"waited_us":{})", quoted(device.selector()), queue,
                    microseconds(started - queued));
    if (command && command->bytes()) details += fmt::format(R"(,"bytes":{})", command->bytes());
    if (command && isKernel) details += R"(,"range":)" + quoted(command->range());
    if (status != CL_SUCCESS) details += fmt::format(R"(,"error":{})", status);
    return Slice{.track = fmt::format("{} queue {}", device.selector(), queue),
                 .category = isKernel     ? "kernel"
                             : isTransfer ? "transfer"
                                          : "host",
                 .name = name,
                 .row = name,
                 .device = device.selector(),
                 .started = started,
                 .ended = ended ? ended : nanoseconds(),
                 .details = std::move(details)};
  });
}

void addBuild(const Device &device, const BuildResult &result, cl_ulong started) noexcept {
  record([&] {
    constexpr size_t namesShown = 3;
    std::vector<std::string_view> names;
    if (result.module)
      for (const KernelInfo &kernel : result.module->listedKernels())
        if (names.size() <= namesShown)
          names.emplace_back(names.size() < namesShown ? std::string_view(kernel.name) : "...");
    Slice slice = compilerSlice("build", fmt::format("{}", fmt::join(names, ", ")),
                                result.fromCache, started);
    slice.device = device.selector();
    slice.details += R"(,"device":)" + quoted(slice.device);
    if (result.status != CL_SUCCESS) slice.details += fmt::format(R"(,"error":{})", result.status);
    return slice;
  });
}

void addCode(const KernelInfo &kernel, driver::Clock::time_point start, bool fromCache) noexcept {
  record(
      [&] { return compilerSlice("generate code", kernel.name, fromCache, nanoseconds(start)); });
}

void addRemark(std::string_view sentence) { perProcess<Recorder>().addRemark(sentence); }

std::string describeRange(const driver::Launch &launch) {
  const auto show = [&](const Size3 &size) {
    return fmt::format("{}", fmt::join(size.begin(), size.begin() + launch.dimensions, "x"));
  };
  return show(launch.globalSize) +
         (launch.localSize ? " in groups of " + show(*launch.localSize) : "");
}

} // namespace weft::timeline
