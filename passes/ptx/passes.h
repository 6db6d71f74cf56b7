#pragma once

#include "weft/driver/kernel_info.h"
#include "weft/driver/target.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>

/// The passes that make PTX of a kernel, in the order in which they run. Each has a file here.
namespace weft::ptx {

/// The module flag that `-cl-nv-maxrregcount` sets.
inline constexpr llvm::StringLiteral maxRegistersFlag = "weft.max-registers";

/// Reduces the debug information to what becomes `.file` and `.loc`, as with nvcc's `-lineinfo`.
void keepLines(llvm::Function &kernel);

/// The launch's dynamic shared memory, which is declared at first need.
llvm::GlobalVariable &dynamicSharedMemory(llvm::Module &module);

/// Gives the kernel's `local` variables their places, as weft/abi/ptx.h describes.
///
///     store i32 1, ptr addrspace(3) @large  ->  store i32 1, ptr addrspace(3) @shared.dynamic
///
/// Most stay as they are, which keeps them apart for alias analysis, and the assembler lays them
/// out. Near the static limit, where its padding might be too much, they become parts of one
/// array, and beyond it parts of dynamic shared memory.
void placeLocalVariables(llvm::Function &kernel, const KernelInfo &info);

/// Renumbers the address spaces of a `spir64` module as LLVM's NVPTX target has them.
///
///     load i32, ptr addrspace(2) %constant  ->  load i32, ptr addrspace(1) %constant
///     load i32, ptr addrspace(4) %generic       load i32, ptr %generic
///
/// Global and local stay. Constant becomes global, because a `constant` argument is an ordinary
/// buffer. Generic becomes 0, which private shares: the code generator would take its old number
/// for constant memory. Events become the pointers that they are laid out as. A function or
/// variable whose type changes is replaced by a new one of the same name.
void mapAddressSpaces(llvm::Module &module);

/// Leaves `noalias` where it holds for all the threads together, and returns the arguments that
/// are `restrict`, or as good as: distinct buffers, and structs.
llvm::SmallVector<unsigned> restrictNoAlias(llvm::Function &kernel, const KernelInfo &info,
                                            const Variant &variant);

/// Makes `noalias readonly` each argument through which the kernel only reads, if it is
/// `restricted` or if the same holds for all that overlap it. No thread then writes that memory,
/// and the code generator uses `ld.global.nc`. A struct is read in its parameter, where the
/// optimiser would otherwise keep a copy. The kernel's variables must be in registers.
void markReadOnly(llvm::Function &kernel, llvm::ArrayRef<unsigned> restricted,
                  const KernelInfo &info, const Variant &variant);

/// As `weft::inlineInto`, and leaves struct arguments where they are.
void inlineInto(llvm::Function &kernel, llvm::ModuleAnalysisManager &analyses);

/// LLVM's -O3, with the passes and the alias analysis that the target adds to it.
void optimise(llvm::Function &kernel, llvm::TargetMachine &machine);

/// Asks LLVM to unroll a loop fully if that gives it constant indices into private or local arrays.
///
/// A private array that is indexed at run time lives in device memory, and otherwise in registers.
/// Local accesses at constant distances become vector ones. Both are worth far more code than
/// LLVM's own limit allows. A loop with an unrolling pragma is left alone.
struct RequestUnrollingPass : llvm::PassInfoMixin<RequestUnrollingPass> {
  llvm::PreservedAnalyses run(llvm::Loop &loop, llvm::LoopAnalysisManager &,
                              llvm::LoopStandardAnalysisResults &analyses, llvm::LPMUpdater &);
};

/// Gives each address that advances evenly through global memory a pointer of its own.
///
///     for (k = 0; k < n; ++k)    ->  for (k = 0, p = &b[col]; k < n; ++k, p += n)
///       sum += b[k * n + col];         sum += *p;
///
/// LLVM widens no `int` counter for this target, and loses `nsw` as it reassociates, so it would
/// extend and scale the index at each access of the unrolled loop. A sum or product with `nsw` is
/// either poison, which no access may use, or equal to that of its extended operands: the two
/// addresses are equal wherever the access happens. The new pointer claims nothing, so it may leave
/// its buffer after the last one.
llvm::PreservedAnalyses inducePointers(llvm::Function &kernel,
                                       llvm::FunctionAnalysisManager &analyses);

/// Lowers the address space queries, and keeps null pointers null between address spaces.
///
///     %l = addrspacecast %p  ->  %l = select (%p == null), null, (addrspacecast %p)
///
/// `cvta` only adds or subtracts the start of shared memory, so a cast of a pointer that may be
/// null gets a test. The generic nulls that such a kernel passes on are hidden from LLVM, which
/// would otherwise make casts of them by itself.
void lowerGenericPointers(llvm::Function &kernel, const KernelInfo &info);

/// Lowers the sub-group primitives to warp instructions.
///
///     if (%c)                          ->  %members = vote.ballot.sync(-1, %c)
///       %a = sub_group_shuffle(%x, 1)      if (%c) %a = shfl.sync.idx(%members, %x, 1, 31)
///
/// The threads of a warp need not run together, so each such instruction takes a member mask. In
/// divergent code, that comes from a vote at each branch that leads there.
llvm::PreservedAnalyses lowerSubGroups(llvm::Function &kernel, const llvm::TargetMachine &machine,
                                       llvm::FunctionAnalysisManager &analyses);

/// Replaces `kernel` with the entry that weft/abi/ptx.h describes, and returns that.
///
///     define spir_kernel @k(%out)       define ptx_kernel @k(%out, ptr byval %launch)
///       %x = call @get_local_id(0)  ->    %x = zext (call @llvm.nvvm.read.ptx.sreg.tid.x())
///       call @__weft_barrier()            call @llvm.nvvm.barrier.cta.sync.aligned.all(0)
///
/// Ids come from special registers and the launch values. Symbols get names that PTX accepts.
llvm::Function &buildEntry(llvm::Function &kernel, const KernelInfo &info, const Variant &variant);

/// Gives atomics and fences PTX's scopes, and keeps the order of read-modify-write operations.
///
///                                               fence syncscope("device") seq_cst
///     atomicrmw xchg ptr %g, i32 1 seq_cst  ->  atomicrmw xchg ... syncscope("device") monotonic
///                                               fence syncscope("device") acquire
///
/// No memory is shared with the host or another card while a kernel runs, so the widest scope is
/// the device. Operations of work-group scope, and all on local memory, get that of the block.
/// Those on private memory, for which PTX has no instruction, become plain accesses. The code
/// generator drops the order of an `atomicrmw`, hence the fences. Sums of floats that the
/// instruction would flush to zero are made in another way, and the updates of halves that have no
/// instruction become loops.
llvm::PreservedAnalyses scopeAtomics(llvm::Function &function);

/// Divides floats no more exactly than the program asks.
///
///     fdiv float %x, %y, !fpmath !{float 2.5}  ->  call float @llvm.nvvm.div.full(%x, %y)
///     fdiv afn float %x, %y                        call float @llvm.nvvm.div.approx.ftz.f(%x, %y)
///
/// OpenCL allows 2.5 ulp, which Clang notes as `!fpmath` and the code generator ignores. `div.full`
/// is within 2 ulp. Other divisions, in the built-in library or correctly rounded by option, stay
/// `div.rn`. Takes only scalars. The optimiser knows more about `fdiv`, so it sees that first.
llvm::PreservedAnalyses relaxDivision(llvm::Function &function);

/// Turns each long `memcpy` and `memset` into a loop over the widest pieces that its alignment
/// allows. The code generator unrolls short ones, but would take these a byte at a time. The
/// optimiser knows more about the calls than about the loops, so it sees them first.
///
///     memcpy(align 32 %to, align 16 %from, 200)  ->  for (i < 25) to[i] = from[i]  ; as i64
llvm::PreservedAnalyses expandBlockCopies(llvm::Function &function);

/// Moves constant tables into the constant bank, as long as they fit its 64 KB.
///
///     @t = addrspace(1) constant [64 x float]  ->  @t = addrspace(4) constant [64 x float]
///
/// An instruction can take an operand straight from there, but a warp reads one address at a time.
/// So a table moves only if every use is a load, by this kernel, at an index that its threads
/// share. Nothing else can then see its address, and so where it is.
llvm::PreservedAnalyses useConstantBank(llvm::Function &kernel,
                                        llvm::FunctionAnalysisManager &analyses);

} // namespace weft::ptx
