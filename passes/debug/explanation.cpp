#include "debug/passes.h"

#include "common/source_places.h"
#include "common/sub_groups.h"
#include "debug/findings.h"
#include "weft/driver/choices.h"

#include <fmt/ranges.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/InstIterator.h>

#include <map>

using namespace llvm;

namespace weft {
namespace {

struct Wording {
  const char *because, *hint;
};

Wording wordsFor(Reason reason) {
  constexpr const char *rebuild = "build without that option, or add -O2 to -g, for speed";
  constexpr const char *simplify =
      "simplify its control flow, or move the part that matters into a kernel of its own";
  switch (reason) {
  case Reason::Checked: return {"it is checked", "unset WEFT_CHECK for speed"};
  case Reason::Debugged: return {"the program was built with -g and no optimisation", rebuild};
  case Reason::NotOptimised: return {"the program was built with -cl-opt-disable", rebuild};
  case Reason::Disabled:
    return {"the pass 'widen' is disabled", "unset WEFT_DISABLE_PASSES for speed"};
  case Reason::EndlessLoop:
    return {"it has a loop that never ends, or many jumps into loops", simplify};
  case Reason::Prints:
    return {"it prints, and people expect lines in the order of the work-items",
            "remove printf, or put it behind a macro, before timing the kernel"};
  case Reason::MayWait:
    return {"a loop may wait for another work-item, which would never run in lock-step",
            "use one atomic update, or a plain compare-and-swap loop, in place of a lock"};
  case Reason::UnsupportedType: return {"it has a value that does not fit vectors", simplify};
  case Reason::ShortRows:
    return {"a row of the work-group has only one work-item",
            "launch work-groups that are 8 or more work-items wide"};
  case Reason::FewItems:
    return {"the launch has too few work-items to fill the lanes",
            "launch many short work-items in place of a few long ones"};
  case Reason::OnTrial:
    return {"this version is to be timed against a wider one",
            "nothing to change; the faster one is kept"};
  case Reason::Unprofitable:
    return {"vectors would be slower",
            "remove the gathers, scatters and divergent loops listed below"};
  case Reason::HandVectorised:
    return {"its own vectors fill the registers", "nothing to change; it is vectorised by hand"};
  }
  llvm_unreachable("unknown reason");
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string diagnostic(const DILocation *location, std::string_view level, std::string_view text) {
  const std::string place = placeOf(location);
  return fmt::format("{}{}{}: {}\n", place, place.empty() ? "" : ": ", level, text);
}

std::string describe(const KernelInfo &info, const Variant &variant) {
  if (variant.itemsAreGroups) return "in work-groups of one work-item, which run side by side";
  if (variant.localSize[0])
    return fmt::format("in work-groups of {}", fmt::join(variant.localSize, "x"));
  const unsigned multiple = variant.localSizeMultiple[0];
  const std::string width =
      multiple > 1 ? fmt::format("a multiple of {}", multiple) : "any number of";
  return info.uses.groups
             ? fmt::format("in work-groups that are {} work-items wide", width)
             : fmt::format("in a range that is {} work-items wide, whatever the local size", width);
}

class RegionReport {
public:
  RegionReport(const Region &region, Compilation &compilation, std::optional<Reason> forbidden)
      : region_(*region.main.function), plan_(region.plan),
        step_(plan_.main ? &plan_.main->step : nullptr), variant_(compilation.items.variant),
        analyses_(compilation.analyses), unit_(analyses_.getResult<TargetIRAnalysis>(region_)),
        reason_(forbidden && !step_ ? forbidden : plan_.reason),
        inSubGroups_(region.hasCollectives),
        interleaves_(!compilation.isDisabled("plan-interleave")) {}

  std::vector<Finding> findings() const {
    std::vector<Finding> found = findKeptValues(region_);
    if (const auto &version = step_ ? plan_.main : plan_.fallback)
      append_range(found, findSlowCode(stepShapes(region_, version->step, variant_, version->guards,
                                                  analyses_),
                                       analyses_));
    if (reason_ == Reason::Prints)
      for (const auto &[call, primitive] : primitivesIn(region_))
        if (primitive == Primitive::PrintfBuffer)
          found.push_back(
              {inSource(call->getDebugLoc()), "left scalar: printf, and its whole region", hint()});
    return found;
  }

  /// What follows "runs".
  std::string width() const {
    if (!step_) return fmt::format("one work-item at a time, because {}", reason());
    std::string text = fmt::format("{} work-items at once: {} of {} lanes", step_->size(),
                                   counted(step_->interleave, "vector"), step_->factor);
    if (step_->rows > 1) text += fmt::format(" in each of {} rows", step_->rows);
    return text;
  }

  std::vector<std::string> notes() const {
    std::vector<std::string> notes;
    if (step_ && inSubGroups_) return {"it calls a sub-group function, so a step is one sub-group"};
    if (step_) notes.push_back(whyTheseLanes() + "; " + whyTheseVectors());
    if (step_ && step_->order[0] != 0)
      notes.push_back(fmt::format("the lanes run along dimension {}, as that needs fewer gathers",
                                  step_->order[0]));
    if (const size_t packed = step_ ? plan_.main->layouts.size() : 0)
      notes.push_back(fmt::format("{} on the source's own vectors {} their layout in memory",
                                  counted(packed, "operation"), packed == 1 ? "keeps" : "keep"));
    if (step_ && plan_.needsFallback(variant_))
      notes.emplace_back(
          "a second version, of one masked vector, runs the steps that are not whole");
    if (plan_.cost && plan_.cost->vectorWork > 0)
      notes.push_back(fmt::format("the estimated work for a work-item is {:.1f} in vectors and "
                                  "{:.1f} as scalar code",
                                  plan_.cost->vectorWork, plan_.cost->scalarWork));
    if (plan_.doubts)
      notes.emplace_back(
          "the estimate is unsure, so a kernel that runs for long is timed both ways");
    return notes;
  }

  const char *hint() const { return step_ ? nullptr : wordsFor(*reason_).hint; }

private:
  const char *reason() const { return wordsFor(*reason_).because; }

  std::string whyTheseLanes() const {
    if (reason_) return fmt::format("there are only {} lanes, because {}", step_->factor, reason());
    return step_->factor < unit_.lanes()
               ? fmt::format("the rows are too short for the {} lanes of a register", unit_.lanes())
               : fmt::format("{} lanes fill a {}-bit register", step_->factor, unit_.bits);
  }

  std::string whyNoWider() const {
    if (!interleaves_) return "the pass 'plan-interleave' is disabled";
    if (plan_.cost && plan_.cost->callsSubroutines)
      return "it calls a function that is not inlined";
    if (step_->size() >= Step::maxSize)
      return fmt::format("a step has at most {} work-items", Step::maxSize);
    if (step_->width() >= sizeMultiple(variant_, step_->order[0]))
      return fmt::format("rows are not known to be a multiple of {} work-items",
                         2 * step_->width());
    return "the code is too long, or walks through too much memory at once";
  }

  std::string whyTheseVectors() const {
    if (step_->parts() < plan_.maxInterleavedVectors)
      return fmt::format("{} vectors would fit, but {}", plan_.maxInterleavedVectors, whyNoWider());
    const std::string limit =
        plan_.cost->pressure > 0
            ? fmt::format("each needs {:.0f} of the {} registers in the hottest loop",
                          plan_.cost->pressure, unit_.registers)
            : "more would only lengthen the code";
    if (step_->parts() == 1) return "there is no room for a second vector: " + limit;
    return fmt::format("{} vectors hide each other's latency{}, and {}", step_->parts(),
                       step_->rows > 1 ? " and share loads between rows" : "", limit);
  }

  Function &region_;
  const VectorPlan &plan_;
  const Step *step_;
  const Variant &variant_;
  FunctionAnalysisManager &analyses_;
  VectorUnit unit_;
  std::optional<Reason> reason_; ///< For one lane, or for few.
  bool inSubGroups_, interleaves_;
};

} // namespace

std::string explainPlans(Compilation &compilation, std::optional<Reason> forbidden) {
  const RegionGraph &graph = compilation.graph;
  const DILocation *start = compilation.firstLine;
  std::string text = diagnostic(start, "remark",
                                fmt::format("kernel '{}' has {} {}", compilation.info.name,
                                            counted(graph.regions.size(), "region"),
                                            describe(compilation.info, compilation.variant)));
  if (graph.items.stridesOverRange)
    text += diagnostic(nullptr, "note",
                       "Weft adds barriers to a loop that strides over the range, so that a group "
                       "walks through memory in order");
  if (graph.items.doubts & choices::loopOrder)
    text += diagnostic(nullptr, "note",
                       "a loop may be faster inside or outside the loop over work-items, so a "
                       "kernel that runs for long is timed both ways");
  for (const ArgumentInfo &argument : compilation.info.arguments)
    for (const auto &[offset, bits] : compilation.variant.argumentValues)
      if (argument.isInteger && argument.offset == offset)
        text += diagnostic(
            nullptr, "note",
            fmt::format("this version is for launches in which '{}' is {}", argument.name, bits));
  if (graph.items.isHuge && graph.regions.size() > 1 && !compilation.isDisabled("pieces"))
    text += diagnostic(nullptr, "note", "it is so long that Weft cuts it into pieces");

  SourceQuoter quoter;
  StringSet<> said; // Regions share code, and unrolled loops repeat it.
  for (const auto &[number, region] : enumerate(graph.regions)) {
    const RegionReport report(region, compilation, forbidden);
    const DILocation *barrier = inSource(region.barrier);
    const char *from = !number ? "the start" : barrier ? "this barrier" : "a barrier";
    text +=
        diagnostic(number ? barrier : start, "remark",
                   fmt::format("region {}, from {}, runs {}", number + 1, from, report.width()));
    for (const std::string &note : report.notes()) text += diagnostic(nullptr, "note", note);
    if (const char *hint = report.hint()) text += diagnostic(nullptr, "hint", hint);

    std::multimap<std::pair<unsigned, unsigned>, Finding> inOrder;
    for (const Finding &finding : report.findings()) {
      const DILocation *at = finding.location;
      inOrder.insert({{at ? at->getLine() : 0, at ? at->getColumn() : 0}, finding});
    }
    for (const Finding &finding : make_second_range(inOrder))
      if (const std::string line = diagnostic(finding.location, "remark", finding.sentence);
          said.insert(line).second)
        text += line + quoter.quote(finding.location) + diagnostic(nullptr, "hint", finding.hint);
  }
  return text;
}

} // namespace weft
