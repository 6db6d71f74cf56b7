#include "jit/loader.h"

#include "jit/native_tools.h"
#include "weft/support/error.h"

#include <llvm/ExecutionEngine/RuntimeDyld.h>
#include <llvm/ExecutionEngine/SectionMemoryManager.h>
#include <llvm/Object/ObjectFile.h>

#include <cstring>

// The compiler's support library has these; only their addresses are needed.
extern "C" {
void extendHalfToFloat() asm("__extendhfsf2");
void truncateFloatToHalf() asm("__truncsfhf2");
void truncateDoubleToHalf() asm("__truncdfhf2");
// For integers of 128 bits.
void divideSigned() asm("__divti3");
void divideUnsigned() asm("__udivti3");
void remainderSigned() asm("__modti3");
void remainderUnsigned() asm("__umodti3");
}

using namespace llvm;

namespace weft {
namespace {

template <class Function> uint64_t addressOf(Function *function) {
  return reinterpret_cast<uintptr_t>(function);
}

/// Everything that the code generator may call on its own initiative.
uint64_t findHelper(StringRef name) {
  static const std::pair<StringRef, uint64_t> helpers[] = {
      {"memcpy", addressOf(&std::memcpy)},
      {"memmove", addressOf(&std::memmove)},
      {"memset", addressOf(&std::memset)},
      {"__divti3", addressOf(&divideSigned)},
      {"__udivti3", addressOf(&divideUnsigned)},
      {"__modti3", addressOf(&remainderSigned)},
      {"__umodti3", addressOf(&remainderUnsigned)},
#ifdef __x86_64__
      {"__extendhfsf2", addressOf(&extendHalfToFloat)},
      {"__truncsfhf2", addressOf(&truncateFloatToHalf)},
      {"__truncdfhf2", addressOf(&truncateDoubleToHalf)},
#endif
  };
  for (const auto &[helper, address] : helpers)
    if (helper == name) return address;
  return 0;
}

class CodeMemory final : public SectionMemoryManager {
public:
  /// One reservation keeps code and constants within reach of each other.
  CodeMemory() : SectionMemoryManager(nullptr, /*ReserveAlloc=*/true) {}

  uint64_t getSymbolAddress(const std::string &name) override { return findHelper(name); }
  // Kernels throw nothing, so the process's unwinder need not hear of them.
  void registerEHFrames(uint8_t *, uint64_t, size_t) override {}
};

class LoadedObject final : public LoadedCode {
public:
  LoadedObject(const object::ObjectFile &file, bool writesPerfMap) {
    const auto places = linker_.loadObject(file);
    if (!linker_.hasError()) linker_.resolveRelocations();
    std::string problem = linker_.getErrorString().str();
    if (linker_.hasError() || memory_.finalizeMemory(&problem))
      throw Error(CL_OUT_OF_RESOURCES, "cannot load the kernel's code: {}", problem);
    if (writesPerfMap) addToPerfMap(*places->getObjectForDebug(file).getBinary());
    announcement_ = Announcement::of(file, *places);
  }

  void *symbol(std::string_view name) const override { return linker_.getSymbolLocalAddress(name); }

private:
  CodeMemory memory_;
  RuntimeDyld linker_{memory_, memory_};
  std::unique_ptr<Announcement> announcement_;
};

} // namespace

std::unique_ptr<LoadedCode> loadObject(std::string_view objectFile, bool writesPerfMap) {
  auto file = object::ObjectFile::createObjectFile(MemoryBufferRef(objectFile, "kernel"));
  if (!file)
    throw Error(CL_OUT_OF_RESOURCES, "cannot read the kernel's code: {}",
                toString(file.takeError()));
  return std::make_unique<LoadedObject>(**file, writesPerfMap);
}

} // namespace weft
