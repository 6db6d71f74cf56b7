"""The machine code that ptxas makes of PTX, and its loops."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Instruction:
    opcode: str  # with its modifiers, as in LDG.E.64
    target: int | None = None  # the index that a branch leads to
    callee: int | None = None

    def bytes_loaded(self) -> int:
        name, *modifiers = self.opcode.split(".")
        if name not in ("LDG", "LDS"):
            return 0
        bits = [int(match[1]) for one in modifiers if (match := re.fullmatch(r"[US]?(\d+)", one))]
        return bits[0] // 8 if bits else 4


Code = list[Instruction]


def run(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        raise SystemExit(f"{command[0]} failed:\n{result.stderr}")
    return result.stdout


def parse(listing: str) -> Code:
    """Leaves out the padding, and the endless loop that follows the last exit."""
    code: Code = []
    labels: dict[str, int] = {}
    jumps: list[tuple[Instruction, str]] = []
    for line in listing.splitlines():
        if label := re.match(r"([.$\w]+):", line):
            labels[label[1]] = len(code)
        found = re.match(r"\s+/\*\w+\*/\s+(?:@\S+\s+)?([A-Z][\w.]*)(.*);", line)
        if not found or found[1] == "NOP":
            continue
        target = re.search(r"`\(([.$\w]+)\)", found[2])
        if target and labels.get(target[1]) == len(code):
            continue
        code.append(Instruction(found[1]))
        if target:
            jumps.append((code[-1], target[1]))
    for jump, name in jumps:
        if jump.opcode.startswith("BRA"):
            jump.target = labels[name]
        elif jump.opcode.startswith("CALL"):
            jump.callee = labels[name]
    return code


def assemble(ptx: str, architecture: str) -> dict[str, Code]:
    """The code of each kernel, with that of the functions which it calls."""
    with tempfile.TemporaryDirectory() as folder:
        source, binary = Path(folder, "k.ptx"), Path(folder, "k.cubin")
        source.write_text(ptx)
        run("ptxas", "-arch", architecture, source, "-o", binary)
        parts = re.split(
            r"^\s*\.section\s+\.text\.(\w+)", run("nvdisasm", "-c", binary), flags=re.M
        )
    return {name: parse(listing) for name, listing in zip(parts[1::2], parts[2::2], strict=True)}


def loops_of(code: Code) -> list[range]:
    ends: dict[int, int] = {}
    for index, instruction in enumerate(code):
        if instruction.target is not None and instruction.target <= index:
            ends[instruction.target] = index + 1
    return [range(start, end) for start, end in ends.items()]


def holds(outer: range, inner: range) -> bool:
    return outer != inner and outer.start <= inner.start and inner.stop <= outer.stop


def with_callees(code: Code, indices: list[int]) -> Code:
    """Adds the functions that are always called. One that a branch can skip is a rare path."""
    result = [code[index] for index in indices]
    for index in indices:
        start = code[index].callee
        if start is None or any((code[one].target or 0) > index > one for one in indices):
            continue
        end = next(one for one in range(start, len(code)) if code[one].opcode.startswith("RET"))
        result += code[start : end + 1]
    return result


def hot_loop(code: Code) -> Code | None:
    """The longest of the innermost loops, but for those in which nvcc reduces a huge angle."""
    loops = loops_of(code)
    rare = [loop for loop in loops if any(code[index].opcode.startswith("STL") for index in loop)]
    rare = [loop for loop in rare if not any(holds(loop, other) for other in loops)]
    usual = [loop for loop in loops if loop not in rare]
    innermost = [loop for loop in usual if not any(holds(loop, other) for other in usual)]
    if not innermost:
        return None
    hottest = max(innermost, key=len)
    return with_callees(code, [one for one in hottest if not any(one in loop for loop in rare)])


def work_of(loop: Code) -> list[int]:
    """Counts that grow with the iterations which unrolling has joined, the surest first."""

    def count(name: str) -> int:
        return sum(instruction.opcode.startswith(name) for instruction in loop)

    loaded = sum(instruction.bytes_loaded() for instruction in loop)
    return [count("BAR"), loaded, count("MUFU"), count("FSETP"), 1]
