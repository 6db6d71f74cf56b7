#include "rewrites.h"

#include "declarations.h"
#include "translator.h"

#include <fmt/core.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <spirv/unified1/OpenCL.std.h>

#include <set>
#include <unordered_map>

using llvm::ArrayRef;

namespace weft::spirv {
namespace {

/// Under this prefix, the translator finds its own stand-ins for LLVM's intrinsics.
bool isStandIn(std::string_view name) { return name.starts_with("spirv.llvm_"); }

/// OpName means nothing and need not be unique, but the translator makes symbols of such names, and
/// merges functions that share one.
void makeNamesUnique(Words &words) {
  std::set<uint32_t> symbols, namedElsewhere;
  for (const auto &[opcode, operands] : words.instructions) {
    if (opcode == spv::OpEntryPoint) namedElsewhere.insert(operands[1]);
    if (opcode == spv::OpDecorate && operands[1] == spv::DecorationLinkageAttributes)
      namedElsewhere.insert(operands[0]);
    if (opcode == spv::OpFunction ||
        (opcode == spv::OpVariable && operands[2] != spv::StorageClassFunction))
      symbols.insert(operands[1]);
  }
  std::erase_if(words.instructions, [&](const Instruction &name) {
    return name.opcode == spv::OpName && namedElsewhere.contains(name.operands[0]);
  });

  for (Instruction &name : words.instructions) {
    if (name.opcode != spv::OpName || !symbols.contains(name.operands[0])) continue;
    if (isStandIn(name.textAt(1))) continue;
    name.setText(1,
                 fmt::format("{}{:.1000}.{}", ownPrefix.str(), name.textAt(1), name.operands[0]));
  }
}

void prefixExports(Words &words) {
  const std::vector<std::string> kernels = kernelNames(words);
  const std::set<std::string> isKernel(kernels.begin(), kernels.end());
  for (Instruction &linkage : words.instructions) {
    if (!linkage.isLinkage()) continue;
    const std::string name = linkage.textAt(2);
    const uint32_t kind = linkage.operands.back();
    if (kind == spv::LinkageTypeImport || isKernel.contains(name) || isStandIn(name)) continue;
    linkage.setText(2, ownPrefix.str() + name);
    linkage.operands.push_back(kind);
  }
}

/// Writes some instructions on composites as several simple ones.
class Expander {
public:
  explicit Expander(Words &words) : words_(words), instructionSet_(words.newId()) {}

  void run() {
    const std::vector<Instruction> given = std::exchange(words_.instructions, {});
    for (const Instruction &instruction : given) {
      if (!expand(instruction)) words_.instructions.push_back(instruction);
      bool hasResult = false, hasType = false;
      spv::HasResultAndType(instruction.opcode, &hasResult, &hasType);
      if (hasResult) definitions_[instruction.operands[hasType]] = &instruction;
    }
  }

private:
  using Operands = std::vector<uint32_t>;

  bool expand(const Instruction &instruction) {
    const Operands &operands = instruction.operands;
    switch (instruction.opcode) {
    case spv::OpMemoryModel:
      words_.instructions.push_back({spv::OpExtInstImport, {instructionSet_}});
      words_.instructions.back().setText(1, "OpenCL.std");
      return false;
    case spv::OpSMulExtended: return multiply(operands, OpenCLLIB::SMul_hi);
    case spv::OpUMulExtended: return multiply(operands, OpenCLLIB::UMul_hi);
    case spv::OpCompositeConstruct: return concatenate(operands);
    case spv::OpCompositeExtract: return extract(operands);
    case spv::OpCompositeInsert: return insert(operands);
    default: return false;
    }
  }

  uint32_t emit(spv::Op opcode, uint32_t type, const Operands &rest,
                ArrayRef<uint32_t> indices = {}) {
    Operands operands{type, words_.newId()};
    llvm::append_range(operands, rest);
    llvm::append_range(operands, indices);
    words_.instructions.push_back({opcode, operands});
    return operands[1];
  }

  /// Gives the last instruction the result of the one that it replaces.
  bool finish(const Operands &replaced) {
    words_.instructions.back().operands[1] = replaced[1];
    return true;
  }

  const Instruction &definitionOf(uint32_t id) const { return *definitions_.at(id); }
  uint32_t typeOf(uint32_t value) const { return definitionOf(value).operands[0]; }
  bool isVector(uint32_t type) const { return definitionOf(type).opcode == spv::OpTypeVector; }

  uint32_t memberOf(uint32_t type, ArrayRef<uint32_t> indices) const {
    for (const uint32_t index : indices) {
      const auto &[opcode, operands] = definitionOf(type);
      type = operands.at(opcode == spv::OpTypeStruct ? 1 + index : 1);
    }
    return type;
  }

  /// The translator makes a call that writes the result early, to wherever it is stored later.
  bool multiply(const Operands &operands, uint32_t highHalf) {
    const uint32_t pair = operands[0], half = memberOf(pair, 0), a = operands[2], b = operands[3];
    const uint32_t low = emit(spv::OpIMul, half, {a, b});
    const uint32_t high = emit(spv::OpExtInst, half, {instructionSet_, highHalf, a, b});
    emit(spv::OpCompositeConstruct, pair, {low, high});
    return finish(operands);
  }

  /// It makes vectors of scalars only.
  bool concatenate(const Operands &operands) {
    if (!isVector(operands[0])) return false;
    Operands elements;
    for (const uint32_t part : ArrayRef(operands).drop_front(2)) {
      const auto &[opcode, type] = definitionOf(typeOf(part));
      if (opcode != spv::OpTypeVector)
        elements.push_back(part);
      else
        for (uint32_t index = 0; index < type[2]; ++index)
          elements.push_back(emit(spv::OpCompositeExtract, type[1], {part, index}));
    }
    emit(spv::OpCompositeConstruct, operands[0], elements);
    return finish(operands);
  }

  /// It follows no list of indices through a struct or array into a vector.
  bool extract(const Operands &operands) {
    const auto path = ArrayRef(operands).drop_front(3).drop_back();
    const uint32_t whole = operands[2], holder = memberOf(typeOf(whole), path);
    if (path.empty() || !isVector(holder)) return false;
    const uint32_t vector = emit(spv::OpCompositeExtract, holder, {whole}, path);
    emit(spv::OpCompositeExtract, operands[0], {vector, operands.back()});
    return finish(operands);
  }

  bool insert(const Operands &operands) {
    const auto path = ArrayRef(operands).drop_front(4).drop_back();
    const uint32_t whole = operands[3], holder = memberOf(operands[0], path);
    if (path.empty() || !isVector(holder)) return false;
    uint32_t vector = emit(spv::OpCompositeExtract, holder, {whole}, path);
    vector = emit(spv::OpCompositeInsert, holder, {operands[2], vector, operands.back()});
    emit(spv::OpCompositeInsert, operands[0], {vector, whole}, path);
    return finish(operands);
  }

  Words &words_;
  uint32_t instructionSet_;
  std::unordered_map<uint32_t, const Instruction *> definitions_;
};

} // namespace

void prepareForTranslator(Words &words) {
  makeNamesUnique(words);
  prefixExports(words);
  Expander(words).run();
}

} // namespace weft::spirv
