#include "kernel.h"

#include "weft/driver/generation_log.h"

#include <algorithm>
#include <map>

namespace weft::cuda {
namespace {

/// Code is made for this many patterns of overlapping arguments. Other launches assume the worst.
constexpr size_t maxOverlapPatterns = 4;
/// A block of so many threads fits a multiprocessor whatever registers they take.
constexpr size_t alwaysFittingThreads = 256;

Variant commonestVariant(const KernelInfo &info) {
  return {.localSize = narrow(info.requiredGroupSize.value_or(Size3{})),
          .zeroOffset = true,
          .smallIds = true,
          .distinctBuffers = true};
}

struct PreparedLaunch : driver::PreparedLaunch {
  PreparedLaunch(const KernelInfo &info, const driver::Launch &launch, const Configuration &card)
      : info(info), plan(info, launch, card),
        dynamicSharedBytes(ptx::localArgumentsStart(info) + launch.localArgumentBytes) {}

  const KernelInfo &info;
  LaunchPlan plan;
  size_t dynamicSharedBytes;
  CUfunction function = nullptr;
  std::map<Size3, CUfunction> edgeFunctions; ///< For the sizes of the smaller blocks.
};

} // namespace

size_t Kernel::maxGroupItems() const {
  // The assembler fits its registers to a required size.
  if (info_.requiredGroupSize) return resources_.configuration.properties.maxGroupItems;
  return promisedThreads();
}

size_t Kernel::promisedThreads() const {
  std::unique_lock lock(mutex_);
  const auto first =
      std::ranges::find_if(codes_, [](const auto &code) { return !code->variant.localSize[0]; });
  const Variant variant = first == codes_.end() ? commonestVariant(info_) : (*first)->variant;
  lock.unlock();
  return codeFor(variant).maxThreads;
}

std::string Kernel::check() const {
  if (!info_.uses.inlinePtx && !info_.reportsResources) return {};
  const Code &code = codeFor(commonestVariant(info_));
  if (!info_.reportsResources) return {};
  return fmt::format("remark: on {}, kernel '{}' uses {} registers, {} bytes of private memory and "
                     "{} bytes of local memory\n",
                     resources_.configuration.properties.target.architecture, info_.name,
                     code.registers, code.privateBytes, code.staticSharedBytes);
}

void Kernel::checkPrivateMemory(size_t bytes, size_t limit) const {
  if (bytes > limit)
    throw Error(
        CL_OUT_OF_RESOURCES,
        "kernel '{}' has {} bytes of private memory, but the card can reserve {} for a work-item",
        info_.name, bytes, resources_.configuration.limits.privateBytes);
}

class Kernel::Prepared final : public cuda::PreparedLaunch {
public:
  Prepared(const Kernel &kernel, const driver::Launch &launch)
      : cuda::PreparedLaunch(kernel.info_, launch, kernel.resources_.configuration),
        variant(kernel.withFewOverlapPatterns(plan.variant())), kernel_(kernel) {}

  bool hasCode() const override { return !awaited || awaited->hasSucceeded(); }

  void awaitCode() override {
    if (isSettled_) return;
    if (awaited) awaited->finish();
    const auto chooseCode = [&](const Grid &grid) {
      Code &code = kernel_.codeForBlocks(variant, grid.threads);
      kernel_.checkPrivateMemory(code.privateBytes,
                                 kernel_.resources_.configuration.limits.privateBytes);
      kernel_.allowSharedMemory(code, dynamicSharedBytes);
      (grid.threads == plan.localSize() ? function : edgeFunctions[grid.threads]) = code.function;
    };
    plan.forEachGrid(std::ref(chooseCode));
    isSettled_ = true;
  }

