#pragma once

#include <llvm/ADT/StringRef.h>

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp>

#include <string>
#include <vector>

namespace weft::spirv {

struct Instruction {
  spv::Op opcode;
  std::vector<uint32_t> operands;

  /// Whether it gives a symbol's name, from operand 2, and in its last operand the kind of linkage.
  bool isLinkage() const {
    return opcode == spv::OpDecorate && operands.size() > 3 &&
           operands[1] == spv::DecorationLinkageAttributes;
  }

  std::string textAt(size_t operand) const;
  /// Makes `text` the last operand, starting at this one.
  void setText(size_t operand, llvm::StringRef text);
};

/// A module as its instructions, on the way to the translator.
class Words {
public:
  /// Throws CL_INVALID_VALUE unless `bytes` divide into instructions, in either byte order.
  explicit Words(llvm::StringRef bytes);

  /// Throws CL_INVALID_VALUE. Until then, no instruction can be trusted to have its operands.
  void validate() const;
  std::string disassemble(const Instruction &instruction) const;
  std::string bytes() const;

  uint32_t version() const { return header_[versionWord]; }
  uint32_t newId() { return header_[boundWord]++; }

  std::vector<Instruction> instructions;

private:
  static constexpr size_t versionWord = 1, boundWord = 3, headerWords = 5;

  std::vector<uint32_t> join(const std::vector<Instruction> &some) const;

  std::vector<uint32_t> header_;
};

} // namespace weft::spirv
