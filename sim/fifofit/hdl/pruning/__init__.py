"""Takes out of preprocessed text all that cannot reach some ports of the top.

Yosys would find the same, bit by bit, but only after lowering it, which takes most of its time.
This goes by names alone, and errs one way. A name is *live* in a module if any text that stays
mentions it, and text stays unless it plainly does no more than set or declare names that are not.
Modules are numbered in place of their names, so nodes that differ only in what goes come out equal.
"""

import functools
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from fifofit.hdl.pruning.body import NOTHING
from fifofit.hdl.pruning.follower import Follower
from fifofit.hdl.pruning.source import Source
from fifofit.hdl.pruning.syntax import Span, Unclear

_KEPT_BYTES = 100_000  # a longer file is seldom met twice
_kept_file = functools.lru_cache(256)(Source)


def pruned(
    sources: Sequence[bytes], top: str, ports: Iterable[str], macros: Collection[str] = ()
) -> bytes:
    """Return the files as one, with less in them unless names alone cannot tell."""
    try:
        files = [
            (_kept_file if len(each) <= _KEPT_BYTES else Source)(
                each, tuple(name for name in macros if name.encode() in each)
            )
            for each in sources
        ]
        follower = Follower(files)
        follower.follow(top, ports)
    except Unclear:
        return b"\n".join(sources)
    words = {word for _, word in follower.live} | {top}
    used = [each.name for file in files for each in file.modules if each.name in follower.used]
    names = {name: f"fifofit_{number}" for number, name in enumerate(used) if name not in words}
    defined = words.union(each.name for file in files for each in file.modules)
    placed = (each.module for body in follower.used.values() for each in body.instances)
    if not any(file.has_globals for file in files):  # so these are in branches that are not taken
        names |= {name: "fifofit_absent" for name in placed if name not in defined}
    texts = (_cut(file, sorted(_cuts(file, follower, names))) for file in files)
    return "\n".join(texts).encode("latin-1")


def _cuts(file: Source, follower: Follower, names: Mapping[str, str]) -> Iterator[tuple[Span, str]]:
    stays = follower.stays
    for module in file.modules:
        if (body := follower.used.get(module.name)) is None:
            yield module.span, ""
            continue
        for piece in body.pieces:
            if piece not in stays and (not piece.inside or piece.inside in stays):
                yield piece.span, piece.filler
        named = [(span, module.name) for span in module.name_spans]
        named += [(i.module_span, i.module) for i in body.instances if i.piece in stays]
        yield from ((span, names[name]) for span, name in named if name in names)


def _cut(file: Source, cuts: Iterable[tuple[Span, str]]) -> str:
    parts, position = [""], file.span[0]
    for (start, end), filler in cuts:
        between = file.text[position:start]
        if not (filler == NOTHING == parts[-1] and (not between or between.isspace())):
            parts += [between, filler]
        position = end
    return "".join([*parts, file.text[position:]])
