"""Holds the estimates of device cost against Yosys's synth_xilinx, over widths and depths.

    python benchmarks/costs.py

It prints Markdown.
"""

import itertools
import sys
import tempfile
from pathlib import Path

from fifofit.profiles import BUILT_IN
from fifofit.resources import array_resources

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import finn_plus
from support.synthesis import Build, agrees, ring_buffer, stream_fifo, synthesised

GRID = list(itertools.product((12, 32, 200, 600, 2000), (10, 40)))  # depths and widths


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        source = finn_plus.fifo_sv(folder)
        source.write_text(source.read_text().replace("`default_nettype", "//"))

        def fifo_sv(depth: int, width_bits: int) -> Build:
            return Build([source], "fifo", {"DEPTH": depth, "DATA_WIDTH": width_bits})

        families = {
            "`stream_fifo`": (stream_fifo, BUILT_IN["generic"].resources),
            "an array that a setting sizes": (ring_buffer, array_resources),
            "`fifo.sv`": (fifo_sv, BUILT_IN["finn-sv"].resources),
        }
        points = list(itertools.product(families, GRID))
        results = synthesised([families[name][0](*size) for name, size in points], folder)
    print("| FIFO | Depth | Width | LUTs: estimate, Yosys | BRAM18: estimate, Yosys | Agree |")
    print("|---|---|---|---|---|---|")
    for (name, (depth, width_bits)), built in zip(points, results, strict=True):
        estimate = families[name][1](depth, width_bits)
        counts = f"{estimate.luts}, {built.luts} | {estimate.bram18}, {built.bram18}"
        print(f"| {name} | {depth} | {width_bits} | {counts} | {agrees(estimate, built)} |")


if __name__ == "__main__":
    main()
