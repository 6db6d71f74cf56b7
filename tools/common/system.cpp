#include "common/system.h"

#include <dlfcn.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

namespace weft::tools {

std::filesystem::path installed(const std::filesystem::path &relative) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / relative;
}

void *loadSymbol(const std::filesystem::path &library, const char *name) {
  void *handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void *symbol = handle ? dlsym(handle, name) : nullptr;
  if (!symbol) throw Failure("cannot load {}", dlerror());
  return symbol;
}

std::string readFile(const std::filesystem::path &path) {
  constexpr size_t limit = size_t{1} << 30;
  std::ifstream file(path, std::ios::binary);
  std::string contents;
  for (std::array<char, 1 << 16> part; file.read(part.data(), part.size()) || file.gcount();) {
    contents.append(part.data(), file.gcount());
    if (contents.size() > limit) throw BadInput("{} is larger than 1 GiB", path.string());
  }
  if (!file.eof()) throw BadInput("cannot read {}: {}", path.string(), std::strerror(errno));
  return contents;
}

void writeFile(const std::filesystem::path &path, std::string_view contents) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << contents << std::flush))
    throw Failure("cannot write {}: {}", path.string(), std::strerror(errno));
}

std::vector<std::string> linesOf(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string> lines;
  while (!text.empty()) {
    text.remove_prefix(lines.emplace_back(text.substr(0, text.find_first_of("\r\n"))).size());
    if (text.starts_with('\r')) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
  }
  return lines;
}

} // namespace weft::tools
