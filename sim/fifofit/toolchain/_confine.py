"""Gives up every right that a tool does not need, then becomes that tool.

Run as a script, with the standard library alone, once for every contained command:
`_confine.py RULESET_FD FILTER_HEX RLIMIT=VALUE,... PROGRAM ARGUMENT...`.
"""

import ctypes
import os
import resource
import struct
import sys

_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 22, 2
_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x20080522
_LANDLOCK_RESTRICT_SELF = 446  # on every architecture
_SIGPIPE, _SIGXFSZ = 13, 25
_libc = ctypes.CDLL(None, use_errno=True)


def _call(name: str, *arguments: int | bytes) -> None:
    words = [ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    if getattr(_libc, name)(*words) != 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def _confine(ruleset: int, program: bytes, limits: str) -> None:
    for limit in limits.split(","):
        kind, most = map(int, limit.split("="))
        hard = resource.getrlimit(kind)[1]
        most = most if hard == resource.RLIM_INFINITY else min(most, hard)
        resource.setrlimit(kind, (most, most))
    os.nice(10)
    for number in (_SIGPIPE, _SIGXFSZ):  # Python ignores these, and exec would pass that on
        _libc.signal(number, None)
    _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))
    if ruleset >= 0:
        _call("syscall", _LANDLOCK_RESTRICT_SELF, ruleset, 0)
        os.close(ruleset)
    code = ctypes.create_string_buffer(program)
    described = struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    _call("prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, described, 0, 0)


if __name__ == "__main__":
    try:
        _confine(int(sys.argv[1]), bytes.fromhex(sys.argv[2]), sys.argv[3])
        os.execvp(sys.argv[4], sys.argv[4:])
    except OSError as error:
        print(f"cannot start {sys.argv[4]} in the sandbox: {error}", file=sys.stderr)
        sys.exit(126)
