"""The user's whole top as one node, with a build's changes made in its text.

`assemble` has a child process do that, as the RTL is untrusted and the parser may crash.
"""

from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from fifofit.cosim.changes import Changes, Splice
from fifofit.design import Design, Node
from fifofit.readers import OpenDesign
from fifofit.readers.child import conversation
from fifofit.toolchain.launch import Launcher


@dataclass(frozen=True, kw_only=True)
class Request:
    design: Design
    changes: Changes


@dataclass(frozen=True, kw_only=True)
class Assembly:
    top: Node
    splices: dict[str, Splice]  # that were made, by edge
    # For each interface port, the path of its interface: an instance, or a port of the top.
    buses: dict[str, str]


def assemble(
    opened: OpenDesign, design: Design, changes: Changes, launcher: Launcher, folder: Path
) -> Assembly:
    """Write the top's files to a new `folder`. Raises DesignError."""
    folder.mkdir(parents=True)
    with conversation(
        "fifofit.cosim.editing", opened.root, opened.options, folder, launcher
    ) as ask:
        reply = ask(Request(design=design, changes=changes))
    assembly = TypeAdapter(Assembly).validate_json(reply)
    for name in assembly.top.files:
        launcher.permitted(Path(name), folder)
    for load in assembly.top.memories:
        launcher.permitted(Path(load.found or opened.root), opened.root)
    return assembly
