#include "support/device_test.h"

#include <fstream>
#include <map>
#include <thread>

namespace weft::test {
namespace {

namespace fs = std::filesystem;

class KernelCache : public DeviceTest {
protected:
  KernelCache() { fs::remove_all(folder); }

  int resultOf(const std::string &expression, const std::string &options = "") const {
    const Buffer out = allocate(sizeof(int));
    run(buildKernel("kernel void run(global int *out) { *out =\n" + expression + "\n; }", options),
        {{1}}, out);
    return read<int>(out).front();
  }

  /// Writing an entry again would give it a new time.
  std::map<fs::path, fs::file_time_type> entries() const {
    std::map<fs::path, fs::file_time_type> found;
    for (const fs::directory_entry &file : fs::directory_iterator(folder))
      if (file.path().filename().string().starts_with("llvmcache-"))
        found[file.path()] = file.last_write_time();
    return found;
  }

  const fs::path folder = std::getenv("WEFT_CACHE_DIR");
};
WEFT_ON_EVERY_DEVICE(KernelCache);

TEST_P(KernelCache, ServesASecondBuildWithoutWriting) {
  EXPECT_EQ(resultOf("6 * 7"), 42);
  for (const auto &[path, time] : entries())
    fs::last_write_time(path, time - std::chrono::hours(1));
  const auto before = entries();
  EXPECT_EQ(before.size(), 2) << "the program and its code";
  EXPECT_EQ(resultOf("6 * 7"), 42);
  EXPECT_EQ(entries(), before);
}

TEST_P(KernelCache, TellsOptionsApart) {
  EXPECT_EQ(resultOf("N", "-DN=1"), 1);
  EXPECT_EQ(resultOf("N", "-DN=2"), 2);
}

TEST_P(KernelCache, NoticesAHeaderThatIsEditedOrHidden) {
  const fs::path first = scratchFolder() / "first", second = scratchFolder() / "second";
  fs::remove_all(first);
  fs::create_directories(second);
  const auto included = [&] {
    return resultOf("#include <value.h>",
                    "-I '" + first.string() + "' -I '" + second.string() + "'");
  };
  std::ofstream(second / "value.h") << "1";
  EXPECT_EQ(included(), 1);
  std::ofstream(second / "value.h") << "2";
  EXPECT_EQ(included(), 2);
  fs::create_directories(first);
  std::ofstream(first / "value.h") << "3";
  EXPECT_EQ(included(), 3);
}

TEST_P(KernelCache, NeverGivesAStaleDateOrTime) {
  const fs::path header = scratchFolder() / "time.h";
  std::ofstream(header) << "__TIME__[7]";
  const std::string options =
      "-DFROM_OPTION=__TIME__ -DJOIN(a,b)=a##b -I " + scratchFolder().string();
  const auto seconds = [&] {
    std::vector<int> digits;
    for (const char *digit : {"__TIME__[7]", "__TIMESTAMP__[18]", "FROM_OPTION[7]",
                              "JOIN(__TI, ME__)[7]", "#include <time.h>"})
      digits.push_back(resultOf(digit, options));
    return digits;
  };
  seconds();
  std::this_thread::sleep_for(std::chrono::seconds(1));
  const std::time_t start = std::time(nullptr);
  for (const int digit : seconds())
    EXPECT_LE((digit - '0' + 10 - start % 10) % 10, std::time(nullptr) - start);

  fs::remove_all(folder);
  EXPECT_EQ(resultOf("sizeof __DATE__"), 12);
  EXPECT_EQ(entries().size(), 1) << "the code alone";
}

TEST_P(KernelCache, GivesAHeaderTheTimeOfItsLastChange) {
  const fs::path header = scratchFolder() / "stamp.h";
  std::ofstream(header) << "__TIMESTAMP__[18]";
  const auto digit = [&] { return resultOf("#include \"" + header.string() + "\"") - '0'; };
  const int before = digit();
  fs::last_write_time(header, fs::last_write_time(header) - std::chrono::seconds(7));
  EXPECT_EQ(digit(), (before + 3) % 10);
}

TEST_P(KernelCache, KeepsAProgramThatOnlyMentionsTheTime) {
  EXPECT_EQ(resultOf("#ifdef __TIME__\n1 // __DATE__\n#endif", "-DUNUSED=__TIME__"), 1);
  EXPECT_EQ(entries().size(), 2) << "the program and its code";
}

TEST_P(KernelCache, TreatsDamageAsAMiss) {
  EXPECT_EQ(resultOf("99"), 99);
  for (const auto &[path, time] : entries()) {
    std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
    file.seekp(fs::file_size(path) / 2) << "damage";
  }
  EXPECT_EQ(resultOf("99"), 99);
  for (const auto &[path, time] : entries()) fs::resize_file(path, 5);
  EXPECT_EQ(resultOf("99"), 99);
}

TEST_P(KernelCache, IsNotNeeded) {
  std::ofstream(folder) << "a file where the folder should be";
  EXPECT_EQ(resultOf("17"), 17);
  fs::remove(folder);
}

} // namespace
} // namespace weft::test
