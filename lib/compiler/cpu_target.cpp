#include "cpu_target.h"

#include "pipeline.h"
#include "weft/error.h"

#include <llvm/TargetParser/Host.h>

using namespace llvm;

namespace weft {
namespace {

struct Architecture {
  StringRef name, triple, tuning, features;
  bool hasFma;
};

constexpr Architecture architectures[] = {
    {"sse4.2", "x86_64-unknown-linux-gnu", "generic", "+sse4.2,+popcnt,+cx16", false},
    {"avx2", "x86_64-unknown-linux-gnu", "generic",
     "+avx2,+fma,+f16c,+bmi,+bmi2,+lzcnt,+popcnt,+cx16", true},
    {"avx512", "x86_64-unknown-linux-gnu", "skylake-avx512",
     "+avx512f,+avx512vl,+avx512bw,+avx512dq,+avx512cd,+bmi,+bmi2,+lzcnt,+popcnt,+cx16", true},
    {"neon", "aarch64-unknown-linux-gnu", "generic", "+neon", true},
};

/// Virtual machines hide features that a model should have, so only the feature bits are trusted.
CpuTarget detectHost() {
  const StringMap<bool> found = sys::getHostCPUFeatures();
  std::vector<std::string> features;
  for (const auto &[name, present] : found)
    if (present) features.push_back("+" + name.str());
  llvm::sort(features);
  const Triple triple(sys::getProcessTriple());
  return {triple.str(), sys::getHostCPUName().str(), join(features, ","),
          !triple.isX86() || found.lookup("fma")};
}

} // namespace

CpuTarget CpuTarget::from(const Target &target) {
  if (target.architecture.empty()) {
    static const CpuTarget host = detectHost();
    return host;
  }
  for (const Architecture &known : architectures)
    if (known.name.equals_insensitive(target.architecture))
      return {known.triple.str(), known.tuning.str(), known.features.str(), known.hasFma};
  throw Error(CL_INVALID_VALUE, "unknown CPU architecture '{}'; the known ones are {}",
              target.architecture,
              join(map_range(architectures, [](auto &known) { return known.name; }), ", "));
}

bool CpuTarget::convertsHalves() const {
  const StringRef list = features;
  return !Triple(triple).isX86() || list.contains("+f16c") || list.contains("+avx512f");
}

std::unique_ptr<TargetMachine> CpuTarget::createMachine(bool optimise) const {
  const Triple parsed(triple);
  return createCodeGenerator(parsed, parsed.isX86() ? "x86-64" : "generic", features,
                             optimise ? CodeGenOptLevel::Default : CodeGenOptLevel::Less);
}

void CpuTarget::retarget(llvm::Module &module, const TargetMachine &machine) const {
  retargetModule(module, machine);
  for (Function &function : module) {
    if (function.isDeclaration()) continue;
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
    function.removeFnAttr("min-legal-vector-width");
    function.addFnAttr("tune-cpu", tuning);
    function.addFnAttr("prefer-vector-width", "512");
  }
}

} // namespace weft
