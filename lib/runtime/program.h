#pragma once

#include "runtime/context.h"
#include "runtime/variables.h"
#include "runtime/verification/reference.h"

#include <functional>
#include <map>

namespace weft {

class Program : public Object<_cl_program> {
public:
  static constexpr std::string_view noun = "program";

  /// The state of the program on one device.
  struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options, log;
    std::shared_ptr<const Module> module;
    std::shared_ptr<driver::Executable> executable; ///< Null until built or linked as one.
    std::shared_ptr<const Variables> variables;     ///< Null if the executable has none.
    std::shared_ptr<verification::ReferenceProgram> reference; ///< Only under WEFT_VERIFY.
  };
  using Devices = std::vector<Device *>;
  using Binaries = std::map<const Device *, std::shared_ptr<const Module>>;

  Program(Context &context, std::string source);
  Program(Context &context, spirv::Program spirv);
  /// With no binaries, it is a program to be linked.
  Program(Context &context, Devices devices, Binaries binaries);

  Context &context() const { return *context_; }
  const Devices &devices() const { return devices_; }
  const std::optional<std::string> &source() const { return source_; }
  const std::optional<spirv::Program> &spirv() const { return spirv_; }
  /// Sets a specialisation constant of its SPIR-V, for the builds to come.
  void specialise(cl_uint id, uint64_t bits);
  /// One of its devices, or CL_INVALID_DEVICE.
  Device &device(cl_device_id handle) const;
  /// A sub-device that has none of its own has that of its nearest ancestor.
  Build buildOf(const Device &device) const;
  /// The module of some device that has an executable, or CL_INVALID_PROGRAM_EXECUTABLE.
  std::shared_ptr<const Module> executableModule() const;

  /// These throw if they cannot begin. Otherwise they return the first device's failure, if any.
  std::optional<Error> build(const Devices &devices, const std::string &options);
  std::optional<Error> compile(const Devices &devices, const std::string &options,
                               std::span<const SourceFile> headers);
  std::optional<Error> link(const std::string &options, std::span<Program *const> inputs);

  /// Builds a program that was made from executable binaries, unless the application has.
  void buildIfExecutable();
  /// False if the application has built it with options that leave out -cl-kernel-arg-info.
  std::atomic<bool> describesArguments{true};

  /// While a kernel object holds a copy of this, the program cannot be built again.
  std::shared_ptr<const void> attachment() const { return attachment_; }

private:
  spirv::Constants constants() const;
  std::optional<Error> runCompiler(const Devices &devices, const std::string &options,
                                   const std::function<BuildResult(const Device &)> &step);

  Ref<Context> context_;
  Devices devices_;
  std::optional<std::string> source_;
  std::optional<spirv::Program> spirv_;
  Binaries binaries_;
  std::shared_ptr<const void> attachment_ = std::make_shared<char>();

  std::once_flag builtUnasked_;
  mutable std::mutex mutex_;
  std::map<const Device *, Build> builds_;
  spirv::Constants constants_;
};

} // namespace weft
