#include "runtime/kernel.h"

#include <fmt/ranges.h>

#include <cstring>

namespace weft {
namespace {

bool sameSignature(const KernelInfo &a, const KernelInfo &b) {
  return std::ranges::equal(a.arguments, b.arguments, [](const auto &x, const auto &y) {
    return x.kind == y.kind && x.typeName == y.typeName && x.offset == y.offset && x.size == y.size;
  });
}

Error unknownKernel(const Module &module, std::string_view name) {
  std::vector<std::string_view> names;
  for (const KernelInfo &kernel : module.listedKernels()) names.push_back(kernel.name);
  if (constexpr size_t shown = 10; names.size() > shown) {
    names.resize(shown);
    names.emplace_back("...");
  }
  return {CL_INVALID_KERNEL_NAME, "the program has no kernel '{}'; its kernels are [{}]", name,
          fmt::join(names, ", ")};
}

} // namespace

Kernel::Kernel(Program &program, std::string_view name)
    : program_(program), attachment_(program.attachment()) {
  std::vector<Code> codes;
  const Device *lacking = nullptr;
  for (const Device *device : program.devices()) {
    const Program::Build build = program.buildOf(*device);
    if (!build.executable) continue;
    const auto kernels = build.module->listedKernels();
    const auto info = std::ranges::find(kernels, name, &KernelInfo::name);
    if (info == kernels.end() || (!codes.empty() && !sameSignature(*info, *codes.front().info)))
      lacking = device;
    else
      codes.push_back({device, build.module, build.executable, &*info,
                       &build.executable->kernel(info - kernels.begin()), build.variables,
                       build.reference});
  }
  if (codes.empty()) throw unknownKernel(*program.executableModule(), name);
  if (lacking)
    throw Error(CL_INVALID_KERNEL_DEFINITION, "kernel '{}' differs between devices {} and {}", name,
                codes.front().device->selector(), lacking->selector());

  codes_ = std::make_shared<const std::vector<Code>>(std::move(codes));
  arguments_.resize(info().arguments.size());
  values_.resize(info().argumentBytes);
}

Kernel::Kernel(const Kernel &other)
    : Object(), indirectAddresses(other.indirectAddresses), program_(other.program_),
      attachment_(other.attachment_), codes_(other.codes_), arguments_(other.arguments_),
      values_(other.values_) {}

std::shared_ptr<const Kernel::Code> Kernel::codeFor(const Device &device) const {
  for (const Code &code : *codes_)
    if (code.device == &device) return {codes_, &code};
  throw Error(CL_INVALID_PROGRAM_EXECUTABLE, "kernel '{}' has not been built for device {}",
              info().name, device.selector());
}

const ArgumentInfo &Kernel::declaration(cl_uint index) const {
  if (index < arguments_.size()) return info().arguments[index];
  throw Error(CL_INVALID_ARG_INDEX, "there is no argument {}: kernel '{}' has {}", index,
              info().name, arguments_.size());
}

std::string Kernel::describeArgument(size_t index) const {
  return fmt::format("argument {} ('{}') of kernel '{}'", index, info().arguments[index].name,
                     info().name);
}

bool Kernel::isAlignedFor(const Device &device, size_t index, const void *pointer) const {
  return device.properties().toleratesMisalignment ||
         addressOf(pointer) % info().arguments[index].pointeeAlignment == 0;
}

Error Kernel::misalignment(cl_int code, size_t index, const void *pointer) const {
  return {code, "on a card, {} must be aligned to {} bytes, but is {}", describeArgument(index),
          info().arguments[index].pointeeAlignment, pointer};
}

size_t Kernel::localBytes(const KernelInfo &info) const {
  size_t bytes = info.localBytes;
  for (const Argument &argument : arguments_)
    if (__builtin_add_overflow(bytes, argument.localBytes, &bytes)) return SIZE_MAX;
  return bytes;
}

void Kernel::setValue(cl_uint index, const void *value) {
  const ArgumentInfo &slot = info().arguments[index];
  std::memcpy(values_.data() + slot.offset, value, slot.size);
  arguments_[index].isSet = true;
}

void Kernel::setBuffer(cl_uint index, Buffer *buffer) {
  arguments_[index] = {.isSet = true, .buffer = buffer};
  if (buffer) arguments_[index].lifetime = buffer->lifetime();
}

void Kernel::setPointer(cl_uint index, const void *pointer, PointerKind kind) {
  arguments_[index] = {.isSet = true,
                       .pointer = pointer,
                       .pointerKind = kind,
                       .wasInBlock = kind == PointerKind::Svm &&
                                     context().sharedMemory().find(pointer) != nullptr};
}

void Kernel::setLocal(cl_uint index, size_t bytes) {
  arguments_[index] = {.isSet = true, .localBytes = bytes};
}

} // namespace weft
