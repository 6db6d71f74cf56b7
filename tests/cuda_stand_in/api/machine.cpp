#include "cuda_stand_in/api/machine.h"

#include "cuda_stand_in/failure.h"

#include <charconv>
#include <cstdlib>
#include <map>
#include <sstream>

namespace weft::standin {
namespace {

std::vector<std::string> listIn(const char *variable, const char *otherwise) {
  const char *value = std::getenv(variable);
  std::istringstream text(value ? value : otherwise);
  std::vector<std::string> items;
  for (std::string item; std::getline(text, item, ',');) items.push_back(item);
  return items;
}

std::uint64_t number(std::string_view text) {
  std::uint64_t value = 0;
  const char *last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, value);
  if (error != std::errc() || end != last)
    throw Failure(InvalidValue, "'{}' is not a number", text);
  return value;
}

/// The most shared memory of a block, from the CUDA C++ Programming Guide's table.
std::uint64_t sharedOptInKib(unsigned architecture) {
  if (architecture == 80 || architecture == 87) return 163;
  if (architecture >= 90 && architecture < 120) return 227;
  return architecture > 80 ? 99 : 64;
}

void applyLimits(CardLimits &card) {
  const std::map<std::string, std::uint64_t *> limits{
      {"memory", &card.memory},
      {"pinned_memory", &card.pinnedMemory},
      {"grid_x", &card.gridX},
      {"grid_y", &card.gridY},
      {"grid_z", &card.gridZ},
      {"pitch", &card.pitch},
      {"shared_opt_in", &card.sharedOptIn},
      {"kernel_threads", &card.kernelThreads},
      {"concurrent_managed_access", &card.concurrentManagedAccess},
      {"memory_pools", &card.memoryPools},
      {"multiprocessors", &card.multiprocessors}};
  for (const std::string &item : listIn("CUDA_STAND_IN_LIMITS", "")) {
    const std::size_t equals = item.find('=');
    const auto limit = limits.find(item.substr(0, equals));
    if (limit == limits.end()) throw Failure(InvalidValue, "'{}' is not a limit", item);
    *limit->second = number(item.substr(equals + 1));
  }
}

} // namespace

std::vector<CardLimits> configuredCards() {
  std::vector<CardLimits> cards;
  for (const std::string &name : listIn("CUDA_STAND_IN_CARDS", "sm_90")) {
    if (name == "none") continue;
    if (!name.starts_with("sm_")) throw Failure(InvalidValue, "'{}' is not a card", name);
    const unsigned architecture = number(name.substr(3));
    cards.push_back({architecture, sharedOptInKib(architecture) * 1024});
    applyLimits(cards.back());
  }
  return cards;
}

int driverVersion() {
  static const int version = [] {
    const char *value = std::getenv("CUDA_STAND_IN_DRIVER");
    return value ? number(value) : 13000;
  }();
  return version;
}

unsigned newestPtx() {
  // CUDA 11.0 brought PTX 7.0 and so on in step, except that CUDA 12.6 brought none.
  const int major = driverVersion() / 1000, minor = driverVersion() % 1000 / 10;
  return (major - 4) * 10 + minor - (major == 12 && minor >= 6);
}

} // namespace weft::standin
