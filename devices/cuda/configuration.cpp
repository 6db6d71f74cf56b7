#include "configuration.h"

#include "weft/abi/ptx.h"
#include "weft/driver/targets.h"

#include <bit>

namespace weft::cuda {
namespace {

std::string nameOf(const Card &card) {
  std::array<char, 256> name{};
  call::cuDeviceGetName(name.data(), name.size() - 1, card.device());
  return name.data();
}

std::string architectureOf(const Card &card, const std::string &name) {
  const size_t architecture = 10 * card.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                              card.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  if (architecture < ptx::oldestArchitecture)
    throw Error(CL_DEVICE_NOT_FOUND, "{} is sm_{}, and Weft needs sm_{} or later", name,
                architecture, ptx::oldestArchitecture);
  return fmt::format("sm_{}", architecture);
}

Limits limitsOf(const Card &card) {
  return {.grid = {card.attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
                   card.attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                   card.attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
          .pitch = card.attribute(CU_DEVICE_ATTRIBUTE_MAX_PITCH),
          .plainSharedBytes = card.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
          .sharedBytes = card.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)};
}

} // namespace

Configuration describe(const Card &card) {
  driver::Properties device;
  device.name = nameOf(card);
  device.target = ptxTarget(architectureOf(card, device.name));
  if (card.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == computeModeProhibited)
    throw Error(CL_DEVICE_NOT_FOUND, "the compute mode of {} prohibits its use", device.name);
  if (!card.attribute(CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING))
    throw Error(CL_DEVICE_NOT_FOUND, "{} lacks unified addressing", device.name);

  device.type = CL_DEVICE_TYPE_GPU;
  // On reading "NVIDIA" here, clients use inline PTX or count on warps that run in lock step.
  device.vendor = "Weft";
  device.vendorId = 0x10DE;
  CUuuid uuid{};
  call::cuDeviceGetUuid(&uuid, card.device());
  device.uuid = std::bit_cast<decltype(device.uuid)>(uuid);
  device.asynchronous = true;
  device.svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;

  device.computeUnits = card.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  device.clockMegahertz = card.attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
  device.maxGroupItems = card.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  device.maxGroupSize = {card.attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                         card.attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                         card.attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)};
  device.groupSizeMultiple = card.attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  constexpr cl_device_fp_config ieee =
      CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;
  device.hasByteDotProduct = true;
  device.halfConfig = ieee;
  device.singleConfig = ieee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  device.doubleConfig = ieee | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF;

  size_t bytes = 0;
  call::cuDeviceTotalMem(&bytes, card.device());
  device.globalBytes = bytes;
  device.maxAllocationBytes = bytes / 2;
  device.cacheBytes = card.attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  device.cacheLineBytes = 128;
  device.errorCorrection = card.attribute(CU_DEVICE_ATTRIBUTE_ECC_ENABLED);
  device.maxArgumentBytes = ptx::maxArgumentBytes;

  const Limits limits = limitsOf(card);
  // The rest is for the gaps at address 0 and in front of a kernel's `local` arguments.
  device.localBytes = limits.sharedBytes - 2 * maxAlignment;
  device.dedicatedLocalMemory = true;
  return {device, limits, card.attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) != 0};
}

} // namespace weft::cuda
