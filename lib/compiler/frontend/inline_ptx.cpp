#include "frontend/inline_ptx.h"

#include "link/checks.h"

#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft {
namespace {

constexpr StringLiteral unknownClasses = "hlfdq";

std::string withoutAddedClass(StringRef constraints) {
  SmallVector<std::string> each(split(constraints, ','));
  for (std::string &one : each)
    if (one.starts_with('=') && one.size() > 2 && one[one.size() - 2] == 'r' &&
        unknownClasses.contains(one.back()))
      one.erase(one.size() - 2, 1);
  return join(each, ",");
}

void notePlace(CallInst &call, const clang::SourceManager &sources) {
  const MDNode *encoded = call.getMetadata("srcloc");
  if (!encoded) return;
  const clang::PresumedLoc place = sources.getPresumedLoc(clang::SourceLocation::getFromRawEncoding(
      mdconst::extract<ConstantInt>(encoded->getOperand(0))->getZExtValue()));
  call.setMetadata("srcloc", nullptr);
  if (place.isInvalid()) return;
  const std::string text =
      fmt::format("{}:{}:{}", place.getFilename(), place.getLine(), place.getColumn());
  call.setMetadata(inlinePtxPlace,
                   MDNode::get(call.getContext(), MDString::get(call.getContext(), text)));
}

} // namespace

void OutputConstraints::operator()(clang::Token &token) {
  using namespace clang::tok;
  if (token.is(kw_asm)) isInStatement_ = true, hasOperands_ = false, depth_ = 0;
  if (!isInStatement_) return;
  if (token.is(l_paren)) ++depth_;
  if (token.is(r_paren)) {
    if (depth_ > 0) --depth_;
    isInStatement_ = depth_ > 0;
  }
  if (depth_ != 1) return;
  hasOperands_ |= token.isOneOf(colon, coloncolon);
  if (!hasOperands_ || !token.is(string_literal)) return;

  std::string text = preprocessor_.getSpelling(token);
  const size_t letter = text.find_first_not_of("\"=+&");
  if (letter < 2 || letter != text.size() - 2 || !unknownClasses.contains(text[letter])) return;
  text.insert(letter, "r");
  preprocessor_.CreateString(text, token, token.getLocation(), token.getLocation());
}

void restoreInlinePtx(Module &module, const clang::SourceManager &sources) {
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      auto *call = dyn_cast<CallInst>(&instruction);
      const auto *code = call ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
      if (!code) continue;
      call->setCalledOperand(InlineAsm::get(code->getFunctionType(), code->getAsmString(),
                                            withoutAddedClass(code->getConstraintString()),
                                            code->hasSideEffects()));
      notePlace(*call, sources);
    }
}

} // namespace weft
