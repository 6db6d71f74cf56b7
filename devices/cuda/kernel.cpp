#include "kernel.h"

#include "weft/support/floating_point.h"

#include <algorithm>
#include <map>

namespace weft::cuda {
namespace {

/// Code is made for this many patterns of overlapping arguments. Other launches assume the worst.
constexpr size_t maxOverlapPatterns = 4;

Variant commonestVariant(const KernelInfo &info) {
  return {.localSize = narrow(info.requiredGroupSize.value_or(Size3{})),
          .zeroOffset = true,
          .smallIds = true,
          .distinctBuffers = true};
}

/// Weft's own code needs only the oldest version that has the card. Inline PTX may need any.
void raiseVersion(std::string &ptx, std::string_view version) {
  constexpr std::string_view directive = "\n.version ";
  const size_t start = ptx.find(directive) + directive.size();
  if (ptx.compare(start, version.size(), version) < 0) ptx.replace(start, version.size(), version);
}

struct PreparedLaunch final : driver::PreparedLaunch {
  PreparedLaunch(const KernelInfo &info, const driver::Launch &launch, const Configuration &card)
      : info(info), plan(info, launch, card),
        dynamicSharedBytes(ptx::localArgumentsStart(info) + launch.localArgumentBytes) {}

  const KernelInfo &info;
  LaunchPlan plan;
  size_t dynamicSharedBytes;
  CUfunction function = nullptr;
  std::map<Size3, CUfunction> edgeFunctions; ///< For the sizes of the smaller blocks.
};

size_t attributeOf(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  call::cuFuncGetAttribute(&value, which, function);
  return value;
}

} // namespace

size_t Kernel::maxGroupItems() const {
  // The assembler fits its registers to a required size.
  if (info_.requiredGroupSize) return resources_.configuration.properties.maxGroupItems;
  const std::lock_guard lock(mutex_);
  return promisedThreads();
}

size_t Kernel::promisedThreads() const {
  const auto first =
      std::ranges::find_if(codes_, [](const Code &code) { return !code.variant.localSize[0]; });
  return (first == codes_.end() ? codeFor(commonestVariant(info_)) : *first).maxThreads;
}

std::string Kernel::check() const {
  if (!info_.uses.inlinePtx && !info_.reportsResources) return {};
  const std::lock_guard lock(mutex_);
  const Code &code = codeFor(commonestVariant(info_));
  if (!info_.reportsResources) return {};
  const Card::Scope scope(resources_.card);
  return fmt::format("remark: on {}, kernel '{}' uses {} registers, {} bytes of private memory and "
                     "{} bytes of local memory\n",
                     resources_.configuration.properties.target.architecture, info_.name,
                     attributeOf(code.function, CU_FUNC_ATTRIBUTE_NUM_REGS), code.privateBytes,
                     code.staticSharedBytes);
}

void Kernel::checkPrivateMemory(size_t bytes, size_t limit) const {
  if (bytes > limit)
    throw Error(
        CL_OUT_OF_RESOURCES,
        "kernel '{}' has {} bytes of private memory, but the card can reserve {} for a work-item",
        info_.name, bytes, resources_.configuration.limits.privateBytes);
}

std::unique_ptr<driver::PreparedLaunch> Kernel::prepare(const driver::Launch &launch) {
  checkPrivateMemory(info_.privateBytes, maxPrivateBytes);
  auto prepared = std::make_unique<PreparedLaunch>(info_, launch, resources_.configuration);
  const auto chooseCode = [&](const Grid &grid) {
    Code &code = codeForBlocks(prepared->plan.variant(), grid.threads);
    checkPrivateMemory(code.privateBytes, resources_.configuration.limits.privateBytes);
    allowSharedMemory(code, prepared->dynamicSharedBytes);
    const bool isFull = grid.threads == prepared->plan.localSize();
    (isFull ? prepared->function : prepared->edgeFunctions[grid.threads]) = code.function;
  };
  const std::lock_guard lock(mutex_);
  prepared->plan.forEachGrid(std::ref(chooseCode));
  return prepared;
}

Kernel::Code &Kernel::codeForBlocks(Variant variant, const Size3 &threads) const {
  const auto hasOtherPattern = [&](const Code &code) {
    return !code.variant.overlaps.empty() && code.variant.overlaps != variant.overlaps;
  };
  if (!variant.overlaps.empty() &&
      size_t(std::ranges::count_if(codes_, hasOtherPattern)) >= maxOverlapPatterns &&
      !std::ranges::count(codes_, variant, &Code::variant)) {
    variant.overlaps.clear();
    variant.distinctBuffers = false;
  }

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

Kernel::Code &Kernel::codeFor(const Variant &variant) const {
  for (Code &code : codes_)
    if (code.variant == variant) return code;

  const DefaultFloatingPoint floatingPoint;
  const auto start = driver::Clock::now();
  std::string ptx = module_.generate(info_, variant);
  if (info_.uses.inlinePtx) raiseVersion(ptx, resources_.configuration.ptxVersion);
  const Card::Scope scope(resources_.card);
  Code code{variant, {assemble(ptx), {&resources_.card}}};
  call::cuModuleGetFunction(&code.function, code.module.get(), ptx::entryName(info_).c_str());
  code.maxThreads = attributeOf(code.function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  code.staticSharedBytes = attributeOf(code.function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  code.privateBytes = attributeOf(code.function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  resources_.host.inform(
      fmt::format("code for kernel '{}' on {} took {:.1f} ms", info_.name,
                  resources_.configuration.properties.target.architecture,
                  std::chrono::duration<double, std::milli>(driver::Clock::now() - start).count()));
  return codes_.emplace_back(std::move(code));
}

CUmodule Kernel::assemble(const std::string &ptx) const {
  std::string log(size_t{16} << 10, '\0');
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                     CU_JIT_GENERATE_LINE_INFO};
  std::array<void *, 3> values{log.data(), reinterpret_cast<void *>(log.size() - 1),
                               reinterpret_cast<void *>(uintptr_t{info_.hasLines})};
  CUmodule module = nullptr;
  try {
    call::cuModuleLoadDataEx(&module, ptx.c_str(), options.size(), options.data(), values.data());
  } catch (const Error &error) {
    throw Error(error.code(), "cannot load kernel '{}': {}{}{}", info_.name, error.what(),
                log[0] ? "\n" : "", log.data());
  }
  return module;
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

Executable::Executable(const DeviceResources &resources, std::shared_ptr<const Module> module)
    : module_(std::move(module)) {
  for (const KernelInfo &info : module_->kernels())
    kernels_.emplace_back(resources, *module_, info);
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
