#include "emulator.h"

#include "job.h"
#include "weft/support/error.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

namespace weft::test {
namespace {

constexpr driver::Address sharedStart = SHARED_ADDRESS, sharedEnd = sharedStart + (8ULL << 30);

size_t aligned(size_t bytes) { return (bytes + maxAlignment - 1) / maxAlignment * maxAlignment; }

void execute(std::vector<std::string> words, int input = STDIN_FILENO) {
  std::vector<char *> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  pid_t child = 0;
  int status = -1;
  if (posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0)
    waitpid(child, &status, 0);
  posix_spawn_file_actions_destroy(&actions);
  if (status != 0) throw Error(CL_OUT_OF_RESOURCES, "{} ended with status {}", words[0], status);
}

} // namespace

MemoryFile::MemoryFile(std::string_view contents) : descriptor_(memfd_create("weft", MFD_CLOEXEC)) {
  if (write(descriptor_, contents.data(), contents.size()) != std::ssize(contents))
    throw Error(CL_OUT_OF_RESOURCES, "cannot make a file in memory");
}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::string MemoryFile::path() const {
  return fmt::format("/proc/{}/fd/{}", getpid(), descriptor_);
}

class Emulator::Block final : public driver::Memory {
public:
  Block(Emulator &owner, size_t bytes) : owner_(owner) {
    const std::lock_guard lock(owner.mutex_);
    for (const auto &[start, end] : owner.ends_) {
      if (start - start_ >= aligned(bytes + 1)) break;
      start_ = end;
    }
    if (bytes >= sharedEnd - start_)
      throw Error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the emulator's memory is full");
    owner.ends_[start_] = start_ + aligned(bytes + 1);
  }
  ~Block() override {
    const std::lock_guard lock(owner_.mutex_);
    owner_.ends_.erase(start_);
  }
  driver::Address address() const override { return start_; }

private:
  Emulator &owner_;
  driver::Address start_ = sharedStart + aligned(sizeof(GuestJob));
};

Emulator::Emulator() {
  if (ftruncate(shared_.descriptor(), sharedEnd - sharedStart) != 0 ||
      mmap(reinterpret_cast<void *>(sharedStart), sharedEnd - sharedStart, PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_FIXED_NOREPLACE, shared_.descriptor(), 0) == MAP_FAILED)
    throw Error(CL_DEVICE_NOT_FOUND, "cannot map the emulator's memory");
}

std::unique_ptr<driver::Memory> Emulator::allocate(size_t bytes) {
  return std::make_unique<Block>(*this, bytes);
}

std::unique_ptr<MemoryFile> Emulator::link(std::string_view objectFile) {
  const MemoryFile object(objectFile);
  auto program = std::make_unique<MemoryFile>();
  execute({"sh", "-c", R"("$0" --threads=1 -o - "$1" --whole-archive "$2" >"$3")", WEFT_LLD,
           WEFT_RUNNER, object.path(), program->path()});
  return program;
}

cpu::StepShape Emulator::run(const MemoryFile &program, const Launch &launch) {
  const std::lock_guard lock(mutex_);
  std::vector<std::unique_ptr<driver::Memory>> copies;
  const auto share = [&](std::span<const std::byte> bytes) {
    const driver::Address address = copies.emplace_back(allocate(bytes.size()))->address();
    std::ranges::copy(bytes, reinterpret_cast<std::byte *>(address));
    return address;
  };
  const auto [x, y, z] = launch.range.localSize;
  GuestJob &job = *reinterpret_cast<GuestJob *>(sharedStart);
  job = {.arguments = share(launch.arguments),
         .range = share(std::as_bytes(std::span(&launch.range, 1))),
         .localArgumentBytes = aligned(launch.localArgumentBytes),
         .groupItems = x * y * z,
         .runs = share(std::as_bytes(std::span(launch.runs))),
         .runCount = launch.runs.size() / 2};
  job.sharedBytes = ends_.rbegin()->second - sharedStart;

  // This processor has only the first version of the instruction set.
  execute({"qemu-aarch64", "-cpu", "cortex-a53", program.path()}, shared_.descriptor());
  return std::bit_cast<cpu::StepShape>(job.stepShape);
}

} // namespace weft::test
