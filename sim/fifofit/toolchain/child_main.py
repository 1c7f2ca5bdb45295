"""Runs one module of the library as a program: `python child_main.py MODULE ARGUMENTS...`.

`python -m` would first run `fifofit/__init__.py`, and so import the whole library. That takes
longer than most children work.
"""

import gc
import os
import runpy
import sys
import types
from pathlib import Path

if __name__ == "__main__":
    gc.set_threshold(200_000)  # imports make many objects and little garbage
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"  # looking for them reads every package's metadata
    package = sys.modules["fifofit"] = types.ModuleType("fifofit")
    package.__path__ = [str(Path(__file__).parents[1])]
    runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)
    gc.freeze()  # spares the last collection
