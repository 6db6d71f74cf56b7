"""Weft in one process with other libraries that have an LLVM of their own.

neighbours_test.py LIBWEFT pocl|rusticl|opengl|numba weft-first|weft-last
"""

import ctypes
import importlib.util
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NoReturn

SKIPPED = 77
VENDORS = Path("/etc/OpenCL/vendors")
SIZE = 4096

# Compiles something that depends on its argument, runs it, and checks the result.
Job = Callable[[int], None]


def skip(package: str) -> NoReturn:
    print(f"Skipped: install {package}")
    sys.exit(SKIPPED)


def load_globally(library: str, package: str) -> ctypes.CDLL:
    """Its symbols and its LLVM's then come before those of whatever is loaded later."""
    try:
        return ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
    except OSError:
        skip(package)


def opencl(platform_name: str) -> Job:
    import numpy as np
    import pyopencl as cl

    (platform,) = (each for each in cl.get_platforms() if each.name == platform_name)
    context = cl.Context(platform.get_devices()[:1])
    queue = cl.CommandQueue(context)

    def job(factor: int) -> None:
        source = f"kernel void k(global int *n) {{ n[get_global_id(0)] *= {factor}; }}"
        values = np.arange(SIZE, dtype=np.int32)
        buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
        cl.Program(context, source).build().k(queue, (SIZE,), None, buffer)
        cl.enqueue_copy(queue, values, buffer)
        np.testing.assert_array_equal(values, np.arange(SIZE) * factor)

    return job


def opengl() -> Job:
    """Mesa's llvmpipe, which compiles each shader."""
    gl = load_globally("libOSMesa.so.8", "libosmesa6")
    rgba, unsigned_byte, fragment_shader = 0x1908, 0x1401, 0x8B30
    gl.OSMesaCreateContext.restype = ctypes.c_void_p
    context = ctypes.c_void_p(gl.OSMesaCreateContext(rgba, None))
    pixels = (ctypes.c_ubyte * 64)()

    def job(red: int) -> None:
        assert gl.OSMesaMakeCurrent(context, pixels, unsigned_byte, 4, 4)
        source = f"void main() {{ gl_FragColor = vec4({red}.0 / 255.0, 0, 0, 1); }}"
        shader, program = gl.glCreateShader(fragment_shader), gl.glCreateProgram()
        gl.glShaderSource(shader, 1, ctypes.byref(ctypes.c_char_p(source.encode())), None)
        gl.glCompileShader(shader)
        gl.glAttachShader(program, shader)
        gl.glLinkProgram(program)
        gl.glUseProgram(program)
        gl.glRecti(-1, -1, 1, 1)
        gl.glFinish()
        assert list(pixels) == [red, 0, 0, 255] * 16

    return job


def numba() -> Job:
    if not importlib.util.find_spec("numba"):
        skip("python3-numba")
    sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)
    from numba import njit

    def job(factor: int) -> None:
        assert njit(lambda n: n * factor)(SIZE) == SIZE * factor

    return job


def other_platform(icd: str, platform_name: str, package: str) -> Callable[[], Job]:
    """The loader reads its folder once, so the platform is put there before either starts."""
    if not (VENDORS / icd).exists():
        skip(package)
    shutil.copy(VENDORS / icd, os.environ["OCL_ICD_VENDORS"])

    def start() -> Job:
        importlib.import_module("pyopencl")  # It must bind to the loader, and not to the platform.
        load_globally((VENDORS / icd).read_text().strip(), package)
        return opencl(platform_name)

    return start


def main(folder: str, library: str, neighbour: str, order: str) -> None:
    if not importlib.util.find_spec("pyopencl"):
        skip("python3-pyopencl")
    Path(folder, "weft.icd").write_text(library)
    os.environ.update(OCL_ICD_VENDORS=folder, XDG_CACHE_HOME=folder, WEFT_CACHE="0")
    os.environ.update(RUSTICL_ENABLE="llvmpipe", PYOPENCL_NO_CACHE="1")
    if neighbour == "pocl":
        start = other_platform("pocl.icd", "Portable Computing Language", "pocl-opencl-icd")
    elif neighbour == "rusticl":
        start = other_platform("rusticl.icd", "rusticl", "mesa-opencl-icd")
    else:
        start = {"opengl": opengl, "numba": numba}[neighbour]

    # Each has compiled before the other starts. Then both compile at once.
    starts = [lambda: opencl("Weft"), start]
    jobs = []
    for begin in starts if order == "weft-first" else reversed(starts):
        jobs.append(begin())
        jobs[-1](2)
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda job: job(3), jobs))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch, *sys.argv[1:])
