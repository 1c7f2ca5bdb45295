"""Runs one module of the library as a program: `python child_main.py MODULE ARGUMENTS...`.

`python -m` would first run `fifofit/__init__.py`, and so import the whole library. That takes
longer than most children work.
"""

import runpy
import sys
import types
from pathlib import Path

if __name__ == "__main__":
    package = sys.modules["fifofit"] = types.ModuleType("fifofit")
    package.__path__ = [str(Path(__file__).parents[1])]
    runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
