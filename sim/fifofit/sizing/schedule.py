"""Extends the phase shift from pairs of nodes to the whole graph."""

from collections.abc import Sequence

import numpy as np

from fifofit.curves import Curves
from fifofit.design import Design
from fifofit.sizing.phase import depth_at_shift


def scheduled_depths(
    design: Design, curves: Curves, least_shifts: Sequence[int]
) -> list[int] | None:
    """Choose a start time for each node, and return the depth that each edge then needs.

    Every edge gets at least its own shift and a cycle to pass its FIFO. Each cycle beyond that
    holds the edge's bits per cycle, and their sum is least. Returns None for a feedback loop,
    round which no node can start after all the others.
    """
    number = {node.name: index for index, node in enumerate(design.nodes)}
    inner = [
        (index, number[edge.source.node], number[edge.target.node])
        for index, edge in enumerate(design.edges)
        if edge.source.node is not None and edge.target.node is not None
    ]
    shifts = [shift + 1 for shift in least_shifts]
    if len(inner) >= len(number):  # else no two paths meet, and each edge has its own way
        from scipy import optimize, sparse  # slow to import

        edges, sources, targets = np.array(inner).T
        rows = np.arange(len(inner))
        lead = sparse.coo_array(  # of each edge's source over its target
            (
                np.repeat([1, -1], len(inner)),
                (np.tile(rows, 2), np.concatenate([sources, targets])),
            ),
            shape=(len(inner), len(number)),
        ).tocsr()
        bits = np.array([design.edges[e].width_bits * curves.edges[e].writes.words for e in edges])
        solved = optimize.linprog(
            -(bits + 1) / (bits.max() + 1) @ lead,
            A_ub=lead,
            b_ub=[-shifts[edge] for edge in edges],
            method="highs",
        )
        if not solved.success:
            return None
        for edge, shift in zip(edges, -lead @ solved.x, strict=True):
            shifts[edge] = round(shift)
    # One slot more takes the word that arrives while the oldest is leaving.
    return [
        depth_at_shift(edge.writes, edge.reads, curves.period_cycles, shift) + 1
        for edge, shift in zip(curves.edges, shifts, strict=True)
    ]
