#pragma once

#include "storage/cache.h"
#include "storage/program_binary.h"
#include "targets/pipeline.h"
#include "weft/driver/compiler.h"

namespace weft {

/// A compiled object, a library, or a binary that has not been built yet. It has no kernels.
class Program : public Module {
public:
  explicit Program(ProgramBinary binary) : binary_(std::move(binary)) {}

  const ProgramBinary &contents() const { return binary_; }

  cl_program_binary_type type() const override { return binary_.type; }
  std::string binary() const override { return binary_.encode(); }
  std::span<const KernelInfo> kernels() const override { return {}; }
  std::string generate(const KernelInfo &, const Variant &) const override;
  std::string print(const KernelInfo &, const Variant &, std::string_view) const override;
  std::string trace(const KernelInfo &, const Variant &, const Tracing &) const override;
  KernelEffects effects(const KernelInfo &, bool) const override;
  /// What the settings add to the build log.
  virtual std::string remarks() const { return {}; }

private:
  ProgramBinary binary_;
};

/// A whole program, linked with its built-ins, from which kernels are generated one at a time.
class Executable final : public Program {
public:
  /// `linked` is `binary` with its built-ins, and `linkedBitcode` is `linked`, written out.
  Executable(ProgramBinary binary, const llvm::Module &linked, std::string linkedBitcode,
             BackEnd backEnd, Cache cache, const CompilerSettings &settings);

  std::span<const KernelInfo> kernels() const override { return kernels_; }
  const VariableBlock *variables() const override {
    return variables_.bytes ? &variables_ : nullptr;
  }
  std::string generate(const KernelInfo &kernel, const Variant &variant) const override;
  std::string print(const KernelInfo &kernel, const Variant &variant,
                    std::string_view stage) const override;
  std::string trace(const KernelInfo &kernel, const Variant &variant,
                    const Tracing &tracing) const override;
  bool isCached(const KernelInfo &kernel, const Variant &variant) const override;
  std::string explain(const KernelInfo &kernel, const Variant &variant) const override;
  KernelEffects effects(const KernelInfo &kernel, bool acrossDevices) const override;
  std::string remarks() const override;

private:
  std::string runPipeline(const KernelInfo &kernel, const Variant &variant,
                          const PipelineJob &job) const;

  std::string bitcode_, fingerprint_;
  std::vector<KernelInfo> kernels_;
  VariableBlock variables_;
  BackEnd backEnd_;
  Cache cache_;
  CompilerSettings settings_;
};

} // namespace weft
