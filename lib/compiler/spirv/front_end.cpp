#include "spirv/front_end.h"

#include "frontend/front_end.h"
#include "link/checks.h"
#include "spirv/helper_process.h"
#include "spirv/protocol.h"
#include "storage/bitcode.h"
#include "storage/record.h"
#include "weft/support/error.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/FileSystem.h>

using namespace llvm;

namespace weft {
namespace {

/// Changes whenever the helper is rebuilt, which may happen without the compiler.
std::string identify(const std::string &program) {
  sys::fs::file_status status;
  std::ignore = sys::fs::status(program, status);
  return fmt::format("{}@{}", status.getSize(),
                     status.getLastModificationTime().time_since_epoch().count());
}

/// Marks the arithmetic as Clang does under the same options.
void applyMathOptions(llvm::Module &module, const BuildOptions &options) {
  MDNode *divisionError = MDBuilder(module.getContext()).createFPMath(2.5);
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      if (options.relaxedMath && isa<FPMathOperator>(instruction)) instruction.setFast(true);
      if (!options.correctRounding && instruction.getOpcode() == Instruction::FDiv &&
          instruction.getType()->getScalarType()->isFloatTy())
        instruction.setMetadata(LLVMContext::MD_fpmath, divisionError);
    }
}

} // namespace

spirv::Program SpirvFrontEnd::read(StringRef bytes) const {
  if (!spirv::isModule(bytes))
    throw Error(CL_INVALID_VALUE, "the module does not start with SPIR-V's magic number");
  if (bytes.size() > spirv::maxModuleBytes)
    throw Error(CL_INVALID_VALUE, "the SPIR-V module has {} bytes, and the limit is {}",
                bytes.size(), spirv::maxModuleBytes);
  spirv::Program program = translate(bytes, {});
  program.bytes = bytes;
  return program;
}

std::unique_ptr<llvm::Module> SpirvFrontEnd::run(LLVMContext &context,
                                                 const spirv::Program &program,
                                                 const spirv::Constants &constants,
                                                 const BuildOptions &options) const {
  std::optional<spirv::Program> specialised;
  if (!constants.empty()) specialised = translate(program.bytes, constants);
  const spirv::Program &chosen = specialised ? *specialised : program;
  if (!chosen.problem.empty()) throw Error(CL_BUILD_PROGRAM_FAILURE, "{}", chosen.problem);

  auto module = readBitcode(chosen.bitcode, context);
  verifyInput(*module);
  applyMathOptions(*module, options);
  recordOptions(*module, options, /*hasEdgeGroups=*/true);
  return module;
}

spirv::Program SpirvFrontEnd::translate(StringRef bytes, const spirv::Constants &constants) const {
  if (helper_.empty())
    throw Error(CL_INVALID_OPERATION, "this installation of Weft has no SPIR-V helper");
  const std::string request = packRecord({bytes, spirv::packNumbers(constants)});
  const std::string identity = identify(helper_);
  const StringRef key[] = {"SPIR-V", identity, request};
  auto reply = cache_.find(key);
  if (!reply || reply->size() != spirv::ReplyFields) {
    reply = askHelper(request);
    cache_.store(key, to_vector_of<StringRef>(*reply));
  }

  const std::string &verdict = (*reply)[spirv::Verdict];
  std::string &result = (*reply)[spirv::Result];
  if (verdict == spirv::invalid)
    throw Error(CL_INVALID_VALUE, "the SPIR-V module is not valid: {}", result);
  spirv::Program program{.constantSizes = spirv::unpackNumbers((*reply)[spirv::ConstantSizes])};
  (verdict == spirv::translated ? program.bitcode : program.problem) = std::move(result);
  return program;
}

std::vector<std::string> SpirvFrontEnd::askHelper(StringRef request) const {
  const std::string output = runHelper(helper_, request);
  const auto [beforeStart, afterStart] = StringRef(output).split(spirv::separator);
  if (beforeStart.size() == output.size())
    throw Error(CL_OUT_OF_RESOURCES, "{} does not start: {}", helper_, beforeStart.trim().str());

  const auto [lastWords, record] = afterStart.split(spirv::separator);
  if (const auto reply = unpackRecord(record); reply && reply->size() == spirv::ReplyFields)
    return {reply->begin(), reply->end()};
  throw Error(CL_INVALID_VALUE, "the SPIR-V translator gave up on the module: {}",
              lastWords.empty() ? "it crashed, or ran out of time"
                                : lastWords.take_front(1000).trim().str());
}

} // namespace weft
