#include "mutator.h"

#include <clang-c/Index.h>
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <memory>
#include <optional>
#include <regex>
#include <sstream>
#include <utility>

namespace differential {
namespace {

using fmt::format;
using Syntax = Mutator::Syntax;

std::optional<size_t> offsetOf(CXSourceLocation location) {
  unsigned offset = 0;
  CXFile file = nullptr;
  clang_getExpansionLocation(location, &file, nullptr, nullptr, &offset);
  return file ? std::optional(offset) : std::nullopt;
}

std::string nameOf(CXType type) {
  const CXString name = clang_getTypeSpelling(type);
  std::string text = clang_getCString(name);
  clang_disposeString(name);
  return text;
}

/// Adds a cursor to the `Syntax` of its parent. Those that macros make overlap, and are left out.
CXChildVisitResult addChild(CXCursor cursor, CXCursor parentCursor, void *parentSyntax) {
  Syntax &parent = *static_cast<Syntax *>(parentSyntax);
  const CXSourceRange range = clang_getCursorExtent(cursor);
  const auto begin = offsetOf(clang_getRangeStart(range)), end = offsetOf(clang_getRangeEnd(range));
  const size_t earliest = parent.children.empty() ? parent.begin : parent.children.back().end;
  if (!begin || !end || *begin < earliest || *end <= *begin || *end > parent.end ||
      (parentCursor.kind == CXCursor_TranslationUnit &&
       !clang_Location_isFromMainFile(clang_getCursorLocation(cursor))))
    return CXChildVisit_Continue;

  const CXType type = clang_getCursorType(cursor);
  const CXTypeKind kind = clang_getCanonicalType(type).kind;
  Syntax syntax{cursor.kind, *begin, *end, nameOf(type)};
  syntax.isNumber = (kind >= CXType_Char_U && kind <= CXType_Double) || kind == CXType_ExtVector;
  // An implicit conversion is what reads an object.
  syntax.isPlace = parentCursor.kind != CXCursor_UnexposedExpr || parent.begin != syntax.begin ||
                   parent.end != syntax.end;
  clang_visitChildren(cursor, addChild, &syntax);
  parent.children.push_back(std::move(syntax));
  return CXChildVisit_Continue;
}

class Rewriter {
public:
  Rewriter(const std::string &source, size_t dimensions, Random &random)
      : source_(source), dimensions_(dimensions), random_(random),
        chance_(random.pick({5, 15, 30})) {}

  std::string rewrite(const Syntax &syntax) {
    const bool changes = random_.percent(chance_);
    std::optional<std::string> text;
    if (syntax.kind == CXCursor_FunctionDecl) text = function(syntax);
    if (changes && syntax.kind == CXCursor_ArraySubscriptExpr) text = subscript(syntax);
    if (changes && syntax.kind == CXCursor_DeclStmt) text = declaration(syntax);
    if (changes && syntax.kind == CXCursor_CompoundStmt) text = guardStatements(syntax);
    if (syntax.kind == CXCursor_ForStmt && random_.percent(2 * chance_)) text = loop(syntax);
    return text ? *text : withChildren(syntax, [&](const Syntax &child) { return rewrite(child); });
  }

private:
  std::string slice(size_t begin, size_t end) const { return source_.substr(begin, end - begin); }

  bool mentions(const Syntax &syntax, const char *pattern) const {
    return std::regex_search(slice(syntax.begin, syntax.end), std::regex(pattern));
  }

  std::string withChildren(const Syntax &syntax, const auto &textOf) {
    std::string text;
    size_t done = syntax.begin;
    for (const Syntax &child : syntax.children) {
      text += slice(done, child.begin) + textOf(child);
      done = child.end;
    }
    return text + slice(done, syntax.end);
  }

  /// A number that the compiler cannot see.
  std::string hidden(int number) const {
    return format("(get_work_dim() - {} + {})", dimensions_, number);
  }

  std::string anyId() {
    const char *query = random_.pick({"global", "global", "local"});
    return format("(uint)get_{}_id({})", query, random_.below(dimensions_));
  }

