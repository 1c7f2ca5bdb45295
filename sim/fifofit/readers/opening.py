"""Opens a folder, an archive or one source file as a Design."""

import contextlib
import functools
import json
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from fifofit.design import Design, Node, Storage, Variant
from fifofit.errors import Cancelled, DesignError, FifofitError, ToolError, disk_full
from fifofit.options import Options, for_parser, overlay
from fifofit.readers.arguments import ports_named
from fifofit.readers.child import Ask, conversation
from fifofit.readers.config_file import FILE_NAME, read_settings
from fifofit.readers.contents import contents_of
from fifofit.readers.kinds import NODE_LIST
from fifofit.readers.readings import Readings
from fifofit.readers.traffic import with_packets
from fifofit.toolchain.launch import Launcher, is_full

_ONE_FILE = (
    ".v",
    ".sv",
    ".vhd",
    ".vhdl",
    ".f",
    ".core",
    ".cfg",
    ".ini",
    ".onnx",
)  # these are read alone; others name their folder
_FOLDER_FILES = (FILE_NAME, NODE_LIST)
_Value = TypeVar("_Value")
_adapters: dict[type, TypeAdapter[Any]] = {}


class OpenDesign:
    """A design's sources, in a parser that reads any variant of them. Raises DesignError."""

    def __init__(self, root: Path, options: Options, work: Path, launcher: Launcher) -> None:
        self.options = options  # the given ones, laid over the design's own
        self.root = root  # the design's folder, unpacked if need be
        self.work = work  # scratch, which lasts as long as the design is open
        self.sources = work / "sources"  # the nodes' files
        self.sources.mkdir()
        self.learned_words: dict[str, int] | None = None  # of a design with calls, once it has run
        self._launcher, self._parser = launcher, contextlib.ExitStack()
        self._ask: Ask | None = None
        self.packets: Mapping[str, Sequence[int]] = {}  # the lengths that stand for each range
        contents = contents_of(root, options)
        self.readings = Readings(contents, self.sources, launcher) if contents else None
        # Both are known once the design is read:
        self.outside: list[Path] = []  # where the parser read or looked, beyond `root`
        self.key: str | None = None  # of all that reading depends on, unless it looked there

    @functools.cached_property
    def design(self) -> Design:
        """The design as it stands."""
        design = self._checked(self._first_reply())
        self.options = self.options.model_copy(update=ports_named(self.options, design))
        if not self.options.vary and not any(each.chains for each in design.stores):
            self.close()  # the parser holds much memory, and is seldom needed again
        return design

    def read(self, variant: Variant) -> Design:
        design = self.design if variant == Variant() else self._checked(self._request(variant))
        if self.packets:
            design = with_packets(design, self.packets, for_parser(self.options))
        if self.learned_words is None or not design.calls:
            return design
        return replace(design, words=design.words | self.learned_words, unknown_words=())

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
        if self._ask is None:
            given = (self.root, self.options, self.sources, self._launcher)
            self._ask = self._parser.enter_context(conversation("fifofit.readers.parse", *given))
        try:
            return self._ask(request)
        except FifofitError as error:
            if isinstance(error, ToolError) or error.code == "design-too-large":
                self.close()
            raise

    def _first_reply(self) -> bytes:
        readings = self.readings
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
                self._launcher.permitted(Path(name), self.sources)
            for load in node.memories:
                self._launcher.permitted(Path(load.found or self.root), self.root)


def reader_of(kind: type[_Value]) -> Callable[[bytes], _Value]:
    if kind not in _adapters:  # each takes a while to make
        _adapters[kind] = TypeAdapter(kind)
    return _adapters[kind].validate_json


@contextlib.contextmanager
def open_design(
    path: str | os.PathLike[str], given: Options, launcher: Launcher
) -> Iterator[OpenDesign]:
    """Read a design without changing it. Raises DesignError."""
    with unread_design(path, given, launcher) as opened:
        opened.read(Variant())
        yield opened


@contextlib.contextmanager
def unread_design(
    path: str | os.PathLike[str], given: Options, launcher: Launcher
) -> Iterator[OpenDesign]:
    """Like `open_design`, but the design is read only once it is asked for."""
    launcher.monitor.tell("read")
    with (
        located(path, given) as (root, options, work),
        contextlib.closing(OpenDesign(root, options, work, launcher)) as opened,
    ):
        yield opened


@contextlib.contextmanager
def located(path: str | os.PathLike[str], given: Options) -> Iterator[tuple[Path, Options, Path]]:
    """Yield a design's folder, unpacked if need be, its merged options, and a scratch folder."""
    with tempfile.TemporaryDirectory(prefix="fifofit-") as scratch:
        work = Path(scratch).resolve()
        try:
            yield *locate(Path(path), given, work), work
        except (DesignError, Cancelled):
            raise
        except Exception as error:  # a tool that runs out of room may fail in any way
            if is_full(work):
                raise disk_full(work) from error
            raise


def locate(path: Path, given: Options, work: Path) -> tuple[Path, Options]:
    source = path.resolve()
    if not source.exists():
        raise DesignError(
            code="no-such-path",
            place=os.fspath(path),
            cause="There is no such file or folder.",
            remedy="Give a design's folder, or a zip or tar of it.",
        )
    one_file = source.is_file() and (
        source.suffix.lower() in _ONE_FILE or source.name == "Bender.yml"
    )
    if source.is_dir():
        root = source
    elif one_file or source.name in _FOLDER_FILES:
        root = source.parent
    else:
        from fifofit.readers.archive import unpack  # slow to import

        root = unpack(source, work / "unpacked")
    options = overlay(read_settings(root), given)
    if one_file and not options.sources:
        options = options.model_copy(update={"sources": [source.name]})
    return root, options
