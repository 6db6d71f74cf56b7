"""hashcat: its self-tests, and the recovery of a password that this script has just hashed."""

import hashlib
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import bcrypt
import client

PASSWORD = b"weft42"


@dataclass
class Algorithm:
    name: str
    mode: int
    hash: Callable[[bytes], str]
    batch: int  # The steady time is that of this many hashes.


ALGORITHMS = (
    Algorithm("MD5", 0, lambda text: hashlib.md5(text).hexdigest(), 10**7),
    Algorithm("SHA-256", 1400, lambda text: hashlib.sha256(text).hexdigest(), 10**7),
    Algorithm("bcrypt", 3200, lambda text: bcrypt.hashpw(text, bcrypt.gensalt(5)).decode(), 100),
)

# The optimised kernels of a mask attack are also those of hashcat's benchmark.
ATTACKS = {
    "optimised mask": ["--optimized-kernel-enable", "--attack-mode=3", "wef?l?d?d"],
    "word list and rule": ["--attack-mode=0", "--rules-file=rules", "words"],
}


def hashcat(algorithm: Algorithm, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = ["hashcat", f"--hash-type={algorithm.mode}", *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True)


def recover(algorithm: Algorithm, attack: str) -> str | None:
    """Why the password was not recovered after a self-test that passed, or None if it was."""
    Path("hash").write_text(algorithm.hash(PASSWORD) + "\n")
    Path("words").write_text("".join(f"{word}\n" for word in ("warp", "loom", "weft", "shuttle")))
    Path("rules").write_text("".join(f"${n // 10}${n % 10}\n" for n in range(100)))
    found = Path("found")
    found.write_bytes(b"")
    options = ("--potfile-disable", "--outfile=found", "--outfile-format=2")
    output = hashcat(algorithm, *options, "hash", *ATTACKS[attack]).stdout
    passed = "Finished self-test" in output and "self-test failed" not in output
    if passed and found.read_bytes() == PASSWORD + b"\n":
        return None
    return f"{algorithm.name}, {attack}:\n{output}"


def check() -> None:
    problems = [recover(algorithm, attack) for algorithm in ALGORITHMS for attack in ATTACKS]
    summary = f"{problems.count(None)} of {len(problems)} attacks passed their self-tests"
    client.finish(f"{summary} and found the password", [each for each in problems if each])


def time_workloads() -> None:
    for algorithm in ALGORITHMS:
        cold, problem = client.seconds_of(partial(recover, algorithm, "optimised mask"))
        benchmark = hashcat(algorithm, "--benchmark", "--machine-readable", "--quiet")
        benchmark.check_returncode()
        per_second = float(benchmark.stdout.strip().rpartition(":")[2])
        name = f"{algorithm.name}, {algorithm.batch:,} hashes"
        client.report(name, cold, algorithm.batch / per_second, not problem)


if __name__ == "__main__":
    client.main(check, time_workloads)
