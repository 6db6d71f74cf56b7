#pragma once

#include "vectoriser/widen/wide_builder.h"

/// The widening of single instructions. Each kind has a file here.
namespace weft {

/// Emits an instruction, other than a phi or a terminator, for the builder's active work-items.
void widenInstruction(WideBuilder &builder, llvm::Instruction &instruction);

/// Whether an instruction with varying operands has a vector form, or must be scalarised.
bool hasVectorForm(const llvm::Instruction &instruction, const ShapeInfo &shapes);

/// Each emits one scalar access for all the builder's active work-items, of which there is at
/// least one. Memory that only inactive ones would reach is neither written nor faulted on.
void widenLoad(WideBuilder &builder, llvm::LoadInst &load);
void widenStore(WideBuilder &builder, llvm::StoreInst &store);

/// Emits an atomic update for all the builder's active work-items. Those that update one address
/// do so together, in a single atomic operation.
void widenAtomic(WideBuilder &builder, llvm::AtomicRMWInst &update);

/// Whether `widenAtomic` needs only that single operation.
bool mergesLanes(const llvm::AtomicRMWInst &update, const ShapeInfo &shapes);

/// Whether all lanes of a row divide by one number. If not, large 64-bit operands are scalarised.
bool sharesDivisor(const llvm::Instruction &division, const ShapeInfo &shapes);

/// Emits one part of an integer division or remainder whose divisor is not a constant.
///
/// Vector units do not divide integers, but they divide doubles. A double's rounding error is less
/// than the distance of any inexact 32-bit quotient from an integer, so truncation is exact.
llvm::Value *widenDivision(WideBuilder &builder, llvm::Instruction &division, unsigned part,
                           llvm::Value *dividend, llvm::Value *divisor);

/// Widens a call of one of the primitives of `common/sub_groups.h`. The step is the sub-group.
void widenCollective(WideBuilder &builder, llvm::CallInst &call);

/// Emits an element-wise instruction or a shuffle whose vectors stay packed (`packing.h`): the same
/// instruction, on vectors that are as many times longer as there are lanes.
void widenPacked(WideBuilder &builder, llvm::Instruction &instruction);

/// Runs a scalar copy of `instruction` for each active work-item of the parts [first, end), in
/// order, and defines its vectors there. Works for any instruction, and is the last resort.
///
/// `forAllRows` says that those parts stand for every row.
void scalarise(WideBuilder &builder, llvm::Instruction &instruction, unsigned first, unsigned end,
               bool forAllRows);

} // namespace weft
