#include "runtime/variables.h"

#include "runtime/printf_output.h"
#include "weft/support/threads.h"

#include <cstring>
#include <future>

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

void construct(const Device &device, const Module &module, driver::Executable &executable,
               const Variables *variables) {
  const size_t index = module.listedKernels().size();
  if (index == module.kernels().size()) return;
  const auto prepared = executable.kernel(index).prepare(
      {.localSize = Size3{1, 1, 1}, .variables = variables ? variables->address() : 0});
  const auto launch = std::make_shared<std::packaged_task<void()>>([&] {
    const auto output =
        module.kernels()[index].uses.printf ? PrintfOutput::open(device, stdout) : nullptr;
    const auto stream = device.driver().openStream();
    stream->launch(*prepared, {}, output ? output->address() : 0);
    if (device.properties().asynchronous) stream->record(false)->wait();
    if (output) output->close("a constructor");
  });
  std::future<void> end = launch->get_future();
  // The application's thread may lack the stack that a kernel needs.
  if (!startThread("weft-construct", [launch] { (*launch)(); }))
    throw Error(CL_OUT_OF_RESOURCES, "the system has refused a thread for the constructors");
  end.get();
}

} // namespace weft
