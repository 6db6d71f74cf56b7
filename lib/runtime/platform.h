#pragma once

#include "runtime/device.h"
#include "runtime/job_pool.h"

#include <map>

namespace weft {

/// The one platform, which finds its devices when first asked and lasts as long as the process.
class Platform final : public Object<_cl_platform_id>, private driver::Host {
public:
  static constexpr std::string_view noun = "platform";

  static Platform &instance();

  /// Whether to keep out of the list of the ICD loader that is asking, where Weft would take the
  /// first place from NVIDIA's OpenCL unasked.
  static bool staysUnlisted();

  /// The devices that WEFT_DEVICES selects, in its order.
  const std::vector<Device *> &devices();
  /// Those of `type`, a valid bit field. The second throws CL_DEVICE_NOT_FOUND if there is none.
  std::vector<Device *> devicesOfType(cl_device_type type);
  std::vector<Device *> devices(cl_device_type type);
  /// The optional parts of OpenCL that no device lacks. Loaders ask before any program wants a
  /// device, so this does not look for devices, and counts only those that have been found.
  Target commonFeatures() const;
  /// The CPU, for WEFT_VERIFY, even if it is not offered. Null if there is no driver for it.
  const Device *referenceDevice() const { return reference_; }
  /// The answer to `platformNotesQuery`.
  const std::string &notes();

private:
  void findDevices();
  std::vector<std::string> defaultDrivers(std::vector<std::string> drivers);
  void select(const std::string &selector, const std::vector<std::string> &drivers);
  const std::vector<Ref<Device>> &devicesOf(const std::string &driverName);

  /// A driver that has no device is an error only if WEFT_DEVICES names it.
  void noteAbsence(std::string_view sentence);

  const Compiler &compiler() override;
  Jobs &jobs() override { return jobPool(); }
  void note(std::string_view sentence) override;
  void inform(std::string_view sentence) override;
  void remark(std::string_view sentence) override;

  std::once_flag found_;
  std::atomic<bool> hasFound_{false};
  std::map<std::string, std::vector<Ref<Device>>> byDriver_;
  std::vector<Device *> selected_;
  const Device *reference_ = nullptr;
  std::string notes_;
};

} // namespace weft
