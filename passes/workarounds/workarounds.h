#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>

/// The faults of LLVM that Weft works around. Each has a file of its name in this folder, and a
/// canary in `tests/passes/canaries`, which shows the fault and so fails once LLVM is mended.
namespace weft::workarounds {

struct Workaround {
  llvm::Triple::ArchType architecture = llvm::Triple::UnknownArch; ///< That stands for all.
  const char *feature = nullptr; ///< Only processors with this one are affected.
  unsigned mendedIn = UINT_MAX;  ///< The first major version of LLVM whose canary fails.

  constexpr bool isNeeded() const { return LLVM_VERSION_MAJOR < mendedIn; }
  bool isNeededBy(const llvm::TargetMachine &machine) const {
    return isNeeded() && (!architecture || architecture == machine.getTargetTriple().getArch()) &&
           (!feature || machine.getMCSubtargetInfo()->checkFeatures(feature));
  }
};

inline constexpr Workaround irreducibleEntries{};
inline constexpr Workaround maskedLoadMerging{};
inline constexpr Workaround maskedLoadFolding{llvm::Triple::x86_64, "+avx512f"};
inline constexpr Workaround narrowedShuffles{llvm::Triple::x86_64, "+avx512f"};
inline constexpr Workaround truncatingStores{llvm::Triple::x86_64, "+avx512f"};
inline constexpr Workaround shortProducts{llvm::Triple::x86_64};
inline constexpr Workaround vectorInitialisers{llvm::Triple::nvptx64};
inline constexpr Workaround wrappingIndices{llvm::Triple::nvptx64};

} // namespace weft::workarounds
