"""The build backend for pip (PEP 517). The wheel is the portable archive in a Python package."""

import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import portable

NAME = "weft_opencl"
SUMMARY = "OpenCL for CPUs and NVIDIA GPUs"
# PyOpenCL's wheel has a loader of its own, which reads this folder and expands $ORIGIN to its own.
ICD_FOLDER, ICD_LIBRARY = "pyopencl/.libs", f"$ORIGIN/../../{NAME}/lib/libweft.so"


def write(path: Path, *lines: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines))


def unpack(archive: Path, package: Path) -> None:
    with tempfile.TemporaryDirectory(dir=package.parent) as folder:
        subprocess.run(["tar", "--extract", "--file", archive, "--directory", folder], check=True)
        next(Path(folder).iterdir()).rename(package)
    # A wheel has no links, and pkg-config needs libOpenCL.so, which is one.
    shutil.rmtree(package / "lib/pkgconfig")
    for link in list(filter(Path.is_symlink, package.rglob("*"))):
        link.unlink()


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    archive = portable.make_archive()
    version = portable.version()
    tag = f"py3-none-manylinux_{portable.GLIBC.replace('.', '_')}_{platform.machine()}"
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder)
        unpack(archive, tree / NAME)
        shutil.copy(Path(__file__).with_name("launcher.py"), tree / NAME / "__init__.py")
        write(tree / ICD_FOLDER / "weft.icd", ICD_LIBRARY)

        information = tree / prepare_metadata_for_build_wheel(folder)
        write(information / "WHEEL", "Wheel-Version: 1.0", "Root-Is-Purelib: false", f"Tag: {tag}")
        pack = [sys.executable, "-m", "wheel", "pack", folder, "--dest-dir", wheel_directory]
        subprocess.run(pack, check=True)
    return f"{NAME}-{version}-{tag}.whl"


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: object = None
) -> str:
    name = f"{NAME}-{portable.version()}.dist-info"
    write(Path(metadata_directory, name, "METADATA"), *metadata())
    write(
        Path(metadata_directory, name, "entry_points.txt"),
        "[console_scripts]",
        f"weft = {NAME}:main",
    )
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"{NAME}-{portable.version()}"
    with (
        tarfile.open(Path(sdist_directory, f"{name}.tar.gz"), "w:gz") as archive,
        tempfile.TemporaryDirectory() as folder,
    ):
        for top in [*portable.SOURCES, "pyproject.toml"]:
            archive.add(portable.REPOSITORY / top, f"{name}/{top}")
        write(Path(folder, "PKG-INFO"), *metadata())
        archive.add(Path(folder, "PKG-INFO"), f"{name}/PKG-INFO")
    return f"{name}.tar.gz"


def metadata() -> list[str]:
    return [
        "Metadata-Version: 2.2",
        "Name: weft-opencl",
        f"Version: {portable.version()}",
        f"Summary: {SUMMARY}",
    ]
