"""The debugging tools, as a user runs them: tools_test.py BUILD_FOLDER [SUITE...]"""

import importlib.util
import json
import os
import pty
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SKIPPED = 77
SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv.pop(1)).resolve()
WEFT = BUILD / "bin/weft"
SUBJECT = BUILD / "tests/debug/debug-subject"

Outcome = subprocess.CompletedProcess[str]

# The tests name its lines by number.
REVERSE = """\
typedef struct { int low, high; } Pair;
int twice(int value) {
  int doubled = 2 * value;
  return doubled;
}
kernel void run(global int *x) {
  local int tile[16];
  const int i = get_global_id(0), l = get_local_id(0);
  Pair pair = {i, -i};
  float4 quad = (float4)(i, 1, 2, 3);
  tile[l] = twice(x[i]);
  barrier(CLK_LOCAL_MEM_FENCE);
  x[i] = tile[15 - l] + pair.low + pair.high + (int)quad.y;
}
"""
REVERSE_SUM = f"sum {sum(2 * i + 1 for i in range(64))}\n"


class InFolder(unittest.TestCase):
    """Each test has a working folder and a cache of its own."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="weft test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.variables = {**os.environ, "WEFT_DEVICES": "cpu", "WEFT_CACHE_DIR": ""}
        self.variables["XDG_CACHE_HOME"] = folder.name
        self.save(REVERSE)

    def save(self, text: str, name: str = "k.cl") -> None:
        (self.folder / name).write_bytes(text.encode())

    def call(self, *words: object, status: int = 0, **variables: str) -> Outcome:
        outcome = subprocess.run(
            [str(word) for word in words],
            cwd=self.folder,
            env=self.variables | variables,
            capture_output=True,
            text=True,
            timeout=600,
        )
        self.assertEqual(outcome.returncode, status, outcome.stdout + outcome.stderr)
        return outcome

    def need(self, is_there: object, what: str) -> None:
        if not is_there:
            self.assertFalse(os.environ.get("WEFT_TEST_NO_SKIP"), f"{what} is not installed")
            self.skipTest(f"{what} is not installed")

    def forget_perf_map(self, pid: object) -> None:
        self.addCleanup(Path(f"/tmp/perf-{pid}.map").unlink, missing_ok=True)


class Explain(InFolder):
    def explain(self, body: str, *options: str) -> str:
        """`body` starts on line 3."""
        self.save(
            "kernel void run(global int *x, global int *y, int n) {\n"
            f"  const int i = get_global_id(0), l = get_local_id(0);\n{body}\n}}\n"
        )
        return self.call(WEFT, "explain", "k.cl", "--arch", "avx2", *options).stdout

    def test_each_finding_has_its_line_a_quote_and_a_hint(self) -> None:
        work = "for (int j = 0; j < n; ++j) v = v * v + j; y[i] = v;"
        for line, finding in (
            ("int v = x[x[i]];", "gather: .* read 'x' at indices that come from memory"),
            ("int v = x[i * n];", "gather: .* with a stride that is known only at run time"),
            ("int v = x[i * 100];", "gather: .* 400 bytes apart"),
            ("int v = i; x[y[i]] = v;", "scatter: .* write 'x'"),
            ("int v = y[i]; if (v > 3) x[i] = 1;", "divergent branch"),
            ("int v = y[i]; while (v > 1) v = v * v % 7;", "divergent loop"),
            ("int v = atomic_inc(x + y[i]);", "left scalar: an atomic update"),
            ("int v = x[i] * 3; x[i] = 0; barrier(CLK_GLOBAL_MEM_FENCE);", "kept across a barrier"),
            ('int v = x[i]; printf("%d", v);', "left scalar: printf"),
        ):
            with self.subTest(line):
                self.assertRegex(
                    self.explain(f"{line}\n{work}"),
                    rf"k\.cl:3:\d+: remark: {finding}.*\n"
                    rf" +3 \| {re.escape(line)}\n +\| +\^\nhint: \w",
                )

    def test_a_kernel_with_nothing_to_change_gets_no_hint(self) -> None:
        text = self.explain("x[i] += n * y[i];")
        self.assertIn("8 lanes fill a 256-bit register", text)
        self.assertNotIn("hint:", text)

    def test_the_width_is_that_of_the_code(self) -> None:
        case = SOURCE / "tools/bench/cases/gemm_tiled.cl"
        options = (case, "-DN=64", "--arch", "avx2", "--local-size", "16,16")
        said = re.findall(
            r"region (\d+), .* (\d+) vectors? of (\d+) lanes(?: in each of (\d+) rows)?",
            self.call(WEFT, "explain", *options).stdout,
        )
        code = self.call(WEFT, "compile", *options, "--emit", "vectorised").stdout
        self.assertEqual(len(said), 3)
        for region, vectors, lanes, rows in said:
            self.assertIn(f".region{int(region) - 1}.{lanes}x{vectors}x{rows or 1}(", code)

    def test_a_scalar_region_has_its_reason(self) -> None:
        for body, options, reason in (
            ("while (atomic_xchg(x + i, 1));", (), "a loop may wait"),
            ("x[i] = l;", ("--local-size", "1"), "a row of the work-group has only one"),
            ("x[i] = l;", ("--options", "-cl-opt-disable"), "the program was built with -cl-opt"),
            (
                "x[i] = l;",
                ("--options", "-g -O0"),
                "the program was built with -g and no optimisation",
            ),
        ):
            self.assertIn(
                f"one work-item at a time, because {reason}", self.explain(body, *options)
            )

    def test_a_file_from_another_system_reads_the_same(self) -> None:
        clean = self.explain("x[i * n] = 1;")
        self.assertIn("3 | x[i * n] = 1;", clean)
        source = (self.folder / "k.cl").read_text()
        for end in ("\r\n", "\r"):
            self.save("\ufeff" + source.replace("\n", end))
            self.assertEqual(self.call(WEFT, "explain", "k.cl", "--arch", "avx2").stdout, clean)

    def test_code_that_is_vectorised_by_hand_is_not_blamed(self) -> None:
        for vector, said in (
            ("uint4", "only 2 lanes, because its own vectors fill the registers"),
            ("uint8", "because its own vectors fill the registers\n(note.*\n)*hint: nothing to"),
        ):
            own = f"((global {vector} *)x)[i]"
            work = "a ^= b >> 3; b += a * 5;" * 400
            text = self.explain(f"{vector} a = {own}, b = a + 1; {work} {own} = b;")
            self.assertRegex(text, said)

    def test_a_long_division_is_scalar_only_if_its_divisors_differ(self) -> None:
        body = "global long *z = (global long *)x; z[i] /= {};"
        self.assertIn("a 64-bit division", self.explain(body.format("y[i]")))
        self.assertNotIn("a 64-bit division", self.explain(body.format("n")))

    def test_the_setting_fills_the_build_log_and_leaves_no_trace_in_the_cache(self) -> None:
        for _ in ("built", "cached"):
            log = self.call(SUBJECT, "k.cl", WEFT_EXPLAIN="1").stdout
            self.assertEqual(log.count("program.cl:12:3: remark: region 2, from this barrier"), 1)
            self.assertEqual(self.call(SUBJECT, "k.cl").stdout, REVERSE_SUM)

    def test_a_real_launch_is_explained_for_its_local_size(self) -> None:
        outcome = self.call(WEFT, "run", "--explain", SUBJECT, "k.cl", 3)
        self.assertEqual(outcome.stderr.count("has 2 regions in work-groups of 16x1x1"), 1)


class Timeline(InFolder):
    def slices(self, name: str = "t.json") -> list[dict]:
        """In order of time, each with the name of its track."""
        events = json.loads((self.folder / name).read_text())["traceEvents"]
        tracks = {
            (e["pid"], e["tid"]): e["args"]["name"] for e in events if e["name"] == "thread_name"
        }
        slices = [e | {"track": tracks[e["pid"], e["tid"]]} for e in events if e["ph"] == "X"]
        return sorted(slices, key=lambda event: event["ts"])

    def test_it_has_builds_cache_hits_transfers_and_kernels_by_queue(self) -> None:
        for category, note in (("build", ""), ("cache", ", cached")):
            self.call(SUBJECT, "k.cl", 2, WEFT_TRACE="t.json")
            slices = self.slices()
            self.assertEqual(
                [(each["track"], each["cat"], each["name"]) for each in slices],
                [
                    ("compiler", category, f"build{note}: run"),
                    ("cpu:0 queue 2", "transfer", "write buffer"),
                    ("compiler", category, f"generate code{note}: run"),
                    ("cpu:0 queue 1", "kernel", "run"),
                    ("cpu:0 queue 1", "kernel", "run"),
                    ("cpu:0 queue 1", "transfer", "read buffer"),
                ],
            )
            self.assertEqual(slices[1]["args"]["bytes"], 256)
            self.assertEqual(slices[3]["args"]["range"], "64 in groups of 16")
            for earlier, later in zip(slices, slices[1:], strict=False):
                self.assertLessEqual(earlier["ts"] + earlier["dur"], later["ts"] + 0.01)

    def test_a_card_has_tracks_of_its_own(self) -> None:
        stand_in = str(BUILD / "tests/cuda_stand_in/lib")
        self.call(
            SUBJECT, "k.cl", WEFT_TRACE="t.json", WEFT_DEVICES="cuda", LD_LIBRARY_PATH=stand_in
        )
        (kernel,) = (each for each in self.slices() if each["cat"] == "kernel")
        self.assertEqual(kernel["track"], "cuda:0 queue 1")

    def test_processes_share_a_file_or_have_one_each(self) -> None:
        script = ("sh", "-c", '"$0" k.cl 50 & "$0" k.cl 50; wait; "$0" k.cl 50', SUBJECT)
        self.call(WEFT, "run", "--trace", "t.json", *script)
        pids = [each["pid"] for each in self.slices() if each["cat"] == "kernel"]
        self.assertEqual((len(pids), len(set(pids))), (150, 3))
        self.call(WEFT, "run", "--trace", "each-%p.json", *script)
        self.assertEqual(len(list(self.folder.glob("each-*.json"))), 3)

    def test_a_crash_leaves_it_whole(self) -> None:
        self.save("kernel void run(global int *x) { *(global int *)(long)x[8] = 1; }")
        self.call(SUBJECT, "k.cl", WEFT_TRACE="t.json", status=-11)
        self.assertEqual(self.slices()[-1]["name"], "generate code: run")

    def test_odd_names_stay_text(self) -> None:
        name = 'a "b\\ \u00e9'
        (self.folder / name).symlink_to(SUBJECT)
        self.call(self.folder / name, "k.cl", WEFT_TRACE="t.json")
        events = json.loads((self.folder / "t.json").read_bytes())["traceEvents"]
        self.assertEqual(events[0]["args"]["name"], name)

    def test_a_bad_path_costs_neither_the_run_nor_a_file(self) -> None:
        for path, cause in (("no/t.json", "No such file"), ("k.cl", "is not a timeline")):
            outcome = self.call(SUBJECT, "k.cl", WEFT_TRACE=path)
            self.assertEqual(outcome.stdout, REVERSE_SUM)
            self.assertEqual(outcome.stderr.count(cause), 1)
            self.assertIn(cause, self.call(WEFT, "run", "--trace", path, "true", status=2).stderr)
        self.assertEqual((self.folder / "k.cl").read_text(), REVERSE)

    def test_statistics_add_up_the_same_times(self) -> None:
        table = self.call(WEFT, "run", "--stats", "--trace", "t.json", SUBJECT, "k.cl", 500).stderr
        name, device, count, total = table.splitlines()[1].split()[:4]
        self.assertEqual((name, device, count), ("run", "cpu:0", "500"))
        traced = sum(each["dur"] for each in self.slices() if each["cat"] == "kernel")
        self.assertAlmostEqual(float(total), traced / 1000, delta=0.001)


class Commands(InFolder):
    def on_terminal(self, *words: object, **variables: str) -> str:
        ours, theirs = pty.openpty()
        with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
            subprocess.run(
                [str(word) for word in words],
                cwd=self.folder,
                env=self.variables | {"TERM": "xterm", "NO_COLOR": ""} | variables,
                stdout=terminal,
                stderr=terminal,
            )
            os.write(theirs, b"end")
            return screen.read(4096).decode(errors="replace")

    def test_every_command_has_help_with_an_example_and_refuses_unknown_options(self) -> None:
        listing = self.call(WEFT, "--help").stdout.partition("Subcommands:")[2]
        commands = re.findall(r"^  (\w+)  +\w", listing, re.MULTILINE)
        self.assertLessEqual(
            {"devices", "compile", "explain", "run", "cache", "bench"}, {*commands}
        )
        for command in commands:
            self.assertRegex(
                self.call(WEFT, command, "--help").stdout, rf"Examples?:\n  .*weft {command}"
            )
            self.assertIn("--fly", self.call(WEFT, command, "--fly", status=2).stderr)

    def test_explain_tells_a_bad_source_from_a_bad_command(self) -> None:
        self.save("kernel void k() { oops; }", "bad.cl")
        self.assertIn("bad.cl:1:19: error", self.call(WEFT, "explain", "bad.cl", status=1).stderr)
        for words in ((), ("absent.cl",), ("k.cl", "--kernel", "k"), ("k.cl", "--arch", "z80")):
            self.assertRegex(self.call(WEFT, "explain", *words, status=2).stderr, "^weft: ")

    def test_only_a_terminal_gets_colour(self) -> None:
        self.save("kernel void k() { oops; }", "bad.cl")
        self.save("kernel void run(global int *x) { x[64] = 0; }", "past.cl")
        for status, *words in (
            (0, WEFT, "explain", "k.cl"),
            (1, WEFT, "compile", "bad.cl"),
            (2, WEFT, "compile", "absent.cl"),
            (1, WEFT, "run", "--check", SUBJECT, "past.cl"),
        ):
            self.assertIn("\033[", self.on_terminal(*words))
            self.assertNotIn("\033", self.on_terminal(*words, NO_COLOR="1"))
            piped = self.call(*words, status=status)
            self.assertNotIn("\033", piped.stdout + piped.stderr)

    def test_debugging_keeps_the_users_build_options(self) -> None:
        words = (WEFT, "run", "--debug", "printenv", "WEFT_BUILD_OPTIONS")
        self.assertEqual(self.call(*words, WEFT_BUILD_OPTIONS="-DN=1").stdout, "-DN=1 -g -O0\n")

    def test_the_cache_is_shown_and_cleared_but_for_other_files(self) -> None:
        self.assertIn("Holds   0 entries", self.call(WEFT, "cache").stdout)
        self.call(SUBJECT, "k.cl")
        self.save("mine", "weft/notes.txt")
        self.assertIn(f"{self.folder}/weft\nHolds   2 entries", self.call(WEFT, "cache").stdout)
        self.assertIn("Removed 2 entries", self.call(WEFT, "cache", "--clear").stdout)
        self.assertEqual(os.listdir(self.folder / "weft"), ["notes.txt"])
        self.assertIn("WEFT_CACHE is 0", self.call(WEFT, "cache", WEFT_CACHE="0").stdout)
        self.assertIn(
            "cannot read", self.call(WEFT, "cache", WEFT_CACHE_DIR="k.cl", status=1).stderr
        )


class NoFalseReports(InFolder):
    """Each of these programs fails if a launch does, and checks its own results."""

    def checked(self, *words: object) -> None:
        self.assertNotIn("error:", self.call(WEFT, "run", "--check", "--", *words).stderr)

    def test_on_the_benchmark(self) -> None:
        self.checked(WEFT, "bench", "--quick", "--size", "small")

    def test_on_random_kernels(self) -> None:
        self.checked(
            BUILD / "tests/differential/weft-differential", "--count", 30, "--dialect", "gpu"
        )

    def test_on_pyopencl(self) -> None:
        self.need(importlib.util.find_spec("pyopencl"), "PyOpenCL")
        self.checked(sys.executable, SOURCE / "tests/clients/pyopencl_test.py")

    def test_and_a_true_one_raises_in_pyopencl(self) -> None:
        self.need(importlib.util.find_spec("pyopencl"), "PyOpenCL")
        script = """if True:
            import pyopencl as cl, pyopencl.array
            queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
            x = cl.array.empty(queue, 63, "int32")
            cl.Program(queue.context, open("k.cl").read()).build().run(queue, (64,), (16,), x.data)
            x.get()"""
        errors = self.call(WEFT, "run", "--check", sys.executable, "-c", script, status=1).stderr
        self.assertRegex(errors, r"(?s)program.cl:11:19: error: work-item 63 .*Traceback")


class Verify(InFolder):
    def test_a_program_with_no_difference_says_nothing_but_its_totals_on_request(self) -> None:
        outcome = self.call(WEFT, "run", "--verify", SUBJECT, "k.cl")
        self.assertEqual((outcome.stdout, outcome.stderr), (REVERSE_SUM, ""))
        log = self.call(SUBJECT, "k.cl", 3, WEFT_VERIFY="yes", WEFT_LOG="info").stderr
        self.assertTrue(log.endswith("launches: 3 verified, 0 skipped, 0 differing\n"), log)

    def test_undefined_behaviour_that_the_optimiser_exploits_is_reported(self) -> None:
        self.save("""kernel void run(global int *x) {
            int i = get_global_id(0), top = x[i] + (INT_MAX - 63);
            x[i] = top + 1 > 10;
        }""")
        self.assertEqual(self.call(SUBJECT, "k.cl").stdout, "sum 64\n")
        outcome = self.call(WEFT, "run", "--verify", "--log", "info", SUBJECT, "k.cl")
        self.assertEqual(outcome.stdout, "sum 63\n")
        self.assertIn("argument 0 ('x'): element 63 is 1 optimised, and 0 scalar", outcome.stderr)
        self.assertIn("0 verified, 0 skipped, 1 differing", outcome.stderr)

    def test_checked_mode_takes_precedence(self) -> None:
        errors = self.call(WEFT, "run", "--verify", "--check", SUBJECT, "k.cl", 2).stderr
        self.assertEqual(errors.count("runs unverified: WEFT_CHECK is on"), 1)

    def test_nothing_is_said_of_pyopencl(self) -> None:
        self.need(importlib.util.find_spec("pyopencl"), "PyOpenCL")
        script = SOURCE / "tests/clients/pyopencl_test.py"
        self.assertNotIn("weft:", self.call(WEFT, "run", "--verify", sys.executable, script).stderr)


class Gdb(InFolder):
    def session(self, *commands: str, flag: str = "--debug") -> str:
        self.need(shutil.which("gdb"), "gdb")
        commands = ("set debuginfod enabled off", "set breakpoint pending on", *commands)
        script = [word for command in commands for word in ("-ex", command)]
        words = ("gdb", "-nx", "-batch", *script, "--args", SUBJECT, "k.cl")
        return self.call(WEFT, "run", flag, "--threads", 1, "--", *words).stdout

    def test_plain_g_gives_the_usual_instructions_with_lines(self) -> None:
        def instructions(options: str) -> list[str]:
            words = ("compile", "k.cl", "--emit", "asm", "--local-size", 16, f"--options={options}")
            return re.findall(r"^\t([a-z]\S*)", self.call(WEFT, *words).stdout, re.MULTILINE)

        self.assertEqual(instructions("-g"), instructions("-w"))
        self.assertNotEqual(instructions("-g -O0"), instructions("-w"))
        text = self.session("break program.cl:13", "run", flag="--build-options=-g")
        self.assertRegex(text, r"Breakpoint 1.* run .*program.cl:13\n")

    def test_it_breaks_on_a_line_and_prints_variables_of_every_kind(self) -> None:
        shown = {
            "i": "21",
            "l": "5",
            "pair": "{low = 21, high = -21}",
            "quad": "{21, 1, 2, 3}",
            "tile[3]": "38",
            "x[63]": "63",
            "__global_id": "{21, 0, 0}",
            "__group_id[0]": "1",
        }
        prints = [f"print {name}" for name in shown]
        text = self.session("break program.cl:13 if i == 21", "run", *prints, "continue")
        self.assertIn("13\t  x[i] = tile[15 - l]", text)
        self.assertEqual(re.findall(r"^\$\d+ = (.*)", text, re.MULTILINE), list(shown.values()))
        self.assertIn(REVERSE_SUM, text)

    def test_it_steps_through_a_call_and_shows_the_caller(self) -> None:
        text = self.session(
            "break program.cl:3 if value == 9", "run", "backtrace", "next", "print doubled",
            "delete", "continue",
        )  # fmt: skip
        self.assertRegex(
            text, r"#0 +twice \(value=9\) at .*program.cl:3\n#1 +run .*program.cl:11\n"
        )
        self.assertIn("4\t  return doubled;\n$1 = 18\n", text)

    def test_each_work_item_stops_once_on_a_line_before_a_barrier(self) -> None:
        commands = ("break program.cl:8", "ignore 1 100", "run", "info breakpoints")
        self.assertIn("already hit 64 times", self.session(*commands))

    def test_a_crash_stops_at_its_line(self) -> None:
        self.save("kernel void run(global int *x) {\n  long far = 1L << 46;\n  x[far] = 1;\n}")
        text = self.session("run", "print far == 1L << 46")
        self.assertRegex(text, r"SIGSEGV.*\n.*run .*program.cl:3\n.*\n\$1 = (1|true)\n")

    def test_it_prints_a_variable_of_the_program(self) -> None:
        self.save("global int total = 7;\nkernel void run(global int *x) {\n  *x = total;\n}")
        self.variables["WEFT_BUILD_OPTIONS"] = "-cl-std=CL3.0"
        text = self.session("break program.cl:3", "run", "print total")
        self.assertIn("$1 = 7\n", text)


class Perf(InFolder):
    BUSY = """kernel void run(global int *x) {
      uint v = x[get_global_id(0)];
      for (int j = 0; j < 1000000; ++j) v = v * v + j;
      x[get_global_id(0)] = v;
    }"""

    def test_a_map_of_the_kernels_is_written_only_when_asked_for(self) -> None:
        for flags in (
            ("--perf",),
            ("--perf", "--debug"),
            ("--debug",),
            ("--build-options=-g",),
            (),
        ):
            script = 'echo $$; rm -f /tmp/perf-$$.map; exec "$0" k.cl'
            output = self.call(WEFT, "run", *flags, "sh", "-c", script, SUBJECT).stdout
            pid, result = output.split("\n", 1)
            self.forget_perf_map(pid)
            self.assertEqual(result, REVERSE_SUM)
            names = Path(f"/tmp/perf-{pid}.map")
            self.assertEqual(names.exists(), "--perf" in flags)
            if names.exists():
                self.assertIn(" run\n", names.read_text())

    def test_perf_report_names_the_kernel(self) -> None:
        # Many containers forbid sampling, so this may always skip.
        record = ("perf", "record", "--no-buildid", "-e", "cpu-clock:u", "-o", "perf.data")
        try:
            self.call(*record, "true")
        except (AssertionError, FileNotFoundError):
            self.skipTest("perf is not installed, or may not sample")
        self.save(self.BUSY)
        self.call(WEFT, "run", "--perf", *record, SUBJECT, "k.cl", 200)
        report = self.call("perf", "report", "--stdio", "--quiet", "--sort", "pid,symbol").stdout
        _, pid, _, symbol = report.splitlines()[0].split(maxsplit=3)
        self.forget_perf_map(pid.partition(":")[0])
        self.assertEqual(symbol.split()[0], "run", report)


if __name__ == "__main__":
    result = unittest.main(exit=False, verbosity=2).result
    sys.exit(1 if not result.wasSuccessful() else SKIPPED if result.skipped else 0)
