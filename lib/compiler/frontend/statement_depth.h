#pragma once

#include <clang/Basic/TokenKinds.h>

#include <vector>

namespace weft {

/// Tells from its tokens how deep the syntax tree of a statement may be, before Clang builds it and
/// recurses over it.
///
/// Unary and logical operators, casts, members, assignments and control statements each add a
/// level. Clang takes far less time and stack for a chain of other binary operators or of labels,
/// so each of those adds an eighth.
class StatementDepth {
public:
  void add(clang::tok::TokenKind token);

  size_t levels() const;
  size_t openBrackets() const { return brackets_.size() - 1; }

private:
  /// What lies between a bracket and the latest token, in eighths of a level.
  struct Bracket {
    size_t outside = 0;    ///< The depth at which it opened.
    bool isList = false;   ///< The braces of an initialiser, whose commas are no operators.
    size_t operators = 0;  ///< Those between the terms of the current statement.
    size_t controls = 0;   ///< What `operators` was after the latest control statement began.
    size_t term = 0;       ///< The operators within the current term.
    size_t termInside = 0; ///< The deepest of that term's closed brackets.
    size_t terms = 0;      ///< The deepest of the statement's earlier terms.
    size_t statements = 0; ///< The deepest of the earlier statements.

    size_t depth() const;
    void endTerm(size_t weight);
    void endStatement();
    void beginControl();
    void beginElse();
  };

  void open(clang::tok::TokenKind token);
  void close();
  bool followsOperand() const;

  std::vector<Bracket> brackets_{1};
  clang::tok::TokenKind previous_ = clang::tok::semi;
};

} // namespace weft
