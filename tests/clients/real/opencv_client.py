"""OpenCV: operations on a UMat, which use OpenCL, against the same on a Mat, which do not."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

import client
import cv2 as cv
import numpy as np

Operation = Callable[[Any, Any], Any]
GREY, COLOUR, FLOAT = (np.uint8, 1), (np.uint8, 3), (np.float32, 1)

TURN = cv.getRotationMatrix2D((100, 80), 20, 1.1)
TILT = np.array([[1, 0.1, 3], [0.05, 0.9, -2], [1e-4, 2e-4, 1]])
WEIGHTS = np.arange(25, dtype=np.float32).reshape(5, 5) / 300
DISC = cv.getStructuringElement(cv.MORPH_ELLIPSE, (5, 5))
TABLE = (np.arange(256) * 7 % 256).astype(np.uint8)
LEVEL = 1 / 200  # One grey level, where OpenCV's two versions round differently.
# OpenCV's two versions of Canny follow weak edges differently along the border of a picture.
OUTLIERS = {"Canny": 1e-3}


def window(image: Any, rows: int = 150, columns: int = 150) -> Any:
    if isinstance(image, cv.UMat):
        return cv.UMat(image, (3, 3 + rows), (5, 5 + columns))
    return image[3 : 3 + rows, 5 : 5 + columns]


# The name, the pixels of both inputs, the operation, and the error allowed by client.error.
OPERATIONS: list[tuple[str, tuple, Operation, float]] = [
    ("add", COLOUR, cv.add, 0),
    ("absdiff", (np.int16, 1), cv.absdiff, 0),
    ("multiply", (np.float64, 1), cv.multiply, 0),
    ("divide", FLOAT, cv.divide, 1e-6),
    ("addWeighted", COLOUR, lambda a, b: cv.addWeighted(a, 0.3, b, 0.6, 4), LEVEL),
    ("bitwise_xor", (np.uint8, 4), cv.bitwise_xor, 0),
    ("compare", FLOAT, lambda a, b: cv.compare(a, b, cv.CMP_GT), 0),
    ("inRange", COLOUR, lambda a, b: cv.inRange(a, (20, 40, 60), (200, 180, 160)), 0),
    ("convertScaleAbs", FLOAT, lambda a, b: cv.convertScaleAbs(a, alpha=-0.7, beta=9), LEVEL * 2),
    ("exp", FLOAT, lambda a, b: cv.exp(cv.multiply(a, 0.01)), 1e-6),
    ("log", FLOAT, lambda a, b: cv.log(a), 1e-6),
    ("pow", FLOAT, lambda a, b: cv.pow(a, 1.7), 1e-5),
    ("magnitude", FLOAT, cv.magnitude, 1e-6),
    ("phase", FLOAT, cv.phase, 1e-3),
    ("LUT", COLOUR, lambda a, b: cv.LUT(a, TABLE), 0),
    ("flip", COLOUR, lambda a, b: cv.flip(a, -1), 0),
    ("transpose", (np.uint8, 4), lambda a, b: cv.transpose(a), 0),
    ("extractChannel", COLOUR, lambda a, b: cv.extractChannel(a, 1), 0),
    ("sumElems", COLOUR, lambda a, b: cv.sumElems(a), 0),
    (
        "meanStdDev",
        GREY,
        lambda a, b: np.ravel([host(each) for each in cv.meanStdDev(a, mask=b)]),
        1e-6,
    ),
    ("minMaxLoc", FLOAT, lambda a, b: np.hstack(cv.minMaxLoc(a)), 0),
    ("countNonZero", GREY, lambda a, b: cv.countNonZero(cv.subtract(a, b)), 0),
    ("norm", GREY, lambda a, b: cv.norm(a, cv.NORM_L2, b), 1e-5),
    ("reduce", FLOAT, lambda a, b: cv.reduce(a, 1, cv.REDUCE_SUM), 1e-5),
    ("gemm", FLOAT, lambda a, b: cv.gemm(window(a), window(b), 1, window(a), 2), 1e-5),
    ("dft", FLOAT, lambda a, b: cv.dft(window(a, 120, 128), flags=cv.DFT_COMPLEX_OUTPUT), 1e-5),
    ("cvtColor to grey", COLOUR, lambda a, b: cv.cvtColor(a, cv.COLOR_BGR2GRAY), LEVEL),
    ("cvtColor to HSV", COLOUR, lambda a, b: cv.cvtColor(a, cv.COLOR_BGR2HSV), 0),
    ("cvtColor to Lab", COLOUR, lambda a, b: cv.cvtColor(a, cv.COLOR_BGR2Lab), LEVEL),
    ("cvtColor to YCrCb", COLOUR, lambda a, b: cv.cvtColor(a, cv.COLOR_BGR2YCrCb), LEVEL),
    ("threshold", GREY, lambda a, b: cv.threshold(a, 120, 255, cv.THRESH_TOZERO)[1], 0),
    ("GaussianBlur", COLOUR, lambda a, b: cv.GaussianBlur(a, (7, 7), 1.5), LEVEL),
    ("blur", GREY, lambda a, b: cv.blur(a, (5, 5)), LEVEL),
    ("medianBlur", GREY, lambda a, b: cv.medianBlur(a, 5), 0),
    ("bilateralFilter", GREY, lambda a, b: cv.bilateralFilter(a, 5, 30, 3), LEVEL),
    ("filter2D", FLOAT, lambda a, b: cv.filter2D(a, -1, WEIGHTS), 1e-5),
    ("Sobel", GREY, lambda a, b: cv.Sobel(a, cv.CV_32F, 1, 0), 0),
    ("Laplacian", FLOAT, lambda a, b: cv.Laplacian(a, -1, ksize=5), 1e-5),
    ("erode", GREY, lambda a, b: cv.erode(a, DISC), 0),
    ("dilate", COLOUR, lambda a, b: cv.dilate(a, DISC), 0),
    ("Canny", GREY, lambda a, b: cv.Canny(a, 60, 140), 0),
    ("cornerHarris", GREY, lambda a, b: cv.cornerHarris(a, 3, 3, 0.04), 1e-4),
    ("pyrDown", COLOUR, lambda a, b: cv.pyrDown(a), LEVEL),
    ("pyrUp", GREY, lambda a, b: cv.pyrUp(a), LEVEL),
    ("resize", COLOUR, lambda a, b: cv.resize(a, None, fx=1.3, fy=0.8), LEVEL),
    (
        "resize by area",
        FLOAT,
        lambda a, b: cv.resize(a, (71, 53), interpolation=cv.INTER_AREA),
        1e-5,
    ),
    ("warpAffine", FLOAT, lambda a, b: cv.warpAffine(a, TURN, (640, 480)), 1e-3),
    ("warpPerspective", FLOAT, lambda a, b: cv.warpPerspective(a, TILT, (150, 120)), 1e-3),
    ("integral", GREY, lambda a, b: cv.integral(a), 0),
    ("equalizeHist", GREY, lambda a, b: cv.equalizeHist(a), LEVEL),
    ("CLAHE", GREY, lambda a, b: cv.createCLAHE().apply(a), LEVEL),
    ("matchTemplate", FLOAT, lambda a, b: cv.matchTemplate(a, window(b, 9, 9), cv.TM_SQDIFF), 1e-4),
    ("fastNlMeansDenoising", GREY, lambda a, b: cv.fastNlMeansDenoising(a, None, 9, 5, 9), LEVEL),
]
TIMED = ("cvtColor to HSV", "GaussianBlur", "medianBlur", "erode", "Canny", "resize", "integral")


def host(value: Any) -> np.ndarray:
    return value.get() if isinstance(value, cv.UMat) else np.asarray(value)


def pictures(pixels: tuple, height: int, width: int) -> list[np.ndarray]:
    """Two pictures with blobs, edges and noise, whose values are between 1 and 255."""
    dtype, channels = pixels
    random = np.random.default_rng(1)
    coarse = random.uniform(1, 235, (2, height // 12, width // 12, channels))
    smooth = [cv.resize(each, (width, height)) for each in coarse]
    return [(each + random.uniform(0, 20, each.shape)).astype(dtype) for each in smooth]


def open_device() -> None:
    if not client.AS_GPU:
        os.environ["OPENCV_OPENCL_DEVICE"] = ":ALL:0"  # Left to itself, it takes only a GPU.
    if not cv.ocl.useOpenCL():
        sys.exit("OpenCV finds no OpenCL device")


def with_log(operation: Operation, inputs: list[np.ndarray]) -> tuple[np.ndarray, str]:
    """The result from UMats, and what was printed on standard error meanwhile."""
    with tempfile.TemporaryFile("w+") as log:
        kept = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            result = host(operation(*map(cv.UMat, inputs)))
        finally:
            os.dup2(kept, 2)
            os.close(kept)
        log.seek(0)
        sys.stderr.write(text := log.read())
    return result, text


def check() -> None:
    open_device()
    failures = []
    for name, pixels, operation, tolerance in OPERATIONS:
        log = ""
        for size in ((192, 256), (157, 203)):  # OpenCV has other kernels for round sizes.
            inputs = pictures(pixels, *size)
            result, printed = with_log(operation, inputs)
            log += printed
            if (
                error := client.error(result, operation(*inputs), OUTLIERS.get(name, 0))
            ) > tolerance:
                failures.append(f"{name} at {size}: an error of {error:.3g}")
        # After a failed build or launch, OpenCV computes the result without OpenCL.
        if "weft: code for kernel" not in log or "(CL_" in log:
            failures.append(f"{name} has not run on Weft\n{log}")
    client.finish(f"{len(OPERATIONS)} operations at 2 sizes, {len(failures)} wrong", failures)


def workloads() -> Iterator[client.Workload]:
    client.start(open_device)
    for name, pixels, operation, tolerance in OPERATIONS:
        if name not in TIMED:
            continue
        inputs = pictures(pixels, 1080, 1920)
        on_device = [cv.UMat(each) for each in inputs]

        def run(operation: Operation = operation, on_device: list = on_device) -> Any:
            result = operation(*on_device)
            cv.ocl.finish()
            return result

        yield client.Workload(
            f"{name}, 1920x1080", run, host, operation(*inputs), tolerance, OUTLIERS.get(name, 0)
        )


if __name__ == "__main__":
    client.main(check, lambda: client.measure(workloads()))
