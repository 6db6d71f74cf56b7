#include "targets/object_code.h"

#include "common/call_graph.h"
#include "host/isolation.h"
#include "storage/bitcode.h"
#include "targets/code_generator.h"
#include "thresholds.h"
#include "weft/support/error.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Object/ArchiveWriter.h>

using namespace llvm;

namespace weft {
namespace {

/// A driver promises a kernel a megabyte.
constexpr uint64_t maxStackBytes = 900 << 10;

/// The names of the functions in each part, which are about equal in size.
std::vector<StringSet<>> shareOut(llvm::Module &module, unsigned threads) {
  SmallVector<std::pair<uint64_t, Function *>> functions;
  uint64_t total = 0;
  for (Function &function : module)
    if (!function.isDeclaration())
      total += functions.emplace_back(function.getInstructionCount(), &function).first;
  llvm::sort(functions, [](auto &a, auto &b) {
    return std::pair(a.first, a.second->getName()) > std::pair(b.first, b.second->getName());
  });
  const uint64_t beside = total - functions.front().first;
  const uint64_t count =
      std::min<uint64_t>({threads, total / thresholds::partSize,
                          1 + 2 * beside / thresholds::partSize, functions.size()});
  if (count < 2 || module.getNamedMetadata("llvm.dbg.cu")) return {};

  // A symbol of the program's own might be `memcpy`.
  for (GlobalObject &symbol : module.global_objects())
    if (symbol.hasLocalLinkage()) {
      if (!symbol.getName().contains('.')) symbol.setName((symbol.getName() + ".shared").str());
      symbol.setLinkage(GlobalValue::ExternalLinkage);
      symbol.setVisibility(GlobalValue::HiddenVisibility);
    }
  std::vector<StringSet<>> parts(count);
  std::vector<uint64_t> sizes(count);
  for (const auto &[size, function] : functions) {
    const size_t smallest = min_element(sizes) - sizes.begin();
    sizes[smallest] += size;
    parts[smallest].insert(function->getName());
  }
  return parts;
}

/// Some functions of a module, in a context of their own. The variables are in another part.
class Part final : public Job {
public:
  Part(std::shared_ptr<const std::string> bitcode, StringSet<> functions, BackEnd backEnd,
       CodeGenOptLevel level)
      : bitcode_(std::move(bitcode)), functions_(std::move(functions)),
        backEnd_(std::move(backEnd)), level_(level) {}

  MachineCode code;

private:
  void work() override {
    runPartIsolated([&] {
      ErrorCollectingContext context;
      context.setDiscardValueNames(true);
      const auto module = readFunctions(*bitcode_, functions_, context);
      for (GlobalVariable &variable : module->globals()) variable.setInitializer(nullptr);
      code = emitCode(*module, *CodeGenerator(backEnd_, level_), CodeGenFileType::ObjectFile);
      if (!context.errors().empty())
        throw Error(CL_OUT_OF_RESOURCES, "cannot generate a kernel: {}", context.errors());
    });
  }

  std::shared_ptr<const std::string> bitcode_;
  StringSet<> functions_;
  BackEnd backEnd_;
  CodeGenOptLevel level_;
};

/// Each function's name and those of its callees, which come before it.
using Calls = std::vector<std::pair<std::string, std::vector<std::string>>>;

Calls listCalls(llvm::Module &module) {
  Calls calls;
  for (const Function *function : calleesFirst(to_vector(make_pointer_range(module)))) {
    auto &callees = calls.emplace_back(function->getName(), 0).second;
    for (const Instruction &instruction : instructions(*function))
      if (const Function *callee = definedCallee(instruction))
        callees.emplace_back(callee->getName());
  }
  return calls;
}

uint64_t deepestStack(const Calls &calls, StringMap<uint64_t> bytes) {
  uint64_t deepest = 0;
  for (const auto &[function, callees] : calls) {
    uint64_t below = 0;
    for (const std::string &callee : callees) below = std::max(below, bytes.lookup(callee));
    deepest = std::max(deepest, bytes[function] += below);
  }
  return deepest;
}

std::string archive(ArrayRef<MachineCode> objects) {
  std::vector<NewArchiveMember> members;
  for (const MachineCode &object : objects)
    members.emplace_back(MemoryBufferRef(object.bytes, "part.o"));
  return cantFail(writeArchiveToBuffer(members, SymtabWritingMode::NoSymtab, object::Archive::K_GNU,
                                       /*Deterministic=*/true, /*Thin=*/false))
      ->getBuffer()
      .str();
}

} // namespace

std::string emitObjects(llvm::Module &module, TargetMachine &machine, const BackEnd &backEnd,
                        const KernelInfo &kernel, Jobs *jobs) {
  const bool mayGoDeep =
      machine.getOptLevel() == CodeGenOptLevel::None || any_of(module, isSubroutine);
  const std::vector<StringSet<>> shares = shareOut(module, jobs ? jobs->idle() + 1 : 1);
  const Calls calls = mayGoDeep ? listCalls(module) : Calls();
  std::vector<std::shared_ptr<Part>> parts;
  if (!shares.empty()) {
    const auto bitcode = std::make_shared<const std::string>(writeBitcode(module));
    for (const StringSet<> &share : drop_begin(shares))
      jobs->offer(parts.emplace_back(
                      std::make_shared<Part>(bitcode, share, backEnd, machine.getOptLevel())),
                  Jobs::Urgency::Part);
    for (Function &function : module)
      if (!shares.front().contains(function.getName())) function.deleteBody();
  }

  std::vector<MachineCode> objects = {emitCode(module, machine, CodeGenFileType::ObjectFile)};
  for (const std::shared_ptr<Part> &part : parts) part->run();
  StringMap<uint64_t> frameBytes = objects.front().frameBytes;
  for (const std::shared_ptr<Part> &part : parts) {
    part->finish();
    for (const auto &[function, bytes] : part->code.frameBytes) frameBytes[function] = bytes;
    objects.push_back(std::move(part->code));
  }
  if (const uint64_t bytes = deepestStack(calls, std::move(frameBytes)); bytes > maxStackBytes)
    throw Error(CL_OUT_OF_RESOURCES,
                "the calls in kernel '{}' need {} bytes of stack, and the limit is {}", kernel.name,
                bytes, maxStackBytes);
  return parts.empty() ? std::move(objects.front().bytes) : archive(objects);
}

} // namespace weft
