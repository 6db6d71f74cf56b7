#include "runtime/statistics.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <vector>

#include <cxxabi.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace weft {
namespace {

/// SYCL names a kernel as the name of a type's `type_info` is.
std::string demangled(const std::string &name) {
  if (!name.starts_with("_Z")) return name;
  const char *mangled = name.c_str() + (name.starts_with("_ZTS") ? 4 : 0);
  const std::unique_ptr<char, void (*)(void *)> text(
      abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

std::string shortened(std::string name, size_t width) {
  // The outermost namespaces say the least.
  for (size_t end; name.size() > width && (end = name.find("::")) < name.find('<');)
    name.erase(0, end + 2);
  if (name.size() <= width) return name;
  const size_t tail = width / 4;
  return name.substr(0, width - tail - 3) + "..." + name.substr(name.size() - tail);
}

std::string wrapped(std::string text, size_t columns) {
  for (size_t start = 0; text.size() - start > columns;) {
    const size_t space = text.rfind(' ', start + columns);
    if (space == std::string::npos || space <= start + 1) break;
    text.replace(space, 1, "\n  ");
    start = space + 1;
  }
  return text + '\n';
}

} // namespace

void Statistics::add(bool isKernel, const std::string &name, const std::string &device,
                     uint64_t nanoseconds) {
  Total &total = totals_[{!isKernel, name, device}];
  ++total.count;
  total.time += nanoseconds;
}

std::string Statistics::format(size_t columns) const {
  if (totals_.empty()) return {};
  std::vector<std::pair<Key, Total>> rows(totals_.begin(), totals_.end());
  std::ranges::sort(rows, {}, [](const auto &row) {
    return std::pair(row.first.isOther, UINT64_MAX - row.second.time);
  });
  constexpr size_t figuresWidth = 50, leastRoom = 24;
  const size_t room = std::max(columns, figuresWidth + leastRoom) - figuresWidth;
  std::vector<std::string> remarks(remarks_.begin(), remarks_.end());
  uint64_t all = 1;
  size_t width = 6;
  for (auto &[key, total] : rows) {
    const std::string shown =
        key.isOther ? "(" + key.name + ")" : shortened(demangled(key.name), room);
    for (std::string &remark : remarks)
      if (const size_t at = remark.find("'" + key.name + "'"); at != std::string::npos)
        remark.replace(at + 1, key.name.size(), shown);
    key.name = shown;
    all += total.time;
    width = std::max(width, shown.size());
  }

  std::string text = fmt::format("{:{}}  {:8}{:>8}{:>12}{:>12}{:>8}\n", "kernel", width, "device",
                                 "count", "total ms", "mean ms", "share");
  for (const auto &[key, total] : rows)
    text += fmt::format("{:{}}  {:8}{:8}{:12.3f}{:12.3f}{:7.1f}%\n", key.name, width, key.device,
                        total.count, total.time / 1e6, total.time / 1e6 / total.count,
                        100.0 * total.time / all);
  for (const std::string &remark : remarks) text += wrapped("note: " + remark, columns);
  return text;
}

size_t terminalColumns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 100;
}

} // namespace weft
