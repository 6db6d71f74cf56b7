#include "pass_runner.h"

#include "common/normal_form.h"
#include "weft/support/error.h"

#include <llvm/IR/StructuralHash.h>
#include <llvm/IR/Verifier.h>

using namespace llvm;

namespace weft {

void PassRunner::fail(const RegisteredPass &pass, const Twine &problem) const {
  throw weft::Error(CL_OUT_OF_RESOURCES,
                    "internal compiler error in kernel '{}', at pass '{}': {}{}",
                    compilation_.info.name, pass.name.str(), problem.str(),
                    printed_.empty() ? "" : "\n" + printed_);
}

void PassRunner::run(const RegisteredPass &pass) {
  if (const Invariant missing = pass.needs & ~holding_ & ~Invariant::NormalForm; any(missing))
    fail(pass, "it is out of order, as it needs " + describe(missing));
  if (any(holding_ & ~pass.needs & Invariant::Planned))
    fail(pass, "it is out of order, as it may change the code that the vector plans refer to");

  const bool isDisabled = compilation_.isDisabled(pass.name);
  bool hasRun = false;
  if (!isDisabled) time(pass.name, [&] { hasRun = runOnUnit(pass); });
  holding_ = (holding_ & ~pass.ends) | pass.gives;

  if (is_contained(tracing_.printAfter, pass.name))
    raw_string_ostream(printed_) << "; Kernel '" << compilation_.info.name << "' after "
                                 << pass.name
                                 << (isDisabled ? ", which is disabled"
                                     : hasRun   ? ""
                                                : ", which does not apply to it")
                                 << "\n"
                                 << compilation_.module;
  if (verifies_ && (hasUnverifiedChange_ || any(pass.gives))) verify(pass);
}

bool PassRunner::runOnUnit(const RegisteredPass &pass) {
  bool hasRun = false;
  switch (pass.unit) {
  case Unit::Module:
  case Unit::Kernel: return runOn(pass, *compilation_.kernel);
  case Unit::Function:
    for (Function &function : compilation_.module)
      if (!function.isDeclaration()) hasRun |= runOn(pass, function);
    break;
  case Unit::Code:
    for (Function *function : compilation_.code()) hasRun |= runOn(pass, *function);
    break;
  case Unit::Region:
    for (Region &region : compilation_.graph.regions) {
      compilation_.region = &region;
      hasRun |= runOn(pass, *region.main.function);
    }
    compilation_.region = nullptr;
  }
  return hasRun;
}

bool PassRunner::runOn(const RegisteredPass &pass, Function &function) {
  FunctionAnalysisManager &analyses = compilation_.analyses;
  if (pass.applies && !pass.applies(function, compilation_)) return false;
  if (any(pass.needs & Invariant::NormalForm)) {
    const auto *form = analyses.getCachedResult<NormalFormAnalysis>(function);
    hasUnverifiedChange_ |= !form;
    if (!(form ? form->holds : normalise(function, analyses))) return false;
  }
  if (pass.unit == Unit::Module) {
    pass.run(function, compilation_);
    compilation_.clearAnalyses();
    return hasUnverifiedChange_ = true;
  }

  const auto hash = [&] { return verifies_ ? StructuralHash(function, /*DetailedHash=*/true) : 0; };
  const stable_hash before = hash();
  const PreservedAnalyses preserved = pass.run(function, compilation_);
  analyses.invalidate(function, preserved);
  if (!preserved.areAllPreserved())
    hasUnverifiedChange_ = true;
  else if (hash() != before)
    fail(pass, "it changed '" + function.getName() + "', but preserves all analyses");
  return true;
}

void PassRunner::verify(const RegisteredPass &pass) {
  // Debug information is whole again only once the loops over groups have theirs.
  bool hasBrokenDebugInfo = false;
  std::string problem;
  if (raw_string_ostream stream(problem);
      std::exchange(hasUnverifiedChange_, false) &&
      verifyModule(compilation_.module, &stream, &hasBrokenDebugInfo))
    fail(pass, problem);
  for (Function *function : compilation_.code())
    if (problem = findViolation(*function, holding_, compilation_.analyses); !problem.empty())
      fail(pass, problem);
}

void PassRunner::time(StringRef name, function_ref<void()> work) {
  if (!tracing_.timesPasses) return work();
  const auto start = std::chrono::steady_clock::now();
  work();
  times_[name] += std::chrono::steady_clock::now() - start;
}

std::string PassRunner::trace() const {
  if (times_.empty()) return printed_;
  double total = 0;
  for (const auto &[name, time] : times_) total += time.count();
  std::string text =
      fmt::format("{}Kernel '{}' takes {:.2f} ms:\n", printed_, compilation_.info.name, total);
  for (const auto &[name, time] : times_)
    text += fmt::format("{:10.2f} ms {:5.1f}%  {}\n", time.count(), 100 * time.count() / total,
                        name.str());
  return text;
}

} // namespace weft
