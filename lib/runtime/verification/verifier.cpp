#include "runtime/verification/verifier.h"

#include "runtime/plugins.h"
#include "runtime/timeline.h"
#include "runtime/verification/report.h"
#include "weft/support/bisection.h"

namespace weft::verification {
namespace {

constexpr unsigned maxReportsOfAKernel = 10;

void require(bool holds, std::string_view otherwise) {
  if (!holds) throw Error(CL_INVALID_OPERATION, "{}", otherwise);
}

/// Whether the host may use the memory while a kernel does.
bool isSharedWithHost(const MemoryObject &object) {
  if (object.block) return object.block->use.type != CL_MEM_TYPE_DEVICE_INTEL;
  return object.buffer && (object.buffer->hostPointer() || object.wasMapped);
}

/// Whether stored pointers must lead into the shadow. One that is only read through may stay as it
/// is on the CPU. A card's may lead where the CPU cannot follow.
bool relocates(const Subject &subject) {
  const KernelEffects &effects = subject.reference.effects;
  return effects.elsewhere ||
         (effects.followsStoredPointers && !subject.code.device->properties().sharesHostMemory);
}

/// A note that names the pass with which the difference appears.
std::string blamePass(const Subject &subject, Shadow &shadow) try {
  const auto stages = compiler().stages(subject.code.device->properties().target);
  const auto pass = bisectPasses(optionalPasses(stages), [&](std::vector<std::string> disabled) {
    driver::Launch launch = subject.launch;
    launch.disabledPasses = std::move(disabled);
    return !judge({subject.code, launch, subject.block, subject.localBytes, subject.memory,
                   subject.reference},
                  shadow)
                .faults.empty();
  });
  return pass ? fmt::format("note: the difference appears with the pass '{0}'; try "
                            "WEFT_DISABLE_PASSES={0}\n",
                            *pass)
              : "note: it also differs with every optional pass disabled\n";
} catch (const Error &error) {
  return fmt::format("note: the search for the pass at fault failed: {}\n", error.what());
}

} // namespace

Verifier::Verifier(const Kernel &kernel, const Kernel::Code &code, driver::Launch launch)
    : context_(kernel.context()), code_(code), launch_(std::move(launch)), memory_(kernel, code) {
  for (const Kernel::Argument &argument : kernel.arguments())
    localBytes_.push_back(argument.localBytes);
}

bool Verifier::verify(std::span<const std::byte> block) {
  std::optional<Subject> subject;
  std::optional<Run> scalar;
  try {
    subject.emplace(code_, launch_, block, localBytes_, memory_,
                    code_.reference->kernel(*code_.info));
    gatherMemory(*subject);
    scalar.emplace(*subject, driver::Path::Scalar, nullptr);
    if (!compare(*subject)) return false;
  } catch (const Error &error) {
    reportSkipped(code_.info->name, error.what());
    if (!scalar || !isOnCpu()) return false;
  }
  (*scalar)();
  memory_.publish();
  return true;
}

void Verifier::gatherMemory(const Subject &subject) {
  const KernelInfo &info = *code_.info;
  const KernelEffects &effects = subject.reference.effects;
  const size_t width = info.subGroupSize, cpuWidth = subject.reference.subGroupSize;
  if (info.uses.subGroups && width != cpuWidth)
    throw Error(CL_INVALID_OPERATION, "its sub-groups have {} work-items on {}, and {} on the CPU",
                width, code_.device->selector(), cpuWidth);
  // The mapping is the host's copy, which the device's would overwrite.
  require(isOnCpu() || std::ranges::none_of(memory_.objects, &MemoryObject::wasMapped),
          "one of its buffers is mapped");

  memory_.bringToHost(subject.block);
  if (relocates(subject)) memory_.addPointedObjects(subject.block);
  for (MemoryObject &object : memory_.objects) object.isWritten = effects.elsewhere.has_value();
  for (const auto &[argument, object, offset] : memory_.pointers)
    if (object && effects.arguments[argument]) object->isWritten = true;
  if (!effects.variables.empty()) memory_.variables->isWritten = true;
}

bool Verifier::compare(const Subject &subject) {
  const KernelEffects &effects = subject.reference.effects;
  for (const auto &[argument, object, offset] : memory_.pointers)
    if (!object && (effects.arguments[argument] || effects.waits || !isOnCpu()))
      throw Error(CL_INVALID_OPERATION,
                  "argument {} ('{}') points to the host's own memory, whose extent is not known",
                  argument, code_.info->arguments[argument].name);
  // In the shadow it would wait for ever.
  require(!effects.waits || (!effects.followsStoredPointers &&
                             std::ranges::none_of(memory_.objects, isSharedWithHost)),
          "it may wait for the host, through memory that they share");
  require(!effects.waits || !context_.mayOverlapCommands(),
          "it may wait for a command that runs beside it");
  if (effects.followsStoredPointers || effects.exposesAddresses)
    for (const MemoryObject &object : memory_.objects)
      require(!object.hasKnownAddress() || object.onHost == object.onDevice,
              "it uses addresses in the card's own memory, which the CPU cannot reach");

  if (std::ranges::none_of(memory_.objects, &MemoryObject::isWritten) && !effects.elsewhere) {
    reportNothingToCompare(code_.info->name, "it writes no memory");
    return isOnCpu();
  }
  Shadow shadow(memory_, *code_.device, launch_.context, relocates(subject));
  // A pointer that was not recognised would lead the trials to the real memory.
  if (relocates(subject)) Run(subject, driver::Path::Confined, &shadow)();
  const Judgement judgement = judge(subject, shadow);
  report(subject, judgement, shadow);
  return !judgement.isIdentical;
}

void Verifier::report(const Subject &subject, const Judgement &judgement, Shadow &shadow) const {
  const std::string &name = code_.info->name;
  if (judgement.faults.empty()) {
    if (judgement.isIdentical || judgement.isConclusive) return reportAgreement();
    return reportNothingToCompare(
        name, "what it writes depends on the order of work-items, on memory that is "
              "not set, or on rounding");
  }
  const unsigned count = ++subject.reference.differingLaunches;
  if (count > maxReportsOfAKernel) return reportDifference("");

  std::string text;
  for (const auto &[output, differences, agreement] : judgement.faults) {
    text += fmt::format(
        "weft: error: kernel '{}' differs from the scalar path in {}: {} is {} {}, and {} {}\n",
        name, output, differences.place, differences.found,
        isOnCpu() ? "optimised" : "on " + code_.device->selector(), differences.expected,
        isOnCpu() ? "scalar" : "on the CPU");
    if (differences.scalars > 1)
      text += fmt::format("note: so do at least {} more values there\n", differences.scalars - 1);
    if (agreement != Agreement::Exact)
      text += "note: that is more than rounding or relaxed maths explains\n";
  }
  text += fmt::format("note: the range is {}, and the program goes on with the scalar result\n",
                      timeline::describeRange(launch_));
  if (count == 1) text += blamePass(subject, shadow);
  if (count == maxReportsOfAKernel)
    text += "note: later launches of this kernel are not reported\n";
  reportDifference(text);
}

} // namespace weft::verification
