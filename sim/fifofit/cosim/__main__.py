"""`python -m fifofit.cosim` builds all that cosimulation would build on first use."""

from fifofit.toolchain.launch import Launcher
from fifofit.toolchain.verilator import RUNTIME_PARTS, Compiler

print(Compiler(Launcher()).runtime(RUNTIME_PARTS))
