#include "runtime/printf_output.h"

#include "runtime/printf.h"
#include "weft/abi/printf_buffer.h"

#include <thread>

namespace weft {
namespace {

/// The records that one thread has made and not yet printed. A work-item stays on one thread, so
/// its own come out in order.
class ThreadRecords {
public:
  explicit ThreadRecords(std::FILE *file) : file_(file) {}

  char *begin(size_t bytes) {
    // The lanes of a sub-group all begin their records before any is written.
    if (unfinished_ == 0 && bytes_ >= chunkBytes / 2) print();
    if (chunks_.empty() || chunks_.back().capacity() - chunks_.back().size() < bytes) {
      std::vector<char> chunk;
      chunk.reserve(std::max(bytes, chunkBytes));
      chunks_.push_back(std::move(chunk));
    }
    std::vector<char> &chunk = chunks_.back();
    chunk.resize(chunk.size() + bytes);
    bytes_ += bytes;
    ++unfinished_;
    return chunk.data() + chunk.size() - bytes;
  }

  void end() { --unfinished_; }

  void print() {
    bytes_ = 0;
    for (const std::vector<char> &chunk : std::exchange(chunks_, {}))
      if (file_) printRecords({chunk.data(), chunk.size()}, file_);
  }

  const std::thread::id thread = std::this_thread::get_id();

private:
  static constexpr size_t chunkBytes = 64 << 10;

  std::FILE *file_;
  std::vector<std::vector<char>> chunks_; ///< None grows past its capacity, so records never move.
  size_t bytes_ = 0, unfinished_ = 0;
};

class StreamedOutput final : public PrintfOutput, private PrintfHeader {
public:
  explicit StreamedOutput(std::FILE *file)
      : PrintfHeader{.begin = beginRecord, .end = endRecord}, file_(file) {}

  driver::Address address() const override {
    return reinterpret_cast<driver::Address>(static_cast<const PrintfHeader *>(this));
  }

  void close(std::string_view) override {
    for (ThreadRecords &records : threads_) records.print();
    if (isIncomplete_) throw std::bad_alloc();
  }

private:
  static uint64_t beginRecord(PrintfHeader *header, uint32_t bytes) noexcept try {
    auto &self = static_cast<StreamedOutput &>(*header);
    return reinterpret_cast<driver::Address>(self.ofThisThread().begin(bytes)) - self.address();
  } catch (const std::bad_alloc &) {
    static_cast<StreamedOutput &>(*header).isIncomplete_ = true;
    return 0;
  }

  static void endRecord(PrintfHeader *header) noexcept {
    static_cast<StreamedOutput &>(*header).ofThisThread().end();
  }

  ThreadRecords &ofThisThread() {
    thread_local std::pair<uint64_t, ThreadRecords *> last;
    if (last.first == serial_) return *last.second;
    const std::lock_guard lock(mutex_);
    const auto known =
        std::ranges::find(threads_, std::this_thread::get_id(), &ThreadRecords::thread);
    last = {serial_, known == threads_.end() ? &threads_.emplace_back(file_) : &*known};
    return *last.second;
  }

  static inline std::atomic<uint64_t> count{0};
  const uint64_t serial_ = ++count;
  std::FILE *file_;
  std::atomic<bool> isIncomplete_{false};
  std::mutex mutex_;
  std::list<ThreadRecords> threads_;
};

class BufferedOutput final : public PrintfOutput {
public:
  BufferedOutput(const Device &device, std::FILE *file)
      : device_(device), file_(file), loan_(device.printfBuffers().take()) {}
  ~BufferedOutput() override { device_.printfBuffers().giveBack(loan_); }

  driver::Address address() const override { return loan_.front().memory->address(); }

  void close(std::string_view kernelName) override {
    PrintfHeader header{};
    if (const uint32_t *printed = loan_.front().printed; !printed || *printed)
      download(&header, 0, sizeof header);
    loan_.front().isClean = header.used == 0;
    if (!file_ || header.used == 0) return;

    std::string records(header.dropped ? header.filled : header.used, '\0');
    if (!records.empty()) download(records.data(), sizeof header, records.size());
    printRecords(records, file_);
    if (const uint64_t calls = header.dropped)
      std::fputs(fmt::format("weft: dropped the output of {} printf call{} of kernel '{}', as {} "
                             "holds {} MB of it for each launch\n",
                             calls, calls == 1 ? "" : "s", kernelName, device_.selector(),
                             Device::printfBufferBytes >> 20)
                     .c_str(),
                 stderr);
  }

private:
  void download(void *to, size_t offset, size_t bytes) const {
    device_.copyNow({{address() + offset},
                     {reinterpret_cast<driver::Address>(to), driver::Placement::Host},
                     {bytes, 1, 1}});
  }

  const Device &device_;
  std::FILE *file_;
  PrintfBuffers::Loan loan_;
};

} // namespace

std::unique_ptr<PrintfOutput> PrintfOutput::open(const Device &device, std::FILE *file) {
  if (device.properties().sharesHostMemory) return std::make_unique<StreamedOutput>(file);
  return std::make_unique<BufferedOutput>(device, file);
}

} // namespace weft
