"""Times each built-in function with `weft bench`, and lists those in which Weft is behind."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from expressions import cases

LIMIT = 1.1


def main() -> int:
    parser = argparse.ArgumentParser("tools/compare-builtins", description=__doc__)
    add = parser.add_argument
    add("peers", nargs="+", metavar="RUNTIME", help="as for weft bench, such as intel=VENDORS")
    add("--only", metavar="REGEX", default=".", help="time the functions whose names match")
    add("--rounds", type=int, help="take the median of this many measurements, not one short one")
    add("--prefix", type=Path, default=Path(__file__).parents[2] / "build", help="a built Weft")
    options = parser.parse_args()

    command = [str(options.prefix / "bin/weft"), "bench", "weft", *options.peers, "--json"]
    command += ["--only", options.only]
    command += ["--rounds", str(options.rounds)] if options.rounds else ["--quick"]
    with tempfile.TemporaryDirectory() as folder:
        for name, source in cases():
            Path(folder, f"{name}.cl").write_text(source)
        run = subprocess.run([*command, "--cases", folder], stdout=subprocess.PIPE, check=False)
    if not run.stdout:
        return run.returncode

    ratios = {}
    for case in json.loads(run.stdout)["cases"]:
        for sentence in case["failures"] + case["differences"]:
            print(f"{case['name']}: {sentence}")
        if lead := case["run_ms"]["lead"]:
            ratios[case["name"]] = 1 / lead
    for name in sorted(ratios, key=lambda name: ratios[name]):
        print(f"{name:32}{ratios[name]:6.2f}")
    behind = sum(ratio > LIMIT for ratio in ratios.values())
    mean = statistics.geometric_mean(ratios.values())
    print(f"{len(ratios)} cases take {mean:.2f} of the peer's time; {behind} take over {LIMIT}")
    return run.returncode or behind > 0


if __name__ == "__main__":
    sys.exit(main())
