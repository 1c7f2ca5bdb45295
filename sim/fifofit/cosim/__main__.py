"""`python -m fifofit.cosim` builds all that cosimulation would build on first use."""

from fifofit.cosim.compiler import RUNTIME_PARTS, Compiler
from fifofit.toolchain.launch import Launcher

print(Compiler(Launcher()).runtime(RUNTIME_PARTS))
