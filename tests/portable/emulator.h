#pragma once

#include "weft/abi/cpu.h"
#include "weft/driver/driver.h"

#include <map>
#include <mutex>

namespace weft::test {

/// A file in memory, which a child process opens by its `path`.
class MemoryFile {
public:
  explicit MemoryFile(std::string_view contents = {});
  MemoryFile(const MemoryFile &) = delete;
  ~MemoryFile();

  int descriptor() const { return descriptor_; }
  std::string path() const;

private:
  int descriptor_;
};

/// Runs AArch64 code under qemu-user, on memory that has the same address here and there.
class Emulator {
public:
  struct Launch {
    std::span<const std::byte> arguments;
    cpu::LaunchRange range{};
    size_t localArgumentBytes = 0;
    std::vector<uint64_t> runs; ///< Pairs of a first and an end group.
  };

  Emulator();

  std::unique_ptr<driver::Memory> allocate(size_t bytes);
  /// Makes a program of a kernel's object file and `runner.c`.
  static std::unique_ptr<MemoryFile> link(std::string_view objectFile);
  /// Starts the program once, and returns the shape of its code.
  cpu::StepShape run(const MemoryFile &program, const Launch &launch);

private:
  class Block;

  MemoryFile shared_;
  std::recursive_mutex mutex_;
  std::map<driver::Address, driver::Address> ends_; ///< Of the blocks in use, by their starts.
};

} // namespace weft::test
