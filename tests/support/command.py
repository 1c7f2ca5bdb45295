"""The command as users run it, in a process of its own."""

import json
import shlex
import subprocess

from support.service import CASES, FIFOFIT, own_environment


def start(*arguments, cwd=None):
    return subprocess.Popen(
        [*FIFOFIT, *map(str, arguments)],
        cwd=cwd,
        env={name: value for name, value in own_environment().items() if "COLOR" not in name},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def run(*arguments, status=0, cwd=None):
    """Return standard output and error of a run that must exit with `status`."""
    with start(*arguments, cwd=cwd) as process:
        out, err = process.communicate()
    assert process.returncode == status, out + err
    assert "Traceback" not in err
    return out, err


def case_flags(name):
    """Return the flags that a known design's answer is for."""
    return shlex.split(json.loads((CASES / name / "expected.json").read_text())["flags"])
