#include "code.h"

#include "weft/abi/ptx.h"
#include "weft/support/floating_point.h"

namespace weft::cuda {
namespace {

/// Weft's own code needs only the oldest version that has the card. Inline PTX may need any.
void raiseVersion(std::string &ptx, std::string_view version) {
  constexpr std::string_view directive = "\n.version ";
  const size_t start = ptx.find(directive) + directive.size();
  if (ptx.compare(start, version.size(), version) < 0) ptx.replace(start, version.size(), version);
}

size_t attributeOf(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  call::cuFuncGetAttribute(&value, which, function);
  return value;
}

} // namespace

void Code::work() {
  const DefaultFloatingPoint floatingPoint;
  const auto start = driver::Clock::now();
  resources_.host.inform(announcement_);
  std::string ptx = module_->generate(info_, variant);
  if (info_.uses.inlinePtx) raiseVersion(ptx, resources_.configuration.ptxVersion);
  const Card::Scope scope(resources_.card);
  loaded_.reset(assemble(ptx));
  call::cuModuleGetFunction(&function, loaded_.get(), ptx::entryName(info_).c_str());
  maxThreads = attributeOf(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  staticSharedBytes = attributeOf(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  privateBytes = attributeOf(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  if (info_.reportsResources) registers = attributeOf(function, CU_FUNC_ATTRIBUTE_NUM_REGS);
  resources_.host.inform(
      fmt::format("code for kernel '{}' on {} took {:.1f} ms", info_.name,
                  resources_.configuration.properties.target.architecture,
                  std::chrono::duration<double, std::milli>(driver::Clock::now() - start).count()));
}

CUmodule Code::assemble(const std::string &ptx) const {
  std::string log(size_t{16} << 10, '\0');
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                     CU_JIT_GENERATE_LINE_INFO};
  std::array<void *, 3> values{log.data(), reinterpret_cast<void *>(log.size() - 1),
                               reinterpret_cast<void *>(uintptr_t{info_.hasLines})};
  CUmodule module = nullptr;
  try {
    call::cuModuleLoadDataEx(&module, ptx.c_str(), options.size(), options.data(), values.data());
  } catch (const Error &error) {
    throw Error(error.code(), "cannot load kernel '{}': {}{}{}", info_.name, error.what(),
                log[0] ? "\n" : "", log.data());
  }
  return module;
}

} // namespace weft::cuda
