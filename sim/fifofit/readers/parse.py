"""Parses a design. Runs as a child process, as the RTL is untrusted and the parser may crash."""

import sys
from dataclasses import replace
from pathlib import Path

from fifofit.design import Design
from fifofit.errors import DesignError
from fifofit.netlist.graph import read_design
from fifofit.netlist.sources import Sources
from fifofit.options import Options
from fifofit.readers import finn, plain
from fifofit.readers.opening import OUTCOME
from fifofit.toolchain.launch import permitted


def parse(root: Path, options: Options, folder: Path) -> Design:
    """Return the design below `root`, with its nodes' files in `folder`."""
    stitched = None if options.sources else finn.find_stitched_ip(root)
    if stitched:
        sources, top = finn.source_set(root, stitched)
        options = options.model_copy(update={"top": options.top or top})
    else:
        sources = plain.source_set(root, options)
    sources.include_dirs[:0] = [permitted(root / each, root) for each in options.include_dirs]
    sources.defines |= {name: str(value) for name, value in options.defines.items()}
    design = read_design(Sources(sources), options, folder)
    inputs = [port.name for port in design.ports if port.is_input]
    words = options.words
    if stitched:
        if not words.keys() >= set(inputs) and stitched != root:
            words = finn.frame_words(stitched.parent, inputs) | words
        design = replace(design, profile="finn") if design.profile == "generic" else design
    return replace(design, words=_checked_words(words, inputs))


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


def main() -> None:
    folder = Path.cwd()
    options = Options.model_validate_json((folder / "options.json").read_bytes())
    outcome: Design | dict[str, str]
    try:
        outcome = parse(Path(sys.argv[1]), options, folder)
    except DesignError as error:
        outcome = error.to_dict()
    (folder / "design.json").write_bytes(OUTCOME.dump_json(outcome))


if __name__ == "__main__":
    main()
