"""dpnp, whose SYCL kernels come as SPIR-V, against NumPy."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import client
import dpctl
import dpnp
import numpy as np

# Each takes either library, and a matrix.
OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "exp(a) * sin(a)": lambda xp, a: xp.exp(a) * xp.sin(a),
    "column sums": lambda xp, a: (a * a).sum(axis=0),
    "cumsum": lambda xp, a: xp.cumsum(xp.abs(a), axis=1),
    "argmax": lambda xp, a: a.argmax(axis=1),
    "where": lambda xp, a: xp.where(a > 0, a, a.T),
    "sort": lambda xp, a: xp.sort(a[:16], axis=1),
}


def apply(operation: Callable, matrix: dpnp.ndarray) -> dpnp.ndarray:
    result = operation(dpnp, matrix)
    result.sycl_queue.wait()
    return result


def workloads() -> Iterator[client.Workload]:
    queue = client.start(lambda: dpctl.SyclQueue("opencl"))
    matrix = np.random.default_rng(1).normal(size=(1024, 1024)).astype("float32")
    on_device = dpnp.asarray(matrix, sycl_queue=queue)
    for name, operation in OPERATIONS.items():
        expected = operation(np, matrix.astype(float))
        run = partial(apply, operation, on_device)
        yield client.Workload(f"{name}, 1024x1024", run, dpnp.asnumpy, expected, 1e-5)


if __name__ == "__main__":
    client.main_of(workloads)
