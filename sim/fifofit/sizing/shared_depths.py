"""Gives one depth to the edges of one variable, as when HLS calls a function in two places."""

from collections import defaultdict
from dataclasses import replace

from fifofit.sizing.methods import Sizing
from fifofit.sizing.survey import Survey


def with_shared_depths(survey: Survey, sizing: Sizing) -> Sizing:
    """Each gets the greatest. The depths are then yet to be run."""
    edges, deepest = survey.bench.design.edges, defaultdict[str, int](int)
    for edge, depth in zip(edges, sizing.depths, strict=True):
        deepest[edge.variable] = max(deepest[edge.variable], depth)
    depths = tuple(
        choices.at_least(deepest[edge.variable]) if edge.variable else depth
        for edge, choices, depth in zip(edges, survey.choices, sizing.depths, strict=True)
    )
    if depths == sizing.depths:
        return sizing
    return replace(sizing, depths=depths, outcome=None, robustness=None)
