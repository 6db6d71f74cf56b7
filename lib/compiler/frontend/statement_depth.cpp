#include "frontend/statement_depth.h"

#include <llvm/ADT/STLExtras.h>

using namespace clang::tok;
using llvm::is_contained;

namespace weft {
namespace {

constexpr size_t eighth = 1, level = 8;
/// Clang's time grows with the cube of an array's dimensions.
constexpr size_t dimension = 32 * level;

} // namespace

size_t StatementDepth::Bracket::depth() const {
  return operators + std::max(terms, term + termInside);
}

void StatementDepth::Bracket::endTerm(size_t weight) {
  terms = std::max(terms, term + termInside);
  term = termInside = 0;
  operators += weight;
}

void StatementDepth::Bracket::endStatement() {
  statements = std::max(statements, depth());
  operators = term = termInside = terms = 0;
}

void StatementDepth::Bracket::beginControl() {
  endTerm(level);
  controls = operators;
}

/// What an `if` has done lies beside its `else`, not above it.
void StatementDepth::Bracket::beginElse() {
  endStatement();
  operators = controls;
}

size_t StatementDepth::levels() const {
  return (brackets_.back().outside + brackets_.back().depth()) / level;
}

bool StatementDepth::followsOperand() const {
  return isLiteral(previous_) ||
         is_contained({identifier, r_paren, r_square, r_brace, plusplus, minusminus}, previous_);
}

void StatementDepth::open(TokenKind token) {
  Bracket &outer = brackets_.back();
  if (token == l_square)
    outer.term += previous_ == r_square ? dimension : level;
  else if (!is_contained({kw_if, kw_for, kw_while, kw_switch}, previous_))
    outer.term += level;
  const Bracket inner{outer.outside + outer.operators + outer.term,
                      token == l_brace && (previous_ == equal || outer.isList)};
  brackets_.push_back(inner);
}

void StatementDepth::close() {
  if (brackets_.size() == 1) return;
  const size_t depth = std::max(brackets_.back().statements, brackets_.back().depth());
  brackets_.pop_back();
  brackets_.back().termInside = std::max(brackets_.back().termInside, depth);
}

void StatementDepth::add(TokenKind token) {
  Bracket &bracket = brackets_.back();
  // Only `else` carries a statement on past its end, and only an operator a compound literal.
  const bool startsStatement = !getPunctuatorSpelling(token) || token == l_brace;
  if (token != kw_else && (previous_ == semi || (previous_ == r_brace && startsStatement)))
    bracket.endStatement();

  switch (token) {
  case l_paren:
  case l_square:
  case l_brace: open(token); break;
  case r_paren:
  case r_square:
  case r_brace: close(); break;
  case comma: bracket.isList ? bracket.endStatement() : bracket.endTerm(eighth); break;
  case plus:
  case minus:
  case star:
  case amp:
    if (!followsOperand()) {
      bracket.term += level;
      break;
    }
    [[fallthrough]];
  case slash:
  case percent:
  case TokenKind::pipe:
  case caret:
  case lessless:
  case greatergreater:
  case colon: bracket.endTerm(eighth); break;
  case exclaim:
  case tilde:
  case plusplus:
  case minusminus:
  case period:
  case arrow:
  case kw_sizeof:
  case kw___extension__: bracket.term += level; break;
  case kw_if:
  case kw_for:
  case kw_while:
  case kw_do:
  case kw_switch: bracket.beginControl(); break;
  case kw_else: bracket.beginElse(); break;
  case question:
  case ampamp:
  case pipepipe: bracket.endTerm(level); break;
  case semi: break;
  default:
    // Comparisons and assignments.
    if (getPunctuatorSpelling(token)) bracket.term += level;
  }
  previous_ = token;
}

} // namespace weft
