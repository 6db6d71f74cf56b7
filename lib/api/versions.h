#pragma once

#include "weft/driver/target.h"

#include <CL/cl.h>

#include <string>
#include <vector>

/// Names and versions, as the platform and its devices report them.
namespace weft {

/// 3.1 if this installation reads SPIR-V, and otherwise 3.0.
cl_version openclVersion();
std::string versionText();
inline constexpr const char *profileText = "FULL_PROFILE";

using NameVersions = std::vector<cl_name_version>;

NameVersions extensionsOf(const Target &target);

inline cl_name_version nameVersion(std::string_view name, cl_version version) {
  cl_name_version entry{.version = version, .name = {}};
  name.copy(entry.name, sizeof entry.name - 1);
  return entry;
}

inline std::string spaceSeparated(const NameVersions &entries) {
  std::string text;
  for (const cl_name_version &entry : entries) text.append(text.empty() ? "" : " ") += entry.name;
  return text;
}

} // namespace weft
