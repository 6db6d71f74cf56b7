#include "runtime/verification/judgement.h"

#include "weft/support/floating_point.h"

namespace weft::verification {
namespace {

using driver::Path;

/// The other rounding modes err more than relaxed maths does, but not always in the same places.
constexpr size_t roundingMargin = 4;
/// One in so many `Agreement::Erratic` values may be far off.
constexpr size_t erraticShare = 16;

class Judge {
public:
  Judge(const Subject &subject, Shadow &shadow) : subject_(subject), shadow_(shadow) {
    const bool hasOneItem = subject.launch.globalSize == Size3{1, 1, 1};
    for (Output &output :
         findOutputs(subject.memory, shadow, *subject.code.info, subject.reference.effects)) {
      if (output.writes.dependsOnOrder && !hasOneItem) output.writes.agreement = Agreement::None;
      outputs_.push_back({Comparison(std::move(output))});
    }
  }

  Judgement judge() {
    Judgement judgement{.isIdentical = !findDifferences()};
    // A waiting kernel may count on the order of its groups to end.
    if (hasSuspects(Agreement::Exact) && !subject_.reference.effects.waits) excuseUnstableOutputs();
    if (hasSuspects(Agreement::Rounded) && !subject_.reference.effects.steersByRounding)
      for (const Path path : {Path::RoundedUp, Path::RoundedDown}) excuseRounding(path);

    for (Examined &output : outputs_) {
      judgement.isConclusive |= output.agreement() != Agreement::None && !output.isUnstable;
      if (output.isSuspect())
        judgement.faults.push_back(
            {output.comparison.output().name, std::move(output.differences), output.agreement()});
    }
    return judgement;
  }

private:
  struct Examined {
    Comparison comparison;
    Differences differences;
    size_t excused = 0;      ///< So many differences are within what OpenCL allows.
    bool isUnstable = false; ///< The scalar path disagrees with itself.

    Agreement agreement() const { return comparison.output().writes.agreement; }
    bool isSuspect() const { return !isUnstable && differences.scalars > excused; }
  };

  /// Whether there is one whose agreement is `closest` or looser.
  bool hasSuspects(Agreement closest) const {
    return std::ranges::any_of(outputs_, [&](const Examined &output) {
      return output.isSuspect() && output.agreement() >= closest;
    });
  }

  /// A run that is to be compared with the scalar path's must start from the same memory.
  void rerun(Run &run) const {
    if (run() != start_)
      throw Error(CL_INVALID_OPERATION,
                  "the host or another command writes to its memory meanwhile");
  }

  /// Returns whether any bit differs, padding aside.
  bool findDifferences() {
    Run optimised(subject_, Path::Optimised, &shadow_);
    optimised();
    for (Examined &output : outputs_) output.comparison.rememberHashes();
    start_ = Run(subject_, Path::Scalar, &shadow_)();

    bool differs = false, isComparable = false;
    for (Examined &output : outputs_)
      if (output.comparison.keepReference())
        differs = true, isComparable |= output.agreement() != Agreement::None;
    if (!isComparable) return differs;

    rerun(optimised);
    for (Examined &output : outputs_) {
      if (output.agreement() != Agreement::None) output.differences = output.comparison.compare();
      if (output.agreement() == Agreement::Erratic)
        output.excused = output.differences.examined / erraticShare;
    }
    return true;
  }

  /// A race, or memory that is read before it is written.
  void excuseUnstableOutputs() {
    Run perturbed(subject_, Path::Perturbed, &shadow_);
    rerun(perturbed);
    for (Examined &output : outputs_)
      output.isUnstable =
          output.isSuspect() &&
          (output.comparison.compare().scalars > 0 ||
           (output.agreement() == Agreement::Exact && output.comparison.hasChangedElsewhere()));
  }

  /// A computation that magnifies its rounding errors, as cancellation and chaos do.
  void excuseRounding(Path path) {
    Run rounded(subject_, path, &shadow_);
    rerun(rounded);
    for (Examined &output : outputs_)
      if (output.isSuspect() && output.agreement() != Agreement::Exact)
        output.excused += roundingMargin * output.comparison.compare().scalars;
  }

  const Subject &subject_;
  Shadow &shadow_;
  std::vector<Examined> outputs_;
  uint64_t start_ = 0; ///< The hash of the memory that the scalar path started from.
};

} // namespace

Judgement judge(const Subject &subject, Shadow &shadow) {
  const DefaultFloatingPoint floatingPoint;
  return Judge(subject, shadow).judge();
}

} // namespace weft::verification
