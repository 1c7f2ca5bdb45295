"""Sizes generated residual networks, to show how time and memory grow with nodes and frame.

    python benchmarks/scaling.py growth    # 66 nodes and 10^5 cycles; ten times each in turn
    python benchmarks/scaling.py large     # 500 nodes and 10^6 cycles
    python benchmarks/scaling.py dense     # 20 nodes, a word every other cycle; 10^5 and 10^6 words
    python benchmarks/scaling.py huge      # 500 and 5,000 nodes
    python benchmarks/scaling.py branches  # a fork of 6 ways, and of 60

It prints Markdown. The cache starts empty.
"""

import argparse
import random
import sys
import tempfile
from pathlib import Path

from measure import measure

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.graphs import Graph, star

SIZES = {
    "growth": [(66, 10**5), (660, 10**5), (66, 10**6)],
    "large": [(500, 10**6)],
    "dense": [(20, 2 * 10**5), (20, 2 * 10**6)],
    "huge": [(500, 10**5), (5000, 10**5)],
    "branches": [(6, 2400), (60, 2400)],
}
BLOCK_NODES = 9  # and ten edges, of which the skip needs more than the minimum
WORD_CYCLES = 50  # of the slowest node; the others take from 5 to 40


def network(nodes: int, period_cycles: int) -> Graph:
    rng, graph, words = random.Random(0), Graph(), period_cycles // WORD_CYCLES

    def width() -> int:
        return rng.choice([8, 16, 32, 64])

    def stage(end: str, cycles: int | None = None) -> str:
        idle = (cycles or rng.randint(5, 40)) - 2
        return graph.add("burst", end, width=width(), IDLE=idle)

    end = graph.input(words)
    blocks, rest = divmod(nodes - 1, BLOCK_NODES)
    for block in range(blocks):
        end, skip = graph.add("fork2", end, width=(width(), width()))
        end = graph.add("window", end, width=width(), LAG=rng.randint(20, 200), FRAME=words)
        for _ in range(BLOCK_NODES - 3):
            end = stage(end)
        end = graph.add("join2", end, skip, width=width())
        if block == blocks // 2:
            end = stage(end, WORD_CYCLES)
    for _ in range(rest):
        end = stage(end)
    return graph.output(end)


def dense(nodes: int, period_cycles: int) -> Graph:
    graph, words = Graph(), period_cycles // 2
    end = graph.input(words)
    for block in range(nodes // 4):
        end, skip = graph.add("fork2", end)
        end = graph.add("burst", graph.add("window", end, LAG=33 << block % 2, FRAME=words))
        end = graph.add("join2", end, skip)
    return graph.output(end)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=SIZES)
    what = parser.parse_args().what
    heads = ["Nodes", "Interval", "Edges above 2", "Verdict", "CPU-s", "Peak MB", "Trials"]
    heads += ["Bytes", "Lower bound", "Stages"]
    print(f"| {' | '.join(heads)} |\n|{'---|' * len(heads)}")
    for nodes, period_cycles in SIZES[what]:
        with tempfile.TemporaryDirectory() as scratch:
            if what == "branches":
                graph, extra = star(period_cycles, nodes)
            else:
                graph, extra = (dense if what == "dense" else network)(nodes, period_cycles), ""
            design = graph.write(Path(scratch, "design"), extra)
            options = {"min_depth": 2, "sign_off": False}
            run = measure(design, options, Path(scratch, "cache"), cores=2)
        report, stats = run.report, run.report.stats
        deep = sum(edge.depth > 2 for edge in report.edges)
        row = [
            *(len(report.nodes), f"{report.interval_cycles:,}", f"{deep} of {len(report.edges)}"),
            *(report.verdict, f"{run.cpu_seconds:.1f}", run.peak_bytes >> 20, stats.trials),
            *(f"{report.total_bits // 8:,}", f"{(report.cost_lower_bound or 0) // 8:,}"),
            ", ".join(f"{stage} {cpu:.1f}" for stage, (cpu, _) in run.stages.items()),
        ]
        print(f"| {' | '.join(map(str, row))} |", flush=True)


if __name__ == "__main__":
    main()
