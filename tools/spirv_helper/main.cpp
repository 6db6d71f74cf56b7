// weft-spirv: validates one SPIR-V module and translates it to bitcode, for the compiler library.
//
// It is a process of its own because the translator exits or crashes on input that it does not
// like. spirv_protocol.h has what it reads and writes.

#include "adapt.h"
#include "declarations.h"
#include "rewrites.h"
#include "storage/record.h"
#include "translator.h"
#include "weft/support/error.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/MemoryBuffer.h>

#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <sstream>

using namespace llvm;
using namespace weft::spirv;

namespace {

void lowerLimit(int resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, most);
  setrlimit(resource, &limit);
}

/// A module that sends the libraries astray costs only so much, and leaves no core file.
void limitResources(size_t moduleBytes) {
  const size_t megabytes = moduleBytes >> 20;
  lowerLimit(RLIMIT_CPU, 20 + 10 * megabytes);
  lowerLimit(RLIMIT_DATA, (2048 + 256 * megabytes) << 20);
  prctl(PR_SET_DUMPABLE, 0);
}

std::string translate(const Words &words) {
  SPIRV::TranslatorOpts options;
  options.enableAllExtensions();
  // Neither is destroyed, which would take a good part of the time.
  LLVMContext &context = *new LLVMContext;
  llvm::Module *module = nullptr;
  std::istringstream input(words.bytes());
  std::string problem;
  if (!readSpirv(context, options, input, module, problem))
    throw weft::Error(CL_BUILD_PROGRAM_FAILURE, "the module cannot be translated: {}", problem);

  adaptModule(*module, kernelNames(words), importedNames(words));
  if (raw_string_ostream stream(problem); verifyModule(*module, &stream))
    throw weft::Error(CL_BUILD_PROGRAM_FAILURE, "the module translates to invalid IR: {:.1000}",
                      problem);
  std::string bitcode;
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(*module, stream);
  return bitcode;
}

std::string replyTo(StringRef bytes, const NumbersById &constants) {
  std::string sizes;
  try {
    Words words(bytes);
    prepareForValidator(words);
    copyToValidate(words).validate();
    sizes = packNumbers(constantSizes(words));
    checkSupport(words);
    specialise(words, constants);
    prepareForTranslator(words);
    return weft::packRecord({translated, translate(words), sizes});
  } catch (const weft::Error &error) {
    return weft::packRecord(
        {error.code() == CL_INVALID_VALUE ? invalid : unsupported, error.what(), sizes});
  }
}

} // namespace

/// The application may wait for the other end of one to close.
static void closeInheritedFiles() {
  std::error_code ignored;
  std::vector<int> open;
  for (const auto &entry : std::filesystem::directory_iterator("/proc/self/fd", ignored))
    open.push_back(std::stoi(entry.path().filename()));
  for (const int file : open)
    if (file > STDERR_FILENO) close(file);
}

int main() try {
  closeInheritedFiles();
  errs() << separator;
  const auto input = MemoryBuffer::getSTDIN();
  const auto request = input ? weft::unpackRecord((*input)->getBuffer()) : std::nullopt;
  if (!request || request->size() != RequestFields)
    throw std::runtime_error("this program is only for Weft's compiler to run");
  limitResources((*request)[ModuleBytes].size());
  const std::string reply =
      replyTo((*request)[ModuleBytes], unpackNumbers((*request)[ConstantValues]));
  errs() << separator << reply;
  std::_Exit(EXIT_SUCCESS);
} catch (const std::exception &error) {
  errs() << error.what() << '\n';
  return EXIT_FAILURE;
}
