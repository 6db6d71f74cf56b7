#pragma once

#include "runtime/buffer.h"
#include "runtime/program.h"

namespace weft {

/// The call that has set a pointer argument. Only SVM demands that the pointer lead somewhere.
enum class PointerKind { Svm, Unified, DeviceAddress };

/// A kernel object: one kernel of a program, and the arguments that have been set. As in the
/// specification, one thread at a time may set them.
class Kernel : public Object<_cl_kernel> {
public:
  static constexpr std::string_view noun = "kernel";

  /// The kernel on one device.
  struct Code {
    const Device *device;
    std::shared_ptr<const Module> module;
    std::shared_ptr<driver::Executable> executable;
    const KernelInfo *info;
    driver::Kernel *kernel;
    std::shared_ptr<const Variables> variables;
    std::shared_ptr<verification::ReferenceProgram> reference;
  };

  struct Argument {
    bool isSet = false;
    size_t localBytes = 0;
    Buffer *buffer = nullptr; ///< Valid until `lifetime` expires.
    std::weak_ptr<const void> lifetime;
    const void *pointer = nullptr; ///< In place of a buffer.
    PointerKind pointerKind = PointerKind::Svm;
    bool wasInBlock = false; ///< When it was set, it led to memory from clSVMAlloc.
  };

  Kernel(Program &program, std::string_view name);
  /// A clone, with the same arguments.
  Kernel(const Kernel &other);

  Program &program() const { return *program_; }
  Context &context() const { return program_->context(); }
  const KernelInfo &info() const { return *codes_->front().info; }
  /// The code for `device`, which stays valid on its own, or CL_INVALID_PROGRAM_EXECUTABLE.
  std::shared_ptr<const Code> codeFor(const Device &device) const;

  /// The declaration of an argument, or CL_INVALID_ARG_INDEX.
  const ArgumentInfo &declaration(cl_uint index) const;
  /// As in "argument 2 ('count') of kernel 'sum'".
  std::string describeArgument(size_t index) const;

  /// Whether a pointer is fit for an argument. Code for a CPU takes any alignment.
  bool isAlignedFor(const Device &device, size_t index, const void *pointer) const;
  Error misalignment(cl_int code, size_t index, const void *pointer) const;

  void setValue(cl_uint index, const void *value);
  void setBuffer(cl_uint index, Buffer *buffer);
  void setPointer(cl_uint index, const void *pointer, PointerKind kind);
  void setLocal(cl_uint index, size_t bytes);

  /// The local variables of `info` and the local arguments set so far, without padding.
  size_t localBytes(const KernelInfo &info) const;
  const std::vector<Argument> &arguments() const { return arguments_; }
  /// The argument block, in which the values are filled in and the pointers are null.
  const std::vector<std::byte> &values() const { return values_; }

  /// CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT: into the buffers that it uses besides its arguments.
  std::vector<driver::Address> indirectAddresses;

private:
  Ref<Program> program_;
  std::shared_ptr<const void> attachment_;
  std::shared_ptr<const std::vector<Code>> codes_;
  std::vector<Argument> arguments_;
  std::vector<std::byte> values_;
};

} // namespace weft
