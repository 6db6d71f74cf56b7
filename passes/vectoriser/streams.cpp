#include "vectoriser/streams.h"

#include "common/primitives.h"
#include "vectoriser/access.h"
#include "vectoriser/linear_address.h"

using namespace llvm;

namespace weft {
namespace {

constexpr unsigned lineBytes = 64, manyStreams = 8, maxStreams = 256;
/// With more arithmetic than this for each byte of a work-item, memory keeps up anyway.
constexpr double maxWorkPerByte = 0.125;

} // namespace

std::optional<unsigned> widthForStreams(const ShapeAnalysis &shapes, const Cost &cost) {
  SmallVector<LinearAddress, 0> streams;
  int64_t bytes = 0, widest = 0;
  for (const Schedule::Node &node : shapes.schedule().nodes()) {
    if (!node.block) continue;
    if (node.loop) return std::nullopt;
    for (Instruction &instruction : *node.block) {
      auto *load = dyn_cast<LoadInst>(&instruction);
      if (!load || load->getPointerAddressSpace() != AddressSpace::Global) continue;
      const Access access = classifyAccess(*load, shapes);
      if (access.pattern != Access::Dense) continue;
      LinearAddress address(load->getPointerOperand());
      const auto isNear = [&](const LinearAddress &other) {
        const int64_t distance = int32_t(address.constant - other.constant);
        return address.movesWith(other) && std::abs(distance) < 4 * int64_t{lineBytes};
      };
      // What is read again, as by a stencil, comes from the cache.
      if (streams.size() == maxStreams || any_of(streams, isNear)) return std::nullopt;
      streams.push_back(std::move(address));
      bytes += access.stride;
      widest = std::max(widest, access.stride);
    }
  }
  if (streams.size() < manyStreams || cost.vectorWork > maxWorkPerByte * double(bytes))
    return std::nullopt;
  return bit_floor(unsigned(std::max<int64_t>(lineBytes / widest, 1)));
}

} // namespace weft
