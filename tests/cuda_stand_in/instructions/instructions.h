/// The instruction set. Each file of this folder adds the decoders of one family, written from the
/// PTX ISA's chapter of that name.
#pragma once

#include "cuda_stand_in/instructions/statement.h"

namespace weft::standin {

using DecoderTable = std::unordered_map<std::string_view, void (*)(Statement &)>;

/// By opcode. The first table that applies and has the opcode is used.
struct Decoders {
  DecoderTable approximate; ///< With `.approx` or `.full`.
  DecoderTable floating;    ///< With a floating-point type last.
  DecoderTable other;
};

void addAccesses(Decoders &decoders);
void addApproximations(Decoders &decoders);
void addAtomics(Decoders &decoders);
void addBitOperations(Decoders &decoders);
void addComparisons(Decoders &decoders);
void addControl(Decoders &decoders);
void addConversions(Decoders &decoders);
void addFloatArithmetic(Decoders &decoders);
void addIntegerArithmetic(Decoders &decoders);
void addMoves(Decoders &decoders);
void addSynchronisation(Decoders &decoders);

void returnFromFunction(Thread &thread, const Instruction &);

/// Takes `.cta`, `.cluster`, `.gpu` or `.sys`, and says whether there was one.
bool takeScope(Statement &statement);

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

template <class T> constexpr unsigned bitsOf = sizeof(T) * 8;

constexpr std::string_view integerTypes = "u16 u32 u64 s16 s32 s64";

} // namespace weft::standin
