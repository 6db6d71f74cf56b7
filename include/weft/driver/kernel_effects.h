#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

/// What WEFT_VERIFY must know of a kernel to run it twice and compare the results.
namespace weft {

/// The scalars in one element of an array. Its other bytes are padding or pointers.
struct ElementType {
  enum class Kind { Signed, Unsigned, Float };
  struct Field {
    size_t offset;
    Kind kind;
    size_t bytes;
    size_t count = 1; ///< Of scalars in a row.
  };

  size_t bytes = 1;
  std::vector<Field> fields{{0, Kind::Unsigned, 1}};
};

/// How closely two correct runs agree on a value, from the closest.
enum class Agreement {
  Exact,
  Rounded, ///< Within the error that OpenCL allows arithmetic and the maths functions.
  Relaxed, ///< Within that of relaxed maths, and of `native_` and `half_` functions.
  Erratic, ///< It follows from comparing or truncating such a value, so now and then it is far off.
  None,
};

/// What a kernel may write to one piece of memory.
struct Writes {
  ElementType element; ///< Not for an image, whose format says.
  Agreement agreement = Agreement::Exact;
  /// It depends on the order in which work-items run, as tickets and sums of floats do.
  bool dependsOnOrder = false;
  /// Its integers may be the bits of floats, and so of NaNs, as after `as_uint`.
  bool holdsFloatBits = false;
};

struct KernelEffects {
  struct Variable {
    std::string name;
    size_t offset, bytes; ///< In the `VariableBlock`.
    Writes writes;
  };

  std::vector<std::optional<Writes>> arguments; ///< Nothing for one that is never written through.
  std::vector<Variable> variables;              ///< Those that may be written.
  /// Through stored pointers. Every argument and variable may then be written too.
  std::optional<Writes> elsewhere;

  bool followsStoredPointers = false; ///< Those read from memory or made from integers.
  bool exposesAddresses = false;      ///< It stores a pointer or makes an integer of one.
  bool waits = false;                 ///< A loop may last until another's write, as at a lock.
  /// An address or the end of a loop depends on an `Erratic` value.
  bool steersByRounding = false;
};

} // namespace weft
