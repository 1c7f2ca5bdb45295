"""Parses a design. Runs as a child process, as the RTL is untrusted and the parser may crash."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from fifofit.design import Design, Node, Storage, Store, Variant
from fifofit.errors import DesignError
from fifofit.netlist.elaboration import Elaborator
from fifofit.netlist.graph import Reader
from fifofit.netlist.sources import HEADER_SUFFIXES, Sources, SourceSet
from fifofit.netlist.stores import find_stores, specimen
from fifofit.netlist.streams import with_dataless_edges_flagged
from fifofit.netlist.tops import choose_top
from fifofit.options import Options
from fifofit.readers import finn, hls, link, link_config, node_list, plain
from fifofit.readers.archive import unpack
from fifofit.readers.child import converse
from fifofit.readers.frontend import Frontend
from fifofit.readers.opening import find_checkpoint
from fifofit.toolchain.cache import key_of

_XPM_MODEL = Path(__file__).with_name("xpm_fifo_axis.sv")


class Parser:
    """Reads the sources below `root` once, and writes its nodes' files to `folder`."""

    def __init__(self, root: Path, options: Options, folder: Path) -> None:
        listed = (root / node_list.FILE_NAME).is_file()
        stitched = None if options.sources or listed else finn.find_stitched_ip(root)
        config = None if stitched or listed else link.find_config(root, options)
        if stitched:
            found, top = finn.source_set(root, stitched)
            options = options.model_copy(update={"top": options.top or top})
            sources = parsed(found, options)
        else:
            sources = parsed(plain_sources(root, options, folder), options)
        options, self._warnings = hls.run_kernels(sources, options)
        if listed:
            frontend = node_list.prepare(sources, options)
        elif config and not options.top:
            frontend = link.prepare(config, sources, options)
        else:
            hls.separate_control(sources, choose_top(sources, options.top))
            frontend = Frontend(options.top, lambda design: hls.finished(design, sources, options))
        self._root, self._stitched, self._annotate = root, stitched, frontend.annotate
        self._is_handwritten = not (stitched or listed or config)
        options = options.model_copy(update={"top": frontend.top})
        self.elaborator = Elaborator(sources, options, folder)

    def design(self, variant: Variant) -> Design:
        options, stitched = self.elaborator.options, self._stitched
        design = self._annotate(Reader(self.elaborator, variant).design())
        design = with_dataless_edges_flagged(design)
        inputs = [port.name for port in design.ports if port.is_input]
        words = design.words | hls.frame_words(options.words, inputs)
        if stitched:
            if not words.keys() >= set(inputs) and stitched != self._root:
                words = finn.frame_words(stitched.parent, inputs) | words
            design = replace(design, profile="finn") if design.profile == "generic" else design
        if not variant.values:
            design = replace(design, stores=self._stores(design))
        if (options.vary or any(s.chains for s in design.stores)) and not variant.values:
            design = replace(design, source_digest=key_of(*self.elaborator.sources.texts.values()))
        warnings = (*design.warnings, *self._warnings)
        return replace(design, words=_checked_words(words, inputs), warnings=warnings)

    def _stores(self, design: Design) -> tuple[Store, ...]:
        """FINN's and HLS's flows can set only the FIFOs on edges, so no others are looked for."""
        sources, top = self.elaborator.sources, self.elaborator.elaborate({})

        def is_hls(instance: Any) -> bool:
            path = sources.definitions[instance.definition.name][0].path
            return hls.tool_of(sources.texts.get(path, "")) is not None

        is_finn = design.profile in ("finn", "finn-split", "finn-0.9")
        if is_finn or not self._is_handwritten or is_hls(top):
            return tuple(
                Store(path=node.name, module=node.module, place=node.place, is_generated=True)
                for node in design.nodes
                if "fifo" in node.module.lower() and len(node.streams) == 2
            )
        sized = {fifo.name for edge in design.edges for fifo in edge.fifos}
        return tuple(find_stores(sources, top, sized, is_hls))


def serve(root: Path, options: Options, folder: Path) -> Callable[[Any], Design | Storage | Node]:
    parser = Parser(root, options, folder)

    def reply(request: Any) -> Design | Storage | Node:
        if "path" in request:
            return specimen(parser.elaborator, **request)
        if "paths" in request:
            return parser.elaborator.storage(**request)
        return parser.design(Variant(**request))

    return reply


def plain_sources(root: Path, options: Options, folder: Path) -> SourceSet:
    """Return the sources of any design but a FINN output folder."""
    entries = [name for name in options.sources if not name.lower().endswith(link_config.SUFFIXES)]
    if model := find_checkpoint(root, options):
        raise DesignError(
            code="no-sources",
            place=model.name,
            cause="A FINN checkpoint holds no RTL, so nothing can be simulated.",
            remedy="Give FINN's output folder. Only `fifofit size` takes a checkpoint.",
        )
    found = plain.source_set(root, entries, options)
    if not entries:
        found.files = hls.synthesised(found.files)
        packed = [] if hls.has_solution(found.files) else plain.files_below(root, (".xo",))
        for kernel in packed:  # a zip that holds the kernel as packaged IP
            inside = plain.files_below(unpack(kernel, folder / kernel.name), plain.SOURCE_SUFFIXES)
            found.files += [path for path in inside if path.parent.name in ("verilog", "src")]
    if hls.has_solution(found.files):  # which holds its Verilog again in VHDL
        found.vhdl_files = []
    if all(path.suffix.lower() in HEADER_SUFFIXES for path in (*found.files, *found.vhdl_files)):
        cause = "There is no Verilog, SystemVerilog or VHDL file here."
        remedy = "Give a FINN output folder, or a folder with the stitched top and its nodes."
        if cpp := plain.files_below(root, (".cpp", ".cc", ".c", ".cl")):
            cause, remedy = (
                f"There is C++ here, such as {cpp[0].name}, but no RTL.",
                hls.MAKE_VERILOG,
            )
        raise DesignError(code="no-sources", place=root.name, cause=cause, remedy=remedy)
    return found


def parsed(found: SourceSet, options: Options) -> Sources:
    root = found.root
    folders = (root / each.replace("\\", "/") for each in options.include_dirs)
    found.include_dirs[:0] = folders
    found.defines |= {name: str(value) for name, value in options.defines.items()}
    found.fallbacks = {"xpm_fifo_axis": _XPM_MODEL}
    found.top = options.top
    return Sources(found)


def _checked_words(words: dict[str, int], inputs: list[str]) -> dict[str, int]:
    if unknown := [name for name in words if name not in inputs]:
        raise DesignError(
            code="unknown-port",
            place=f"words.{unknown[0]}",
            cause="The top has no input stream of that name.",
            remedy=f"Its inputs, named without their `_tvalid`, are {', '.join(inputs)}.",
        )
    if missing := [name for name in inputs if name not in words]:
        raise DesignError(
            code="no-frame-size",
            place=", ".join(missing),
            cause="The design does not tell how many words make a frame on this input.",
            remedy=f"Give {' '.join(f'--words {name}=N' for name in missing)}, "
            "or `words` in fifofit.toml.",
        )
    return words


if __name__ == "__main__":
    converse(serve)
