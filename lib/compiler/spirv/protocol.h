#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <cstring>
#include <map>
#include <string>

/// What the compiler and the SPIR-V helper say to each other, in records (`record.h`).
///
/// The helper reads a request from its standard input, to the end. Its standard output and error
/// are one stream, since a library that gives up prints its reason and exits. The helper writes a
/// `separator` when it starts, and another in front of its reply.
namespace weft::spirv {

inline constexpr char separator = '\0';

enum RequestField { ModuleBytes, ConstantValues, RequestFields };
enum ReplyField { Verdict, Result, ConstantSizes, ReplyFields };

/// The verdicts. The result of the first is bitcode, and that of the others a sentence.
inline constexpr llvm::StringLiteral translated = "translated", unsupported = "unsupported",
                                     invalid = "invalid";

/// Ends the name of each declaration that stands for an instruction, so that a function of that
/// name, in this module or another, is not taken for it.
inline constexpr llvm::StringLiteral builtinSuffix = ".builtin";

/// A number for each specialisation constant, as a field.
using NumbersById = std::map<uint32_t, uint64_t>;

inline std::string packNumbers(const NumbersById &numbers) {
  std::string field;
  for (const auto &[id, number] : numbers) {
    const uint64_t pair[] = {id, number};
    field.append(reinterpret_cast<const char *>(pair), sizeof pair);
  }
  return field;
}

inline NumbersById unpackNumbers(llvm::StringRef field) {
  NumbersById numbers;
  constexpr size_t pairBytes = 2 * sizeof(uint64_t);
  for (uint64_t pair[2]; field.size() >= pairBytes; field = field.drop_front(pairBytes)) {
    std::memcpy(pair, field.bytes_begin(), pairBytes);
    numbers[pair[0]] = pair[1];
  }
  return numbers;
}

} // namespace weft::spirv
