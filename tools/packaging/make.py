"""Makes one kind of package in dist/: archive, wheel or conda-package."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import portable
import rattler
import wheels

DIST = portable.REPOSITORY / "dist"


def make_archive() -> Path:
    return Path(shutil.copy(portable.make_archive(), DIST))


def make_wheel() -> Path:
    return DIST / wheels.build_wheel(str(DIST))


def make_conda_package() -> Path:
    facts = {"WEFT_ARCHIVE": str(portable.make_archive()), "WEFT_VERSION": portable.version()}
    with tempfile.TemporaryDirectory() as folder:
        builder = asyncio.run(portable.solve(["rattler-build"]))
        asyncio.run(rattler.install(builder, Path(folder, "builder"), show_progress=False))
        command = [f"{folder}/builder/bin/rattler-build", "build", "--output-dir", f"{folder}/out"]
        command += ["--recipe", str(Path(__file__).with_name("recipe.yaml"))]
        command += ["--channel", "conda-forge", "--package-format", "conda:9"]
        subprocess.run(command, env=os.environ | facts, check=True)
        # With its index, the folder is a channel.
        for subdirectory in (str(rattler.Platform.current()), "noarch"):
            shutil.copytree(
                f"{folder}/out/{subdirectory}", DIST / "conda" / subdirectory, dirs_exist_ok=True
            )
    return DIST / "conda"


if __name__ == "__main__":
    DIST.mkdir(exist_ok=True)
    kinds = {"archive": make_archive, "wheel": make_wheel, "conda-package": make_conda_package}
    print(kinds[sys.argv[1]]())
