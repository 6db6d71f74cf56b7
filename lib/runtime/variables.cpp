#include "runtime/variables.h"

#include <cstring>

namespace weft {
namespace {

size_t roundUp(size_t value, size_t step) { return (value + step - 1) / step * step; }

std::string contentsAt(const VariableBlock &block, driver::Address address) {
  std::string contents = block.contents;
  for (const size_t offset : block.pointers) {
    driver::Address pointer = 0;
    std::memcpy(&pointer, &contents[offset], sizeof pointer);
    pointer += address;
    std::memcpy(&contents[offset], &pointer, sizeof pointer);
  }
  return contents;
}

} // namespace

Variables::Variables(const Device &device, const VariableBlock &block) {
  const size_t slack = std::max(block.alignment, maxAlignment) - maxAlignment;
  const size_t bytes = roundUp(block.bytes, maxAlignment);
  memory_ = device.driver().allocate(bytes + slack, driver::Placement::Device, driver::weftItself);
  address_ = roundUp(memory_->address(), block.alignment);

  const std::string contents = contentsAt(block, address_);
  const auto stream = device.driver().openStream();
  stream->fill(address_, bytes, std::array<std::byte, 4>{});
  if (device.properties().asynchronous) stream->record(false)->wait();
  if (!contents.empty()) device.upload(address_, contents.data(), contents.size());
}

} // namespace weft
