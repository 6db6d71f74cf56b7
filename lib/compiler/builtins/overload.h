#pragma once

#include "builtins/library.h"
#include "builtins/signature.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/VectorTypeUtils.h>

namespace weft::builtins {

/// A built-in that the program has declared, and the means to give it a body.
struct Overload {
  Signature signature;
  llvm::Function &function;
  llvm::IRBuilder<> &builder; ///< At the end of the function's empty entry block.
  Library &library;

  llvm::Value *argument(unsigned index) const { return function.getArg(index); }
  llvm::Type *resultType() const { return function.getReturnType(); }

  /// Whether the result and then each parameter is, by the letters of `shape`: `v` void, `p` a
  /// pointer, `i` integers, `f` floating-point numbers, `n` either, or `e` an event or image.
  /// A program may declare anything under a built-in's name, so every family asks this first.
  bool has(llvm::StringRef shape) const;

  /// Ends the body. Always true, so that a family can end with `return overload.returns(...)`.
  bool returns(llvm::Value *result = nullptr) const;
};

/// The number of elements in a vector, or 1 for any other type.
unsigned widthOf(const llvm::Type *type);

/// An element of a vector. Any other value stands for all of its elements.
llvm::Value *elementOf(llvm::IRBuilder<> &builder, llvm::Value *value, unsigned index);

/// A vector or scalar that is put together one element at a time.
class Elements {
public:
  Elements(llvm::Type *element, unsigned width)
      : whole_(llvm::PoisonValue::get(llvm::toVectorTy(element, width))) {}

  void set(llvm::IRBuilder<> &builder, unsigned index, llvm::Value *element) {
    whole_ = whole_->getType()->isVectorTy() ? builder.CreateInsertElement(whole_, element, index)
                                             : element;
  }
  llvm::Value *whole() const { return whole_; }

private:
  llvm::Value *whole_;
};

/// `type`, with floats in place of any halves.
llvm::Type *halvesAsFloats(llvm::Type *type);

/// Calls a function that was imported from the library.
llvm::Value *emitCall(llvm::IRBuilder<> &builder, llvm::Function &callee,
                      llvm::ArrayRef<llvm::Value *> arguments = {});

/// Defines `function`, or replaces and erases it, if it is a built-in. Otherwise leaves it declared
/// and returns false.
bool defineBuiltin(llvm::Function &function, const Signature &signature, Library &library);

/// Makes every `event_t` null and stores none. They carry no information, and no processor has
/// their type.
void dropEvents(llvm::Module &module);

// The families of built-ins that are made in IR. Each defines the overload and returns true, or
// returns false if the overload is not one of its own.

/// `convert_*`.
bool defineConversion(const Overload &overload);
/// `vload*` and `vstore*`, the half forms too.
bool defineVectorAccess(const Overload &overload);
/// Asynchronous copies and `prefetch`.
bool defineGroupCopy(const Overload &overload);
/// Comparisons, tests, `any`, `all`, `select` and `bitselect`.
bool defineRelational(const Overload &overload);
/// `shuffle` and `shuffle2`.
bool defineShuffle(const Overload &overload);
/// `bitfield_*` and `bit_reverse`.
bool defineBitField(const Overload &overload);
/// `dot*` of bytes.
bool defineIntegerDot(const Overload &overload);
/// `atom_*` and `atomic_*`, of OpenCL C 1.x and of C11.
bool defineAtomic(const Overload &overload);
/// The `sub_group_*` and `work_group_*` functions that take many types.
bool defineCollective(const Overload &overload);
/// `intel_sub_group_block_read*` and `intel_sub_group_block_write*`.
bool defineSubGroupBlock(const Overload &overload);
/// The vector and address-space overloads of the library's scalar functions.
bool defineElementwise(const Overload &overload);

/// The overloads for halves of the functions that take floats.
bool defineThroughFloat(const Overload &overload);

} // namespace weft::builtins
