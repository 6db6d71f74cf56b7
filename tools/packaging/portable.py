"""Builds the archive that runs on any Linux with glibc 2.28, with conda-forge's toolchain.

The work is kept in build/portable, or in the folder that PORTABLE_BUILD_DIR names.
"""

import asyncio
import filecmp
import os
import re
import shutil
import subprocess
from pathlib import Path

import rattler

REPOSITORY = Path(__file__).resolve().parents[2]
SOURCES = "CMakeLists.txt cmake devices examples include kernel-lib lib passes tools".split()
GLIBC = "2.28"

TOOLCHAIN = [
    *(f"{name} 22.*" for name in ("clangdev", "clangxx", "lld", "llvmdev", "llvm-tools")),
    *"clhpp cli11 cmake fmt libhwloc libtool ninja nlohmann_json opencl-headers patchelf".split(),
    *"spirv-headers spirv-tools zlib zstd".split(),
    f"sysroot_{rattler.Platform.current()} {GLIBC}.*",
]
# It runs on Weft's own LLVM, so the release of LLVM that it asks for is left out.
TRANSLATOR = "libllvmspirv22"


async def solve(specifications: list[str]) -> list[rattler.RepoDataRecord]:
    return await rattler.solve(
        ["conda-forge"],
        specifications,
        virtual_packages=rattler.VirtualPackage.detect(),
        constraints=["icu <0"],  # hwloc's libxml2 would bring its 35 MB.
    )


async def install_toolchain(prefix: Path) -> None:
    stamp, wanted = prefix / "installed", " ".join([*TOOLCHAIN, TRANSLATOR])
    if stamp.exists() and stamp.read_text() == wanted:
        return
    translator = [one for one in await solve([TRANSLATOR]) if one.name.normalized == TRANSLATOR]
    await rattler.install(await solve(TOOLCHAIN) + translator, prefix, show_progress=False)
    stamp.write_text(wanted)


def copy_sources(folder: Path) -> None:
    """pip builds from a new place each time. Files that stay the same here are not built again."""
    wanted = set()
    for top in (REPOSITORY / name for name in SOURCES):
        for file in filter(Path.is_file, [top, *top.rglob("*")]):
            copy = folder / file.relative_to(REPOSITORY)
            wanted.add(copy)
            if not copy.exists() or not filecmp.cmp(file, copy, shallow=False):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, copy)
    for file in set(filter(Path.is_file, folder.rglob("*"))) - wanted:
        file.unlink()


def make_archive() -> Path:
    work = Path(os.environ.get("PORTABLE_BUILD_DIR", REPOSITORY / "build/portable")).resolve()
    toolchain, build = work / "toolchain", work / "build"
    asyncio.run(install_toolchain(toolchain))
    copy_sources(work / "source")

    # Flags and search paths of the user's would lead to the system's libraries.
    environment = {name: os.environ[name] for name in ("HOME", "TMPDIR") if name in os.environ}
    environment["PATH"] = f"{toolchain / 'bin'}:{os.defpath}"

    def run(*words: str | Path) -> None:
        subprocess.run(words, env=environment, check=True)

    settings = {
        "WEFT_PORTABLE": "ON",
        "WEFT_LLVM_CONFIG": toolchain / "bin/llvm-config",
        "CMAKE_CXX_COMPILER": toolchain / "bin/clang++",
        "CMAKE_CXX_COMPILER_LAUNCHER": "",
        "CMAKE_CXX_SCAN_FOR_MODULES": "OFF",
        "CMAKE_PREFIX_PATH": toolchain,
        "CMAKE_FIND_USE_CMAKE_SYSTEM_PATH": "OFF",
        "CMAKE_IGNORE_PREFIX_PATH": "/;/usr",
        "CMAKE_DISABLE_FIND_PACKAGE_MPI": "ON",
    }
    options = [f"-D{name}={value}" for name, value in settings.items()]
    run("cmake", "-S", work / "source", "-B", build, "-G", "Ninja", *options)
    run("cmake", "--build", build, "--parallel", str(len(os.sched_getaffinity(0))))
    newest = max(map(os.path.getmtime, [build / ".ninja_log", *(work / "source/cmake").iterdir()]))
    current = [one for one in build.glob("weft-*.tar.xz") if os.path.getmtime(one) > newest]
    if not current:
        run("cpack", "-G", "TXZ", "--config", build / "CPackConfig.cmake", "-B", build)
    return max(build.glob("weft-*.tar.xz"), key=os.path.getmtime)


def version() -> str:
    return re.findall(r"project\(Weft VERSION (\S+)", (REPOSITORY / "CMakeLists.txt").read_text())[
        0
    ]
