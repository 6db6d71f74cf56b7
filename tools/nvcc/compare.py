"""Counts the machine instructions of Weft's code for a card beside those of nvcc's."""

import argparse
import re
import shlex
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import sass

ROOT = Path(__file__).resolve().parents[2]
BUILTIN_LIMIT, LOOP_LIMIT = 1.25, 1.1

# Every function of OpenCL's maths that CUDA has too, by its arguments.
FUNCTIONS = {
    "a": """acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi erf erfc exp exp10 exp2 expm1
        fabs floor ilogb lgamma log log10 log1p log2 logb rint round rsqrt sin sinh sinpi sqrt tan
        tanh tgamma trunc""",
    "a, b": "atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder",
    "a, b, c": "fma",
    "a, n": "ldexp",
    "a, &c": "modf sincos",
    "a, &n": "frexp",
    "a, b, &n": "remquo",
}
EXPRESSIONS = {
    name: f"{name}({arguments})" for arguments, names in FUNCTIONS.items() for name in names.split()
} | {"divide": "a / b"}

# OpenCL's division and root in float are as inexact as nvcc's with these.
NVCC_OPTIONS = ["--prec-div=false", "--prec-sqrt=false"]


class Compilers:
    def __init__(self, weft: Path, architecture: str, folder: Path) -> None:
        self.weft, self.architecture, self.folder = weft, architecture, folder

    def with_weft(self, source: str, options: list[str]) -> dict[str, sass.Code]:
        file = self.folder / "kernel.cl"
        file.write_text(source)
        command = ["compile", "--device", "cuda", "--arch", self.architecture, "--emit", "asm"]
        modules = sass.run(self.weft, *command, file, "--options", shlex.join(options))
        kernels: dict[str, sass.Code] = {}
        for module in re.split(r"^(?=\.version)", modules, flags=re.M)[1:]:
            kernels |= sass.assemble(module, self.architecture)
        return kernels

    def with_nvcc(self, source: str, options: list[str]) -> dict[str, sass.Code]:
        file, output = self.folder / "kernel.cu", self.folder / "kernel.ptx"
        file.write_text(source)
        command = ["-ptx", "-w", "-arch", self.architecture, "-o", str(output), *NVCC_OPTIONS]
        sass.run(
            "nvcc", *command, "-include", Path(__file__).with_name("opencl.cuh"), *options, file
        )
        return sass.assemble(output.read_text(), self.architecture)

    def both(self, source: str, options: list[str]) -> list[dict[str, sass.Code]]:
        for_nvcc = ["--use_fast_math"] if "-cl-fast-relaxed-math" in options else []
        return [self.with_weft(source, options), self.with_nvcc(as_cuda(source), for_nvcc)]


def as_cuda(source: str) -> str:
    """What the macros and types of opencl.cuh cannot do. Buffers are distinct, as Weft knows."""
    source = re.sub(r"__attribute__\(\(reqd_work_group_size\((.*?)\)\)\)", bounds_of, source)
    source = re.sub(r"\b(global|constant)( const)? (\w+) \*", pointer_of, source)
    source = re.sub(r"\blocal (\w+) \*(\w+)(.*?\{)", r"int\3 SHARED(\1, \2)", source, flags=re.S)
    source = re.sub(
        r"^(?=(?!kernel|typedef|void)\w+ \w+\(.*\{$)", "__device__ ", source, flags=re.M
    )
    source = re.sub(r"\.xyz \+= (.*);", r".add3(\1);", source).replace(".xyz", ".xyz()")
    return re.sub(r"\(((?:float|int|uint|uchar)\d)\)\(", r"\1(", source)


def bounds_of(match: re.Match[str]) -> str:
    return f"__launch_bounds__({match[1].replace(',', ' *')})"


def pointer_of(match: re.Match[str]) -> str:
    return f"{'const ' if match[2] or match[1] == 'constant' else ''}{match[3]} *__restrict__ "


