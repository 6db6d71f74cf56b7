#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace weft::tools {

/// Where a measurement finds its device.
struct Source {
  std::filesystem::path library;
  std::string weftDevices; ///< For WEFT_DEVICES, unless it is empty.
};

/// Takes measurements, each in a process of its own, and keeps their files in a temporary folder.
class Runner {
public:
  explicit Runner(unsigned timeoutSeconds);
  Runner(const Runner &) = delete;
  Runner &operator=(const Runner &) = delete;
  ~Runner();

  std::filesystem::path file(const std::string &name) const { return folder_ / name; }
  void emptyCache() const;

  /// Runs one of the jobs of `measure.cpp` on an ICD library and returns its report. Throws
  /// `Failure`, with what the process printed, if it fails, crashes or takes too long.
  std::map<std::string, std::string> run(const Source &source,
                                         const std::vector<std::string> &job) const;

private:
  std::filesystem::path folder_;
  unsigned timeout_;
};

} // namespace weft::tools
