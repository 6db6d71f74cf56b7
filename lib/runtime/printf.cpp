#include "runtime/printf.h"

#include "weft/abi/printf_buffer.h"
#include "weft/support/floating_point.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <climits>
#include <clocale>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>

namespace weft {
namespace {

using Kind = PrintfArgument::Kind;

/// The largest field width, or precision of a number, which bounds the text that one conversion can
/// make.
constexpr unsigned maxField = 1 << 16;

/// %[flags][width][.precision][vN][length]letter
struct Conversion {
  std::string_view flags;
  int width = 0, precision = -1;
  unsigned lanes = 1;
  unsigned integerBytes = 0; ///< From the length modifier; 0 if there is none.
  char letter = 0;
};

struct Argument {
  PrintfArgument header;
  std::string_view bytes;
};

template <class T> std::optional<T> take(std::string_view &bytes) {
  if (bytes.size() < sizeof(T)) return std::nullopt;
  T value;
  bytes.copy(reinterpret_cast<char *>(&value), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

std::optional<Argument> takeArgument(std::string_view &bytes) {
  const auto header = take<PrintfArgument>(bytes);
  if (!header) return std::nullopt;
  const size_t size = size_t{header->count} * header->elementBytes;
  if (size > bytes.size()) return bytes = {}, std::nullopt;
  const Argument argument{*header, bytes.substr(0, size)};
  bytes.remove_prefix(size);
  return argument;
}

bool skip(std::string_view &text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

unsigned takeNumber(std::string_view &text, unsigned limit = maxField) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  return error == std::errc::result_out_of_range ? limit : std::min(number, limit);
}

/// `format` starts after the percent sign.
Conversion takeConversion(std::string_view &format) {
  Conversion conversion;
  conversion.flags = format.substr(0, format.find_first_not_of("-+ #0"));
  format.remove_prefix(conversion.flags.size());
  conversion.width = takeNumber(format);
  if (skip(format, ".")) conversion.precision = takeNumber(format, INT_MAX);
  if (skip(format, "v")) conversion.lanes = takeNumber(format);
  constexpr std::pair<std::string_view, unsigned> lengths[] = {
      {"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8}, {"l", 8}, {"z", 8}, {"t", 8}};
  for (const auto &[modifier, bytes] : lengths)
    if (!conversion.integerBytes && skip(format, modifier)) conversion.integerBytes = bytes;
  conversion.letter = take<char>(format).value_or(0);
  if (conversion.letter != 's')
    conversion.precision = std::min<int>(conversion.precision, maxField);
  return conversion;
}

/// Appends one value through the C library. `type` is a length modifier and a letter.
template <class T>
void append(std::string &text, const Conversion &conversion, const std::string &type, T value) {
  const std::string format = '%' + std::string(conversion.flags) + "*.*" + type;
  const auto print = [&](char *to, size_t room) {
    return std::snprintf(to, room, format.c_str(), conversion.width, conversion.precision, value);
  };
  const size_t start = text.size(), length = std::max(print(nullptr, 0), 0);
  text.resize(start + length);
  print(text.data() + start, length + 1);
}

double floatValue(uint64_t bits, unsigned bytes) {
  if (bytes == 2) return cl_half_to_float(bits);
  if (bytes == 4) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

void appendNumber(std::string &text, const Conversion &conversion, std::string_view element,
                  Kind kind) {
  uint64_t bits = 0;
  std::memcpy(&bits, element.data(), element.size());
  const char letter = conversion.letter;
  if (kind == Kind::Float)
    return append(text, conversion, {letter}, floatValue(bits, element.size()));
  if (letter == 'c') return append(text, conversion, "c", static_cast<int>(bits));
  if (letter == 'p') return append(text, conversion, "p", reinterpret_cast<void *>(bits));

  // As in C, the length modifier converts the value, and a scalar without one is an int.
  const unsigned named = conversion.integerBytes ? conversion.integerBytes
                         : conversion.lanes == 1 ? 4
                                                 : 8;
  const unsigned unused = 64 - 8 * std::min<unsigned>(named, element.size());
  bits <<= unused;
  if (letter == 'd' || letter == 'i')
    append(text, conversion, "lld", static_cast<long long>(bits) >> unused);
  else
    append(text, conversion, {'l', 'l', letter}, static_cast<unsigned long long>(bits >> unused));
}

std::optional<Kind> kindFor(char letter) {
  if (letter == 's') return Kind::String;
  if (std::string_view("diouxXcp").find(letter) != std::string_view::npos) return Kind::Integer;
  if (std::string_view("fFeEgGaA").find(letter) != std::string_view::npos) return Kind::Float;
  return std::nullopt;
}

/// Returns false if the argument does not suit the conversion.
bool appendConversion(std::string &text, const Conversion &conversion,
                      std::string_view &arguments) {
  const std::optional<Kind> kind = kindFor(conversion.letter);
  const std::optional<Argument> argument = kind ? takeArgument(arguments) : std::nullopt;
  if (!argument || argument->header.kind != kind) return false;
  if (kind == Kind::String) {
    append(text, conversion, "s", std::string(argument->bytes).c_str());
    return true;
  }
  const size_t size = argument->header.elementBytes;
  if (!std::has_single_bit(size) || size > 8 || conversion.lanes == 0 ||
      conversion.lanes > argument->header.count)
    return false;
  for (unsigned lane = 0; lane < conversion.lanes; ++lane) {
    if (lane > 0) text += ',';
    appendNumber(text, conversion, argument->bytes.substr(lane * size, size), *kind);
  }
  return true;
}

void appendRecord(std::string &text, std::string_view format, std::string_view arguments) {
  for (size_t percent; (percent = format.find('%')) != std::string_view::npos;) {
    text += format.substr(0, percent);
    const std::string_view written = format.substr(percent);
    format = written.substr(1);
    const Conversion conversion = takeConversion(format);
    if (conversion.letter == '%')
      text += '%';
    else if (!appendConversion(text, conversion, arguments))
      text += written.substr(0, written.size() - format.size());
  }
  text += format;
}

/// Makes this thread's decimal point a full stop while it lives.
class ClassicLocale {
public:
  ClassicLocale() = default;
  ClassicLocale(const ClassicLocale &) = delete;
  ~ClassicLocale() { freelocale(uselocale(saved_)); }

private:
  locale_t saved_ = uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
};

/// Takes records until they end or there are `enough` bytes of text.
std::string takeText(std::string_view &records, size_t enough) {
  const DefaultFloatingPoint floatingPoint;
  const ClassicLocale locale;
  std::string text;
  while (const auto size = take<uint32_t>(records)) {
    if (*size < sizeof *size || *size - sizeof *size > records.size()) break;
    const std::string_view record = records.substr(0, *size - sizeof *size);
    records.remove_prefix(record.size());
    const size_t formatEnd = record.find('\0');
    if (formatEnd == std::string_view::npos) break;
    appendRecord(text, record.substr(0, formatEnd), record.substr(formatEnd + 1));
    if (text.size() >= enough) return text;
  }
  records = {};
  return text;
}

} // namespace

std::string formatPrintfRecords(std::string_view records) { return takeText(records, SIZE_MAX); }

void printRecords(std::string_view records, std::FILE *file) {
  flockfile(file); // No other output comes between the pieces.
  const std::unique_ptr<std::FILE, void (*)(std::FILE *)> locked(file, funlockfile);
  while (!records.empty()) {
    const std::string text = takeText(records, 1 << 20);
    std::fwrite(text.data(), 1, text.size(), file);
  }
  std::fflush(file);
}

} // namespace weft
