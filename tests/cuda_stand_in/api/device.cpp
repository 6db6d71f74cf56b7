// Initialisation, devices and contexts.

#include "cuda_stand_in/api/driver.h"
#include "cuda_stand_in/control.h"

#include <algorithm>
#include <cstdio>
#include <utility>

namespace weft::standin {
namespace {

/// Has no destructor, since exit handlers may still call the API.
struct ThreadState {
  std::array<Handle, 64> contexts;
  std::size_t depth;
  int captureMode;
};
thread_local ThreadState thisThread;

Card &cardOf(int device) {
  if (device < 0 || std::size_t(device) >= driver.cards.size())
    throw Failure(InvalidDevice, "there is no device {}", device);
  return driver.cards[device];
}

Card &cardWithContext(Handle context) {
  const auto found = std::ranges::find(driver.cards, context, &Card::context);
  if (found == driver.cards.end()) throw Failure(InvalidContext, "{:#x} is no context", context);
  return *found;
}

void reset(Card &card) {
  driver.changed.wait(driver.mutex, [&] { return card.scheduler.idle(); });
  static_cast<Objects &>(card) = {};
  card.scheduler.stickyError = Success;
}

std::uint64_t attributeOf(const CardLimits &card, int device, int attribute) {
  const std::pair<int, std::uint64_t> values[] = {
      {1, maxBlockThreads},               // MAX_THREADS_PER_BLOCK
      {2, maxBlockThreads},               // MAX_BLOCK_DIM_X
      {3, maxBlockThreads},               // MAX_BLOCK_DIM_Y
      {4, maxBlockDepth},                 // MAX_BLOCK_DIM_Z
      {5, card.gridX},                    // MAX_GRID_DIM_X
      {6, card.gridY},                    // MAX_GRID_DIM_Y
      {7, card.gridZ},                    // MAX_GRID_DIM_Z
      {8, plainSharedBytes},              // MAX_SHARED_MEMORY_PER_BLOCK
      {9, 64 * 1024},                     // TOTAL_CONSTANT_MEMORY
      {10, 32},                           // WARP_SIZE
      {11, card.pitch},                   // MAX_PITCH
      {12, 65536},                        // MAX_REGISTERS_PER_BLOCK
      {13, 1'000'000},                    // CLOCK_RATE
      {15, 1},                            // GPU_OVERLAP
      {16, card.multiprocessors},         // MULTIPROCESSOR_COUNT
      {17, 0},                            // KERNEL_EXEC_TIMEOUT
      {18, 0},                            // INTEGRATED
      {19, 1},                            // CAN_MAP_HOST_MEMORY
      {20, 0},                            // COMPUTE_MODE
      {32, 0},                            // ECC_ENABLED
      {33, 0x40 + device},                // PCI_BUS_ID
      {34, 2},                            // PCI_DEVICE_ID
      {38, 4 << 20},                      // L2_CACHE_SIZE
      {39, multiprocessorThreads},        // MAX_THREADS_PER_MULTIPROCESSOR
      {40, 2},                            // ASYNC_ENGINE_COUNT
      {41, 1},                            // UNIFIED_ADDRESSING
      {50, 1},                            // PCI_DOMAIN_ID
      {75, card.architecture / 10},       // COMPUTE_CAPABILITY_MAJOR
      {76, card.architecture % 10},       // COMPUTE_CAPABILITY_MINOR
      {89, card.concurrentManagedAccess}, // CONCURRENT_MANAGED_ACCESS
      {97, card.sharedOptIn},             // MAX_SHARED_MEMORY_PER_BLOCK_OPTIN
      {115, card.memoryPools},            // MEMORY_POOLS_SUPPORTED
  };
  for (const auto &[number, value] : values)
    if (number == attribute) return value;
  throw Failure(InvalidValue, "unknown attribute {}", attribute);
}

} // namespace

Driver &driver = *new Driver;

Card &currentCard() {
  if (thisThread.depth == 0) throw Failure(InvalidContext, "no context is current");
  Card &card = cardWithContext(thisThread.contexts[thisThread.depth - 1]);
  if (card.retained == 0) throw Failure(ContextIsDestroyed, "the context has been released");
  return card;
}

Resources resources() {
  const std::lock_guard lock(driver.mutex);
  Resources total;
  for (const auto &[address, region] : driver.registered) total.pinnedBytes += region->size;
  for (const Card &card : driver.cards) {
    total.contexts += card.retained > 0;
    total.allocations += card.allocations.size();
    for (const auto &[address, region] : card.allocations) total.allocatedBytes += region->size;
    total.pinnedAllocations += card.pinned.size();
    for (const auto &[address, region] : card.pinned) total.pinnedBytes += region->size;
    total.modules += card.modules.size();
    total.streams += card.streams.size();
    total.events += card.events.size();
  }
  return total;
}

Result api::cuInit(unsigned flags) {
  require(flags == 0, "the flags must be 0");
  if (!driver.cards.empty()) return Success;
  for (const CardLimits &limits : configuredCards())
    driver.cards.emplace_back(limits, ++driver.lastHandle);
  if (driver.cards.empty()) return NoDevice;
  driver.pinnedMemory.emplace(Pool::Kind::Pinned, driver.cards[0].limits.pinnedMemory);
  return Success;
}

Result api::cuDriverGetVersion(int *version) {
  pointee(version) = driverVersion();
  return Success;
}

Result api::cuDeviceGetCount(int *count) {
  pointee(count) = driver.cards.size();
  return Success;
}

Result api::cuDeviceGet(int *device, int ordinal) {
  cardOf(ordinal);
  pointee(device) = ordinal;
  return Success;
}

Result api::cuDeviceGetName(char *name, int length, int device) {
  require(name && length > 0, "there is no room for the name");
  std::snprintf(name, length, "Stand-in sm_%u", cardOf(device).limits.architecture);
  return Success;
}

Result api::cuDeviceGetUuid(char *uuid, int device) {
  cardOf(device);
  std::snprintf(&pointee(uuid), 16, "stand-in card %c", '0' + device);
  return Success;
}

Result api::cuDeviceGetAttribute(int *value, int attribute, int device) {
  pointee(value) = attributeOf(cardOf(device).limits, device, attribute);
  return Success;
}

Result api::cuDeviceTotalMem(std::size_t *bytes, int device) {
  pointee(bytes) = cardOf(device).limits.memory;
  return Success;
}

Result api::cuDevicePrimaryCtxRetain(Handle *context, int device) {
  pointee(context) = cardOf(device).context;
  ++cardOf(device).retained;
  return Success;
}

Result api::cuDevicePrimaryCtxRelease(int device) {
  Card &card = cardOf(device);
  if (card.retained == 0) throw Failure(InvalidContext, "the context is not retained");
  if (--card.retained == 0) reset(card);
  return Success;
}

Result api::cuDevicePrimaryCtxReset(int device) {
  reset(cardOf(device));
  return Success;
}

Result api::cuCtxPushCurrent(Handle context) {
  cardWithContext(context);
  require(thisThread.depth < thisThread.contexts.size(), "contexts are pushed and never popped");
  thisThread.contexts[thisThread.depth++] = context;
  return Success;
}

Result api::cuCtxPopCurrent(Handle *context) {
  if (thisThread.depth == 0) throw Failure(InvalidContext, "no context is current");
  --thisThread.depth;
  if (context) *context = thisThread.contexts[thisThread.depth];
  return Success;
}

Result api::cuCtxSetCurrent(Handle context) {
  if (context) cardWithContext(context);
  if (thisThread.depth > 0) --thisThread.depth;
  return context ? cuCtxPushCurrent(context) : Success;
}

Result api::cuCtxGetCurrent(Handle *context) {
  pointee(context) = thisThread.depth ? thisThread.contexts[thisThread.depth - 1] : 0;
  return Success;
}

Result api::cuThreadExchangeStreamCaptureMode(int *mode) {
  require(pointee(mode) >= 0 && *mode <= 2, "unknown mode");
  std::swap(*mode, thisThread.captureMode);
  return Success;
}

} // namespace weft::standin
