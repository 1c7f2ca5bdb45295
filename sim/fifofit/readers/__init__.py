"""Files in, Design out."""

from fifofit.readers.opening import OpenDesign, open_design

__all__ = ["OpenDesign", "open_design"]
