"""What the scripts of the clients share. run.py starts each as one of:

SCRIPT check   prints a line that says what passed, or exits with a status of 1
SCRIPT time    prints a line of JSON for each workload, and one for the peak memory
"""

import json
import os
import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

AS_GPU = "WEFT_CPU_AS_GPU" in os.environ
STEADY_SECONDS = 0.3
IDLE_SECONDS = 0.5
MEMORY = "peak memory"  # The last record, which so shows that a client has ended.


@dataclass
class Workload:
    name: str
    run: Callable[[], Any]  # Returns when the device has finished.
    read: Callable[[Any], np.ndarray]  # Brings what `run` returned to the host.
    expected: np.ndarray
    tolerance: float = 0
    outliers: float = 0
    repeats: int = 5  # The fewest calls after the first.


def error(actual: Any, expected: Any, outliers: float = 0) -> float:
    """The largest difference but for a share of outliers, against the largest expected value."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    if actual.shape != expected.shape:
        return np.inf
    if np.array_equal(actual, expected):
        return 0
    wide = np.result_type(expected, float)
    difference = np.quantile(np.abs(actual.astype(wide) - expected.astype(wide)), 1 - outliers)
    return float(np.nan_to_num(difference / np.abs(expected.astype(wide)).max(), nan=np.inf))


def seconds_of(action: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = action()
    return time.perf_counter() - start, result


def report(name: str, cold: float, steady: float | None = None, right: bool = True) -> None:
    record = {"workload": name, "cold_s": cold, "steady_s": steady, "right": right}
    print(json.dumps(record), flush=True)


def start(open_device: Callable[[], Any]) -> Any:
    """Times the opening of the device, where some runtimes load their compilers."""
    seconds, result = seconds_of(open_device)
    report("open the device", seconds)
    return result


def settle() -> None:
    """Waits until the runtime's threads are idle, as it may compile on after a first result."""
    while True:
        before = time.process_time()
        time.sleep(IDLE_SECONDS)
        if time.process_time() - before < IDLE_SECONDS / 4:
            return


def measure(workloads: Iterable[Workload]) -> None:
    for work in workloads:
        cold, result = seconds_of(work.run)
        right = error(work.read(result), work.expected, work.outliers) <= work.tolerance
        settle()
        times: list[float] = []
        while len(times) < work.repeats or sum(times) < STEADY_SECONDS:
            times.append(seconds_of(work.run)[0])
        report(work.name, cold, statistics.median(times), right)


def finish(summary: str, failures: list[str]) -> None:
    print(*failures, summary, sep="\n")
    sys.exit(1 if failures else 0)


def main(check: Callable[[], None], time_workloads: Callable[[], None]) -> None:
    if sys.argv[1] == "check":
        check()
    else:
        time_workloads()
        peak = max(
            resource.getrusage(who).ru_maxrss
            for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        )
        print(json.dumps({"workload": MEMORY, "peak_mib": peak / 1024, "right": True}))


def main_of(workloads: Callable[[], Iterable[Workload]]) -> None:
    """For a client whose check is to run each of its workloads once."""

    def check() -> None:
        errors = [(w, error(w.read(w.run()), w.expected, w.outliers)) for w in workloads()]
        failures = [f"{w.name}: an error of {e:.3g}" for w, e in errors if e > w.tolerance]
        finish(f"{len(errors)} workloads, {len(failures)} wrong", failures)

    main(check, lambda: measure(workloads()))
