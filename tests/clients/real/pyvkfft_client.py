"""VkFFT, which writes a kernel for each size of transform, against NumPy."""

from collections.abc import Iterator
from functools import partial

import client
import numpy as np
import pyopencl as cl
import pyopencl.array
from pyvkfft.fft import fftn

# A prime length takes Rader's algorithm, and so the longest kernel.
TRANSFORMS = [
    ("64 of 1024", (64, 1024), 1, "complex64"),
    ("64 of 1009", (64, 1009), 1, "complex64"),
    ("512x360", (512, 360), 2, "complex64"),
    ("48x48x48 in double", (48, 48, 48), 3, "complex128"),
]


def transform(signal: cl.array.Array, dimensions: int) -> cl.array.Array:
    spectrum = fftn(signal, ndim=dimensions, norm=0)
    signal.queue.finish()
    return spectrum


def workloads() -> Iterator[client.Workload]:
    context = client.start(lambda: cl.create_some_context(interactive=False))
    queue = cl.CommandQueue(context)
    random = np.random.default_rng(1)
    for name, shape, dimensions, dtype in TRANSFORMS:
        signal = (random.normal(size=shape) + 1j * random.normal(size=shape)).astype(dtype)
        yield client.Workload(
            name,
            partial(transform, cl.array.to_device(queue, signal), dimensions),
            cl.array.Array.get,
            np.fft.fftn(signal.astype(complex), axes=range(-dimensions, 0)),
            100 * float(np.finfo(dtype).eps),
        )


if __name__ == "__main__":
    client.main_of(workloads)
