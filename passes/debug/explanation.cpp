#include "debug/explanation.h"

#include "common/source_places.h"
#include "common/sub_groups.h"
#include "debug/findings.h"
#include "vectoriser/cost_model.h"
#include "vectoriser/vectorise.h"

#include <fmt/format.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/InstIterator.h>

#include <map>

using namespace llvm;

namespace weft {
namespace {

/// By how the vectoriser's reasons start.
constexpr std::pair<StringLiteral, const char *> scalarHints[] = {
    {"it prints", "remove printf, or put it behind a macro, before timing the kernel"},
    {"a loop may wait", "use one atomic update in place of a loop that retries or spins"},
    {"vectors would be slower", "remove the gathers, scatters and divergent loops listed below"},
    {"a row of", "launch work-groups that are 8 or more work-items wide"},
    {"the program was built", "build without that option, or add -O2 to -g, for speed"},
    {"it reads a cache line", "nothing to change; it reads memory faster that way"},
    {"its own vectors", "nothing to change; it is vectorised by hand"},
    {"it is checked", "unset WEFT_CHECK for speed"},
    {"", "simplify its control flow, or move the part that matters into a kernel of its own"},
};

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

} // namespace

class Explanation::RegionReport final : public StepObserver {
public:
  RegionReport(const Region &region, const char *scalarReason)
      : barrier(inSource(region.barrier)), findings(findKeptValues(*region.main.function)),
        reason_(scalarReason), inSubGroups_(hasCollectives(*region.main.function)) {}

  void estimated(const Cost &cost, const VectorUnit &unit, unsigned parts) override {
    cost_ = cost;
    unit_ = unit;
    affordable_ = parts;
  }

  void stayedScalar(const char *reason, const ShapeAnalysis *shapes) override {
    reason_ = reason;
    if (!shapes) return;
    append_range(findings, findSlowCode(*shapes));
    if (StringRef(reason).starts_with("it prints"))
      for (const Instruction &call : instructions(shapes->schedule().nodes()[0].block->getParent()))
        if (calledPrimitive(call) == Primitive::PrintfBuffer)
          findings.push_back({inSource(call.getDebugLoc()),
                              "left scalar: printf, and its whole region", scalarHints[0].second});
  }

  void narrowed(const char *reason) override { reason_ = reason; }

  void widened(const ShapeAnalysis &shapes) override {
    step_ = shapes.step();
    rowMultiple_ = sizeMultiple(shapes.variant(), step_->order[0]);
    append_range(findings, findSlowCode(shapes));
  }

  /// What follows "runs".
  std::string width() const {
    if (!step_) return fmt::format("one work-item at a time, because {}", reason());
    std::string text = fmt::format("{} work-items at once: {} of {} lanes", step_->size(),
                                   counted(step_->vectors, "vector"), step_->lanes);
    if (step_->rows > 1) text += fmt::format(" in each of {} rows", step_->rows);
    return text;
  }

  std::vector<std::string> notes() const {
    std::vector<std::string> notes;
    if (step_ && inSubGroups_) return {"it calls a sub-group function, so a step is one sub-group"};
    if (step_ && unit_) notes.push_back(whyTheseLanes() + "; " + whyTheseVectors());
    if (step_ && step_->order[0] != 0)
      notes.push_back(fmt::format("the lanes run along dimension {}, as that needs fewer gathers",
                                  step_->order[0]));
    if (cost_ && cost_->vectorWork > 0)
      notes.push_back(fmt::format("the estimated work for a work-item is {:.1f} in vectors and "
                                  "{:.1f} as scalar code",
                                  cost_->vectorWork, cost_->scalarWork));
    return notes;
  }

  const char *hint() const {
    const auto fits = [&](const auto &row) { return StringRef(reason()).starts_with(row.first); };
    return step_ ? nullptr : find_if(scalarHints, fits)->second;
  }

  const DILocation *barrier;
  std::vector<Finding> findings;

private:
  const char *reason() const { return reason_ ? reason_ : "that was judged to be faster"; }

  std::string whyTheseLanes() const {
    if (reason_) return fmt::format("there are only {} lanes, because {}", step_->lanes, reason_);
    return step_->lanes < unit_->lanes()
               ? fmt::format("the rows are too short for the {} lanes of a register",
                             unit_->lanes())
               : fmt::format("{} lanes fill a {}-bit register", step_->lanes, unit_->bits);
  }

  std::string whyNoWider() const {
    if (step_->size() >= Step::maxSize)
      return fmt::format("a step has at most {} work-items", Step::maxSize);
    if (step_->width() >= rowMultiple_)
      return fmt::format("rows are not known to be a multiple of {} work-items",
                         2 * step_->width());
    return "the code is too long, or walks through too much memory at once";
  }

  std::string whyTheseVectors() const {
    if (step_->parts() < affordable_)
      return fmt::format("{} vectors would fit, but {}", affordable_, whyNoWider());
    const std::string limit =
        cost_->pressure > 0
            ? fmt::format("each needs {:.0f} of the {} registers in the hottest loop",
                          cost_->pressure, unit_->registers)
            : "more would only lengthen the code";
    if (step_->parts() == 1) return "there is no room for a second vector: " + limit;
    return fmt::format("{} vectors hide each other's latency{}, and {}", step_->parts(),
                       step_->rows > 1 ? " and share loads between rows" : "", limit);
  }

  const char *reason_; ///< for one lane, or for few
  bool inSubGroups_;
  std::optional<Step> step_;
  std::optional<Cost> cost_;
  std::optional<VectorUnit> unit_;
  unsigned affordable_ = 1, rowMultiple_ = 1;
};

Explanation::Explanation(Function &kernel, const KernelInfo &info, const Variant &variant,
                         const char *scalarReason)
    : info_(info), variant_(variant), scalarReason_(scalarReason) {
  if (DISubprogram *function = kernel.getSubprogram())
    start_ = DILocation::get(kernel.getContext(), function->getLine(), 0, function);
  markBuiltinCalls(*kernel.getParent());
}

Explanation::~Explanation() = default;

void Explanation::watch(RegionGraph &graph) {
  isHuge_ = graph.isHuge;
  stridesOverRange_ = graph.stridesOverRange;
  for (Region &region : graph.regions)
    region.observer =
        regions_.emplace_back(std::make_unique<RegionReport>(region, scalarReason_)).get();
}

std::string Explanation::text() const {
  std::string text =
      diagnostic(start_, "remark",
                 fmt::format("kernel '{}' has {} {}", info_.name,
                             counted(regions_.size(), "region"), describe(info_, variant_)));
  if (stridesOverRange_)
    text += diagnostic(nullptr, "note",
                       "Weft adds barriers to a loop that strides over the range, so that a group "
                       "walks through memory in order");
  if (isHuge_) text += diagnostic(nullptr, "note", "it is so long that Weft cuts it into pieces");

  Quoter quoter;
  StringSet<> said; // Regions share code, and unrolled loops repeat it.
  for (const auto &[number, region] : enumerate(regions_)) {
    const char *from = !number ? "the start" : region->barrier ? "this barrier" : "a barrier";
    text +=
        diagnostic(number ? region->barrier : start_, "remark",
                   fmt::format("region {}, from {}, runs {}", number + 1, from, region->width()));
    for (const std::string &note : region->notes()) text += diagnostic(nullptr, "note", note);
    if (const char *hint = region->hint()) text += diagnostic(nullptr, "hint", hint);

    std::multimap<std::pair<unsigned, unsigned>, Finding> inOrder;
    for (const Finding &finding : region->findings) {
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
