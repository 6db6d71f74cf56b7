#include "back_end.h"

#include "cpu_pipeline.h"
#include "ptx_pipeline.h"

namespace weft {
namespace {

class CpuBackEnd final : public BackEnd {
public:
  explicit CpuBackEnd(const Target &target) : target_(CpuTarget::from(target)) {}

  TargetKind kind() const override { return TargetKind::Cpu; }
  bool hasFma() const override { return target_.hasFma; }
  std::string identity() const override { return target_.identity(); }
  std::vector<Stage> stages() const override { return cpuStages(); }
  std::string run(llvm::Module &module, const KernelInfo &kernel, const Variant &variant,
                  std::string_view lastStage) const override {
    return runCpuPipeline(module, kernel, variant, target_, lastStage);
  }

private:
  CpuTarget target_;
};

class PtxBackEnd final : public BackEnd {
public:
  explicit PtxBackEnd(const Target &target) : target_(PtxTarget::from(target)) {}

  TargetKind kind() const override { return TargetKind::Ptx; }
  bool hasFma() const override { return true; }
  std::string identity() const override { return target_.name(); }
  std::vector<Stage> stages() const override { return ptxStages(); }
  std::string run(llvm::Module &module, const KernelInfo &kernel, const Variant &variant,
                  std::string_view lastStage) const override {
    return runPtxPipeline(module, kernel, variant, target_, lastStage);
  }

private:
  PtxTarget target_;
};

} // namespace

std::shared_ptr<const BackEnd> makeBackEnd(const Target &target) {
  if (target.kind == TargetKind::Ptx) return std::make_shared<PtxBackEnd>(target);
  return std::make_shared<CpuBackEnd>(target);
}

} // namespace weft
