"""Waiting for something to happen, with patience enough for a loaded machine."""

import time

import psutil


def until(condition, seconds=180, pause=0.02):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if value := condition():
                return value
        except psutil.NoSuchProcess:
            pass
        time.sleep(pause)
    raise TimeoutError(f"still not so after {seconds} s")


def gone(processes):
    return not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in processes)
