"""Tells from the names of its files that a design is no stitched RTL."""

from collections.abc import Sequence
from pathlib import Path

NODE_LIST = "fifofit-nodes.json"


def find_checkpoint(root: Path, sources: Sequence[str]) -> Path | None:
    """Return the model that `sources` names, or that is all that the folder holds."""
    names = sources or [p.name for p in root.iterdir() if p.suffix != ".toml"]
    alone = len(names) == 1 and names[0].lower().endswith(".onnx")
    return root / names[0] if alone else None
