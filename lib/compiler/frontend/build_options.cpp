#include "frontend/build_options.h"

#include "weft/support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

using namespace llvm;

namespace weft {
namespace {

enum Use : unsigned { Compiling = 1, Linking = 2, ForClang = 4 };

struct Flag {
  StringRef name;
  unsigned use;
};

/// Flags that Clang does not see are either read below or are permissions that Weft does not use.
constexpr Flag flags[] = {
    {"-w", Compiling | ForClang},
    {"-g", Compiling},
    {"-O0", Compiling},
    {"-O1", Compiling},
    {"-O2", Compiling},
    {"-O3", Compiling},
    {"-weft-loud-poison", Compiling},
    {"-cl-opt-disable", Compiling},
    {"-cl-strict-aliasing", Compiling},
    {"-cl-kernel-arg-info", Compiling},
    {"-cl-uniform-work-group-size", Compiling},
    {"-cl-fp32-correctly-rounded-divide-sqrt", Compiling | ForClang},
    {"-cl-single-precision-constant", Compiling | ForClang},
    {"-cl-mad-enable", Compiling | ForClang},
    {"-cl-nv-verbose", Compiling},
    {"-cl-denorms-are-zero", Compiling | Linking},
    {"-cl-no-subgroup-ifp", Compiling | Linking},
    {"-cl-no-signed-zeros", Compiling | Linking | ForClang},
    {"-cl-no-signed-zeroes", Linking},
    {"-cl-unsafe-math-optimizations", Compiling | Linking | ForClang},
    {"-cl-finite-math-only", Compiling | Linking | ForClang},
    {"-cl-fast-relaxed-math", Compiling | Linking | ForClang},
    {"-create-library", Linking},
    {"-enable-link-options", Linking},
};

constexpr StringRef languageVersions[] = {"CL1.0", "CL1.1",    "CL1.2",    "CL3.0",
                                          "CLC++", "CLC++1.0", "CLC++2021"};

const Flag *findFlag(StringRef word, Use use) {
  const Flag *flag = find_if(flags, [&](const Flag &f) { return f.name == word && f.use & use; });
  return flag == std::end(flags) ? nullptr : flag;
}

/// The length of the character constant that the text begins with, such as `'a'` or `'\n'`, or 0.
size_t characterConstantLength(StringRef text) {
  if (!text.starts_with("'") || text.size() < 3) return 0;
  const size_t end = text.starts_with("'\\") ? text.find_if_not(isHexDigit, 3) : 2;
  return text.substr(end).starts_with("'") && text[1] != '\'' ? end + 1 : 0;
}

/// Whether the apostrophe that `text` begins with opens a quotation, at the start of a path or of
/// one of its parts. It must be closed before the next option. Within a path it must also enclose
/// whole parts with a blank in them, or nobody would have quoted them.
bool quotesPath(StringRef text, bool startsPath) {
  const size_t end = text.find('\'', 1);
  if (end == StringRef::npos) return false;
  const StringRef quoted = text.slice(1, end), after = text.substr(end + 1);
  if (quoted.contains(" -I") || quoted.contains(" -D")) return false;
  const bool endsPart = after.empty() || after.front() == '/' || isSpace(after.front());
  return startsPath || (endsPart && any_of(quoted, isSpace));
}

/// Escapes the apostrophes that are meant literally, which a shell would remove: those of character
/// constants in the values of macros, and those in unquoted `-I` paths.
std::string escapeApostrophes(StringRef text) {
  std::string escaped;
  std::string word, previousWord; // As they were written.
  bool isValue = false;
  for (char quote = 0; !text.empty();) {
    const char first = text.front();
    const StringRef path = previousWord == "-I" ? StringRef(word) : StringRef(word).substr(2);
    const bool isPath = previousWord == "-I" || word.starts_with("-I");
    size_t literal = 0;
    if (!isPath && isValue && quote != '\'')
      literal = characterConstantLength(text);
    else if (isPath && first == '\'' && !quote && !path.starts_with('\''))
      literal = !((path.empty() || path.ends_with('/')) && quotesPath(text, path.empty()));

    const StringRef next = text.take_front(literal ? literal : first == '\\' ? 2 : 1);
    text = text.drop_front(next.size());
    for (const char character : next) escaped.append(literal ? "\\" : "").push_back(character);
    if (!quote && isSpace(first)) {
      if (!word.empty()) previousWord = std::exchange(word, "");
      isValue = false;
      continue;
    }
    word += literal ? "_" : next;
    if (literal) continue;
    isValue |= first == '=';
    if (first == quote)
      quote = 0;
    else if (!quote && (first == '"' || first == '\''))
      quote = first;
  }
  return escaped;
}

std::vector<std::string> split(StringRef text) {
  BumpPtrAllocator memory;
  StringSaver saver(memory);
  SmallVector<const char *> words;
  cl::TokenizeGNUCommandLine(escapeApostrophes(text), saver, words);
  return {words.begin(), words.end()};
}

} // namespace

BuildOptions parseCompilerOptions(StringRef text, cl_int errorCode) {
  BuildOptions options;
  std::string version = "CL1.2";
  bool isLevelZero = false;
  unsigned cardLevel = 3;
  const std::vector<std::string> words = split(text);
  for (size_t i = 0; i < words.size(); ++i) {
    StringRef word = words[i];
    if (word == "-D" || word == "-U" || word == "-I") {
      if (++i == words.size()) throw Error(errorCode, "the option {} needs a value", word.str());
      append_values(options.clangArguments, word.str(), words[i]);
    } else if (is_contained({"-D", "-U", "-I", "-W"}, word.take_front(2))) {
      options.clangArguments.push_back(word.str());
    } else if (word.consume_front("-cl-std=")) {
      version = word.upper();
    } else if (const StringRef name = word.split('=').first;
               name == "-cl-nv-maxrregcount" || name == "-cl-nv-opt-level") {
      const StringRef value = name != word         ? word.split('=').second
                              : ++i < words.size() ? StringRef(words[i])
                                                   : "";
      if (value.getAsInteger(10, name.ends_with("level") ? cardLevel : options.maxRegisters))
        throw Error(errorCode, "the option {} needs a whole number", name.str());
    } else if (const Flag *flag = findFlag(word, Compiling)) {
      if (word.starts_with("-O")) isLevelZero = word == "-O0";
      if (flag->use & ForClang) options.clangArguments.push_back(word.str());
    } else {
      throw Error(errorCode, "unknown build option '{}'", word.str());
    }
  }

  const bool isQuiet = is_contained(words, "-w");
  if (version == "CL2.0") {
    if (!isQuiet)
      options.warnings += "warning: OpenCL C 2.0 is not supported; compiling as OpenCL C 3.0\n";
    version = "CL3.0";
  }
  if (version == "CL3.1") {
    options.clangArguments.emplace_back("-D__WEFT_OPENCL_C_3_1");
    version = "CL3.0";
  }
  if (!is_contained(languageVersions, version))
    throw Error(errorCode,
                "-cl-std={} is not supported; use CL1.0, CL1.1, CL1.2, CL3.0, CL3.1, "
                "CLC++ or CLC++2021",
                version);
  options.clangArguments.push_back("-cl-std=" + version);
  options.isCpp = version.starts_with("CLC++");
  options.isOpenClC3 = version == "CL3.0" || options.isCpp;
  options.uniformGroups = is_contained(words, "-cl-uniform-work-group-size");
  options.warningsAreErrors = !isQuiet && is_contained(words, "-Werror");
  options.optimise = !is_contained(words, "-cl-opt-disable") && cardLevel > 0;
  options.reportsResources = is_contained(words, "-cl-nv-verbose");
  if (is_contained(words, "-g"))
    options.debug = options.optimise && !isLevelZero ? DebugLevel::Lines : DebugLevel::Variables;
  options.correctRounding = is_contained(words, "-cl-fp32-correctly-rounded-divide-sqrt");
  options.loudPoison = is_contained(words, "-weft-loud-poison");
  options.relaxedMath = is_contained(words, "-cl-fast-relaxed-math");
  options.allowsContraction = options.relaxedMath || is_contained(words, "-cl-mad-enable") ||
                              is_contained(words, "-cl-unsafe-math-optimizations");
  return options;
}

BuildOptions parseLinkerOptions(StringRef text) {
  const std::vector<std::string> words = split(text);
  for (const std::string &word : words)
    if (!findFlag(word, Linking))
      throw Error(CL_INVALID_LINKER_OPTIONS, "unknown linker option '{}'", word);
  BuildOptions options;
  options.createLibrary = is_contained(words, "-create-library");
  if (!options.createLibrary && is_contained(words, "-enable-link-options"))
    throw Error(CL_INVALID_LINKER_OPTIONS, "-enable-link-options needs -create-library");
  return options;
}

} // namespace weft
