"""Checks real clients on Weft, and times them beside other OpenCL runtimes."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from client import MEMORY
from verification import summarise

HERE = Path(__file__).resolve().parent
CLIENTS: tuple[str, ...] = ("pyopencl", "clblast", "hashcat", "opencv", "tinygrad")
CLIENTS += ("pyfr", "dpnp", "boxtree", "pyvkfft", "xtrack", "darktable")
GENERATED = "weft: code for kernel "
AS_GPU = "as-gpu"

# For each workload and runtime, what client.report printed.
Timings = dict[str, dict[str, dict]]


def run_script(
    client: str, words: list[str], launcher: list[str], variables: dict[str, str]
) -> subprocess.CompletedProcess[str]:
    """Runs a client's script in an empty home, so that neither it nor the runtime has a cache."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("XDG_", "OCL_ICD_")) and not name.endswith("_CACHE_DIR")
    }
    with tempfile.TemporaryDirectory() as home:
        return subprocess.run(
            [*launcher, sys.executable, str(HERE / f"{client}_client.py"), *words],
            env=inherited | {"HOME": home, "XDG_CACHE_HOME": home} | variables,
            cwd=home,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )


def complaint(process: subprocess.CompletedProcess[str]) -> str:
    lines = [line for line in process.stderr.splitlines() if GENERATED not in line]
    return "\n".join([process.stdout, *lines[-30:], f"exit status {process.returncode}"])


def check(client: str, prefix: Path, verify: bool) -> bool:
    launcher = [str(prefix / "bin/weft"), "run", "--log", "info", *["--verify"] * verify, "--"]
    # The timings check each first result, which may come from quick code.
    process = run_script(client, ["check"], launcher, {"WEFT_QUICK_CODE": "off"})
    kernels = process.stderr.count(GENERATED)
    if process.returncode:
        print(f"{client}: FAILED\n{complaint(process)}")
    elif not kernels:
        print(f"{client}: FAILED, as it ran no kernel on Weft")
    else:
        print(f"{client}: {process.stdout.splitlines()[-1]}; Weft generated {kernels} kernels")
    agrees = not verify or summarise(client, process.stderr)
    return not process.returncode and kernels > 0 and agrees


def measure(client: str, runtimes: dict[str, str], seconds: int) -> tuple[Timings, bool]:
    """The timings, and whether Weft's are whole and right. A peer's failure is only shown."""
    timings: Timings = {}
    sound = True
    for runtime, vendors in runtimes.items():
        variables = {"OCL_ICD_VENDORS": vendors}
        if runtime == AS_GPU:
            variables["WEFT_CPU_AS_GPU"] = "1"
        process = run_script(client, ["time"], ["timeout", str(seconds)], variables)
        records = [json.loads(line) for line in process.stdout.splitlines() if line[:1] == "{"]
        for record in records:
            timings.setdefault(record.pop("workload"), {})[runtime] = record
        if process.returncode:
            print(f"{client} on {runtime}: FAILED\n{complaint(process)}")
        if runtime == "weft":
            sound = not process.returncode and all(record["right"] for record in records)
    return timings, sound


def print_table(client: str, timings: Timings, runtimes: list[str]) -> None:
    def cell(record: dict | None, key: str) -> str:
        if not record or not record["right"]:
            return "wrong" if record else "failed"
        return "" if record[key] is None else f"{record[key] * 1000:,.{(record[key] < 0.1) * 2}f}"

    columns = [(key, runtime) for key in ("cold_s", "steady_s") for runtime in runtimes]
    rows = [[f"{client}, ms", *(f"{key[:-2]} {runtime}" for key, runtime in columns)]]
    for name, records in timings.items():
        if name != MEMORY:
            rows.append([name, *(cell(records.get(runtime), key) for key, runtime in columns)])
    print_rows(rows)


def print_leads(clients: dict[str, Timings]) -> None:
    """A lead is the better peer's time over Weft's. A client's cold time is a sum."""
    rows = [["", "cold s", "peer's", "lead", "steady lead", "peak MiB", "peer's"]]
    colds, steadies = [], []
    for client, timings in clients.items():
        peaks = timings.get(MEMORY, {})
        peers = [runtime for runtime in peaks if runtime != "weft"]
        if not peers or "weft" not in peaks:
            continue
        work = [records for name, records in timings.items() if name != MEMORY]
        cold = {runtime: sum(records[runtime]["cold_s"] for records in work) for runtime in peaks}
        best = min(cold[runtime] for runtime in peers)
        leads = [
            min(records[runtime]["steady_s"] for runtime in peers) / records["weft"]["steady_s"]
            for records in work
            if records["weft"]["steady_s"]
        ]
        colds.append(best / cold["weft"])
        steadies += leads
        figures = (cold["weft"], best, colds[-1], statistics.geometric_mean(leads))
        memory = (peaks["weft"]["peak_mib"], min(peaks[runtime]["peak_mib"] for runtime in peers))
        rows.append([client, *(f"{x:.2f}" for x in figures), *(f"{x:.0f}" for x in memory)])
    if colds:
        means = (f"{statistics.geometric_mean(each):.2f}" for each in (colds, steadies))
        print_rows([*rows, ["geometric mean", "", "", *means, "", ""]])


def print_rows(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print()
    for name, *cells in rows:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")


def peer(text: str) -> tuple[str, str]:
    name, _, vendors = text.partition("=")
    if name in ("", "weft") or not vendors or not Path(vendors).exists():
        raise argparse.ArgumentTypeError(f"'{text}' is not a peer's name, '=' and a path")
    return name, str(Path(vendors).absolute())


def main() -> int:
    parser = argparse.ArgumentParser("tools/run-clients", description=__doc__)
    add = parser.add_argument
    add("peers", nargs="*", type=peer, metavar="NAME=VENDORS", help="a value for OCL_ICD_VENDORS")
    add("--only", action="append", choices=CLIENTS, help="run this client; may be repeated")
    add("--no-checks", action="store_true", help="only time the workloads")
    add("--no-timings", action="store_true", help="only run the checks")
    add("--verify", action="store_true", help="run the checks under `weft run --verify`")
    add("--as-gpu", action="store_true", help="take Weft with the CPU as a GPU for a peer")
    add("--prefix", type=Path, default=HERE.parents[2] / "build", help="a built or installed Weft")
    add("--timeout", type=int, default=900, metavar="S", help="for one client on one runtime")
    add("--json", type=Path, metavar="FILE", help="also write the timings here")
    options = parser.parse_args()
    prefix = options.prefix.absolute()
    if not (prefix / "bin/weft").exists():
        parser.error(f"there is no Weft in {prefix}; build it with tools/quickstart")

    clients = options.only or CLIENTS
    runtimes = {"weft": str(prefix / "etc/OpenCL/vendors"), **dict(options.peers)}
    if options.as_gpu:
        runtimes[AS_GPU] = runtimes["weft"]
    results = [check(name, prefix, options.verify) for name in clients if not options.no_checks]
    timings = {}
    for client in () if options.no_timings else clients:
        timings[client], sound = measure(client, runtimes, options.timeout)
        print_table(client, timings[client], list(runtimes))
        results.append(sound)
    print_leads(timings)
    if options.json:
        options.json.write_text(json.dumps(timings, indent=1) + "\n")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    sys.exit(main())
