"""Opens a folder, an archive or one source file as a Design."""

import contextlib
import functools
import json
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from fifofit.errors import FifofitError, ToolError
from fifofit.model.design import Design, Edge, Node, Storage, Variant
from fifofit.model.options import Options, for_parser
from fifofit.model.profiles import Counter
from fifofit.readers.arguments import ports_named
from fifofit.readers.child import Ask, conversation
from fifofit.readers.contents import Contents, contents_of
from fifofit.readers.finn import naming_absent_sources
from fifofit.readers.frame_size import with_learned_words
from fifofit.readers.locating import located
from fifofit.readers.readings import Readings
from fifofit.readers.traffic import with_packets
from fifofit.toolchain.launch import Launcher

_Value = TypeVar("_Value")
_adapters: dict[type, TypeAdapter[Any]] = {}


class OpenDesign:
    """A design's sources, in a parser that reads any variant of them. Raises DesignError."""

    def __init__(
        self,
        root: Path,
        options: Options,
        work: Path,
        launcher: Launcher,
        contents: Contents | None,
        stretched: tuple[str, ...] = (),  # see Variant
    ) -> None:
        self.begun_at = time.monotonic()
        self.options = options  # the given ones, laid over the design's own
        self.root = root  # the design's folder, unpacked if need be
        self.work = work  # scratch, which lasts as long as the design is open
        self.sources = work / "sources"  # the nodes' files
        self.sources.mkdir()
        self.counters: Mapping[str, Counter] = {}  # FIFOs without a parameter, to be sized
        self.learned_words: dict[str, int] | None = None  # once the design has run
        self.endless_words: dict[str, int] = {}  # of the outputs that were seen never to stop
        self.launcher, self._parser, self._stretched = launcher, contextlib.ExitStack(), stretched
        self._ask: Ask | None = None
        self.packets: Mapping[str, Sequence[int]] = {}  # the lengths that stand for each range
        self._readings = Readings(contents, self.sources, launcher) if contents else None
        # Both are known once the design is read:
        self.outside: list[Path] = []  # where the parser read or looked, beyond `root`
        self.key: str | None = None  # of all that reading depends on, unless it looked there

    @functools.cached_property
    def design(self) -> Design:
        """The design as it stands."""
        design = self._checked(self._first_reply())
        self.options = self.options.model_copy(update=ports_named(self.options, design))
        may_vary = self.options.vary or self._stretched or any(s.chains for s in design.stores)
        if not (may_vary or design.idle_buses):
            self.close()  # the parser holds much memory, and is seldom needed again
        return design

    def read(self, variant: Variant) -> Design:
        variant = replace(variant, counters=(*variant.counters, *self.counters))
        design = self.design if variant == Variant() else self._checked(self._request(variant))
        design = with_counters(design, self.counters) if self.counters else design
        if self.packets:
            design = with_packets(design, self.packets, for_parser(self.options))
        if self.endless_words:
            design = replace(design, words=design.words | self.endless_words)
        if self.learned_words is None or not design.unknown_words:
            return design
        return with_learned_words(design, self.learned_words)

    def storage(self, paths: Sequence[str], values: Mapping[str, int]) -> Storage:
        """Return what the settings at `paths` build. One with no value keeps the design's own."""
        return reader_of(Storage)(self._request({"paths": paths, "values": values}))

    def specimen(self, path: str, values: Mapping[str, int], all_outputs: bool) -> Node:
        """Return an instance at any level, to run alone. See netlist.stores."""
        request = {"path": path, "values": values, "all_outputs": all_outputs}
        node = reader_of(Node)(self._request(request))
        self._check_files([node])
        return node

    def close(self) -> None:
        self._ask = None
        self._parser.close()

    def _request(self, request: object) -> bytes:
        if isinstance(request, Variant):
            request = replace(request, stretched=self._stretched)
        if self._ask is None:
            given = (self.root, self.options, self.sources, self.launcher)
            self._ask = self._parser.enter_context(conversation("fifofit.readers.parse", *given))
        try:
            return self._ask(request)
        except FifofitError as error:
            if isinstance(error, ToolError) or error.code == "design-too-large":
                self.close()
            raise

    def _first_reply(self) -> bytes:
        readings = self._readings
        if not readings or (reply := readings.restore()) is None:
            reply = self._request(Variant())
            self.outside = list(map(Path, json.loads(self._request({"outside": True}))))
            if not readings or self.outside:
                return reply
            readings.keep(reply)
        self.key = readings.key
        return reply

    def _checked(self, reply: bytes) -> Design:
        design = reader_of(Design)(reply)
        self._check_files([*design.nodes, *design.parts, *design.cores])
        return design

    def _check_files(self, nodes: Sequence[Node]) -> None:
        """This process copies the files that the parser names, and must not be led elsewhere."""
        for node in nodes:
            for name in node.files:
                self.launcher.permitted(Path(name), self.sources)
            for load in node.memories:
                self.launcher.permitted(Path(load.found or self.root), self.root)


def reader_of(kind: type[_Value]) -> Callable[[bytes], _Value]:
    if kind not in _adapters:  # each takes a while to make
        _adapters[kind] = TypeAdapter(kind)
    return _adapters[kind].validate_json


def with_counters(design: Design, counters: Mapping[str, Counter]) -> Design:
    """Give the edges of `Variant.counters` what was measured of their FIFOs, by instance."""

    def fitted(edge: Edge) -> Edge:
        if not edge.fifos or not (counter := counters.get(edge.fifos[0].name)):
            return edge
        fifos = (replace(edge.fifos[0], depth=counter.depth, core=None),)
        bits = counter.row_bits or edge.width_bits
        return replace(edge, fifos=fifos, width_bits=bits, start_cycles=counter.start_cycles)

    return replace(design, edges=tuple(map(fitted, design.edges)))


@contextlib.contextmanager
def open_design(
    path: str | os.PathLike[str],
    given: Options,
    launcher: Launcher,
    look: Callable[[Path, Options], Contents | None] = contents_of,
) -> Iterator[OpenDesign]:
    """Read a design without changing it. Raises DesignError.

    `look` is for a caller that has just taken the folder's contents.
    """
    launcher.monitor.tell("read")
    with located(path, given) as (root, options, work), naming_absent_sources(root):
        contents = look(root, options)
        with contextlib.closing(OpenDesign(root, options, work, launcher, contents)) as opened:
            opened.read(Variant())
            yield opened
