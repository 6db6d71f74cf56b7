#include "weft/commands.h"
#include "weft/support/settings.h"

namespace weft::tools {
namespace {

namespace fs = std::filesystem;

/// What Weft has put in the folder, which may hold the user's own files too.
struct Contents {
  std::vector<fs::path> paths;
  uint64_t entries = 0, sources = 0, bytes = 0;
};

bool isHash(const std::string &name) {
  return name.size() == 40 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

/// Other processes add and remove files meanwhile, so one that has gone counts for nothing.
uint64_t sizeOf(const fs::path &file) {
  std::error_code gone;
  const uintmax_t bytes = fs::file_size(file, gone);
  return gone ? 0 : bytes;
}

Contents survey(const fs::path &folder) {
  Contents contents;
  std::error_code problem;
  for (const fs::path &file : fs::directory_iterator(folder, problem)) {
    const std::string name = file.filename();
    const bool isEntry = name.starts_with("llvmcache-");
    if (!isEntry && name != "llvmcache.timestamp" && name != "weft-tally") continue;
    contents.paths.push_back(file);
    contents.entries += isEntry;
    contents.bytes += isEntry ? sizeOf(file) : 0;
  }
  if (problem && problem != std::errc::no_such_file_or_directory)
    throw Failure("cannot read {}: {}", folder.string(), problem.message());

  for (const fs::path &source : fs::directory_iterator(folder / "sources", problem)) {
    if (!isHash(source.filename())) continue;
    contents.paths.push_back(source);
    ++contents.sources;
    for (const fs::path &file : fs::directory_iterator(source, problem))
      contents.bytes += sizeOf(file);
  }
  return contents;
}

std::string summary(const Contents &contents) {
  std::string text =
      fmt::format("{} {}", contents.entries, contents.entries == 1 ? "entry" : "entries");
  if (contents.sources)
    text += fmt::format(" and {} {} for gdb", contents.sources,
                        contents.sources == 1 ? "source" : "sources");
  return fmt::format("{}, {:.1f} MiB", text, double(contents.bytes) / (1 << 20));
}

} // namespace

ExitStatus manageCache(bool clears) {
  const fs::path folder = settings::cacheFolder();
  if (folder.empty()) {
    const std::string cause =
        !settings::cache.isOn()
            ? fmt::format("{} is {}", settings::cache.inForce()->variable,
                          settings::cache.inForce()->text)
            : fmt::format("none of {}, XDG_CACHE_HOME and HOME is set", settings::cacheDir.name);
    if (clears) throw Failure("there is no cache to clear, as {}", cause);
    fmt::print("There is no cache, as {}\n", cause);
    return Success;
  }

  const Contents contents = survey(folder);
  if (!clears) {
    const auto size = settings::cacheSize.inForce();
    std::string limit(size ? size->text : settings::cacheSize.whenUnset);
    std::erase(limit, '`');
    fmt::print("Folder  {}\nHolds   {}\nLimit   {}\n", folder.string(), summary(contents), limit);
    return Success;
  }
  for (const fs::path &path : contents.paths)
    if (std::error_code problem; fs::remove_all(path, problem), problem)
      throw Failure("cannot remove {}: {}", path.string(), problem.message());
  if (std::error_code notEmpty; contents.sources) fs::remove(folder / "sources", notEmpty);
  fmt::print("Removed {}, from {}\n", summary(contents), folder.string());
  return Success;
}

} // namespace weft::tools