def builtin_kernel(name: str, real: str) -> str:
    expression = EXPRESSIONS[name]
    second = re.search(r"&(\w)", expression)
    return f"""
kernel void {real}_{name}(global {real} *out, global const {real} *in) {{
  int i = get_global_id(0), n = in[i + 3];
  {real} a = in[i], b = in[i + 1], c = in[i + 2];
  out[i] = {expression};
  {f"out[i + 1] = {second[1]};" if second else ""}
}}"""


def compare_builtins(compilers: Compilers, only: str) -> dict[str, float]:
    names = sorted(name for name in EXPRESSIONS if re.search(only, name))
    if not names:
        return {}
    reals = ("float", "double")
    source = "".join(builtin_kernel(name, real) for name in names for real in reals)
    ours, theirs = compilers.both(source, [])
    print("| Built-in | float: Weft | nvcc | Ratio | double: Weft | nvcc | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    ratios = {}
    for name in names:
        cells = [name]
        for real in reals:
            weft, nvcc = len(ours[f"{real}_{name}"]), len(theirs[f"{real}_{name}"])
            ratios[f"{real} {name}"] = weft / nvcc
            cells += [str(weft), str(nvcc), f"{weft / nvcc:.2f}"]
        print(f"| {' | '.join(cells)} |")
    return ratios


def options_of(source: str) -> list[str]:
    return " ".join(re.findall(r"//@ options (.*)", source)).split()


def compare_loops(compilers: Compilers, only: str) -> dict[str, float]:
    print("\n| Kernel | Counted | Weft | nvcc | Ratio |\n|---|---|--:|--:|--:|")
    ratios = {}
    for file in sorted((ROOT / "tools/bench/cases").glob("*.cl")):
        source = re.sub(r"//@ size (\w+) .* (\d+)", r"#define \1 \2", file.read_text())
        if not re.search(only, file.stem):
            continue
        if "image2d_t" in source:
            print(f"| {file.stem} | Skipped: nvcc's would use the texture units | | | |")
            continue
        ours, theirs = (kernels["run"] for kernels in compilers.both(source, options_of(source)))
        our_loop, their_loop = sass.hot_loop(ours), sass.hot_loop(theirs)
        weft, nvcc = float(len(our_loop or ours)), len(their_loop or theirs)
        what = "The whole kernel, which has no loop"
        if our_loop or their_loop:
            # A loop that is unrolled fully is counted with the rest of its kernel.
            works = zip(
                sass.work_of(our_loop or ours), sass.work_of(their_loop or theirs), strict=True
            )
            weft *= next(their_work / work for work, their_work in works if work and their_work)
            what = "The hot loop" if our_loop and their_loop else "A loop that one has unrolled"
            ratios[file.stem] = weft / nvcc
        print(f"| {file.stem} | {what} | {weft:.0f} | {nvcc} | {weft / nvcc:.2f} |", flush=True)
    return ratios


def summarise(what: str, ratios: dict[str, float], limit: float) -> bool:
    over = [f"{name} {ratio:.2f}" for name, ratio in ratios.items() if ratio > limit]
    if ratios:
        mean, worst = statistics.geometric_mean(ratios.values()), max(ratios.values())
        print(f"\n{len(ratios)} {what}: {mean:.2f} as a geometric mean, and {worst:.2f} at worst.")
        print(f"Over {limit}: {', '.join(over) or 'none'}.")
    return not over


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/compare-nvcc", description=__doc__)
    parser.add_argument("--arch", default="sm_90", help="the card (default: sm_90)")
    parser.add_argument("--only", default="", metavar="REGEX", help="only the names that match")
    parser.add_argument("--weft", type=Path, default=ROOT / "build/bin/weft", help="the command")
    arguments = parser.parse_args()
    for tool in ("nvcc", "ptxas", "nvdisasm", arguments.weft):
        if not shutil.which(tool):
            parser.error(f"cannot find {tool}")
    with tempfile.TemporaryDirectory() as folder:
        compilers = Compilers(arguments.weft, arguments.arch, Path(folder))
        builtins = compare_builtins(compilers, arguments.only)
        loops = compare_loops(compilers, arguments.only)
    results = [
        summarise("built-ins", builtins, BUILTIN_LIMIT),
        summarise("loops", loops, LOOP_LIMIT),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
