#include "jit/loader.h"

#include "jit/native_tools.h"
#include "weft/support/error.h"

#include <llvm/ExecutionEngine/RTDyldMemoryManager.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/Memory.h>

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

template <class T> T orThrow(Expected<T> result) {
  if (!result)
    throw Error(CL_OUT_OF_RESOURCES, "cannot read the kernel's code: {}",
                toString(result.takeError()));
  return std::move(*result);
}

/// Holds the sections while they are linked, and then copies them into one mapping. Nothing in them
/// is ever written, so it is all executable, and Linux counts neighbouring kernels as one mapping.
class Sections final : public RTDyldMemoryManager {
public:
  uint8_t *allocateCodeSection(uintptr_t bytes, unsigned alignment, unsigned, StringRef) override {
    const Align start = std::max(assumeAligned(alignment), Align(64));
    auto *draft = static_cast<uint8_t *>(drafts_.Allocate(std::max<size_t>(bytes, 1), start));
    std::fill_n(draft, bytes, 0);
    sections_.push_back({{draft, bytes}, start});
    bytes_ += bytes + start.value();
    return draft;
  }
  uint8_t *allocateDataSection(uintptr_t bytes, unsigned alignment, unsigned id, StringRef name,
                               bool) override {
    return allocateCodeSection(bytes, alignment, id, name);
  }
  bool finalizeMemory(std::string *) override { return false; }
  uint64_t getSymbolAddress(const std::string &name) override { return findHelper(name); }
  // Kernels throw nothing, so the process's unwinder need not hear of them.
  void registerEHFrames(uint8_t *, uint64_t, size_t) override {}

  sys::OwningMemoryBlock place(RuntimeDyld &linker) {
    using sys::Memory;
    std::error_code error;
    sys::OwningMemoryBlock block(
        Memory::allocateMappedMemory(bytes_, nullptr, Memory::MF_READ | Memory::MF_WRITE, error));
    check(error.message(), bool(error));
    uint64_t end = addressOf(block.base());
    for (Section &section : sections_) {
      section.address = alignTo(end, section.alignment);
      end = section.address + section.draft.size();
      linker.mapSectionAddress(section.draft.data(), section.address);
    }
    if (!linker.hasError()) linker.resolveRelocations();
    check(linker.getErrorString(), linker.hasError());
    for (const Section &section : sections_)
      copy(section.draft, reinterpret_cast<uint8_t *>(section.address));
    error = Memory::protectMappedMemory(block.getMemoryBlock(), Memory::MF_READ | Memory::MF_EXEC);
    check(error.message(), bool(error));
    return block;
  }

  static void check(StringRef problem, bool hasFailed) {
    if (hasFailed)
      throw Error(CL_OUT_OF_RESOURCES, "cannot load the kernel's code: {}", problem.str());
  }

private:
  struct Section {
    ArrayRef<uint8_t> draft;
    Align alignment;
    uint64_t address = 0;
  };

  BumpPtrAllocator drafts_;
  std::vector<Section> sections_;
  size_t bytes_ = 0;
};

class LoadedObjects final : public LoadedCode {
public:
  LoadedObjects(ArrayRef<MemoryBufferRef> buffers, bool writesPerfMap) {
    Sections sections;
    RuntimeDyld linker(sections, sections);
    std::vector<std::unique_ptr<object::ObjectFile>> files;
    std::vector<std::unique_ptr<RuntimeDyld::LoadedObjectInfo>> places;
    for (const MemoryBufferRef buffer : buffers) {
      files.push_back(orThrow(object::ObjectFile::createObjectFile(buffer)));
      places.push_back(linker.loadObject(*files.back()));
      Sections::check(linker.getErrorString(), linker.hasError());
    }
    memory_ = sections.place(linker);
    for (const auto &[name, symbol] : linker.getSymbolTable())
      if (symbol.getFlags().isExported()) symbols_[name] = symbol.getAddress();
    for (const auto &[file, place] : zip_equal(files, places))
      if (writesPerfMap) addToPerfMap(*place->getObjectForDebug(*file).getBinary());
    // Code with debug information is never in parts.
    announcement_ = Announcement::of(*files.front(), *places.front());
  }

  void *symbol(std::string_view name) const override {
    return reinterpret_cast<void *>(symbols_.lookup(name));
  }

private:
  sys::OwningMemoryBlock memory_;
  StringMap<uint64_t> symbols_;
  std::unique_ptr<Announcement> announcement_;
};

} // namespace

std::unique_ptr<LoadedCode> loadObjects(std::string_view code, bool writesPerfMap) {
  const MemoryBufferRef whole(code, "kernel");
  if (!code.starts_with(object::ArchiveMagic))
    return std::make_unique<LoadedObjects>(whole, writesPerfMap);
  // An archive does not align its members as ELF's reader needs.
  std::vector<std::unique_ptr<MemoryBuffer>> copies;
  std::vector<MemoryBufferRef> members;
  const auto archive = orThrow(object::Archive::create(whole));
  llvm::Error problem = llvm::Error::success();
  for (const object::Archive::Child &member : archive->children(problem))
    members.push_back(
        *copies.emplace_back(MemoryBuffer::getMemBufferCopy(orThrow(member.getBuffer()))));
  const bool isDamaged = bool(problem);
  Sections::check(toString(std::move(problem)), isDamaged || members.empty());
  return std::make_unique<LoadedObjects>(members, writesPerfMap);
}

} // namespace weft
