#include "kernel.h"

#include "ready_launch.h"
#include "weft/driver/generation_log.h"
#include "weft/support/error.h"
#include "weft/support/settings.h"

namespace weft::cpu {
namespace {

using namespace std::chrono_literals;
using settings::QuickCode;
using Urgency = Jobs::Urgency;

/// How long a launch waits for full code that was expected soon, as when loops are unrolled.
constexpr auto patience = 120ms;
/// A kernel with more is generated as it is enqueued, so that the call can refuse it.
constexpr size_t muchPrivateMemory = Variant::smallLimit / Kernel::groupItemLimit / 4;
constexpr size_t maxForcedVariants = 16;

bool isTuningForced() {
  static const bool isForced = settings::tuning.value() == settings::Tuning::Forced;
  return isForced;
}

QuickCode quickCodeSetting() {
  static const QuickCode setting = settings::quickCode.value().value_or(QuickCode::On);
  return setting;
}

} // namespace

class Kernel::Prepared final : public ReadyLaunch {
public:
  Prepared(Kernel &kernel, const driver::Launch &launch)
      : ReadyLaunch(launch, kernel.planner_), kernel_(kernel) {}

  bool hasCode() const override { return isSettled_ || hasFullCode(); }

  void awaitCode() override {
    if (isSettled_) return;
    if (mayTakeQuickCode && !quickCode && !hasFullCodeWithin(patience)) {
      const std::lock_guard lock(kernel_.mutex_);
      quickCode = kernel_.quickCodeFor(code->variant);
    }
    if (quickCode && ((hasFullCode() && !mixesCode) || !finishQuickCode())) quickCode = nullptr;
    if (!quickCode || mixesCode) {
      code->finish();
      if (edgeCode) edgeCode->finish();
    }
    chooseGroups();
    isSettled_ = true;
  }

  bool mayTakeQuickCode = false;

private:
  bool hasFullCodeWithin(std::chrono::milliseconds time) const {
    return code->waitFor(time) && (!edgeCode || edgeCode->waitFor(time));
  }

  /// If it fails, the full code either works or says why the launch cannot.
  bool finishQuickCode() const try {
    quickCode->finish();
    return true;
  } catch (const Error &) {
    return false;
  }

  void chooseGroups() {
    // Tiles of whole multiples suit any step that the full code may turn out to have.
    const StepShape anyStep{{0, 1, 2}, code->variant.localSizeMultiple};
    range = rangeFor(code->variant, quickCode ? anyStep : *code->step);
    if (const size_t bytes = scratchBytes(quickCode ? *quickCode : *code, range);
        bytes > Variant::smallLimit)
      throw Error(
          CL_OUT_OF_RESOURCES,
          "a work-group of kernel '{}' needs {} bytes of private memory, and the limit is {}",
          kernel_.source_.info.name, bytes, Variant::smallLimit);
  }

