#pragma once

#include "runtime/verification/judgement.h"

/// WEFT_VERIFY: each launch is tried both optimised and on the scalar path, and the two compared.
///
/// The trials run in a `Shadow`. The application's memory sees exactly one run, the last, so no
/// write of the host's or of another command is ever undone.
namespace weft::verification {

class Verifier {
public:
  /// While the launch is enqueued. `launch` has all its facts.
  Verifier(const Kernel &kernel, const Kernel::Code &code, driver::Launch launch);

  /// When the launch is due, with its buffers on the device and their addresses in `block`.
  /// Returns true if it has run the launch on the scalar path, and false if the caller is to run
  /// it.
  bool verify(std::span<const std::byte> block);

private:
  void gatherMemory(const Subject &subject);
  /// Returns whether the launch is to run on the scalar path.
  bool compare(const Subject &subject);
  void report(const Subject &subject, const Judgement &judgement, Shadow &shadow) const;
  bool isOnCpu() const { return code_.device->properties().sharesHostMemory; }

  Context &context_;
  const Kernel::Code &code_;
  driver::Launch launch_;
  std::vector<size_t> localBytes_;
  LaunchMemory memory_;
};

} // namespace weft::verification
