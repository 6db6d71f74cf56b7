// Modules, their kernels, and launches.

#include "cuda_stand_in/api/driver.h"
#include "cuda_stand_in/api/ledger.h"
#include "cuda_stand_in/ptx/grid.h"

#include <fmt/ranges.h>

#include <cstdio>
#include <cstring>

namespace weft::standin {
namespace {

enum JitOption : int { ErrorLog = 5, ErrorLogSize = 6, LineInfo = 13 };
enum FunctionAttribute : int {
  MaxThreads = 0,
  SharedSize = 1,
  LocalSize = 3,
  Registers = 4,
  MaxDynamicShared = 8
};

/// The assembler fits a kernel's registers to the block that it declares.
std::uint64_t maxThreads(const Function &kernel) {
  if (kernel.requiredBlock) return volume(*kernel.requiredBlock);
  return kernel.maxThreads.value_or(currentCard().limits.kernelThreads);
}

void checkShape(const Launch &launch, const Kernel &kernel) {
  const CardLimits &limits = currentCard().limits;
  const auto &[grid, block] = std::tie(launch.grid, launch.block);
  if (volume(grid) == 0 || grid[0] > limits.gridX || grid[1] > limits.gridY ||
      grid[2] > limits.gridZ)
    throw Failure(InvalidValue, "the card has no grid of {}", fmt::join(grid, " x "));
  if (volume(block) == 0 || block[0] > maxBlockThreads || block[1] > maxBlockThreads ||
      block[2] > maxBlockDepth || volume(block) > maxBlockThreads)
    throw Failure(InvalidValue, "the card has no block of {}", fmt::join(block, " x "));
  require(launch.kernel->requiredBlock.value_or(block) == block, "the block differs from .reqntid");
  require(volume(block) <= launch.kernel->maxThreads.value_or(maxBlockThreads),
          "the block is larger than .maxntid");
  if (volume(block) > maxThreads(*launch.kernel))
    throw Failure(LaunchOutOfResources, "the block has more threads than the kernel allows");
  require(launch.kernel->localBytes <= localLimit, "the kernel has too much local memory");
  if (launch.kernel->localBytes * limits.multiprocessors * multiprocessorThreads > limits.memory)
    throw Failure(OutOfMemory, "there is no room for the local memory of all resident threads");
  if (launch.dynamicSharedBytes > kernel.maxDynamicSharedBytes)
    throw Failure(InvalidValue, "{} bytes of dynamic shared memory are more than the kernel's {}",
                  launch.dynamicSharedBytes, kernel.maxDynamicSharedBytes);
}

std::vector<std::byte> packParameters(const Function &kernel, void **parameters, void **extra) {
  require(!parameters || !extra, "both kernelParams and extra are given");
  std::vector<std::byte> bytes(kernel.parameterBytes, std::byte(garbageByte));
  if (!extra) {
    for (const Parameter &parameter : kernel.parameters) {
      require(parameters && *parameters, "a parameter is missing");
      std::memcpy(&bytes[parameter.offset], *parameters++, parameter.size);
    }
    return bytes;
  }
  std::array<void *, 3> values{}; // By CU_LAUNCH_PARAM_*: the end, the buffer and its size.
  for (; *extra; extra += 2) {
    const auto key = reinterpret_cast<std::uintptr_t>(*extra);
    require(key < values.size(), "unknown key in extra");
    values[key] = extra[1];
  }
  require(values[1] && values[2] && *static_cast<std::size_t *>(values[2]) == bytes.size(),
          "the buffer in extra does not have the size of the kernel's parameters");
  std::copy_n(static_cast<const std::byte *>(values[1]), bytes.size(), bytes.begin());
  return bytes;
}

/// Checks what `.ptr` promises, and finds the allocations that those parameters point into.
std::vector<std::shared_ptr<Region>> pointees(const Launch &launch) {
  std::vector<std::shared_ptr<Region>> regions;
  for (const Parameter &parameter : launch.kernel->parameters) {
    if (!parameter.pointeeAlignment || parameter.size != sizeof(Address)) continue;
    Address address = 0;
    std::memcpy(&address, &launch.parameters[parameter.offset], sizeof address);
    if (address % *parameter.pointeeAlignment != 0)
      throw Failure(InvalidValue, "{:#x} breaks its parameter's .ptr .align {}", address,
                    *parameter.pointeeAlignment);
    regions.push_back(currentCard().memory.find(address));
  }
  return regions;
}

} // namespace

Result api::cuModuleLoadDataEx(Handle *module, const void *image, unsigned optionCount,
                               int *options, void **values) {
  require(module && image && (optionCount == 0 || (options && values)), "a pointer is null");
  char *log = nullptr;
  void *noSize = nullptr, **logSize = &noSize;
  for (unsigned index = 0; index < optionCount; ++index) {
    if (options[index] == LineInfo) continue;
    require(options[index] == ErrorLog || options[index] == ErrorLogSize, "unknown option");
    if (options[index] == ErrorLog)
      log = static_cast<char *>(values[index]);
    else
      logSize = &values[index];
  }
  const auto writeLog = [&](const char *text) {
    const auto room = unsigned(reinterpret_cast<std::uintptr_t>(*logSize));
    if (!log || room == 0) return;
    std::snprintf(log, room, "%s", text);
    *logSize = reinterpret_cast<void *>(std::strlen(log));
  };
  Card &card = currentCard();
  driver.lastPtx = static_cast<const char *>(image);
  try {
    *module =
        add<Module>(card.modules, loadModule(static_cast<const char *>(image),
                                             {newestPtx(), card.limits.architecture}, card.memory));
  } catch (const Failure &failure) {
    writeLog(failure.what());
    throw;
  }
  writeLog("");
  return Success;
}

Result api::cuModuleUnload(Handle module) {
  if (lookUp(&Objects::modules, module).use_count() > 1)
    reportViolation("cuModuleUnload: a queued kernel still uses the module");
  awaitCard(currentCard());
  currentCard().modules.erase(module);
  std::erase_if(currentCard().kernels,
                [&](const auto &entry) { return entry.second->module == module; });
  return Success;
}

Result api::cuModuleGetFunction(Handle *function, Handle module, const char *name) {
  require(function && name, "a pointer is null");
  const auto &functions = lookUp(&Objects::modules, module)->functions;
  const auto found = functions.find(name);
  if (found == functions.end() || !found->second.isKernel) return NotFound;
  const Function &kernel = found->second;
  for (const auto &[handle, known] : currentCard().kernels) {
    if (known->function != &kernel) continue;
    *function = handle;
    return Success;
  }
  *function = add(currentCard().kernels,
                  std::make_shared<Kernel>(
                      Kernel{module, &kernel, plainSharedBytes - kernel.staticSharedBytes}));
  return Success;
}

Result api::cuModuleGetGlobal(Address *address, std::size_t *bytes, Handle module,
                              const char *name) {
  require(name, "the name is null");
  const auto &variables = lookUp(&Objects::modules, module)->variables;
  const auto found = variables.find(name);
  if (found == variables.end()) return NotFound;
  if (address) *address = found->second->address;
  if (bytes) *bytes = found->second->size;
  return Success;
}

Result api::cuFuncGetAttribute(int *value, int attribute, Handle function) {
  const Kernel &kernel = *lookUp(&Objects::kernels, function);
  switch (attribute) {
  case MaxThreads: pointee(value) = maxThreads(*kernel.function); break;
  case SharedSize: pointee(value) = kernel.function->staticSharedBytes; break;
  case LocalSize: pointee(value) = kernel.function->localBytes; break;
  case Registers:
    pointee(value) = std::min<std::uint64_t>(255, 65536 / maxThreads(*kernel.function));
    break;
  case MaxDynamicShared: pointee(value) = kernel.maxDynamicSharedBytes; break;
  default: throw Failure(InvalidValue, "unknown attribute {}", attribute);
  }
  return Success;
}

Result api::cuFuncSetAttribute(Handle function, int attribute, int value) {
  Kernel &kernel = *lookUp(&Objects::kernels, function);
  require(attribute == MaxDynamicShared, "the attribute cannot be set");
  require(value >= 0 &&
              value + kernel.function->staticSharedBytes <= currentCard().limits.sharedOptIn,
          "the card has less shared memory");
  kernel.maxDynamicSharedBytes = value;
  return Success;
}

Result api::cuLaunchKernel(Handle function, unsigned gridX, unsigned gridY, unsigned gridZ,
                           unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                           Handle stream, void **parameters, void **extra) {
  const Kernel &kernel = *lookUp(&Objects::kernels, function);
  const Launch launch{lookUp(&Objects::modules, kernel.module),
                      kernel.function,
                      {gridX, gridY, gridZ},
                      {blockX, blockY, blockZ},
                      sharedBytes,
                      packParameters(*kernel.function, parameters, extra)};
  checkShape(launch, kernel);
  enqueue(stream, [launch, inUse = pointees(launch), injected = countLaunch(),
                   &memory = currentCard().memory] {
    if (injected) throw InjectedFailure{Result(injected)};
    try {
      runGrid(launch, memory);
    } catch (const Failure &failure) {
      throw Failure(failure.result, "kernel {}: {}", launch.kernel->name, failure.what());
    }
  });
  return Success;
}

} // namespace weft::standin
