"""The edges as a table."""

import csv
import io

from fifofit.export.request import Export, Request


def _as_text(name: str) -> str:
    """Keep a spreadsheet from taking an escaped Verilog name for a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def csv_table(request: Request) -> Export:
    text = io.StringIO()
    writer = csv.writer(text)
    sizes = ["depth", "current_depth", "width_bits", "words_per_frame", "capacity_words"]
    writer.writerow(["source", "target", *sizes, "bits", "luts", "bram18", "uram", "current_fifos"])
    writer.writerows(
        [
            _as_text(edge.source),
            _as_text(edge.target),
            *(getattr(edge, size) for size in sizes),
            edge.depth * edge.width_bits,
            edge.resources.luts,
            edge.resources.bram18,
            edge.resources.uram,
            _as_text(" ".join(edge.current_fifos)),
        ]
        for edge in request.report.edges
    )
    return Export(
        file_name="fifo_depths.csv", media_type="text/csv", content=text.getvalue().encode()
    )
