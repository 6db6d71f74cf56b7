#include "rewrites.h"

#include <llvm/ADT/STLExtras.h>
#include <spirv/unified1/OpenCL.std.h>

#include <optional>
#include <set>
#include <unordered_map>

using llvm::is_contained;
using llvm::StringRef;

namespace weft::spirv {
namespace {

bool isDebugSet(StringRef name) {
  return name.starts_with("NonSemantic.") ||
         is_contained({"DebugInfo", "OpenCL.DebugInfo.100", "SPIRV.debug"}, name);
}

/// It comes in dialects that the validator or the translator does not know.
void dropDebugInformation(Words &words) {
  std::set<uint32_t> sets;
  for (const Instruction &import : words.instructions)
    if (import.opcode == spv::OpExtInstImport && isDebugSet(import.textAt(1)))
      sets.insert(import.operands[0]);
  std::erase_if(words.instructions, [&](const Instruction &instruction) {
    const auto namesSetAt = [&](size_t operand) {
      return operand < instruction.operands.size() && sets.contains(instruction.operands[operand]);
    };
    switch (instruction.opcode) {
    case spv::OpExtInstImport: return namesSetAt(0);
    case spv::OpExtInst: return namesSetAt(2);
    case spv::OpLine:
    case spv::OpNoLine: return true;
    default: return false;
    }
  });
}

/// Those of SPV_INTEL_memory_access_aliasing. Debian's validator refuses them, and like `restrict`
/// they would let a store be forwarded across a barrier.
void dropAliasHints(Words &words) {
  std::erase_if(words.instructions, [](const Instruction &instruction) {
    const auto &[opcode, operands] = instruction;
    if (opcode == spv::OpDecorateId && operands.size() > 1)
      return operands[1] == spv::DecorationAliasScopeINTEL ||
             operands[1] == spv::DecorationNoAliasINTEL;
    return is_contained(
        {spv::OpAliasDomainDeclINTEL, spv::OpAliasScopeDeclINTEL, spv::OpAliasScopeListDeclINTEL},
        opcode);
  });
  for (auto &[opcode, operands] : words.instructions) {
    if (opcode != spv::OpLoad && opcode != spv::OpStore) continue;
    const size_t mask = opcode == spv::OpLoad ? 3 : 2;
    // Each of these bits has one operand, and those come last.
    for (const uint32_t bit :
         {spv::MemoryAccessAliasScopeINTELMaskMask, spv::MemoryAccessNoAliasINTELMaskMask})
      if (operands.size() > mask + 1 && (operands[mask] & bit)) {
        operands[mask] &= ~bit;
        operands.pop_back();
      }
  }
}

/// The translator's own writer leaves two numbers that SPIR-V does not have: for the linkage of its
/// private functions, and for the filter of a sampler that names none.
void mendWritersSlips(Words &words) {
  constexpr uint32_t privateLinkage = 0x7FFFFFFE, noFilter = 0xFFFFFFFF;
  std::erase_if(words.instructions, [](const Instruction &instruction) {
    return instruction.isLinkage() && instruction.operands.back() == privateLinkage;
  });
  for (auto &[opcode, operands] : words.instructions)
    if (opcode == spv::OpConstantSampler && operands.size() == 5 && operands[4] == noFilter)
      operands[4] = spv::SamplerFilterModeNearest;
}

/// The translator's writer names a block in OpPhi once for each case of a switch that leads from
/// it.
void dropRepeatedParents(Words &words) {
  for (auto &[opcode, operands] : words.instructions) {
    if (opcode != spv::OpPhi || operands.size() < 2 || operands.size() % 2) continue;
    std::set<std::pair<uint32_t, uint32_t>> seen;
    std::vector kept{operands[0], operands[1]};
    for (size_t at = 2; at < operands.size(); at += 2)
      if (seen.emplace(operands[at], operands[at + 1]).second)
        llvm::append_values(kept, operands[at], operands[at + 1]);
    operands = std::move(kept);
  }
}

/// LLVM's SPIR-V target writes the integer 0 as OpConstantNull, which Debian's validator refuses as
/// the index of a struct's member.
void spellOutZeros(Words &words) {
  std::unordered_map<uint32_t, uint32_t> integerBits;
  for (auto &[opcode, operands] : words.instructions) {
    if (opcode == spv::OpTypeInt && operands.size() == 3) integerBits[operands[0]] = operands[1];
    if (opcode != spv::OpConstantNull || operands.size() != 2 || !integerBits.contains(operands[0]))
      continue;
    opcode = spv::OpConstant;
    operands.resize(integerBits[operands[0]] > 32 ? 4 : 3);
  }
}

/// The translator's writer chooses between vectors by one truth value, which SPIR-V allows only
/// from 1.4. Each such condition is repeated for every component.
void spreadConditions(Words &words) {
  std::unordered_map<uint32_t, uint32_t> lengths, truthVectors; // By type, and by length.
  std::set<uint32_t> truths;
  uint32_t truthType = 0;
  std::vector<Instruction> spread, newTypes;
  for (Instruction &instruction : words.instructions) {
    auto &[opcode, operands] = instruction;
    bool hasResult = false, hasType = false;
    spv::HasResultAndType(opcode, &hasResult, &hasType);
    if (opcode == spv::OpTypeBool && operands.size() == 1) truthType = operands[0];
    if (opcode == spv::OpTypeVector && operands.size() == 3 && operands[2] <= 16) {
      lengths[operands[0]] = operands[2];
      if (operands[1] == truthType) truthVectors[operands[2]] = operands[0];
    }
    if (hasType && operands.size() > 1 && operands[0] == truthType) truths.insert(operands[1]);
    if (opcode == spv::OpSelect && operands.size() == 5 && lengths.contains(operands[0]) &&
        truths.contains(operands[2])) {
      const uint32_t length = lengths[operands[0]];
      uint32_t &type = truthVectors[length];
      if (!type) newTypes.push_back({spv::OpTypeVector, {type = words.newId(), truthType, length}});
      Instruction copies{spv::OpCompositeConstruct, {type, words.newId()}};
      copies.operands.resize(2 + length, operands[2]);
      operands[2] = copies.operands[1];
      spread.push_back(std::move(copies));
    }
    spread.push_back(std::move(instruction));
  }
  spread.insert(std::ranges::find(spread, spv::OpFunction, &Instruction::opcode), newTypes.begin(),
                newTypes.end());
  words.instructions = std::move(spread);
}

/// From SPIR-V 1.4, a kernel must list every variable that it reaches. That means nothing to
/// OpenCL, and DPC++ leaves some out. Listing too many is allowed, so any operand may be taken for
/// an id.
void listInterfaces(Words &words) {
  std::unordered_map<uint32_t, std::vector<const Instruction *>> definitions;
  std::optional<uint32_t> function;
  for (const Instruction &instruction : words.instructions) {
    const auto &[opcode, operands] = instruction;
    bool hasResult = false, hasType = false;
    spv::HasResultAndType(opcode, &hasResult, &hasType);
    const bool isValue = hasResult && hasType && operands.size() > 1;
    if (opcode == spv::OpFunction && isValue) function = operands[1];
    if (function || isValue)
      definitions[function ? *function : operands[1]].push_back(&instruction);
  }

  constexpr size_t mostOperands = 0xFFFE;
  for (Instruction &entry : words.instructions) {
    if (entry.opcode != spv::OpEntryPoint || entry.operands.size() < 3) continue;
    entry.setText(2, entry.textAt(2));
    std::set<uint32_t> seen;
    for (std::vector pending{entry.operands[1]}; !pending.empty();) {
      const auto found = definitions.find(pending.back());
      pending.pop_back();
      if (found == definitions.end() || !seen.insert(found->first).second) continue;
      if (found->second.front()->opcode == spv::OpVariable && entry.operands.size() < mostOperands)
        entry.operands.push_back(found->first);
      for (const Instruction *part : found->second) llvm::append_range(pending, part->operands);
    }
  }
}

} // namespace

void prepareForValidator(Words &words) {
  dropDebugInformation(words);
  dropAliasHints(words);
  mendWritersSlips(words);
  dropRepeatedParents(words);
  spellOutZeros(words);
  if (words.version() >= 0x00010400) listInterfaces(words);
}

Words copyToValidate(Words words) {
  if (words.version() < 0x00010400) spreadConditions(words);
  // Kernels need no structured control flow, and compilers use these only to hold hints.
  std::erase_if(words.instructions, [](const Instruction &instruction) {
    return instruction.opcode == spv::OpLoopMerge || instruction.opcode == spv::OpSelectionMerge;
  });
  // Debian's validator does not know that a format may be an array.
  for (auto &[opcode, operands] : words.instructions)
    if (opcode == spv::OpExtInst && operands.size() > 4 && operands[3] == OpenCLLIB::Printf) {
      opcode = spv::OpUndef;
      operands.resize(2);
    }
  return words;
}

} // namespace weft::spirv
