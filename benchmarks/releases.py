"""Sizes designs with this checkout and with another release, cold, one straight after the other.

    python benchmarks/releases.py OTHER_PYTHON DESIGN... [--options '{"words": {"input_1": 80}}']

It prints Markdown, and exits with 1 if an edge's name or a verdict differs, or a result is dearer.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from measure import measure


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("python", help="of the environment that has the other release")
    parser.add_argument("designs", nargs="+", type=Path, metavar="DESIGN")
    parser.add_argument("--options", type=json.loads, default={}, help="for every sizing, as JSON")
    arguments, holds = parser.parse_args(), True
    print("| Design | Other, CPU-s | This, CPU-s | Ratio | Bytes | Verdict | Edges | Stages |")
    print("|---" * 8 + "|")
    for design in arguments.designs:
        with tempfile.TemporaryDirectory() as cache:
            old, new = (
                measure(design, arguments.options, Path(cache, name), 2, python)
                for name, python in (("other", arguments.python), ("this", sys.executable))
            )
        a, b = old.report, new.report
        same = [(e.source, e.target) for e in a.edges] == [(e.source, e.target) for e in b.edges]
        holds &= same and a.verdict == b.verdict and b.total_bits <= a.total_bits
        row = [
            *(design.name, f"{old.cpu_seconds:.1f}", f"{new.cpu_seconds:.1f}"),
            f"{new.cpu_seconds / old.cpu_seconds:.2f}",
            f"{a.total_bits / 8:,g}, {b.total_bits / 8:,g}",
            *(f"{a.verdict}, {b.verdict}", "same" if same else "differ"),
            ", ".join(f"{stage} {cpu:.1f}" for stage, (cpu, _) in new.stages.items()),
        ]
        print(f"| {' | '.join(row)} |", flush=True)
    sys.exit(not holds)


if __name__ == "__main__":
    main()
