"""CLBlast: Debian's clblast-tests, and some routines called through its C interface."""

import ctypes
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import client
import numpy as np
import pyopencl as cl
from pyopencl import array
from pyopencl_client import open_queue

ROW_MAJOR, AS_IT_IS, TRANSPOSED = (ctypes.c_int(code) for code in (101, 111, 112))
# Mistakes of CLBlast 1.5.3 in half precision. The first writes a 32-bit index where its test has
# room for a half, and the kernels of the others read an array of halves as floats.
KNOWN = ("iHAMAX", "HAXPYBATCHED", "HGEMMBATCHED")


def check() -> None:
    programs = sorted(Path("/usr/bin").glob("clblast_test_x*"))
    counts: Counter[str] = Counter()
    failures = []
    for program in programs:
        process = subprocess.run([program], stdout=subprocess.PIPE, text=True)
        output = re.sub(r"\x1b\[\d+m", "", process.stdout)
        _, *parts = re.split(r"Starting tests for the '(\w+)' routine", output)
        if process.returncode not in (0, 1) or not parts:
            failures.append(f"{program.name} ended with status {process.returncode}")
        for routine, text in zip(parts[::2], parts[1::2], strict=True):
            found = Counter({kind: int(n) for n, kind in re.findall(r"(\d+) test.s. (\w+)", text)})
            # A kernel that does not compile is drawn as a backslash, and counted only as skipped.
            unbuilt = re.search(r"^ *[-:.X/o]*\\[-:.X/o\\]*$", text, re.MULTILINE)
            if routine in KNOWN:
                counts["failed by known mistakes of CLBlast"] += found["failed"]
                found["failed"] = 0
            elif unbuilt or found["failed"] or not found["passed"]:
                failures.append(f"{routine}:{text}")
            counts += found
    outcomes = ", ".join(f"{n:,} {outcome}" for outcome, n in counts.most_common())
    client.finish(f"{len(programs)} programs: {outcomes}", failures)


def workloads(queue: cl.CommandQueue) -> Iterator[client.Workload]:
    library = ctypes.CDLL("libclblast.so.1")

    def convert(argument: Any) -> Any:
        if isinstance(argument, array.Array):
            return ctypes.c_void_p(argument.data.int_ptr)
        if isinstance(argument, float):
            return ctypes.c_float(argument)
        return ctypes.c_size_t(argument) if isinstance(argument, int) else argument

    def workload(name: str, expected: Any, *arguments: Any) -> client.Workload:
        """The routine is the first word of the name, and its result goes where None stands."""
        result = array.empty(queue, np.shape(expected), np.float32)
        result.set(np.zeros(np.shape(expected), np.float32))
        routine = library[f"CLBlast{name.split()[0].strip(',').capitalize()}"]
        words = [convert(result if argument is None else argument) for argument in arguments]

        def run() -> array.Array:
            if status := routine(*words, ctypes.byref(ctypes.c_void_p(queue.int_ptr)), None):
                raise RuntimeError(f"{name} gave the status {status}")
            queue.finish()
            return result

        return client.Workload(name, run, array.Array.get, expected, 1e-4)

    random = np.random.default_rng(1)
    for n in (256, 1024):  # The direct kernel, and the one that pads and transposes first.
        a, b = random.random((2, n, n), dtype=np.float32)
        on_a, on_b = array.to_device(queue, a), array.to_device(queue, b)
        shape = (ROW_MAJOR, AS_IT_IS, AS_IT_IS, n, n, n)
        yield workload(f"SGEMM, {n}", a @ b, *shape, 1.0, on_a, 0, n, on_b, 0, n, 0.0, None, 0, n)

    n = 2048
    a, x = random.random((n, n), dtype=np.float32), random.random(n, dtype=np.float32)
    on_a, on_x = array.to_device(queue, a), array.to_device(queue, x)
    operands = (n, n, 1.0, on_a, 0, n, on_x, 0, 1, 0.0, None, 0, 1)
    yield workload(f"SGEMV, {n}", a @ x, ROW_MAJOR, AS_IT_IS, *operands)
    yield workload(f"SGEMV transposed, {n}", x @ a, ROW_MAJOR, TRANSPOSED, *operands)
    squares = [np.square(a, dtype=float).sum()]
    yield workload("SDOT, 4M", squares, n * n, None, 0, on_a, 0, 1, on_a, 0, 1)
    yield workload("SAXPY, 4M", 2 * a, n * n, 2.0, on_a, 0, 1, None, 0, 1)


if __name__ == "__main__":
    client.main(check, lambda: client.measure(workloads(client.start(open_queue))))