  /// One that parts the lanes of a vector, or of only a few, or of none.
  std::string anyCondition() {
    const std::string id = anyId();
    switch (random_.below(4)) {
    case 0: return format("{} % {}", id, random_.pick({2, 3, 64}));
    case 1: return format("{} >= {}", id, hidden(random_.between(1, 40)));
    case 2: return format("{} < {}", id, hidden(1 << 30));
    default: return format("{} != 0", hidden(random_.below(2)));
    }
  }

  std::string function(const Syntax &syntax) {
    const std::string text =
        withChildren(syntax, [&](const Syntax &child) { return rewrite(child); });
    return std::exchange(helpers_, "") + text;
  }

  std::optional<std::string> subscript(const Syntax &syntax) {
    if (syntax.children.size() != 2 || source_[syntax.end - 1] != ']') return std::nullopt;
    const std::string array = rewrite(syntax.children[0]), index = rewrite(syntax.children[1]);
    const char *type = random_.pick({"int", "uint", "uint", "long", "size_t", "ushort", "uchar"});
    const bool mayRepeat = !mentions(syntax, R"(\+\+|--|[^=!<>]=[^=]|atom)");
    const bool isPointer =
        syntax.children[0].type.ends_with('*') || syntax.children[0].type.ends_with("restrict");
    if (!syntax.isNumber || !isPointer || random_.percent(30))
      return format("{}[({})({})]", array, *type == 'u' && type[1] != 'i' ? "uint" : type, index);

    if (mayRepeat && !syntax.isPlace && random_.percent(60)) {
      // The same element, by an index that is right only under its guard.
      const int distance = random_.between(1, 9);
      return format("(({1}) >= (long){2} && ({1}) == ({4})({1}) ? ({0} + {3})[({4})(({4})({1}) - "
                    "({4}){2})] : {0}[{1}])",
                    array, index, hidden(distance), distance, type);
    }
    const std::string name = format("helper{}", ++names_);
    if (syntax.isPlace) {
      helpers_ +=
          format("{0} *{1}({0} *array, long i) {{ return array + i; }}\n", syntax.type, name);
      return format("(*{}({}, {}))", name, array, index);
    }
    const std::string value =
        std::regex_replace(syntax.type, std::regex(R"(\b(__\w+|const|volatile) )"), "");
    helpers_ += format("{0} {1}(const {2} *restrict array, {3} i) {{ return array[i]; }}\n", value,
                       name, syntax.type, random_.pick({"int", "long"}));
    return format("{}({}, {})", name, array, index);
  }

  /// Gives another type to ids and counters. An unsigned one stays so, as it may be meant to wrap.
  std::optional<std::string> declaration(const Syntax &syntax) {
    std::smatch found;
    const std::string text = slice(syntax.begin, syntax.end);
    if (!std::regex_search(text, found, std::regex(R"(^(u?int|size_t) \w+ = (get_|\d+;))")))
      return std::nullopt;
    const char *type = found[1] == "int"
                           ? random_.pick({"uint", "long", "size_t", "short", "ushort"})
                           : random_.pick({"uint", "size_t"});
    return type + text.substr(found[1].length());
  }

  /// Runs some of a block's assignments in both arms of a branch, or through a helper.
  std::string guardStatements(const Syntax &block) {
    return withChildren(block, [&](const Syntax &statement) {
      const bool assigns = statement.kind == CXCursor_BinaryOperator ||
                           statement.kind == CXCursor_CompoundAssignOperator;
      if (!assigns || random_.percent(50)) return rewrite(statement);
      if (const auto call = assignByHelper(statement)) return *call;
      const std::string condition = anyCondition(), first = rewrite(statement);
      return format("if ({}) {}; else {}", condition, first, rewrite(statement));
    });
  }

