// `weft run --dump`, and the folders that it leaves.

#include "shell.h"

namespace weft::tools {
namespace {

TEST(Dump, KeepsAllThatABuildNeedsElsewhere) {
  save("project/my headers/near.h", "#include \"../above.h\"\n");
  save("project/above.h", "#define NEAR 40\n");
  save("system/far.h", "enum { distant = 2 };\n");
  save("project/build.py", R"(
import os, pyopencl as cl
options = ["-I", '"my headers"', f'-DFAR=<{os.path.abspath("../system/far.h")}>', "-cl-std=CL3.0"]
cl.Program(cl.create_some_context(False), """
#include <near.h>
#include FAR
kernel void answer(global int *x) { x[get_global_linear_id()] = NEAR + distant; }
""").build(options)
)");
  // The first build fills the cache.
  outputOf("cd project; weft run /usr/bin/python3 build.py; "
           "weft run --dump '../my dump' /usr/bin/python3 build.py");
  outputOf("rm -r project system; mv 'my dump'/* moved; rmdir 'my dump'");
  EXPECT_TRUE(has(outputOf("weft compile moved --emit prepared"), "store i32 42"));
  EXPECT_TRUE(has(outputOf("cd moved; weft explain program.cl"), "kernel 'answer' has 1 region"));
}

TEST(Dump, SaysWhyItCannotSaveAndLetsTheProgramRun) {
  const Outcome outcome = shell(R"(weft run --dump /dev/null/x "$BUILD/examples/saxpy")");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(has(outcome.err, "weft: cannot save a program in /dev/null/x/"));
}

} // namespace
} // namespace weft::tools
