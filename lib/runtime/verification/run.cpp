#include "runtime/verification/run.h"

#include "runtime/platform.h"
#include "runtime/printf_output.h"

#include <cstring>

namespace weft::verification {

Run::Run(const Subject &subject, driver::Path path, Shadow *shadow)
    : subject_(subject), isScalar_(path != driver::Path::Optimised), shadow_(shadow),
      block_(subject.block.begin(), subject.block.end()) {
  const KernelInfo &info = *subject.code.info;
  if (shadow) shadow->relocate(weft::addressOf(block_.data()), block_.size());
  for (const auto &[argument, object, offset] : subject.memory.pointers)
    if (object) {
      const driver::Address address = addressOf(*object) + offset;
      std::memcpy(&block_[info.arguments[argument].offset], &address, sizeof address);
    }

  driver::Launch launch = subject.launch;
  launch.path = path;
  if (subject.memory.variables) launch.variables = addressOf(*subject.memory.variables);
  if (path == driver::Path::Confined) launch.reachable = confinement();
  if (isScalar_ && info.uses.groups && !launch.localSize)
    launch.localSize = subject.code.kernel->suggestLocalSize(launch);
  prepared_ = (isScalar_ ? subject.reference.kernel : *subject.code.kernel).prepare(launch);
}

driver::Address Run::addressOf(const MemoryObject &object) const {
  if (const driver::Address copy = shadow_ ? shadow_->addressOf(object) : 0) return copy;
  return isScalar_ ? object.onHost : object.onDevice;
}

std::vector<driver::Reachable> Run::confinement() const {
  std::map<size_t, driver::Reachable> arguments;
  for (size_t index = 0; const ArgumentInfo &argument : subject_.code.info->arguments) {
    if (argument.kind == ArgumentKind::Buffer || argument.kind == ArgumentKind::Local)
      arguments[index] = {.argument = index, .bytes = subject_.localBytes[index]};
    ++index;
  }
  // The host's own memory stays out of bounds.
  for (const auto &[index, object, offset] : subject_.memory.pointers)
    if (object && arguments.contains(index))
      arguments[index] = {.argument = index, .start = addressOf(*object), .bytes = object->bytes};

  std::vector<driver::Reachable> all(1);
  for (const auto &[index, reachable] : arguments) all.push_back(reachable);
  for (const Shadow::Span &span : shadow_->spans())
    all.push_back({.start = span.start, .bytes = span.bytes});
  return all;
}

uint64_t Run::operator()() {
  const Device &own = *subject_.code.device;
  const Device &device = isScalar_ && !own.properties().sharesHostMemory
                             ? *Platform::instance().referenceDevice()
                             : own;
  const KernelInfo &info = *subject_.code.info;
  const uint64_t hash = shadow_ ? shadow_->refill() : 0;
  const auto printed =
      info.uses.printf ? PrintfOutput::open(device, shadow_ ? nullptr : stdout) : nullptr;
  const auto stream = device.driver().openStream();
  stream->launch(*prepared_, block_, printed ? printed->address() : 0);
  if (device.properties().asynchronous) stream->record(false)->wait();
  if (printed) printed->close(info.name);
  return hash;
}

} // namespace weft::verification
