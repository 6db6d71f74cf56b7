#pragma once

#include "common/icd.h"

#include <functional>
#include <string>
#include <vector>

/// The ways in which programs launch, wait, copy, map and allocate, for `weft bench --host` to time
/// and for the tests of the CUDA driver to count.
namespace weft::tools {

class HostBench;

struct HostPattern {
  std::string key, label;
  int repeats;                          ///< How often one run does what the label says.
  std::function<void(HostBench &)> run; ///< It ends with the queues empty.
};

/// Transfers have sizes up to `largestBytes`, and a temporary buffer twice that.
std::vector<HostPattern> hostPatterns(size_t largestBytes);

/// For `--size`.
size_t largestTransfer(std::string_view size);

/// The objects that the patterns use.
class HostBench {
public:
  HostBench(const cl_icd_dispatch &api, cl_device_id device, size_t largestBytes);
  HostBench(const HostBench &) = delete;
  ~HostBench();

  cl_mem makeBuffer(size_t bytes, cl_mem_flags flags = 0, void *host = nullptr) const;
  /// A kernel of one small group, which adds 1 to the first words of `buffer`.
  void launch(cl_command_queue on, cl_mem buffer, cl_event *done = nullptr,
              cl_event after = nullptr) const;
  void write(bool isBlocking, const void *from, size_t bytes) const;
  void read(bool isBlocking, void *to, size_t bytes) const;
  void *map(cl_mem buffer, size_t bytes) const;
  void finish() const;

  const cl_icd_dispatch &cl;
  cl_command_queue queue, profiled, second;
  cl_mem data;
  std::vector<char> ordinary;
  void *pinned;

private:
  cl_context context_;
  cl_kernel kernel_;
  cl_mem pinnedBuffer_;
};

} // namespace weft::tools
