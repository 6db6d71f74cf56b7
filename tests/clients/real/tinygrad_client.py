"""tinygrad, which writes an OpenCL kernel for each fused operation, against NumPy."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import client
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

os.environ["DEV"] = "CL"
from tinygrad import Device, Tensor, TinyJit  # noqa: E402


def softmax(x: np.ndarray) -> np.ndarray:
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def convolve(x: np.ndarray, weights: np.ndarray) -> np.ndarray:
    windows = sliding_window_view(x, weights.shape[2:], (2, 3))
    return np.einsum("nchwij,ocij->nohw", windows, weights, optimize=True)


def attend(q: np.ndarray, k: np.ndarray, v: np.ndarray) -> np.ndarray:
    return softmax(q @ k.swapaxes(-1, -2) / q.shape[-1] ** 0.5) @ v


def normalise(x: np.ndarray) -> np.ndarray:
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)


def gradient(x: Tensor, weights: Tensor) -> Tensor:
    return (x @ weights).relu().square().sum().gradient(weights)[0]


def same(operation: Callable) -> tuple[Callable, Callable]:
    return operation, operation


# tinygrad's version and NumPy's, and the shapes of the inputs.
Case = tuple[tuple[Callable, Callable], Sequence[tuple[int, ...]]]
PAIR = [(45, 67), (45, 67)]

EXACT: dict[str, Case] = {
    "arithmetic": (same(lambda a, b: a * b + a - b), PAIR),
    "division": (same(lambda a, b: a // (b | 1) + a % (b | 1)), PAIR),
    "bits": (same(lambda a, b: (a ^ b) & (a >> 2) | (b << 1)), PAIR),
    "choice": ((lambda a, b: (a > b).where(a, b), np.maximum), PAIR),
    "largest": (same(lambda a: a.max(axis=0)), [(300, 33)]),
}
REAL: dict[str, Case] = {
    "arithmetic": (same(lambda a, b: a * b + a / (b * b + 1)), PAIR),
    "exp and sin": ((lambda a, b: a.exp() * b.sin(), lambda a, b: np.exp(a) * np.sin(b)), PAIR),
    "row sums": (same(lambda a: a.sum(axis=1)), [(37, 1024)]),
    "matmul": (same(lambda a, b: a @ b), [(64, 96), (96, 128)]),
}
FLOAT: dict[str, Case] = {
    "odd matmul": (same(lambda a, b: a @ b), [(3, 37, 53), (3, 53, 29)]),
    "vector by matrix": (same(lambda a, b: a @ b), [(512,), (512, 256)]),
    "sum of all": (same(lambda a: (a * a).sum()), [(10_007,)]),
    "argmax": (same(lambda a: a.argmax(axis=1)), [(19, 777)]),
    "cumsum": (same(lambda a: a.cumsum(axis=1)), [(5, 1000)]),
    "tanh": ((Tensor.tanh, np.tanh), [(1001,)]),
    "log": ((lambda a: a.abs().log(), lambda a: np.log(abs(a))), [(1001,)]),
    "pad": (
        (lambda a: a.T.pad(((1, 2), (3, 4))), lambda a: np.pad(a.T, ((1, 2), (3, 4)))),
        PAIR[:1],
    ),
    "cat": ((Tensor.cat, lambda a, b: np.concatenate((a, b))), PAIR),
    "gather": (same(lambda a, b: a[b.argmax(axis=0)]), PAIR),
    "triu": ((Tensor.triu, np.triu), [(65, 65)]),
    "sort": ((lambda a: a.sort()[0], np.sort), [(4, 30)]),
    "softmax": ((Tensor.softmax, softmax), [(33, 1000)]),
    "layernorm": ((Tensor.layernorm, normalise), [(16, 768)]),
    "conv2d": ((Tensor.conv2d, convolve), [(2, 8, 19, 21), (16, 8, 3, 3)]),
    "max_pool2d": (
        (Tensor.max_pool2d, lambda a: a.reshape(2, 3, 14, 2, 14, 2).max((3, 5))),
        [(2, 3, 28, 28)],
    ),
    "attention": ((Tensor.scaled_dot_product_attention, attend), [(2, 4, 48, 32)] * 3),
    "gradient": ((gradient, lambda x, w: x.T @ (2 * np.maximum(x @ w, 0))), [(32, 50), (50, 20)]),
}
# The cases, their types, and the error allowed by client.error.
GROUPS = (
    (EXACT, ("int8", "uint8", "int16", "int32", "uint32", "int64"), 0),
    (REAL, ("float16",), 4e-3),
    (REAL, ("float64",), 1e-12),
    (REAL | FLOAT, ("float32",), 1e-5),
)

TIMED: dict[str, Case] = {
    "matmul, 512": (REAL["matmul"][0], [(512, 512)] * 2),
    "conv2d, 8x32x34x34 by 64x32x3x3": (FLOAT["conv2d"][0], [(8, 32, 34, 34), (64, 32, 3, 3)]),
    "attention, 8x256x64": (FLOAT["attention"][0], [(1, 8, 256, 64)] * 3),
    "layernorm, 2048x768": (FLOAT["layernorm"][0], [(2048, 768)]),
    "exp(a) * sin(b), 4M floats": (REAL["exp and sin"][0], [(2048, 2048)] * 2),
}


def draw(case: Case, dtype: str) -> tuple[list[Tensor], np.ndarray]:
    """Inputs on the device, and the result that NumPy gives, in double if they are real."""
    (_, reference), shapes = case
    random = np.random.default_rng(1)
    if "int" in dtype:
        inputs = wide = [random.integers(0, 120, shape).astype(dtype) for shape in shapes]
    else:
        inputs = [random.normal(size=shape).astype(dtype) for shape in shapes]
        wide = [each.astype(float) for each in inputs]
    return [Tensor(each).realize() for each in inputs], reference(*wide)


def check() -> None:
    failures, count = [], 0
    for cases, dtypes, tolerance in GROUPS:
        for name, case in cases.items():
            for dtype in dtypes:
                inputs, expected = draw(case, dtype)
                result = case[0][0](*inputs)
                count += 1
                error = client.error(result.numpy(), expected)
                if error > tolerance or result.device != "CL":
                    failures.append(
                        f"{name} of {dtype} on {result.device}: an error of {error:.3g}"
                    )
    client.finish(f"{count} operations, {len(failures)} wrong", failures)


def workloads() -> Iterator[client.Workload]:
    device = client.start(lambda: Device["CL"])
    for name, case in TIMED.items():
        inputs, expected = draw(case, "float32")
        # From its third call, this replays the launches without tinygrad's scheduler.
        replay = TinyJit(lambda *tensors, operation=case[0][0]: operation(*tensors).realize())

        def run(replay: Callable = replay, inputs: list = inputs) -> Any:
            result = replay(*inputs)
            device.synchronize()
            return result

        yield client.Workload(name, run, Tensor.numpy, expected, 1e-5)


if __name__ == "__main__":
    client.main(check, lambda: client.measure(workloads()))
