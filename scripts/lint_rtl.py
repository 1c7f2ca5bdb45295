"""Runs Verilator's lint, with every warning on, over each module under rtl/."""

import os
import subprocess
import sys
from pathlib import Path

from fifofit.progress import Monitor
from fifofit.toolchain.tools import find_toolchain

RTL = Path(__file__).resolve().parents[1] / "rtl"


def main() -> int:
    tools = find_toolchain(Monitor())
    files = sorted(RTL.rglob("*.sv"))
    lint = [tools.binary, "--lint-only", "--quiet", "-Wall", "-y", RTL / "lib"]
    commands = ([*lint, "-y", file.parent, file] for file in files)
    failed = sum(bool(subprocess.call(each, env=os.environ | tools.env)) for each in commands)
    print(f"Verilator's lint: {len(files) - failed} of {len(files)} files are clean")
    return 1 if failed or not files else 0


if __name__ == "__main__":
    sys.exit(main())