  std::optional<std::string> assignByHelper(const Syntax &assignment) {
    if (assignment.children.size() != 2 || random_.percent(50)) return std::nullopt;
    const Syntax &place = assignment.children[0], &value = assignment.children[1];
    const std::string symbol = slice(place.end, value.begin);
    if (place.kind != CXCursor_ArraySubscriptExpr || !place.isNumber ||
        symbol.find('=') == std::string::npos)
      return std::nullopt;
    const std::string name = format("helper{}", ++names_), to = rewrite(place),
                      from = rewrite(value);
    helpers_ += format("void {}({} *restrict to, {} value) {{ *to{}value; }}\n", name, place.type,
                       value.type, symbol);
    return format("{}(&{}, {})", name, to, from);
  }

  std::optional<std::string> loop(const Syntax &syntax) {
    if (syntax.children.size() != 4 || syntax.children[0].kind != CXCursor_DeclStmt ||
        syntax.children[3].kind == CXCursor_NullStmt || mentions(syntax, "#pragma|goto"))
      return std::nullopt;
    const std::string start = rewrite(syntax.children[0]), test = rewrite(syntax.children[1]);
    const std::string step = rewrite(syntax.children[2]);
    // The semicolon that ends a simple statement lies outside it, and outside the loop.
    const std::string body = format("{{ {}; }}", rewrite(syntax.children[3]));
    const bool jumps = mentions(syntax, R"(\b(break|continue)\b)");
    const bool mayPart = !jumps && !mentions(syntax, R"(barrier|_group_(?!id))");
    const std::string name = format("helper{}", ++names_);
    std::string text;
    switch (random_.below(mayPart ? 7 : jumps ? 3 : 5)) {
    case 0: text = format("for (;; {}) {{ if (!({})) break; {} }}", step, test, body); break;
    case 1: text = format("if ({0}) do {1} while ({2}, {0});", test, body, step); break;
    case 2:
      text =
          format("\n#pragma unroll {}\nfor (; {}; {}) {}", random_.between(1, 4), test, step, body);
      break;
    case 3: text = format("while ({}) {{ {} {}; }}", test, body, step); break;
    case 4: text = format("if ({0}) {{ {1} {2}; }} for (; {0}; {2}) {1}", test, body, step); break;
    case 5: // Work-items leave the first loop at different times.
      text = format("for (uint {0} = {1} % 4; {0} > 0 && ({2}); --{0}, {3}) {4} "
                    "for (; {2}; {3}) {4}",
                    name, anyId(), test, step, body);
      break;
    default: // It has two entries.
      text = format("if (({1}) && ({2})) goto {0}; for (; {2}; {3}) {{ {0}: {4} }}", name,
                    anyCondition(), test, step, body);
    }
    return format("do {{ {} {} }} while (0){}", start, text,
                  source_[syntax.end - 1] == '}' ? ";" : "");
  }

  const std::string &source_;
  const size_t dimensions_;
  Random &random_;
  const int chance_;
  std::string helpers_; ///< For the function being written.
  int names_ = 0;
};

} // namespace

Mutator::Mutator(std::string source, const std::string &options, size_t dimensions)
    : source_(std::move(source)), dimensions_(dimensions), root_{.end = source_.size()} {
  std::istringstream stream("-x cl --target=spir64 -resource-dir " WEFT_CLANG_RESOURCES " " +
                            options);
  const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
  std::vector<const char *> arguments;
  std::ranges::transform(words, std::back_inserter(arguments), &std::string::c_str);
  CXUnsavedFile file{"kernel.cl", source_.data(), source_.size()};
  const std::unique_ptr<void, void (*)(CXIndex)> index(clang_createIndex(0, 0), clang_disposeIndex);
  CXTranslationUnit unit = clang_parseTranslationUnit(index.get(), file.Filename, arguments.data(),
                                                      int(arguments.size()), &file, 1, 0);
  if (!unit) throw std::runtime_error("Clang cannot parse a kernel");
  clang_visitChildren(clang_getTranslationUnitCursor(unit), addChild, &root_);
  clang_disposeTranslationUnit(unit);
}

std::string Mutator::mutate(Random &random) const {
  for (int attempt = 0; attempt < 20; ++attempt)
    if (std::string mutant = Rewriter(source_, dimensions_, random).rewrite(root_);
        mutant != source_)
      return mutant;
  return source_;
}

} // namespace differential
