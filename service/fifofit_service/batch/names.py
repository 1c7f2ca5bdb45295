"""A distinct file name for each design of a batch."""

import itertools
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

_LONGEST_NAME_BYTES = 200  # leaves room for a number and suffixes within the usual 255


def name_designs(paths: Iterable[Path]) -> dict[str, Path]:
    """Return the designs by name, each design once.

    A name is the path's stem. Equal stems take the folders above them until they differ, as in
    `run1-output` and `run2-output`, so a name does not depend on the order of the paths.
    """
    designs: dict[Path, Path] = {}
    for path in paths:
        designs.setdefault(Path(os.path.abspath(path)), path)  # noqa: PTH100  links keep their names
    parts = {path: (*path.parent.parts[1:], _stem(path)) for path in designs}
    taken = dict.fromkeys(designs, 1)

    def name(path: Path) -> str:
        joined = os.fsencode("-".join(parts[path][-taken[path] :]))
        return os.fsdecode(joined[-_LONGEST_NAME_BYTES:])

    # Names are compared without case, as the folder may be copied to where case does not count.
    while True:
        owners = Counter(text for text, _ in {(name(p).casefold(), parts[p]) for p in designs})
        clashing = [p for p in designs if owners[name(p).casefold()] > 1]
        if not (growing := [p for p in clashing if taken[p] < len(parts[p])]):
            break
        for path in growing:
            taken[path] += 1

    # What still clashes, such as a.zip beside a.tar, is numbered.
    names: dict[Path, str] = {}
    plain, used = {name(path).casefold() for path in designs}, set[str]()
    for path in sorted(designs):
        numbered = (f"{name(path)}-{n}" for n in itertools.count(2))
        choices = itertools.chain([name(path)], (n for n in numbered if n.casefold() not in plain))
        names[path] = next(choice for choice in choices if choice.casefold() not in used)
        used.add(names[path].casefold())
    return {names[path]: typed for path, typed in designs.items()}


def _stem(path: Path) -> str:
    return (path.name if os.path.isdir(path) else path.stem.removesuffix(".tar")) or "design"  # noqa: PTH112
