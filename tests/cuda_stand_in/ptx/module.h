/// A PTX module, decoded into the form that is executed.
#pragma once

#include "cuda_stand_in/ptx/memory.h"

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace weft::standin {

struct Function;
struct Instruction;
struct Thread;

using Dimensions = std::array<std::uint32_t, 3>;

inline std::uint64_t volume(const Dimensions &size) {
  return std::uint64_t(size[0]) * size[1] * size[2];
}

/// An index into a function's frame, which holds its registers and its immediate operands. Readers
/// ignore the bits above the width of their type.
using Slot = std::uint32_t;
constexpr Slot trueSlot = 0;
constexpr Slot sinkSlot = 1;
constexpr Slot carrySlot = 2;

enum class Rounding : std::uint8_t { Nearest, Zero, Down, Up };

/// The modifiers that a handler reads as it runs.
struct Modes {
  Rounding rounding = Rounding::Nearest;
  bool flush = false;       ///< `.ftz`
  bool saturate = false;    ///< `.sat`
  std::uint8_t variant = 0; ///< Its meaning depends on the instruction.
};

using Handler = void (*)(Thread &, const Instruction &);

struct Instruction {
  Handler run = nullptr;
  Slot guard = trueSlot;
  bool guardNegated = false;
  Space space = Space::Generic;
  bool shortAddress = false;  ///< The address is in a 32-bit register.
  std::uint8_t usedBytes = 0; ///< How far into a load its used bytes reach.
  Modes modes;
  std::array<Slot, 9> operands{}; ///< In the order of the text, without the address.
  Slot base = 0;                  ///< Of the address.
  std::int32_t offset = 0;        ///< Of the address; or a label, a call site or a list of labels.
  std::uint32_t line = 0;
};

/// A parameter, in a kernel's parameter space or in the local memory of a function.
struct Parameter {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::optional<std::uint64_t> pointeeAlignment; ///< What `.ptr .align` promises.
};

struct CallSite {
  const Function *callee = nullptr;
  std::vector<Parameter> arguments;
  std::optional<Parameter> result;
};

struct Function {
  std::string name;
  bool isKernel = false;
  std::vector<Parameter> parameters;
  std::optional<Parameter> result;
  std::uint64_t parameterBytes = 0;
  std::optional<Dimensions> requiredBlock; ///< `.reqntid`
  std::optional<std::uint32_t> maxThreads; ///< `.maxntid`

  std::vector<Instruction> code;     ///< Empty if the function is only declared.
  std::vector<std::uint64_t> frame;  ///< The slots as they are on entry.
  std::vector<Slot> localAddresses;  ///< Slots to which a call adds the start of its local memory.
  std::vector<std::uint32_t> labels; ///< Indices into `code`.
  std::vector<std::vector<std::uint32_t>> labelLists;
  std::vector<CallSite> callSites;
  std::uint64_t localBytes = 0;
  std::uint64_t localAlignment = 1;

  /// Indices into Module::shared. For a kernel, these include what its callees use.
  std::set<std::size_t> sharedVariables;
  std::uint64_t staticSharedBytes = 0;
};

struct Module {
  unsigned version = 0;      ///< 78 for PTX 7.8.
  unsigned architecture = 0; ///< 90 for sm_90.
  std::map<std::string, Function, std::less<>> functions;
  std::map<std::string, std::shared_ptr<Region>, std::less<>> variables;

  /// Shared variables, without their bytes. The first stands for all dynamic ones.
  std::vector<Region> shared;
};

/// What a card and its driver accept.
struct PtxLimits {
  unsigned version;
  unsigned architecture;
};

/// Decodes `text` and puts its variables in `memory`. Throws Failure at anything it does not know.
std::unique_ptr<Module> loadModule(std::string_view text, PtxLimits limits, GlobalMemory &memory);

} // namespace weft::standin
