#pragma once

#include "device.h"

#include <CLI/App.hpp>

#include <functional>

/// Tries many seeds. OpenCL runs only in child processes, so a crash or a hang is reported like a
/// wrong result.
namespace differential {

/// Tells the parent what a child is doing, in case it does not live to say so.
class Witness {
public:
  /// Ends the process if `attempt`, which builds and runs a kernel, returns a failure or hangs.
  void check(const Build &build, const std::function<std::optional<std::string>()> &attempt);

  uint64_t seed = 0;
  Build build;
  unsigned timeout = 0;
  std::array<char, 4000> message{};
};

class Campaign {
public:
  /// Adds the options that all campaigns have.
  explicit Campaign(CLI::App &command);

  /// Tries one seed in a child, and returns whether it counts.
  using Trial = std::function<bool(const Device &, Witness &)>;
  /// Looks into a failure, in the parent. Its kind is the part before the colon. Returns whether
  /// the failure counts.
  using Inquiry = std::function<bool(uint64_t seed, const Build &, const std::string &failure)>;

  /// Prints a summary, in which `subjects` is what a seed stands for. Returns the exit status.
  int run(std::string_view subjects, const Trial &trial, const Inquiry &inquiry) const;

  /// Runs `work` in a process of its own, and returns its failure, or nothing.
  std::string isolate(const std::function<void(const Device &, Witness &)> &work) const;
  /// Prints the optional pass with which `work`, which fails on Weft, starts to fail.
  void blamePass(bool isCpu, const std::function<void(const Device &, Witness &)> &work) const;

  /// Writes a failing kernel into the folder for those.
  void save(const std::string &name, const Build &build, const std::string &failure,
            const std::string &source) const;

  uint64_t firstSeed() const { return first_; }
  bool testsWeft() const { return platform_ == "Weft"; }

private:
  pid_t spawn(Witness &witness, const std::function<void(const Device &)> &work) const;

  uint64_t first_ = 1, count_ = 100;
  unsigned seconds_ = 0, jobs_ = 1, maxFailures_ = 1, timeout_ = 60;
  std::string platform_ = "Weft", output_ = ".";
  const CLI::Option *countOption_;
};

} // namespace differential
