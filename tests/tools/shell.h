#pragma once

#include "common/system.h"
#include "support/device_test.h"

#include <sys/wait.h>

/// The `weft` command, run from a shell in a scratch folder.
namespace weft::tools {

struct Outcome {
  int status;
  std::string out, err;
};

inline void save(const std::string &name, std::string_view text) {
  const std::filesystem::path path = test::scratchFolder() / name;
  std::filesystem::create_directories(path.parent_path());
  writeFile(path, text);
}

inline Outcome shell(const std::string &command) {
  const std::filesystem::path &folder = test::scratchFolder();
  setenv("FOLDER", folder.c_str(), 1);
  setenv("BUILD", WEFT_BUILD_DIR, 1);
  setenv("CMAKE", WEFT_CMAKE, 1);
  const std::string script =
      R"(cd "$FOLDER"; PATH="$BUILD/bin:$PATH"; ()" + command + ") >out 2>err";
  const int status = std::system(script.c_str()); // NOLINT(bugprone-command-processor)
  return {WEXITSTATUS(status), readFile(folder / "out"), readFile(folder / "err")};
}

inline testing::AssertionResult has(const std::string &text, std::string_view part) {
  return testing::AssertionResult(text.find(part) != std::string::npos) << "'" << part << "' in:\n"
                                                                        << text;
}

/// The standard output of a command that must succeed.
inline std::string outputOf(const std::string &command) {
  const Outcome outcome = shell(command);
  EXPECT_EQ(outcome.status, 0) << command << "\n" << outcome.err;
  return outcome.out;
}

inline void expectRefusal(const std::string &command, int status, std::string_view complaint) {
  const Outcome outcome = shell(command);
  EXPECT_EQ(outcome.status, status) << command;
  EXPECT_TRUE(has(outcome.err, complaint)) << command;
}

} // namespace weft::tools
