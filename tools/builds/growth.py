"""Builds each family of kernels in full, at one size and at ten times that size."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from families import FAMILIES

LIMIT = 15


def cost_of(command: list[str], source: str) -> tuple[float, float]:
    """The processor time in seconds, and the peak memory in MiB."""
    with tempfile.NamedTemporaryFile("w", suffix=".cl") as file:
        file.write(source)
        file.flush()
        process = subprocess.Popen(
            [*command, file.name], stdout=subprocess.DEVNULL, env=os.environ | {"WEFT_CACHE": "off"}
        )
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} has failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> int:
    parser = argparse.ArgumentParser("tools/measure-builds", description=__doc__)
    add = parser.add_argument
    add("--only", action="append", choices=FAMILIES, help="measure this family; may be repeated")
    add("--scale", type=float, default=1, help="multiply the sizes by this")
    add("--device", choices=("cpu", "cuda"), default="cpu")
    add("--prefix", type=Path, default=Path(__file__).parents[2] / "build", help="a built Weft")
    options = parser.parse_args()
    command = [str(options.prefix / "bin/weft"), "compile", "--device", options.device]
    command += ["--local-size", "64"]

    print(f"{'':14}{'size':>6}{'s':>7}{'MiB':>6}{'at 10x: s':>11}{'MiB':>6}{'growth':>8}")
    worst = 0.0
    for name in options.only or FAMILIES:
        write, size = FAMILIES[name]
        size = round(size * options.scale)
        small, large = (cost_of(command, write(count)) for count in (size, 10 * size))
        growth = max(large[0] / small[0], large[1] / small[1])
        worst = max(worst, growth)
        print(
            f"{name:14}{size:6}{small[0]:7.2f}{small[1]:6.0f}"
            f"{large[0]:11.2f}{large[1]:6.0f}{growth:8.1f}",
            flush=True,
        )
    return worst > LIMIT


if __name__ == "__main__":
    sys.exit(main())
