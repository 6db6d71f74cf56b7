// The cache under a size limit, on a full disk, and with processes that die.

#include "robustness.h"
#include "weft/driver/compiler.h"
#include "weft/driver/targets.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>
#include <set>

namespace fs = std::filesystem;

namespace {
bool diesWhileWriting = false;
} // namespace

/// The last step in writing an entry.
extern "C" [[gnu::visibility("default")]] int rename(const char *from, const char *to) noexcept {
  if (diesWhileWriting && truncate(from, 100) == 0) kill(getpid(), SIGKILL);
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

namespace weft::test {
namespace {

class CacheFolder : public testing::Test {
protected:
  static constexpr uint64_t limit = 100 << 10;

  CacheFolder() {
    fs::remove_all(folder);
    void *library = dlopen((WEFT_BUILD_DIR "/lib/weft/" + std::string(compilerLibrary)).c_str(),
                           RTLD_NOW | RTLD_LOCAL);
    compiler.reset(reinterpret_cast<CompilerFactory *>(dlsym(library, compilerFactorySymbol))(
        {.cacheFolder = folder, .cacheBytes = limit}));
  }

  /// Builds the program with one kernel, named for `number`.
  BuildResult build(int number) const {
    const std::string name = 'k' + std::to_string(number);
    BuildResult result = compiler->build(
        {"program.cl", "kernel void " + name + "(global int *n) { *n = 1; }"}, "", cpuTarget());
    EXPECT_TRUE(result.module && result.module->kernels().front().name == name) << result.log;
    return result;
  }

  std::set<fs::path> entries() const {
    std::set<fs::path> found;
    for (const fs::path &file : fs::directory_iterator(folder))
      if (file.filename().string().starts_with("llvmcache-")) found.insert(file);
    return found;
  }

  uint64_t bytes() const {
    uint64_t sum = 0;
    for (const fs::path &file : entries()) sum += fs::file_size(file);
    return sum;
  }

  const fs::path folder = scratchFolder() / "100% full";
  std::unique_ptr<Compiler> compiler;
};

TEST_F(CacheFolder, StaysWithinItsLimitAndKeepsWhatIsInUse) {
  build(0);
  const fs::path favourite = *entries().begin();
  build(1);
  const std::set<fs::path> early = entries();
  std::ofstream(folder / "notes.txt") << "not the cache's";
  const auto written = fs::last_write_time(favourite);
  for (int number = 2; number < 60; ++number) {
    build(number);
    build(0);
    ASSERT_LE(bytes(), limit);
  }
  EXPECT_GT(bytes(), limit / 2);
  EXPECT_EQ(fs::last_write_time(favourite), written);
  for (const fs::path &entry : early) EXPECT_EQ(fs::exists(entry), entry == favourite);
  EXPECT_TRUE(fs::exists(folder / "notes.txt"));
}

/// The limit on file sizes stands in for a full disk: a write stops part of the way.
TEST_F(CacheFolder, KeepsNothingThatDidNotFitOnTheDisk) {
  for (const rlim_t room : {0, 1000}) {
    const LoweredLimit full(RLIMIT_FSIZE, room);
    const BuildResult built = build(0);
    EXPECT_GT(built.module->generate(built.module->kernels().front(), {}).size(), room);
    EXPECT_EQ(entries().size(), 0U);
  }
  build(0);
  EXPECT_EQ(entries().size(), 1U);
}

TEST_F(CacheFolder, IgnoresAndInTimeRemovesWhatAKilledProcessLeft) {
  const int status = statusOfChild([&] {
    diesWhileWriting = true;
    return build(0).module != nullptr;
  });
  ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  ASSERT_EQ(entries().size(), 1U);
  const fs::path remains = *entries().begin();
  build(0);
  EXPECT_EQ(entries().size(), 2U);
  for (int number = 1; number < 40; ++number) build(number);
  EXPECT_FALSE(fs::exists(remains));
}

TEST_F(CacheFolder, TakesNothingElseForAnEntry) {
  build(0);
  const fs::path entry = *entries().begin();
  build(1);
  fs::path other;
  for (const fs::path &file : entries())
    if (file != entry) other = file;
  const std::function<void()> replacements[] = {
      [&] { fs::copy_file(other, entry); }, [&] { mkfifo(entry.c_str(), 0600); },
      [&] { fs::create_symlink("/dev/zero", entry); }, [&] { fs::create_directory(entry); }};
  for (const auto &replace : replacements) {
    fs::remove(entry);
    replace();
    build(0);
  }
}

using Header = CpuTest;

/// The long body gives the other thread time. Had it come too early, the test would still pass.
TEST_F(Header, MayBeRewrittenDuringABuildAndTheNextBuildSeesIt) {
  const fs::path header = scratchFolder() / "value.h";
  {
    std::ofstream file(header);
    file << "#define VALUE 1\nvoid slow(int x) {\n";
    for (int i = 0; i < 50'000; ++i) file << "x = x * x + 1;\n";
    file << "}\n";
  }
  const auto value = [&] {
    const Buffer out = allocate(sizeof(int));
    run(buildKernel("#include <" + header.string() + ">\n#ifndef VALUE\n#define VALUE 0\n#endif\n" +
                    "kernel void k(global int *out) { *out = VALUE; }"),
        {{1}}, out);
    return read<int>(out).front();
  };
  ASSERT_TRUE(adds(*this, 1)); // The compiler is loaded.
  {
    const std::jthread writer([&] {
      linger();
      std::ofstream(header) << "#define VALUE 2\n";
    });
    value();
  }
  EXPECT_EQ(value(), 2);
}

} // namespace
} // namespace weft::test
