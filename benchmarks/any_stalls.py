"""Holds `any_stalls` against ABC and Icarus Verilog, on tiny seeded graphs.

python benchmarks/any_stalls.py 300
"""

import argparse
import collections
import itertools
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.stall_graphs import decide_and_confirm


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, help="of graphs that run flat out")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    arguments = parser.parse_args()
    seeds: dict[str, list[int]] = collections.defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for seed in itertools.count(arguments.first):
            try:
                answer = decide_and_confirm(seed, Path(folder, str(seed)))
            except AssertionError:
                answer = "contradicted"
            print(f"seed {seed}: {answer or 'does not run flat out'}", flush=True)
            if answer:
                seeds[answer].append(seed)
            if sum(map(len, seeds.values())) == arguments.count:
                break
    print(", ".join(f"{len(each)} {answer}" for answer, each in sorted(seeds.items())))
    sys.exit(bool(seeds["contradicted"]) or len(seeds["unknown"]) > arguments.count / 10)


if __name__ == "__main__":
    main()
