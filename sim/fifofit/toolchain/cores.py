"""How many threads can run at once."""

import contextlib
import functools
import math
import os
from collections.abc import Iterator
from pathlib import Path


def cores() -> int:
    """Return the cores that this process may use, or its container's CPU quota if that is less."""
    return min(len(os.sched_getaffinity(0)), quota_cores() or 1 << 30)


@functools.cache
def quota_cores(root: Path = Path("/")) -> int | None:
    """Return the tightest CPU quota of our control group and those above it, rounded up."""
    quotas = []
    for group in _cpu_groups(root):
        # Version 2 has both numbers in one file. No quota is "max" there, and -1 in version 1.
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with contextlib.suppress(OSError, ValueError):
                quota, period = map(int, " ".join((group / n).read_text() for n in names).split())
                if quota > 0:
                    quotas.append(math.ceil(quota / period))
    return min(quotas, default=None)


def _cpu_groups(root: Path) -> Iterator[Path]:
    """Yield the folders that may hold a quota. In a container, our own group is mounted on top."""
    try:
        memberships = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for line in memberships:
        _, controllers, name = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            mount, group = root / "sys/fs/cgroup" / ("cpu" if controllers else ""), Path(name[1:])
            yield from (mount / each for each in (group, *group.parents))
