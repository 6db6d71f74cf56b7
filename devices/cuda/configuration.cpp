#include "configuration.h"

#include "weft/abi/ptx.h"
#include "weft/driver/targets.h"

#include <CL/cl_ext.h>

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

/// Programs also ask NVIDIA's OpenCL for these, which are in no header.
constexpr cl_device_info asyncEngineCountQuery = 0x4007, pciBusQuery = 0x4008,
                         pciSlotQuery = 0x4009, pciDomainQuery = 0x400A;

void answerExtensions(const Card &card, driver::Properties &device) {
  constexpr std::pair<cl_device_info, CUdevice_attribute> attributes[] = {
      {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
      {CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
      {CL_DEVICE_REGISTERS_PER_BLOCK_NV, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK},
      {CL_DEVICE_WARP_SIZE_NV, CU_DEVICE_ATTRIBUTE_WARP_SIZE},
      {CL_DEVICE_GPU_OVERLAP_NV, CU_DEVICE_ATTRIBUTE_GPU_OVERLAP},
      {CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT},
      {CL_DEVICE_INTEGRATED_MEMORY_NV, CU_DEVICE_ATTRIBUTE_INTEGRATED},
      {asyncEngineCountQuery, CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT},
      {pciBusQuery, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID},
      {pciDomainQuery, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID}};
  for (const auto &[query, attribute] : attributes)
    device.answers[query] = {cl_uint(card.attribute(attribute))};
  // A card is function 0 of its PCI device, and a slot has the function in its lowest 3 bits.
  const cl_uint pciDevice = card.attribute(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID);
  device.answers[pciSlotQuery] = {pciDevice << 3};
  device.answers[CL_DEVICE_PCI_BUS_INFO_KHR] = {device.answers[pciDomainQuery][0],
                                                device.answers[pciBusQuery][0], pciDevice, 0};
}

/// CUDA reserves a kernel's private memory for every thread that can be resident, and keeps it.
size_t privateLimit(const Card &card, size_t cardBytes) {
  const size_t threads = card.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) *
                         card.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  return std::min(cardBytes / 2 / threads, maxPrivateBytes) / 1024 * 1024;
}

const char *ptxVersionOfDriver() {
  constexpr std::pair<int, const char *> releases[] = {
      {13000, "9.0"}, {12090, "8.8"}, {12080, "8.7"}, {12050, "8.5"}, {12030, "8.3"}};
  int driver = 0;
  call::cuDriverGetVersion(&driver);
  for (const auto &[cuda, ptx] : releases)
    if (driver >= cuda) return ptx;
  return "8.0";
}

Limits limitsOf(const Card &card, size_t cardBytes) {
  return {.grid = {card.attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
                   card.attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                   card.attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
          .pitch = card.attribute(CU_DEVICE_ATTRIBUTE_MAX_PITCH),
          .plainSharedBytes = card.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
          .sharedBytes = card.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
          .privateBytes = privateLimit(card, cardBytes)};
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
  device.vendor = "NVIDIA Corporation";
  device.vendorId = 0x10DE;
  answerExtensions(card, device);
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
  // The rest is for CUDA's own context, code and stacks.
  device.maxAllocationBytes = bytes - std::min(bytes / 8, size_t{2} << 30);
  device.cacheBytes = card.attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  device.cacheLineBytes = 128;
  device.errorCorrection = card.attribute(CU_DEVICE_ATTRIBUTE_ECC_ENABLED);
  device.maxArgumentBytes = ptx::maxArgumentBytes;

  const Limits limits = limitsOf(card, bytes);
  // The rest is for the gaps at address 0 and in front of a kernel's `local` arguments.
  device.localBytes = limits.sharedBytes - 2 * maxAlignment;
  device.dedicatedLocalMemory = true;
  return {device, limits, card.attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) != 0,
          card.attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) != 0, ptxVersionOfDriver()};
}

} // namespace weft::cuda
