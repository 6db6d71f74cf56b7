#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

/// A random kernel and its launches, as the generator makes them and everything else reads them.
namespace differential {

enum class Scalar { Char, UChar, Short, UShort, Int, UInt, Long, ULong, Float, Double, Half };
enum class Space { Private, Global, Local, Constant, Generic };

constexpr bool isFloat(Scalar scalar) { return scalar >= Scalar::Float; }
constexpr bool isSigned(Scalar scalar) { return !isFloat(scalar) && int(scalar) % 2 == 0; }
constexpr int bitsOf(Scalar scalar) {
  return std::array{8, 8, 16, 16, 32, 32, 64, 64, 32, 64, 16}[int(scalar)];
}
constexpr Scalar integerOf(int bits, bool isSigned) {
  return Scalar((bits == 8 ? 0 : bits == 16 ? 2 : bits == 32 ? 4 : 6) + (isSigned ? 0 : 1));
}

/// A scalar, a vector or the program's one struct; or an array of those, or a pointer to them.
struct Type {
  Scalar scalar = Scalar::Int;
  int width = 1;
  bool isRecord = false;
  int length = 0; ///< Non-zero for an array.
  bool isPointer = false;
  Space space = Space::Private; ///< Where an array is, or where a pointer points.
  bool readOnly = false;

  bool isIndexed() const { return length != 0 || isPointer; }
  bool isNumber() const { return !isIndexed() && !isRecord; }
  Type element() const { return {scalar, width, isRecord}; }
  Type pointer() const { return {scalar, width, isRecord, 0, true, space, readOnly}; }
  Type in(Space where, bool constant = false) const {
    return {scalar, width, isRecord, length, isPointer, where, constant};
  }
  Type array(int count) const { return {scalar, width, isRecord, count, false, space, readOnly}; }
  bool operator==(const Type &) const = default;
};

inline constexpr Type intType{Scalar::Int}, uintType{Scalar::UInt}, sizeType{Scalar::ULong};
inline constexpr Type recordType{Scalar::Int, 1, true};

/// What a union holds arrays of, after its words.
inline const std::vector<Type> unionMembers{{Scalar::UChar},  {Scalar::Short},
                                            {Scalar::ULong},  {Scalar::UChar, 4},
                                            {Scalar::Int, 2}, {Scalar::UInt, 4}};

enum class Query {
  GlobalId,
  GlobalSize,
  GlobalOffset,
  LocalId,
  LocalSize,
  GroupId,
  GroupCount,
  SubGroupId,
  SubGroupLane,
  SubGroupSize
};

/// How an image is read: inside it, or at the nearest pixel, which may lie outside.
enum class Sampling { None, Border, Edge, EdgeAtReals };

/// Each comment gives the meaning of `Node::value`, then the children.
enum class Op : uint8_t {
  // Infix operators, whose operands have one type.
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  Less,
  LessEqual,
  Greater,
  Equal,
  NotEqual,
  LogicalAnd,
  LogicalOr,
  // Built-in functions.
  Min,
  Max,
  MulHi,
  Rotate,
  AddSat,
  Overflows, ///< Whether a sum would.
  Popcount,
  Clz,
  Fabs,
  Floor,
  Sqrt,
  Fma,
  Any,
  // Other expressions. None has a side effect.
  Constant,    ///< The bits of every lane.
  Variable,    ///< The variable.
  WorkItem,    ///< Three times the `Query`, plus the dimension.
  Select,      ///< Condition, if true, if false.
  Convert,     ///< Operand.
  Reinterpret, ///< Operand: a number, or an array that is seen as one of narrower integers.
  Vector,      ///< One scalar for each lane, or one for all.
  Swizzle,     ///< Four bits for each lane; vector.
  Index,       ///< A bound for the index; array or pointer, index.
  Member,      ///< The field; struct.
  Address,     ///< An `Index` or a `Variable`.
  VectorLoad,  ///< Pointer.
  Component,   ///< Vector, unsigned index, which counts modulo the width.
  SpaceOf,     ///< A generic pointer. Gives its `Space`.
  ImageRead,   ///< The `Sampling`; image, x, y.
  // Statements.
  Block,       ///< Statements.
  Declare,     ///< The variable; initial values, where missing ones are zero.
  Assign,      ///< Place, value.
  VectorStore, ///< Pointer, value.
  Atomic,      ///< The `Op`; pointer, operand and perhaps a variable for the old value.
  RetriedSum,  ///< A spelling; pointer, operand. Adds by a loop around a compare-and-exchange.
  Ticket,      ///< Pointer. Draws a number from one counter and adds its square to the next.
  Take,        ///< One of four ways to spin; pointer to a lock.
  Release,     ///< Pointer to a lock.
  /// A `Collective`; variable for the result, operand, rounds, lane. The whole group gets to it.
  Collective,
  ImageWrite, ///< Image, x, y, colour.
  Unreached,  ///< One of three statements that no work-item runs.
  Call,       ///< The function; variable for the result, arguments.
  Barrier,    ///< Non-zero if it orders global as well as local memory.
  If,         ///< Condition, block, block.
  For,        ///< Condition, block, perhaps an `Assign` as the step.
  DoWhile,    ///< Condition, block.
  Switch,     ///< Selector, cases.
  Case,       ///< The number, or -1 for the default; block.
  Break,
  Continue,
  Goto,   ///< The label.
  Label,  ///< The label.
  Return, ///< The value, except in the kernel.
};

/// A sub-group or work-group function.
struct alignas(int64_t) Collective {
  enum Team : uint8_t { WorkGroup, SubGroup, PartOfSubGroup } team;
  enum Kind : uint8_t {
    Reduce,
    InclusiveScan,
    ExclusiveScan,
    ClusteredReduce,
    Broadcast,
    BroadcastFirst,
    Shuffle,
    // These take and give an `int`. The last gives its operand.
    Any,
    All,
    Ballot,
    Elect,
    Barrier,
  } kind;
  Op op;
  /// What the statement's `rounds` mean.
  enum Form : uint8_t {
    Once,     ///< Whether the work-item takes part.
    Repeated, ///< How often it does.
    ByKey,    ///< A key. Those with the same take part together, in a loop that a flag ends.
  } form;
  uint32_t unused = 0;

