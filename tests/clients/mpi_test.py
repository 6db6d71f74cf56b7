"""The stencil example under Open MPI, on this machine alone.

mpi_test.py BUILD_FOLDER [unittest's options]
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SKIPPED = 77
BUILD = Path(sys.argv.pop(1)).absolute()
STENCIL = BUILD / "examples/stencil_mpi"
ROWS, COLUMNS, STEPS = 37, 45, 12
PLATE = (STENCIL, ROWS, COLUMNS, STEPS)

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--timeout", "300"]
for name, value in {
    "plm": "isolated",
    "pml": "ob1",
    "btl": "self,vader",
    "oob_tcp_if_include": "lo",
    "mpi_yield_when_idle": "1",
}.items():
    MPIRUN += ["--mca", name, value]
ONE_PROCESSOR_EACH = ("--use-hwthread-cpus", "--bind-to", "hwthread:overload-allowed")

# Prints the processors that the rank was given, and those of all its threads after a launch.
WATCHER = """
import os, sys
given = os.sched_getaffinity(0)
import pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
program = cl.Program(context, "kernel void k(global float *x) { x[get_global_id(0)] *= 2; }")
program.build().k(queue, (1 << 22,), None, cl.Buffer(context, 0, 4 << 22)).wait()
threads = os.listdir("/proc/self/task")
used = set().union(*(os.sched_getaffinity(int(thread)) for thread in threads))
sys.stdout.write(f"{len(threads)} threads were given {given} and use {used}\\n")
"""


def expected_heat() -> float:
    heat = {(y, x): (y * 7.0 + x * 13) % 100 for y in range(ROWS) for x in range(COLUMNS)}
    sides = ((0, 1), (0, -1), (1, 0), (-1, 0))
    for _ in range(STEPS):
        heat = {
            (y, x): own / 2 + sum(heat.get((y + dy, x + dx), 0) for dy, dx in sides) / 8
            for (y, x), own in heat.items()
        }
    return sum(heat.values())


class Ranks(unittest.TestCase):
    def setUp(self) -> None:
        self.cache = Path(self.enterContext(tempfile.TemporaryDirectory()), "cache")

    def mpirun(self, ranks: int, *words: object, **variables: str) -> str:
        variables = {"WEFT_DEVICES": "cpu", "WEFT_CACHE_DIR": str(self.cache)} | variables
        command = [*MPIRUN, "-n", str(ranks), *map(str, words)]
        return subprocess.check_output(command, env=os.environ | variables, text=True)

    def solve(self, ranks: int, *words: object, **variables: str) -> list[str]:
        """Checks the plate, and returns what each rank says of its device."""
        output = self.mpirun(ranks, *words, *PLATE, **variables)
        self.assertIn(f"{ROWS * COLUMNS} of {ROWS * COLUMNS} cells are as on one rank", output)
        (heat,) = re.findall(f"{ranks} ranks leave a heat of ([0-9.]+);", output)
        self.assertAlmostEqual(float(heat) / expected_heat(), 1, places=5)
        devices = dict(re.findall(r"rank (\d+) on Weft, (.*)", output))
        return [devices[str(rank)] for rank in range(ranks)]

    def test_a_rank_has_a_compute_unit_for_each_processor_that_it_was_given(self) -> None:
        for device in self.solve(3, *ONE_PROCESSOR_EACH):
            self.assertTrue(device.endswith(": 1 compute units"), device)

    def test_no_thread_leaves_the_processors_of_its_rank(self) -> None:
        words = (*ONE_PROCESSOR_EACH, BUILD / "bin/weft", "run", "--threads", 4, sys.executable)
        output = self.mpirun(2, *words, "-c", WATCHER)
        ranks = re.findall(r"(\d+) threads were given ({\d+}) and use (.*)", output)
        self.assertEqual(len(ranks), 2, output)
        for threads, given, used in ranks:
            self.assertGreaterEqual(int(threads), 4)
            self.assertEqual(used, given)

    def test_each_rank_can_take_a_card_of_its_own(self) -> None:
        # The line of docs/clusters.md, on the stand-in for NVIDIA's driver.
        devices = self.solve(
            2,
            *("sh", "-c", 'WEFT_DEVICES=cuda:$OMPI_COMM_WORLD_LOCAL_RANK exec "$0" "$@"'),
            LD_LIBRARY_PATH=str(BUILD / "tests/cuda_stand_in/lib"),
            CUDA_STAND_IN_CARDS="sm_90,sm_75",
        )
        self.assertEqual([re.findall(r"sm_\d+", each) for each in devices], [["sm_90"], ["sm_75"]])

    def test_sixteen_ranks_fill_one_empty_cache_with_sound_entries(self) -> None:
        def entries() -> dict[Path, int]:
            return {path: path.stat().st_ino for path in self.cache.rglob("*")}

        self.solve(16, "--bind-to", "none")
        filled = entries()
        self.assertTrue(filled)
        # Rank 0 has also done this. A damaged entry would be replaced, and so get a new inode.
        self.solve(1, "--bind-to", "none")
        self.assertEqual(entries(), filled)


if __name__ == "__main__":
    if not STENCIL.exists() or not shutil.which("mpirun"):
        print("Skipped: install openmpi-bin and libopenmpi-dev, and configure again")
        sys.exit(1 if os.environ.get("WEFT_TEST_NO_SKIP") else SKIPPED)
    unittest.main()
