#pragma once

#include <CL/cl.h>

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace weft {

using Size3 = std::array<size_t, 3>;

/// The alignment of the largest OpenCL C type, `long16`.
inline constexpr size_t maxAlignment = 128;

enum class ArgumentKind {
  Value,   ///< A scalar, vector or struct. Its slot holds its bytes.
  Buffer,  ///< A `global` or `constant` pointer. Its slot holds a 64-bit device address.
  Local,   ///< A `local` pointer. Its slot holds a 64-bit offset into the group's local arguments.
  Image,   ///< Its slot holds an `ImageSlot`; see `images.h`.
  Sampler, ///< Its slot holds the 32 bits that a literal `sampler_t` would have.
};

struct ArgumentInfo {
  ArgumentKind kind = ArgumentKind::Value;
  std::string name;
  std::string typeName;
  cl_kernel_arg_address_qualifier addressSpace = CL_KERNEL_ARG_ADDRESS_PRIVATE;
  cl_kernel_arg_access_qualifier access = CL_KERNEL_ARG_ACCESS_NONE;
  cl_kernel_arg_type_qualifier qualifiers = CL_KERNEL_ARG_TYPE_NONE;

  /// The argument's slot in the block that a launch passes to the kernel.
  size_t offset = 0, size = 0, alignment = 1;
  /// For pointers, the alignment that the kernel expects of the memory pointed to.
  size_t pointeeAlignment = 1;
  /// An integer that multiplies an id, so that code is worth specialising on its being 1.
  bool isIncrement = false;
  /// An integer that may bound a loop, stride an index or divide, so that its value is worth
  /// knowing.
  bool steersCode = false;
  bool isInteger = false; ///< A scalar of an integer type.

  cl_mem_object_type imageType = 0;
  bool isDepthImage = false;
};

/// What a kernel does, itself or in anything that it calls.
struct KernelUses {
  bool barriers = false;
  bool printf = false;
  /// Atomics, fences or volatile memory: work-items may talk to each other without a barrier.
  bool synchronisation = false;
  /// Local or group ids or sizes, local memory or barriers. A kernel that uses none of them
  /// cannot tell how its range is divided into groups.
  bool groups = false;
  /// Sub-group ids, sizes or functions, or work-group functions, which are made of those.
  bool subGroups = false;
  bool localNull = false; ///< A null pointer to `local` memory.
  /// Pointers read from memory or made from integers, which may lead into any argument's memory.
  bool storedPointers = false;
  bool inlinePtx = false;
  bool loops = false;
  /// Arithmetic that the optimiser may round differently, as under `-cl-fast-relaxed-math`.
  bool relaxedArithmetic = false;
};

/// The last kernel of a C++ program whose variables have constructors. The runtime launches it once
/// for each build and device, and does not list it.
inline constexpr const char *constructorKernel = ".construct";

/// Everything that queries, launch checks and code generation know of a kernel's declaration.
struct KernelInfo {
  std::string name;
  std::vector<ArgumentInfo> arguments;
  size_t argumentBytes = 0; ///< The size of the argument block, which is `maxAlignment` aligned.

  std::optional<Size3> requiredGroupSize;
  std::optional<Size3> groupSizeHint;
  std::string vectorTypeHint; ///< As written, such as `float4`; empty if there is none.
  std::optional<size_t> requiredSubGroupSize;
  /// The size of its full sub-groups on the program's target. It does not depend on the launch.
  size_t subGroupSize = 0;
  std::optional<size_t> requiredSubGroupCount; ///< Only SPIR-V can ask for one.
  /// The local size need not divide the global size, which leaves smaller groups at the far edges.
  bool allowsEdgeGroups = false;

  size_t localBytes = 0;   ///< `local` variables declared in the kernel, without its arguments.
  size_t privateBytes = 0; ///< Private arrays and structs of one work-item, before optimisation.
  /// Its operations once all calls are inlined, from which the length of a build is estimated.
  size_t operations = 0;
  bool reportsResources = false; ///< The build log is to say what its machine code takes.
  bool hasLines = false;         ///< It was built with `-g`.
  KernelUses uses;
};

} // namespace weft
