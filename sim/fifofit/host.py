"""What a program needs to run fifofit for other people, as the service does.

    with Host(sandbox=Sandbox(mechanism, scratch), cache=Cache(partition=user)).active():
        report = fifofit.size(scratch / "design")

Beside that: unpacking an upload safely, telling whether a result can be used again, and running
a worker process that cannot outlive its parent.
"""

from fifofit.errors import disk_full
from fifofit.readers import archive
from fifofit.readers.depths import Depths, read_depths
from fifofit.readers.fingerprint import code_digest, fingerprint
from fifofit.toolchain.cache import Cache, Remote
from fifofit.toolchain.cores import cores
from fifofit.toolchain.launch import Command, Host, Launcher, python_module
from fifofit.toolchain.limits import Limits, limit_error
from fifofit.toolchain.sandbox import Sandbox, choose_mechanism

__all__ = [
    "Cache",
    "Command",
    "Depths",
    "Host",
    "Launcher",
    "Limits",
    "Remote",
    "Sandbox",
    "archive",
    "choose_mechanism",
    "code_digest",
    "cores",
    "disk_full",
    "fingerprint",
    "limit_error",
    "python_module",
    "read_depths",
]
