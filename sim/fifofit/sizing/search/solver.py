"""Linear and integer programmes, by HiGHS. Its own package loads far sooner than scipy's."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

_OPTIONS: dict[str, bool | int | float] = {
    "output_flag": False,
    "threads": 1,
    "mip_max_nodes": 1000,
    "mip_rel_gap": 0.0,
    # These programmes are small, and plain branching solves them four times as fast.
    "mip_allow_restart": False,
    "mip_detect_symmetry": False,
    "mip_pool_soft_limit": 1,
    "mip_pscost_minreliable": 0,
    "mip_heuristic_effort": 0.0,
    **{
        f"mip_heuristic_run_{name}": False
        for name in ("feasibility_jump", "rins", "rens", "root_reduced_cost")
    },
}


class Row(NamedTuple):
    """A weighted sum of variables, and its range."""

    weights: Mapping[int, float]
    low: float
    high: float


class Solution(NamedTuple):
    values: list[float]
    bound: float  # of a binary programme: what no solution can cost less than
    iterations: int  # of the simplex method, which tell the time taken


def minimise(
    costs: Sequence[float], rows: Sequence[Row], *, binary: bool = False
) -> Solution | None:
    """Return the best values found, which are 0 or 1 if `binary`, and else from 0 up."""
    import highspy  # most designs need none

    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    for name, value in _OPTIONS.items():
        solver.setOptionValue(name, value)
    for column, cost in enumerate(costs):
        solver.addCol(cost, 0, 1 if binary else highspy.kHighsInf, 0, [], [])
        if binary:
            solver.changeColIntegrality(column, highspy.HighsVarType.kInteger)
    for weights, low, high in rows:
        solver.addRow(low, high, len(weights), list(weights), list(weights.values()))
    solver.run()
    found = solver.getInfo()
    if found.primal_solution_status != highspy.kSolutionStatusFeasible:
        return None
    values = list(solver.getSolution().col_value)
    return Solution(values, found.mip_dual_bound, found.simplex_iteration_count)
