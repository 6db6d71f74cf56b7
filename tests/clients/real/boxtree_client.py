"""boxtree, which builds an octree and the lists of a fast multipole method."""

from collections.abc import Iterator
from typing import Any

import client
import numpy as np
import pyopencl as cl
import pyopencl.array
from boxtree import TreeBuilder
from boxtree.constant_one import (
    ConstantOneExpansionWrangler,
    ConstantOneTreeIndependentDataForWrangler,
)
from boxtree.fmm import drive_fmm
from boxtree.traversal import FMMTraversalBuilder
from pytools.obj_array import new_1d

PARTICLES = 20_000
# boxtree writes the `repr` of NumPy's scalars into its kernels.
np.set_printoptions(legacy="1.25")


def workloads() -> Iterator[client.Workload]:
    context = client.start(lambda: cl.create_some_context(interactive=False))
    queue = cl.CommandQueue(context)
    points = np.random.default_rng(1).normal(size=(3, PARTICLES))
    particles = new_1d([cl.array.to_device(queue, axis) for axis in points])
    build_tree, build_lists = TreeBuilder(context), FMMTraversalBuilder(context)

    def build() -> Any:
        lists, _ = build_lists(queue, build_tree(queue, particles, max_particles_in_box=30)[0])
        queue.finish()
        return lists

    def count_interactions(lists: Any) -> np.ndarray:
        """The lists are right if every particle meets every other once."""
        data = ConstantOneTreeIndependentDataForWrangler()
        return drive_fmm(ConstantOneExpansionWrangler(data, lists.get(queue)), [np.ones(PARTICLES)])

    expected = np.full(PARTICLES, PARTICLES)
    yield client.Workload(
        f"tree and lists, {PARTICLES:,} points", build, count_interactions, expected
    )


if __name__ == "__main__":
    client.main_of(workloads)
