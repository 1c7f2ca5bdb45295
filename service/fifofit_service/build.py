"""Tells one state of the code from another, which the version does not between releases."""

from pathlib import Path

from fifofit.host import code_digest


def build() -> str:
    """Return a digest of the library and the service. A result holds only under the same."""
    return code_digest(Path(__file__).parent)
