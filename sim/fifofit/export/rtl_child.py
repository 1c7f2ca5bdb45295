"""Patches a top and reads the result back. Runs as a child process, as it parses RTL."""

import codecs
import re
from pathlib import Path

from fifofit.bundled import rtl_folder
from fifofit.design import Edge
from fifofit.export.request import cannot_export
from fifofit.netlist.elaboration import Elaborator
from fifofit.netlist.graph import Reader
from fifofit.netlist.patch import Patcher
from fifofit.netlist.tops import choose_top
from fifofit.options import Options
from fifofit.profiles import Profile, Timing, chained, find_profile
from fifofit.readers import node_list
from fifofit.readers.child import answer
from fifofit.readers.depths import resolve_depths
from fifofit.readers.parse import parsed, plain_sources
from fifofit.report import Report


def _ascii(data: bytes) -> str:
    """Return text with a character for each byte, so that the parser's offsets fit the file."""
    return re.sub(rb"[\x80-\xff]", b"?", data.replace(codecs.BOM_UTF8, b"   ")).decode()


def patch(root: Path, options: Options, folder: Path) -> str:
    """Write the file `patched`, and return the name of the one that it is a copy of."""
    if (root / node_list.FILE_NAME).is_file():
        raise cannot_export(node_list.FILE_NAME, "A node list has no top to patch.", "Export csv.")
    report = Report.model_validate_json((folder / "report.json").read_bytes())
    options = options.model_copy(update={"top": options.top or report.top or None})
    sources = parsed(plain_sources(root, options, folder), options)
    path = sources.definitions[choose_top(sources, options.top)][0].path
    data = path.read_bytes()
    sources.change({path: _ascii(data)})
    reader = Reader(Elaborator(sources, options, folder))
    design = reader.design()

    def profile(name: str) -> Profile:
        return find_profile(name, options.profiles)

    def timing(edge: Edge) -> Timing:
        return chained([profile(fifo.profile).timing(fifo.depth) for fifo in edge.fifos])

    depths = resolve_depths(design, report) or []
    wanted = {
        edge.name: timing(edge) if edge.is_control else profile(report.fifo).timing(depth)
        for edge, depth in zip(design.edges, depths, strict=True)
    }
    patcher = Patcher(reader, design, profile)
    for edge, depth in zip(design.edges, depths, strict=True):
        if (edge.current_depth, timing(edge)) != (depth, wanted[edge.name]):
            patcher.change(edge, depth, wanted[edge.name])
    patcher.finish()
    for start, end, text in sorted(patcher.editor.edits, reverse=True):
        data = data[:start] + text.encode() + data[end:]
    if patcher.inserts and "stream_fifo" not in sources.definitions:
        text = (rtl_folder() / "lib/stream_fifo.sv").read_text(encoding="utf-8")
        data += f"\n\n{text}".replace("\n", "\r\n" if b"\r\n" in data else "\n").encode()

    # No form of source that the edits misjudge may slip through as a wrong design.
    sources.change({path: _ascii(data)})
    patched = {
        edge.name: edge for edge in Reader(Elaborator(sources, options, folder)).design().edges
    }
    for edge in design.edges:
        new = patched.get(edge.name)
        if not new or (timing(new), new.payload_map) != (wanted[edge.name], edge.payload_map):
            raise cannot_export(
                edge.name,
                "The top is written in a way in which this edge could not be changed.",
                "Change it by hand, or keep it as it is with --pin.",
            )
    (folder / "patched").write_bytes(data)
    return sources.relative(path)


if __name__ == "__main__":
    answer(patch)
