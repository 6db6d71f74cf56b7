"""PyFR, which generates its operators for a mesh, on a wave of density that a flow carries."""

import subprocess
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import client
import numpy as np

SIDE, END = 4, 0.02
DENSITY = "1 + 0.1 * sin(2 * 3.141592653589793 * (x + y + z - 3 * {t}))"
SETTINGS = f"""
[backend]
precision = double
[backend-opencl]
device-type = all
[constants]
gamma = 1.4
mu = 1e-9
Pr = 0.71
[solver]
system = navier-stokes
order = 3
[solver-time-integrator]
scheme = rk4
controller = none
tstart = 0
tend = {END}
dt = {END / 20}
[solver-interfaces]
riemann-solver = rusanov
ldg-beta = 0.5
ldg-tau = 0
[solver-interfaces-quad]
flux-pts = gauss-legendre
[solver-elements-hex]
soln-pts = gauss-legendre
[soln-ics]
rho = {DENSITY.format(t=0)}
u = 1
v = 1
w = 1
p = 1
[soln-plugin-integrate]
nsteps = 20
file = overlap.csv
int-overlap = (rho - 1) * ({DENSITY.format(t=END)} - 1)
"""


def periodic_cube() -> str:
    """Hexahedra in Gmsh's format 2.2."""
    corners = list(product(range(SIDE + 1), repeat=3))
    number = {corner: index for index, corner in enumerate(corners, 1)}
    square = [(0, 0), (1, 0), (1, 1), (0, 1)]
    names, elements = ['3 1 "fluid"'], []
    for x, y, z in product(range(SIDE), repeat=3):
        elements.append(
            [5, 2, 1, 1, *(number[x + i, y + j, z + k] for k in (0, 1) for i, j in square)]
        )
    for axis, (side, level) in product(range(3), (("l", 0), ("r", SIDE))):
        group = len(names) + 1
        names.append(f'2 {group} "periodic_{axis}_{side}"')
        for u, v in product(range(SIDE), repeat=2):
            face = [number[tuple(np.insert([u + i, v + j], axis, level))] for i, j in square]
            elements.append([3, 2, group, group, *face])

    def section(name: str, rows: list[str]) -> str:
        return "\n".join([f"${name}", str(len(rows)), *rows, f"$End{name}\n"])

    return (
        "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
        + section("PhysicalNames", names)
        + section(
            "Nodes", [f"{number[c]} {c[0] / SIDE} {c[1] / SIDE} {c[2] / SIDE}" for c in corners]
        )
        + section("Elements", [" ".join(map(str, [n, *e])) for n, e in enumerate(elements, 1)])
    )


def command(*words: str) -> None:
    subprocess.run([sys.executable, "-m", "pyfr", *words], check=True)


def solve() -> np.ndarray:
    Path("overlap.csv").unlink(missing_ok=True)
    command("run", "--backend", "opencl", "cube.pyfrm", "wave.ini")
    return np.loadtxt("overlap.csv", delimiter=",", skiprows=1, ndmin=2)[-1, -1]


def workloads() -> Iterator[client.Workload]:
    Path("cube.msh").write_text(periodic_cube())
    Path("wave.ini").write_text(SETTINGS)
    command("import", "cube.msh", "cube.pyfrm")
    # The mean square of the wave, if it has got to the right place.
    yield client.Workload(
        "Navier-Stokes, 20 steps", solve, np.asarray, np.array(0.1**2 / 2), 1e-3, repeats=1
    )


if __name__ == "__main__":
    client.main_of(workloads)
