#pragma once

#include <cstdint>

/// Every number that tunes an optimisation. None of them changes a result. Bounds that only keep a
/// search short stay beside their search. No value has been swept by itself: a note says on which
/// kernels and processor its optimisation was tuned or measured.
namespace weft::thresholds {

// The cost model, in simple instructions. Tuned with the kernels of `weft bench`, on a Zen 3.

/// The assumed trip count of every loop.
inline constexpr double loopTrips = 8;
/// A divergent loop runs for as long as its slowest lane.
inline constexpr double divergenceWaste = 1.75;
/// For one lane: getting at its address, the access itself, and moving its value.
inline constexpr double gatherWork = 2.5, scalarisedWork = 8;
/// For one vector that is loaded with its gaps, or looked up in a short table.
inline constexpr double interleavedWork = 6;
/// The latency of a pointer-chasing load, which lanes overlap. An estimate, for walks down trees.
inline constexpr double loadLatency = 8;
inline constexpr double divisionWork = 8, divergentBranchWork = 3;
inline constexpr double localAtomicWork = 2, globalAtomicWork = 20;

// The plan. Tuned with the kernels of `weft bench` on a Zen 3, unless noted.

/// An estimated gain or loss of less than the first factor is in doubt. So is any gain, if the
/// second share of the work is in divergent loops: boxtree's walk of a tree has an estimate of 3.2,
/// and loses. Regions with less work than the third number are not worth a trial.
inline constexpr double sureGain = 2, doubtedDivergentShare = 0.5, leastDoubtedWork = 16;
/// Such a region starts as scalar code unless its estimated gain is at least this.
inline constexpr double leastDivergentGain = 1.1;
/// A region of more instructions, with that share of them in 64 bits, may do better with half the
/// lanes. Keccak and a WENO scheme gain 30% on a Zen 5.
inline constexpr double spillingSize = 200, mostlyDoubleWords = 0.6;
/// A region with more vector instructions is not interleaved, and gets no fallback version.
inline constexpr double longRegionSize = 1000;
/// The most vector instructions in a step that interleaves more than two vectors.
inline constexpr double maxInterleavedSize = 440;
/// The shares of multiply-adds above which eight vectors are interleaved, or every register used.
inline constexpr double manyMultiplyAdds = 0.12, onlyMultiplyAdds = 0.4;
/// Reading more from each of several rows in turn defeats the prefetcher. Measured on a stencil in
/// double with AVX-512, which ran at half speed in two rows of two vectors.
inline constexpr int64_t maxRowBytes = 128;
/// More rows, or another dimension, are chosen only if they cut the work to this share.
inline constexpr double rowsWorkShare = 0.9, dimensionWorkShare = 0.8;
/// The share of the work that packing must save, as components go unoptimised. An estimate.
inline constexpr double packingSavingShare = 0.15;
/// Vector operations for each scalar one, in code that is vectorised by hand. An estimate, for
/// hashcat's `uint16` kernels, which became 16 times as long when they were split into scalars.
inline constexpr unsigned handVectorisedRatio = 4;

// Widening. Estimates: not measured.

/// A block that is no longer than this runs even with no lane active, rather than risk a branch.
inline constexpr unsigned cheapBlockSize = 16;
/// A sub-group of more vectors is shuffled through memory.
inline constexpr unsigned maxShuffledParts = 4;
/// The elements and bytes of a merged access, and the instructions of a loop unrolled for one.
inline constexpr unsigned maxMergedElements = 4, maxMergedBytes = 16, maxRowWalkSize = 48;
/// For each lane, the elements of a short array that selects visit in the time of one gather.
inline constexpr double selectedElementsPerLane = 1.25;
/// For each lane, the permutations of a constant table that take the time of one gather.
inline constexpr double permutesPerLane = 0.5;

// Batches of chains. Estimates: not measured.

inline constexpr unsigned shortestBatchedLoop = 24, shortestBatchedStretch = 64;
/// A batch spills its results, so its chains must do more than that saves.
inline constexpr unsigned shortestBatchedChain = 6;
/// With fewer registers' worth of chains, waiting for results costs more than spilling.
inline constexpr unsigned fewestBatchRegisters = 4;

// Barriers. Estimates: not measured.

/// The most instructions that are rematerialised after a barrier to avoid storing one value.
inline constexpr int rematerialisationBudget = 16;
/// Where values cross barriers more often than this in all, each that crosses more than the second
/// number is stored once and loaded at each use.
inline constexpr uint64_t manyCrossings = 4000, manyCrossingsOfValue = 2;
/// What a grid-stride loop carries goes through memory in each iteration.
inline constexpr unsigned maxGridStrideValues = 4;
/// A constant stride of more elements is no group's size. Work-items that start within the second
/// number of bytes or elements of each other are neighbours.
inline constexpr uint64_t largestGroupStride = 1024, maxNeighbourDistance = 32;

// Calls, in operations. Estimates, tried on xtrack and hashcat on a Zen 5.

/// In a longer kernel, a function stays a call if it has the second size and its copies after the
/// first would add the third.
inline constexpr double longKernelSize = 10000, smallestSubroutine = 100, subroutineSaving = 2000;
/// In quick code, any function of this size stays a call if it would have several copies.
inline constexpr double smallestQuickSubroutine = 20;
/// A longer kernel keeps calls even under `-g`.
inline constexpr double maxDebuggedSize = 1e6;
/// A subroutine is widened for so many shapes of its arguments, and then for any.
inline constexpr unsigned maxSubroutineVersions = 2;

// Build time. Measured on generated kernels of 20,000 lines, on an Ice Lake.

/// A kernel with more instructions, branches, or loops or barriers is cut into pieces of about
/// `pieceSize`.
inline constexpr uint64_t hugeKernelSize = 25000, hugeKernelBranches = 1000, hugeKernelLoops = 300;
inline constexpr uint64_t pieceSize = 1000;
/// Unless its private arrays are larger, as every work-item of the group then needs a copy.
inline constexpr uint64_t maxPiecePrivateBytes = 4096;
/// The phis of a block with more predecessors become variables. Measured on a switch of 20,000
/// cases over 16 variables, whose build then took 250 MB instead of 1.7 GB.
inline constexpr unsigned wideJoinEdges = 100;
/// Code with more jumps back into the middle of a loop stays scalar. LLVM nests a loop for each,
/// and 200 states joined by `goto` then took 40 s. Measured on a Zen 5.
inline constexpr int64_t maxIrreducibleEdges = 8;
/// A module of twice this size goes to the code generator in parts, for which loops of the second
/// size or more become functions. Tried on the yardstick, on a Zen 5.
inline constexpr uint64_t partSize = 300, smallestOutlinedLoop = 120;
/// A longer block is split into blocks of the second size.
inline constexpr uint64_t longestBlock = 1500, splitBlockSize = 500;
/// An array with more uses is hidden from InstCombine, which took 40% of the build of a chain of
/// 4,000 look-ups. Measured on a Zen 5.
inline constexpr unsigned busyArrayUses = 400;
/// Longer PTX gets no strength reduction, which took 70% of the code generator's time on a chain of
/// table look-ups with 6,700 instructions. Measured on a Zen 5.
inline constexpr uint64_t longPtxKernelSize = 2500;
/// Longer PTX loses two more passes, each of which took over half of the build of a switch of 3,000
/// cases or of 3,000 live values. Measured on a Zen 5.
inline constexpr uint64_t veryLongPtxKernelSize = 10000;

// PTX. Not measured on any GPU.

/// The instructions that a loop over a private or a local array may have once it is unrolled.
inline constexpr uint64_t privateUnrollSize = 4096, localUnrollSize = 1024;
/// Half of a thread's registers. A larger array would only be spilled again.
inline constexpr uint64_t maxUnrolledArrayBytes = 512;
/// Each takes two registers. A loop with more keeps its indices, which share their counter.
inline constexpr unsigned maxWalkingPointers = 4;

} // namespace weft::thresholds
