#include "api/versions.h"

#include "runtime/plugins.h"
#include "weft/driver/features.h"

namespace weft {

cl_version openclVersion() { return CL_MAKE_VERSION(3, readsSpirv() ? 1 : 0, 0); }

std::string versionText() {
  return fmt::format("OpenCL 3.{} Weft " WEFT_VERSION, CL_VERSION_MINOR(openclVersion()));
}

NameVersions extensionsOf(const Target &target) {
  NameVersions list;
  for (const auto table : std::array<std::span<const Feature>, 2>{languageFeatures, apiExtensions})
    for (const Feature &feature : table)
      if (feature.isExtension() && feature.isOn(target) && (!feature.needsSpirv || readsSpirv()))
        list.push_back(nameVersion(feature.name, feature.version));
  return list;
}

} // namespace weft
