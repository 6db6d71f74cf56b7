"""xtrack, which builds one kernel for all the magnets of a ring, against linear optics."""

from collections.abc import Iterator

import client
import numpy as np
import xobjects as xo
import xtrack as xt
from scipy.linalg import expm

CELLS, TURNS, PARTICLES = 4, 5, 2000
FOCUSING, CURVATURE = 0.3, 0.01


def cell() -> list[tuple[xt.BeamElement, float, float]]:
    """Each element, with its length and its horizontal focusing."""
    return [
        (xt.Quadrupole(length=0.5, k1=FOCUSING), 0.5, FOCUSING),
        (xt.Sextupole(length=0.2, k2=0.1), 0.2, 0),
        (xt.Bend(length=2, angle=2 * CURVATURE, k0_from_h=True), 2, CURVATURE**2),
        (xt.Quadrupole(length=0.5, k1=-FOCUSING), 0.5, -FOCUSING),
        (xt.Multipole(knl=[0, 0, 0, 1]), 0, 0),
        (xt.Drift(length=2), 2, 0),
    ]


def workloads() -> Iterator[client.Workload]:
    context = client.start(xo.ContextPyopencl)
    ring = [part for _ in range(CELLS) for part in cell()]
    line = xt.Line(elements=[element for element, _, _ in ring])
    # So near the axis that the sextupoles and octupoles do nothing.
    start = np.random.default_rng(1).normal(size=(2, PARTICLES)) * 1e-6
    expected = start
    for _, length, focusing in ring * TURNS:
        expected = expm(np.array([[0, 1], [-focusing, 0]]) * length) @ expected

    def track() -> np.ndarray:
        if line.tracker is None:
            line.build_tracker(_context=context)
        particles = xt.Particles(_context=context, p0c=7e12, x=start[0], px=start[1])
        line.track(particles, num_turns=TURNS)
        return np.array([particles.x.get(), particles.px.get()])

    yield client.Workload(
        f"{PARTICLES} particles, {TURNS} turns", track, np.asarray, expected, 1e-4
    )


if __name__ == "__main__":
    client.main_of(workloads)
