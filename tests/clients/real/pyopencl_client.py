"""PyOpenCL: its own test suite, and its generated array operations and algorithms."""

import functools
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import client
import numpy as np
import pyopencl as cl
from pyopencl import algorithm, array, clmath, clrandom

SOURCE = Path(sys.prefix).parent / f"pyopencl-{cl.VERSION_TEXT}"
# A mistake in the suite, on a line that it leaves out for PoCL and Intel's runtime.
KNOWN = {"test_get_info": "AttributeError: 'Image' object has no attribute 'image'"}


def check() -> None:
    # Without --capture=no, Weft's log would be lost.
    options = ["--capture=no", "--junit-xml=results.xml", "-p", "no:cacheprovider"]
    command = [sys.executable, "-m", "pytest", *options, str(SOURCE / "test")]
    environment = os.environ | {"PYOPENCL_TEST": "weft"}
    status = subprocess.run(command, env=environment, stdout=subprocess.DEVNULL).returncode
    failures = [] if status in (0, 1) else [f"pytest ended with status {status}"]
    counts: Counter[str] = Counter()
    for test in ElementTree.parse("results.xml").iter("testcase"):
        name = test.attrib["name"].partition("[")[0]
        problems = test.findall("failure") + test.findall("error")
        if not problems:
            counts["skipped" if test.findall("skipped") else "passed"] += 1
        elif problems[0].attrib["message"] == KNOWN.get(name):
            counts["stopped by a known mistake of the suite"] += 1
        else:
            counts["failed"] += 1
            failures.append(f"{name}:\n{problems[0].text}")
    client.finish(", ".join(f"{n} {outcome}" for outcome, n in counts.most_common()), failures)


def workloads(queue: cl.CommandQueue) -> Iterator[client.Workload]:
    def workload(name: str, run: Callable, expected: Any, tolerance: float = 0) -> client.Workload:
        def finished() -> array.Array:
            result = run()
            queue.finish()
            return result

        return client.Workload(name, finished, array.Array.get, expected, tolerance)

    random = np.random.default_rng(1)
    x, y = random.random((2, 1 << 22), dtype=np.float32)
    keys = random.integers(1 << 16, size=1 << 20, dtype=np.int32)
    on_x, on_y, on_keys = (array.to_device(queue, host) for host in (x, y, keys))

    yield workload(
        "exp(x) * y + x, 4M floats", lambda: clmath.exp(on_x) * on_y + on_x, np.exp(x) * y + x, 1e-6
    )
    yield workload("dot, 4M floats", lambda: array.dot(on_x, on_y), x.astype(float) @ y, 1e-4)
    yield workload("cumsum, 1M ints", lambda: array.cumsum(on_keys), keys.cumsum(dtype=np.int32))

    sorters: list[algorithm.RadixSort] = []

    def sort() -> array.Array:
        if not sorters:  # It builds its kernels as it is made.
            sorters.append(algorithm.RadixSort(queue.context, "int *keys", "keys[i]", ["keys"]))
        return sorters[0](on_keys, key_bits=16)[0][0]

    yield workload("radix sort, 1M 16-bit keys", sort, np.sort(keys))

    generator = clrandom.PhiloxGenerator(queue.context, seed=1)
    normal = workload(
        "Philox normal, 4M floats", lambda: generator.normal(queue, x.shape, x.dtype), [0, 1], 0.01
    )
    normal.read = lambda numbers: np.array([numbers.get().mean(), numbers.get().std()])
    yield normal


@functools.cache  # On Intel's runtime, a queue does not keep its context usable.
def context() -> cl.Context:
    return cl.Context(cl.get_platforms()[0].get_devices()[:1])


def open_queue() -> cl.CommandQueue:
    return cl.CommandQueue(context())


if __name__ == "__main__":
    client.main(check, lambda: client.measure(workloads(client.start(open_queue))))
