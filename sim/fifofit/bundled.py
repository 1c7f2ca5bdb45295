"""Where the RTL that ships with fifofit lies."""

from pathlib import Path


def rtl_folder() -> Path:
    """Return the folder with `lib/` and `examples/`: in the package, or at a checkout's root."""
    package = Path(__file__).parent
    installed = package / "rtl"
    return installed if installed.is_dir() else package.parents[1] / "rtl"