  Kernel &kernel_;
  bool isSettled_ = false;
};

std::unique_ptr<driver::PreparedLaunch> Kernel::prepare(const driver::Launch &launch) {
  auto prepared = std::make_unique<Prepared>(*this, launch);
  std::unique_lock lock(mutex_);
  LaunchPlan plan = planner_.plan(launch);
  if (!launch.reachable.empty() && !plan.variant.reference)
    plan.variant = checkedVariant(plan, launch.globalSize);
  const bool isTuned = launch.path == driver::Path::Optimised && !plan.variant.checked;
  if (isTuned && isTuningForced() && !launch.isProfiled && codes_.size() < maxForcedVariants)
    plan.variant = withEveryTrial(plan.variant, source_.info, launch.arguments);
  prepared->localSize = plan.localSize;
  prepared->code = codeFor(plan.variant);
  if (const auto edges = edgeVariant(plan, launch.globalSize)) prepared->edgeCode = codeFor(*edges);

  const bool mayDefer =
      launch.mayDeferCode && !plan.variant.checked && source_.info.privateBytes < muchPrivateMemory;
  if (mayDefer && quickCodeSetting() == QuickCode::Mixed && mayChangeCode(source_.info) &&
      !launch.isProfiled) {
    prepared->quickCode = quickCodeFor(plan.variant);
    prepared->mixesCode = true;
    return prepared;
  }
  if (mayDefer && !prepared->hasFullCode()) makeDoWithGeneralCode(*prepared, launch);
  if (isTuned && launch.disabledPasses.empty())
    prepared->tuner = &tuners_.try_emplace(prepared->code, source_, prepared->code).first->second;
  if (mayDefer && !prepared->hasFullCode()) {
    startGenerating(*prepared, launch);
    return prepared;
  }
  lock.unlock();
  prepared->awaitCode();
  if (plan.variant.checked)
    prepared->checks = std::make_unique<Checks>(source_.info, *prepared->code->loaded, launch);
  return prepared;
}

/// A small launch of a new shape shares one variant with all others, until those of its shape have
/// together run for as long as that took to generate.
void Kernel::makeDoWithGeneralCode(Prepared &prepared, const driver::Launch &launch) {
  const Variant general = forAnyRange(prepared.code->variant);
  const auto hasOtherShape = [&](const std::shared_ptr<Code> &other) {
    return other != prepared.code && other->offered && forAnyRange(other->variant) == general;
  };
  if (prepared.localSize || general == prepared.code->variant ||
      !planner_.mayTakeGeneralCode(launch) ||
      (prepared.code->offered && !prepared.code->isMissed) ||
      std::ranges::none_of(codes_, hasOtherShape) || isCached(*prepared.code))
    return;
  prepared.missedCode = std::exchange(prepared.code, codeFor(general));
  prepared.missedCode->isMissed = true;
  // Relaxed arithmetic may round differently in each variant, and a launch should repeat itself.
  if (prepared.code->hasSucceeded() && !source_.info.uses.relaxedArithmetic &&
      prepared.missedCode->nanosecondsLost > uint64_t(prepared.code->generationTime.count()))
    offer(prepared.missedCode, Urgency::Background);
}

void Kernel::startGenerating(Prepared &prepared, const driver::Launch &launch) {
  Code &code = *prepared.code;
  prepared.mayTakeQuickCode = quickCodeSetting() == QuickCode::On && mayChangeCode(source_.info) &&
                              planner_.mayTakeQuickCode(launch) && !code.hasFailedBefore;
  const auto isQuick = [](const std::shared_ptr<Code> &other) { return other->variant.quick; };
  const bool isLong = buildsSlowly(source_.info) || std::ranges::any_of(codes_, isQuick);
  if (prepared.mayTakeQuickCode && isLong && !isCached(code)) {
    prepared.quickCode = quickCodeFor(code.variant);
    offer(prepared.quickCode, Urgency::Awaited);
  }
  const Urgency urgency = prepared.quickCode ? Urgency::Background : Urgency::Awaited;
  if (!offer(prepared.code, urgency) || (prepared.edgeCode && !offer(prepared.edgeCode, urgency))) {
    // No other thread would ever generate the full code.
    prepared.mayTakeQuickCode = false;
    prepared.quickCode = nullptr;
  }
}

bool Kernel::offer(const std::shared_ptr<Code> &code, Urgency urgency) {
  if (code->offered && *code->offered <= urgency) return true;
  if (!source_.host.jobs().offer(code, urgency)) return false;
  code->offered = urgency;
  return true;
}

bool Kernel::isCached(Code &code) {
  if (!code.isCached) code.isCached = source_.module->isCached(source_.info, code.variant);
  return *code.isCached;
}

std::shared_ptr<Code> Kernel::quickCodeFor(const Variant &variant) {
  return codeFor(
      {.itemsAreGroups = variant.itemsAreGroups, .imageFacts = variant.imageFacts, .quick = true});
}

std::shared_ptr<Code> Kernel::codeFor(const Variant &variant) {
  const auto known =
      std::ranges::find_if(codes_, [&](const auto &code) { return code->variant == variant; });
  const bool isNew = known == codes_.end();
  // The system may have refused memory, so full code is tried again.
  if (!isNew && (variant.quick || !(*known)->hasFailed())) return *known;
  if (!isNew) codes_.erase(known);

  std::vector<Variant> earlier;
  for (const std::shared_ptr<Code> &code : codes_)
    if (code->offered || code->hasBegun()) earlier.push_back(code->variant);
  codes_.push_back(
      std::make_shared<Code>(source_, variant, describeGeneration(source_.info, variant, earlier)));
  codes_.back()->hasFailedBefore = !isNew;
  return codes_.back();
}

} // namespace weft::cpu
