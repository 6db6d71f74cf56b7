#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/IR/DerivedTypes.h>

#include <optional>

namespace weft::builtins {

/// A scalar type of OpenCL C. Unlike an LLVM type, it knows its signedness.
struct ScalarType {
  enum class Kind { Signed, Unsigned, Float };

  llvm::StringRef name;
  llvm::StringRef mangling;
  Kind kind;
  unsigned bits;

  bool isSigned() const { return kind == Kind::Signed; }
  bool isFloat() const { return kind == Kind::Float; }
  llvm::Type *inIr(llvm::LLVMContext &context) const;
};

/// Takes a type's name, such as `uchar`, off the front of `text`. Null if there is none.
const ScalarType *consumeTypeName(llvm::StringRef &text);

/// Takes a vector's width off the front of `text`. 1 if there is none.
unsigned consumeWidth(llvm::StringRef &text);

/// What a mangled name says and the function's type in IR does not.
///
/// The first parameter is enough to tell the overloads of any built-in apart. That is as well,
/// since Clang numbers the substitutions in the later ones in a way that no demangler follows.
struct Signature {
  llvm::StringRef name;
  /// The first parameter's elements, seen through a pointer. Null if they are not numbers.
  const ScalarType *element = nullptr;
  unsigned width = 1;

  static std::optional<Signature> parse(llvm::StringRef mangled);
};

} // namespace weft::builtins
