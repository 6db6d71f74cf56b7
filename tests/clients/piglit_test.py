"""Runs piglit's OpenCL tests on a build of Weft: a fixed sample, or with --all every one."""

import argparse
import collections
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parent / "real"))
from verification import summarise

SKIPPED = 77
PIGLIT = next(Path("/usr/lib").glob("*/piglit"), None)

# The piglit command would move to /usr/bin. Started like this, it stays in the working folder.
LAUNCHER = "import sys; from framework.programs.run import run; run(sys.argv[1:])"

# The results other than a pass. docs/conformance.md says why each is right.
EXPECTED = {
    "api@clgetcommandqueueinfo": "fail",
    "api@clgetdeviceinfo": "fail",
    "interop@egl_khr_cl_event2": "skip",
    "program@execute@amdgcn-callee-saved-registers": "skip",
    "program@execute@amdgcn-f32-inline-immediates": "fail",
    "program@execute@call-clobbers-amdgcn": "skip",
    "program@execute@load-hi16-generic": "skip",
    "program@execute@load-lo16-generic": "skip",
    "program@execute@program-tester-check-local-size-test-should-skip": "skip",
    "program@execute@store-hi16-generic": "skip",
}

# Every test of the API and of build options, and a few kernels of each other kind.
SAMPLE = (
    "^api@",
    "^custom@",
    "^program@build@",
    "^program@execute@(bswap|calls|clz-|get-|local-|negative-|program-scope-|sampler|sha256|switch-)",
    "^program@execute@builtin@builtin-(float-(fma|tanpi)|int-(mad_sat|rotate))-",
    "^program@execute@atomic_(add|cmpxchg)-",
    "^program@execute@vstore@vstore_half-float-global",
)


def run(libraries: Path, patterns: tuple[str, ...], folder: str) -> dict:
    """The record of each test, with Weft in the place of the ICD loader."""
    environment = os.environ | {
        "LD_LIBRARY_PATH": str(libraries),
        "WEFT_DEVICES": "cpu",
        "WEFT_CACHE_DIR": f"{folder}/cache",
        "PYTHONPATH": str(PIGLIT),
        "PIGLIT_COMPRESSION": "none",
    }
    # One test includes this from the working folder, and Debian's package leaves it out.
    Path(folder, "include_test.h").write_text("#define BUILD_OPT 1\n")
    filters = [word for pattern in patterns for word in ("--include-tests", pattern)]
    command = [sys.executable, "-c", LAUNCHER, "--all-concurrent", "--log-level", "dummy", *filters]
    subprocess.run([*command, "cl", "out"], cwd=folder, env=environment, check=True)
    return json.loads(Path(folder, "out/results.json").read_text())["tests"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="a build folder or an installed tree")
    parser.add_argument("--all", action="store_true", help="run the whole cl profile")
    parser.add_argument("--verify", action="store_true", help="compare with the scalar path too")
    options = parser.parse_args()
    if options.verify:
        os.environ.update(WEFT_VERIFY="1", WEFT_LOG="info")
    if not PIGLIT:
        print("Skipped: piglit is not installed")
        return 1 if os.environ.get("WEFT_TEST_NO_SKIP") else SKIPPED

    libraries = (options.prefix / "lib/weft").resolve(strict=True)
    with tempfile.TemporaryDirectory() as folder:
        tests = run(libraries, () if options.all else SAMPLE, folder)
    if "Weft" not in tests["custom@run simple kernel"]["out"]:
        print("The tests have not run on Weft")
        return 1

    # With the SPIR-V helper, Weft is OpenCL 3.1, where a local argument may have no bytes.
    of_version = {"api@clsetkernelarg": "fail"} if (libraries / "weft-spirv").exists() else {}
    surprises = 0
    for name, test in sorted(tests.items()):
        expected = (EXPECTED | of_version).get(name, "pass")
        if test["result"] != expected:
            surprises += 1
            print(f"{name}: {test['result']}, not {expected}\n{test['command']}")
            print(test["out"][-1000:], test["err"][-2000:], sep="\n")
    counts = collections.Counter(test["result"] for test in tests.values())
    print(f"{len(tests)} tests: {dict(counts.most_common())}; {surprises} unexpected")
    log = "".join(test["err"] for test in tests.values())
    return 1 if surprises or (options.verify and not summarise("piglit", log)) else 0


if __name__ == "__main__":
    sys.exit(main())
