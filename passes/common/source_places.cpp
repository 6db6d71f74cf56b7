#include "common/source_places.h"

#include "common/kernel_metadata.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft {
namespace {

/// Generated programs have very long lines, of which this much is shown.
constexpr size_t windowBytes = 160;

bool continuesCharacter(char byte) { return (byte & 0xC0) == 0x80; }

/// Whether the line is `#line 12` or `# 12`, after which lines are no longer numbered as they
/// stand.
bool renumbers(StringRef line) {
  line = line.ltrim();
  if (!line.consume_front("#")) return false;
  line = line.ltrim();
  return line.starts_with("line") || (!line.empty() && isDigit(line.front()));
}

} // namespace

void giveKernelItsLines(Function &kernel) {
  for (Instruction &instruction : instructions(kernel)) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    const Function *body = call ? call->getCalledFunction() : nullptr;
    if (!body || !body->getName().starts_with(kernelBodyPrefix)) continue;
    // What is inlined at a call without a line keeps its own lines as they are.
    stripDebugInfo(kernel);
    kernel.setSubprogram(body->getSubprogram());
    return;
  }
}

std::string placeOf(const DILocation *location) {
  if (!location || !location->getLine()) return "";
  // Clang moves the part of an absolute path that the unit's folder shares into the directory.
  const StringRef folder = location->getDirectory();
  const DICompileUnit *unit = location->getScope()->getSubprogram()->getUnit();
  std::string place = folder.empty() || folder == unit->getDirectory() ? "" : folder.str() + "/";
  place += fmt::format("{}:{}", location->getFilename().str(), location->getLine());
  return location->getColumn() ? fmt::format("{}:{}", place, location->getColumn()) : place;
}

StringRef SourceQuoter::lineAt(const DILocation &location) {
  const auto [entry, isNew] = lines_.try_emplace(location.getFile());
  auto &lines = entry->second;
  if (const auto source = location.getSource(); isNew && source) {
    // Clang also ends a line at a lone carriage return.
    for (StringRef rest = *source; !rest.empty();) {
      lines.push_back(rest.take_front(rest.find_first_of("\r\n")));
      rest = rest.drop_front(lines.back().size());
      rest = rest.substr(rest.starts_with("\r\n") ? 2 : 1);
    }
    if (any_of(lines, renumbers)) lines.clear();
  }
  return location.getLine() - 1 < lines.size() ? lines[location.getLine() - 1].rtrim() : "";
}

std::string SourceQuoter::quote(const DILocation *location) {
  if (!location) return "";
  std::string text;
  if (StringRef line = lineAt(*location); !line.empty()) {
    size_t column = std::min<size_t>(std::max(location->getColumn(), 1U) - 1, line.size());
    const size_t start = line.size() > windowBytes ? column - std::min(column, windowBytes / 2) : 0;
    std::string shown, caret;
    for (const auto &[index, byte] : enumerate(line.substr(start, windowBytes))) {
      shown += isPrint(byte) || !isASCII(byte) ? byte : ' ';
      if (start + index < column && !continuesCharacter(byte)) caret += ' ';
    }
    text = fmt::format(" {:4} | {}\n      | {}^\n", location->getLine(), shown, caret);
  }
  for (; location->getInlinedAt(); location = location->getInlinedAt())
    if (const std::string call = placeOf(location->getInlinedAt()); !call.empty())
      text += fmt::format("{}: note: '{}' is called from here\n", call,
                          location->getScope()->getSubprogram()->getName().str());
  return text;
}

} // namespace weft
