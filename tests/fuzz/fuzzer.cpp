// libFuzzer's entry points for the parsers that Weft has of its own. FUZZ_PARSER names one.

#include "frontend/build_options.h"
#include "runtime/log.h"
#include "runtime/platform.h"
#include "runtime/plugins.h"
#include "runtime/printf.h"
#include "storage/cache.h"
#include "storage/program_binary.h"
#include "storage/record.h"
#include "weft/abi/printf_buffer.h"
#include "weft/support/settings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <filesystem>
#include <fstream>
#include <list>
#include <source_location>

namespace weft {
namespace {

using llvm::StringRef;

void require(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  fmt::print(stderr, "{}:{}: this does not hold\n", where.file_name(), where.line());
  std::abort();
}

template <class T> std::string bytesOf(const T &value) {
  return {reinterpret_cast<const char *>(&value), sizeof value};
}

/// No fuzzer would find a checksum, and so get past it.
std::string withChecksum(StringRef fields) {
  return fields.str() + bytesOf(llvm::xxh3_64bits(fields));
}

std::optional<ProgramBinary> decode(StringRef bytes) {
  try {
    return ProgramBinary::decode(bytes);
  } catch (const Error &error) {
    require(error.code() == CL_INVALID_BINARY);
    return std::nullopt;
  }
}

/// What opens is written again as it was, and no longer opens once it is cut or a bit is flipped.
void fuzzBinary(StringRef input) {
  decode(input);
  std::string bytes = input.take_front(8).str() + withChecksum(input.substr(8));
  const auto binary = decode(bytes);
  if (!binary) return;
  require(binary->encode() == bytes);
  const uint64_t choice = llvm::xxh3_64bits(input);
  require(!decode(bytes.substr(0, choice % bytes.size())));
  bytes[choice / 8 % bytes.size()] ^= 1 << choice % 8;
  require(!decode(bytes));
}

/// A file is a miss unless it is exactly what `store` writes for what `find` returns.
void fuzzCache(StringRef input) {
  const char *folder = "cache";
  static const Cache cache(folder, 1 << 30);
  static const std::filesystem::path path = [&] {
    std::filesystem::remove_all(folder);
    cache.store({"key"}, {});
    for (const std::filesystem::path &file : std::filesystem::directory_iterator(folder))
      if (file.filename().string().starts_with("llvmcache-")) return file;
    std::abort();
  }();
  const std::string name = '/' + path.filename().string();
  for (const std::string &contents :
       {input.str(), withChecksum(bytesOf(uint64_t{name.size()}) + name + input.str())}) {
    std::filesystem::remove(path); // Truncating it would wait for the disk.
    std::ofstream(path, std::ios::binary) << contents;
    const auto fields = cache.find({"key"});
    if (!fields) continue;
    std::vector<StringRef> all{name};
    llvm::append_range(all, *fields);
    require(packRecord(all) == contents);
  }
}

/// Nothing but macros, folders, warnings and OpenCL's own options gets through to Clang.
void fuzzOptions(StringRef input) {
  input = input.split('\0').first;
  try {
    const std::vector<std::string> words =
        parseCompilerOptions(input, CL_INVALID_BUILD_OPTIONS).clangArguments;
    for (size_t i = 0; i < words.size(); ++i) {
      const StringRef word = words[i];
      require(word == "-w" || word.starts_with("-cl-") ||
              llvm::is_contained({"-D", "-U", "-I", "-W"}, word.take_front(2)));
      if (llvm::is_contained({"-D", "-U", "-I"}, word)) require(++i < words.size());
    }
  } catch (const Error &error) {
    require(error.code() == CL_INVALID_BUILD_OPTIONS);
  }
  try {
    parseLinkerOptions(input);
  } catch (const Error &error) {
    require(error.code() == CL_INVALID_LINKER_OPTIONS);
  }
}

/// The input is a buffer that a kernel has scribbled on, one record, and a format for good
/// arguments.
void fuzzPrintf(StringRef input) {
  const auto format = [](const std::string &record) {
    return formatPrintfRecords(bytesOf(static_cast<uint32_t>(4 + record.size())) + record);
  };
  formatPrintfRecords(input);
  format(input.str());

  using Kind = PrintfArgument::Kind;
  const std::string text = input.split('\0').first.str();
  std::string arguments;
  for (const Kind kind : {Kind::Integer, Kind::Float, Kind::String})
    arguments += bytesOf(PrintfArgument{kind, 4, 4}) + std::string(16, 'A');
  const std::string printed = format(text + '\0' + arguments);
  require(text.find('%') != std::string::npos || printed == text);
}

/// Each line sets a variable, which its first byte chooses. Whatever they say, the platform starts.
void fuzzSettings(StringRef input) {
  std::vector<const char *> names;
  for (const settings::Setting &setting : settings::all)
    if (!llvm::is_contained({"WEFT_LOG", "WEFT_TRACE", "WEFT_STATS"}, StringRef(setting.name)))
      names.push_back(setting.name); // The rest would write.
  for (const auto &alias : settings::pocl::aliases) names.push_back(alias.name);
  for (const char *name : names) unsetenv(name);
  // setenv would keep every value for ever.
  std::list<std::string> lines;
  for (const StringRef line : llvm::split(input.split('\0').first, '\n'))
    if (!line.empty())
      putenv(lines
                 .emplace_back(names[static_cast<uint8_t>(line[0]) % names.size()] +
                               ('=' + line.drop_front().str()))
                 .data());

  Platform platform;
  for (const Device *device : platform.devices())
    require(device->properties().computeUnits >= 1 && device->properties().computeUnits <= 4096);
  require(!platform.devices().empty() || !platform.notes().empty() || settings::devices.value());
  settings::parseLogLevel(input);
  settings::parseTraceFile(input);
  settings::cacheFolder();
  for (const char *name : names) unsetenv(name);
}

constexpr std::pair<StringRef, void (*)(StringRef)> parsers[] = {{"binary", fuzzBinary},
                                                                 {"cache", fuzzCache},
                                                                 {"options", fuzzOptions},
                                                                 {"printf", fuzzPrintf},
                                                                 {"settings", fuzzSettings}};
void (*chosen)(StringRef) = nullptr;

} // namespace
} // namespace weft

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(int *, char ***) {
  for (const auto &[name, parser] : weft::parsers)
    if (name == std::getenv("FUZZ_PARSER")) weft::chosen = parser;
  weft::require(weft::chosen);
  weft::chosen(""); // Loads the drivers, whose coverage libFuzzer must know of from the start.
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char *bytes, size_t size) {
  weft::chosen({bytes, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
