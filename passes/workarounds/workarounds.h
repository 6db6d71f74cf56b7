#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/PassManager.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>

/// The faults of LLVM that Weft works around. Each has a file of its name in this folder, and a
/// canary in `tests/passes/canaries`, which shows the fault and so fails once LLVM is mended.
namespace weft {

/// Where a fault is.
struct LlvmFault {
  llvm::Triple::ArchType architecture = llvm::Triple::UnknownArch; ///< That stands for all.
  const char *feature = nullptr; ///< Only processors with this one are affected.
  unsigned mendedIn = UINT_MAX;  ///< The first major version of LLVM whose canary fails.

  constexpr bool isNeeded() const { return LLVM_VERSION_MAJOR < mendedIn; }
  bool isNeededBy(const llvm::TargetMachine &machine) const {
    return isNeeded() && (!architecture || architecture == machine.getTargetTriple().getArch()) &&
           (!feature || machine.getMCSubtargetInfo()->checkFeatures(feature));
  }
};

/// Gives each edge into an entry of an irreducible cycle a block of its own. LLVM 22's
/// FixIrreducible gets the phis wrong if a block leads to two entries, or an entry to itself.
struct SplitEntryEdgesPass : llvm::PassInfoMixin<SplitEntryEdgesPass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};
inline constexpr LlvmFault irreducibleEntries{};

/// InstCombine, for code that may have masked loads.
///
/// LLVM 22's InstCombine merges a masked load into the select that uses it, and so moves it past
/// any stores between them. It leaves alone a load with a second use, which each has while it runs.
struct CombinePass : llvm::PassInfoMixin<CombinePass> {
  llvm::PreservedAnalyses run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);
};
inline constexpr LlvmFault maskedLoadMerging{};

/// Makes the x86 code generator leave each masked load as an instruction of its own. Call it once.
///
/// LLVM 22 folds an AVX-512 masked load into any user that has the same mask. But some instructions
/// read their whole operand whatever the mask: `vpmaddwd` then faults beside a buffer, and a
/// shuffle sees what is in memory where the load would have put zeros. The code generator makes
/// such loads from selects too, so the IR cannot prevent it.
void keepMaskedLoadsApart();
inline constexpr LlvmFault maskedLoadFolding{llvm::Triple::x86_64, "+avx512f"};

/// Hides from the code generator that a user needs only the first 16 bytes of a wide shuffle.
///
///     %q = fdiv %w, %shuffled  ->  %q = fdiv %w, (call @llvm.arithmetic.fence(%shuffled))
///
/// For AVX-512, LLVM 22 would narrow the shuffle's `vpermq` to `vpermilpd` and keep the indices.
/// That instruction reads another bit of them, so both elements become the first. With AVX2 the
/// result is right, but the transposes of `particles_aos` and `nearest_five` are 13 to 24% slower.
llvm::PreservedAnalyses keepShufflesWide(llvm::Function &function);
inline constexpr LlvmFault narrowedShuffles{llvm::Triple::x86_64};

/// Hides a shuffle of more than 32 bytes and the arithmetic around it from each other.
///
/// For AVX-512, LLVM 22 splits such a shuffle into one of whole words and one within 16 bytes. If
/// the source is arithmetic that could take a mask, it keeps the first one in bytes, and splits it
/// again without end. It also moves arithmetic from after a shuffle to before it.
llvm::PreservedAnalyses isolateByteShuffles(llvm::Function &function);
inline constexpr LlvmFault byteShuffles{llvm::Triple::x86_64, "+avx512bw"};

/// Keeps the code generator from folding a truncation into a masked store.
///
/// For AVX-512, LLVM 22 turns such a store into a scalar one if it finds that only one lane is
/// active, and then writes the whole untruncated element. It folds only a value that has no other
/// use, so this gives each an `llvm.fake.use`.
llvm::PreservedAnalyses keepTruncations(llvm::Function &function);
inline constexpr LlvmFault truncatingStores{llvm::Triple::x86_64, "+avx512f"};

/// Hides from the code generator that a vector of 64-bit integers is a product of 16-bit ones.
///
///     %s = ashr %product, 20  ->  %s = ashr (call @llvm.arithmetic.fence(%product)), 20
///
/// For x86, LLVM 22 computes `(short)((long)a * b >> n)` with `pmulhw` and a further shift, which
/// loses the sign if `n` is over 16. It may know more about the factors or the users than the IR
/// shows, so short factors or a short result is enough to match.
llvm::PreservedAnalyses hideShortProducts(llvm::Function &function,
                                          llvm::FunctionAnalysisManager &analyses);
inline constexpr LlvmFault shortProducts{llvm::Triple::x86_64};

/// Has each select with one condition choose between the bits of its halves.
///
/// For AArch64 without `fullfp16`, LLVM 22 has no instruction for such a select if its condition is
/// an overflow. The code generator makes those of ordinary comparisons too.
llvm::PreservedAnalyses selectHalvesAsIntegers(llvm::Function &function);
inline constexpr LlvmFault halfSelects{llvm::Triple::aarch64};

/// Gives each vector of three in a variable's initialiser a fourth element.
///
/// LLVM 22's NVPTX printer leaves out the padding between such vectors in an array, so that all but
/// the first lie in the wrong place. That includes variables that the optimiser has made.
void padInitialisers(llvm::Module &module);
inline constexpr LlvmFault vectorInitialisers{llvm::Triple::nvptx64};

/// Freezes the parts of an index that may wrap, so that the code generator does not look inside.
///
/// It runs LLVM's SeparateConstOffsetFromGEP, which moves a constant from an index into the
/// address. In LLVM 22 that pass goes through truncations, and takes the index of an `inbounds`
/// address to be positive, so `p[(char)(n + 100)]` would become `(p + 100)[(char)n]`. A
/// simplification might remove the `freeze`.
llvm::PreservedAnalyses freezeWrappingIndices(llvm::Function &function);
inline constexpr LlvmFault wrappingIndices{llvm::Triple::nvptx64};

} // namespace weft
