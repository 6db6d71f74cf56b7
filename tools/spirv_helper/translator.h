#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

// The part of SPIRV-LLVM-Translator's interface that Weft uses. conda-forge's library comes with
// no headers. The layout below is that of every release 22.1, which the library's name pins.

namespace SPIRV {

enum class ExtensionID : uint32_t;

class TranslatorOpts {
public:
  void enableAllExtensions();
  std::vector<std::string>
  getAllowedSPIRVExtensionNames(std::function<bool(ExtensionID)> &among) const;

  uint32_t maxVersion = 0x00010600;
  std::map<ExtensionID, std::optional<bool>> extensions;
  bool promotesMemory = false;
  bool namesArguments = false;
  std::unordered_map<uint32_t, uint64_t> constants;
  uint32_t instructionSet = 0;
  /// The default would be OpenCL C 1.2, whose atomics have no order or scope.
  enum : uint32_t { OpenClC12, OpenClC20, SpirvFriendly } builtins = OpenClC20;
  uint32_t contraction = 0;
  std::optional<llvm::SmallVector<llvm::StringRef, 4>> unknownIntrinsics;
  bool allowsExtraDebugExpressions = false;
  uint32_t debugInstructionSet = 1;
  bool writesMultiplyAddAsMad = true;
  bool writesArgumentTypes = false;
  bool hasCodeAddressSpace = false;
  bool keepsAuxiliaryData = false;
  std::optional<uint32_t> variantCategory, variantFamily, variantArchitecture, variantTarget;
  std::vector<uint32_t> variantFeatures, variantCapabilities;
  std::string variantOutput;
  bool specialisesVariants = false;
  uint32_t builtinFormat = 0;
  bool usesLlvmTarget = false;
};

} // namespace SPIRV

namespace weft::spirv {

/// `prepareForTranslator` puts this before each name that the module defines, but for its kernels.
/// The translator would take a function for a built-in of that name, or the other way round.
inline constexpr llvm::StringLiteral ownPrefix = "own.";

} // namespace weft::spirv

namespace llvm {

class LLVMContext;
class Module;

/// On most errors, these print a message and end the process.
bool readSpirv(LLVMContext &context, const SPIRV::TranslatorOpts &options, std::istream &input,
               Module *&module, std::string &error);
bool writeSpirv(Module *module, const SPIRV::TranslatorOpts &options, std::ostream &output,
                std::string &error);

} // namespace llvm
