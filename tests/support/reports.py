"""Made-up reports, for testing how a report is shown."""

from fifofit import Curve, Curves, EdgeReport, NodeReport, Report
from fifofit.curves import EdgeCurves, Occupancy


def chain_report(names, period_cycles=1000, **fields):
    """Return the report of a chain. Edge i is 8 bits wide, and goes from 64 to 2 + i deep."""
    sources = ["s_axis", *(f"{name}.out" for name in names)]
    targets = [*(f"{name}.in" for name in names), "m_axis"]
    bursts = (period_cycles - 10) // 10
    edges = [
        EdgeReport(
            source=source,
            target=target,
            depth=2 + index,
            capacity_words=2 + index,
            current_depth=64,
            width_bits=8,
            words_per_frame=5 * bursts,
            phase_shift_cycles=3,
            phase_shift_depth=4,
        )
        for index, (source, target) in enumerate(zip(sources, targets, strict=True))
    ]
    curves = [
        EdgeCurves(
            source=edge.source,
            target=edge.target,
            writes=Curve(runs=[(3, 5, 10, bursts)]),
            reads=Curve(runs=[(0, 1, 2, 5 * bursts)]),
            occupancy=Occupancy(bucket_cycles=8, low_words=[0, 1, 0], high_words=[1, 2, 2]),
        )
        for edge in edges
    ]
    interval = period_cycles - 10
    usual = {
        "top": "chain",
        "method": "search",
        "verdict": "proven",
        "interval_cycles": interval,
        "best_interval_cycles": interval,
        "latency_cycles": 2 * interval,
        "total_bits": sum(8 * edge.depth for edge in edges),
        "current_total_bits": 8 * 64 * len(edges),
        "slowest_node": names[0],
        "edges": edges,
        "nodes": [
            NodeReport(name=n, interval_cycles=interval, data_dependent=False) for n in names
        ],
        "curves": Curves(period_cycles=period_cycles, edges=curves),
    }
    return Report(**usual | fields)