  const Variant variant;
  std::shared_ptr<Code> awaited; ///< The code of its full blocks, if a job is to generate that.

private:
  const Kernel &kernel_;
  bool isSettled_ = false;
};

std::unique_ptr<driver::PreparedLaunch> Kernel::prepare(const driver::Launch &launch) {
  checkPrivateMemory(info_.privateBytes, maxPrivateBytes);
  auto prepared = std::make_unique<Prepared>(*this, launch);
  Variant variant = prepared->variant;
  if (prepared->plan.localSize() == info_.requiredGroupSize)
    variant.localSize = narrow(*info_.requiredGroupSize);
  std::shared_ptr<Code> code = entryFor(variant);
  if (code->hasSucceeded() || !launch.mayDeferCode || !isSureToRun(*prepared)) {
    prepared->awaitCode();
  } else {
    if (!code->isOffered.exchange(true)) resources_.host.jobs().offer(code, Jobs::Urgency::Awaited);
    prepared->awaited = std::move(code);
  }
  return prepared;
}

/// Otherwise the code decides whether the call must refuse the launch.
bool Kernel::isSureToRun(const Prepared &launch) const {
  const Limits &limits = resources_.configuration.limits;
  const Size3 &threads = launch.plan.localSize();
  return (info_.requiredGroupSize ||
          threads[0] * threads[1] * threads[2] <= alwaysFittingThreads) &&
         launch.dynamicSharedBytes + info_.localBytes <= limits.sharedBytes &&
         info_.privateBytes <= limits.privateBytes / 2;
}

Variant Kernel::withFewOverlapPatterns(Variant variant) const {
  if (variant.overlaps.empty()) return variant;
  const auto hasOtherPattern = [&](const std::shared_ptr<Code> &code) {
    return !code->variant.overlaps.empty() && code->variant.overlaps != variant.overlaps;
  };
  const std::lock_guard lock(mutex_);
  if (size_t(std::ranges::count_if(codes_, hasOtherPattern)) >= maxOverlapPatterns &&
      !std::ranges::count(codes_, variant, &Code::variant)) {
    variant.overlaps.clear();
    variant.distinctBuffers = false;
  }
  return variant;
}

Code &Kernel::codeForBlocks(Variant variant, const Size3 &threads) const {
  if (const size_t items = threads[0] * threads[1] * threads[2];
      threads != info_.requiredGroupSize) {
    if (Code &code = codeFor(variant); items <= code.maxThreads) return code;
    if (!info_.requiredGroupSize && items > promisedThreads())
      throw Error(CL_INVALID_WORK_GROUP_SIZE,
                  "the local size has {} work-items, but kernel '{}' takes from 1 to {}", items,
                  info_.name, promisedThreads());
  }
  variant.localSize = narrow(threads);
  return codeFor(variant);
}

std::shared_ptr<Code> Kernel::entryFor(const Variant &variant) const {
  const std::lock_guard lock(mutex_);
  // The card may have been short of memory, so code that has failed is tried again.
  std::erase_if(codes_, [](const std::shared_ptr<Code> &code) { return code->hasFailed(); });
  if (const auto known = std::ranges::find(codes_, variant, &Code::variant); known != codes_.end())
    return *known;
  std::vector<Variant> earlier;
  earlier.reserve(codes_.size());
  for (const std::shared_ptr<Code> &code : codes_) earlier.push_back(code->variant);
  return codes_.emplace_back(std::make_shared<Code>(resources_, module_, info_, variant,
                                                    describeGeneration(info_, variant, earlier)));
}

Code &Kernel::codeFor(const Variant &variant) const {
  const std::shared_ptr<Code> code = entryFor(variant);
  code->finish();
  return *code;
}

void Kernel::allowSharedMemory(Code &code, size_t dynamicBytes) const {
  const Limits &limits = resources_.configuration.limits;
  const size_t bytes = code.staticSharedBytes + dynamicBytes;
  if (bytes > limits.sharedBytes)
    throw Error(CL_OUT_OF_RESOURCES,
                "kernel '{}' needs {} bytes of shared memory, but the card has {}", info_.name,
                bytes, limits.sharedBytes);
  if (bytes <= limits.plainSharedBytes || code.hasLargeSharedMemory) return;
  const Card::Scope scope(resources_.card);
  call::cuFuncSetAttribute(code.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                           limits.sharedBytes - code.staticSharedBytes);
  code.hasLargeSharedMemory = true;
}

Executable::Executable(const DeviceResources &resources,
                       const std::shared_ptr<const Module> &module) {
  for (const KernelInfo &info : module->kernels()) kernels_.emplace_back(resources, module, info);
}

std::string Executable::check() {
  std::string log;
  try {
    for (const Kernel &kernel : kernels_) log += kernel.check();
  } catch (const Error &error) {
    throw Error(CL_BUILD_PROGRAM_FAILURE, "error: {}\n", error.what());
  }
  return log;
}

void queueLaunch(const OpenStream &stream, const driver::PreparedLaunch &launch,
                 std::span<const std::byte> arguments, driver::Address printfBuffer) {
  const auto &prepared = static_cast<const PreparedLaunch &>(launch);
  std::vector<void *> parameters;
  parameters.reserve(prepared.info.arguments.size() + 1);
  for (const ArgumentInfo &argument : prepared.info.arguments) {
    const size_t step = argument.kind == ArgumentKind::Image ? sizeof(uint64_t) : argument.size;
    for (size_t offset = 0; offset < argument.size; offset += step)
      parameters.push_back(const_cast<std::byte *>(&arguments[argument.offset + offset]));
  }
  parameters.push_back(nullptr);

  const auto queueGrid = [&](Grid &grid) {
    grid.values.printfBuffer = printfBuffer;
    parameters.back() = &grid.values;
    const bool isFull = grid.threads == prepared.plan.localSize();
    call::cuLaunchKernel(isFull ? prepared.function : prepared.edgeFunctions.at(grid.threads),
                         grid.blocks[0], grid.blocks[1], grid.blocks[2], grid.threads[0],
                         grid.threads[1], grid.threads[2], prepared.dynamicSharedBytes, stream(),
                         parameters.data(), nullptr);
  };
  prepared.plan.forEachGrid(std::ref(queueGrid));
}

} // namespace weft::cuda
