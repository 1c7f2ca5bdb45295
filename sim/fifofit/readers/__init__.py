"""Files in, Design out."""

from typing import TYPE_CHECKING

from fifofit.importing import OnFirstUse

__all__ = ["OpenDesign", "open_design"]

if TYPE_CHECKING:
    from fifofit.readers.opening import OpenDesign, open_design
else:

    def __getattr__(name: str) -> object:
        """The parser's process imports this package too, and needs neither of these."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(OnFirstUse("fifofit.readers.opening"), name)
