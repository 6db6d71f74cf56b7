#include "words.h"

#include "weft/driver/spirv.h"
#include "weft/support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/bit.h>
#include <spirv-tools/libspirv.hpp>

using llvm::StringRef;

namespace weft::spirv {
namespace {

/// OpenCL's own environments in SPIRV-Tools end at SPIR-V 1.2.
constexpr spv_target_env environment = SPV_ENV_UNIVERSAL_1_6;

} // namespace

std::string Instruction::textAt(size_t operand) const {
  const StringRef all(reinterpret_cast<const char *>(operands.data()), 4 * operands.size());
  return all.substr(4 * operand).split('\0').first.str();
}

void Instruction::setText(size_t operand, StringRef text) {
  operands.resize(operand);
  operands.resize(operand + text.size() / 4 + 1);
  llvm::copy(text, reinterpret_cast<char *>(&operands[operand]));
}

Words::Words(StringRef bytes) {
  if (bytes.size() % 4 || bytes.size() < 4 * headerWords)
    throw Error(CL_INVALID_VALUE, "{} bytes are not a header and whole words", bytes.size());
  std::vector<uint32_t> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.bytes_begin(), bytes.size());
  if (words[0] != magicNumber)
    for (uint32_t &word : words) word = llvm::byteswap(word);

  header_.assign(words.begin(), words.begin() + headerWords);
  for (size_t at = headerWords, count = 0; at < words.size(); at += count) {
    count = words[at] >> spv::WordCountShift;
    if (count == 0 || count > words.size() - at)
      throw Error(CL_INVALID_VALUE, "the instruction at word {} has {} words, and {} are left", at,
                  count, words.size() - at);
    instructions.push_back({spv::Op(words[at] & spv::OpCodeMask),
                            {words.begin() + at + 1, words.begin() + at + count}});
  }
}

void Words::validate() const {
  spvtools::SpirvTools tools(environment);
  std::string problem;
  tools.SetMessageConsumer(
      [&](spv_message_level_t level, const char *, const spv_position_t &, const char *message) {
        if (level <= SPV_MSG_ERROR && problem.empty()) problem = message;
      });
  if (!tools.Validate(join(instructions)))
    throw Error(CL_INVALID_VALUE, "{}", StringRef(problem).trim().str());
}

std::string Words::disassemble(const Instruction &instruction) const {
  std::string text;
  spvtools::SpirvTools(environment)
      .Disassemble(join({instruction}), &text, SPV_BINARY_TO_TEXT_OPTION_NO_HEADER);
  return StringRef(text).trim().str();
}

std::vector<uint32_t> Words::join(const std::vector<Instruction> &some) const {
  std::vector<uint32_t> words = header_;
  for (const auto &[opcode, operands] : some) {
    words.push_back((operands.size() + 1) << spv::WordCountShift | opcode);
    llvm::append_range(words, operands);
  }
  return words;
}

std::string Words::bytes() const {
  const std::vector<uint32_t> words = join(instructions);
  return {reinterpret_cast<const char *>(words.data()), 4 * words.size()};
}

} // namespace weft::spirv