  static constexpr size_t clusterSize = 4;
};

struct Node {
  Op op = Op::Block;
  Type type;
  int64_t value = 0;
  std::vector<Node> children;
  /// Set by the interpreter on an operation that would overflow, divide by zero or leave its
  /// bounds. It is then printed in a form that is always defined, and gives the same result
  /// wherever the plain form is. So kernels keep plain arithmetic wherever it happens to be valid.
  bool guarded = false;

  bool isStatement() const { return op >= Op::Block; }
};

struct Variable {
  std::string name;
  Type type;
  int extent = 0;   ///< For a pointer argument of the kernel, the number of elements.
  int aliasOf = -1; ///< Another argument that is given the same buffer.
  bool isRestrict = false, isVolatile = false;
  bool isUnion = false;   ///< An array of words that shares its bytes with the `unionMembers`.
  bool needsLock = false; ///< A buffer that is used only between `Take` and `Release`.
  int imageWidth = 0;     ///< Not zero for a buffer that is a 2D image of its elements.
};

struct Function {
  std::vector<int> parameters;
  Type result;
  bool hasBarriers = false, isNoInline = false;
  Node body;
};

using Bytes = std::vector<unsigned char>;
using Size3 = std::array<size_t, 3>;
/// The bytes of each value argument and of each buffer, by variable.
using Arguments = std::map<int, Bytes>;

/// Where a launch's buffers lie.
enum class Placement { Aligned, Misaligned, SystemMemory };

struct Launch {
  Size3 global{1, 1, 1}, local{1, 1, 1}, offset{};
  bool hasLocalSize = true;
  Placement placement = Placement::Aligned;
  Arguments arguments;

  Size3 groups() const {
    const auto along = [&](int axis) { return (global[axis] - 1) / local[axis] + 1; };
    return {along(0), along(1), along(2)};
  }
};

struct Program {
  std::vector<Type> fields; ///< Of the struct, which has no padding.
  std::vector<Variable> variables;
  std::vector<Function> functions; ///< Callees come first, so the kernel is the last.
  int dimensions = 1;
  bool requiresGroupSize = false;
  bool isVersion3 = false;   ///< It is OpenCL C 3.0, and its launches may have smaller edge groups.
  bool hasKeyedLoop = false; ///< See `Collective::ByKey`.
  int subGroupSize = 0;      ///< If it uses sub-groups.
  std::vector<Launch> launches;

  const Function &kernel() const { return functions.back(); }

  /// The offset of a field, or for `fields.size()` the size of the struct.
  size_t offsetOf(size_t field) const {
    size_t offset = 0;
    for (size_t i = 0; i < field; ++i) offset += sizeOf(fields[i]);
    return offset;
  }
  /// The size of anything but a pointer.
  size_t sizeOf(const Type &type) const {
    const size_t element = type.isRecord
                               ? offsetOf(fields.size())
                               : bitsOf(type.scalar) / 8 * (type.width == 3 ? 4 : type.width);
    return type.length ? element * type.length : element;
  }
};

/// The program as OpenCL C, with its launches in a comment. Its kernel is named `run`.
std::string print(const Program &program);
/// The range and the arguments, such as "global 64 4, local 8 2, offset 0 0".
std::string describe(const Program &program, const Launch &launch);

} // namespace differential
