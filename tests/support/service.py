"""The service as users run it: `fifofit serve` and `fifofit worker` in processes of their own."""

import contextlib
import functools
import io
import json
import os
import subprocess
import sys
import uuid
import zipfile
from pathlib import Path

import httpx
import psutil

from fifofit_service.client import Client
from support.waiting import gone, until

FIFOFIT = [sys.executable, "-m", "fifofit_service.cli"]
CASES = Path(__file__).parents[1] / "cases"


def own_environment(extra=None):
    """Return our variables, without those that could point the service at a real deployment."""
    kept = ("FIFOFIT_CACHE_DIR", "FIFOFIT_TOOLCHAIN_DIR")
    dropped = ("FIFOFIT_", "AWS_", "DBOS", "OTEL_", "FASTAPI_", "PG")
    inherited = {k: v for k, v in os.environ.items() if k in kept or not k.startswith(dropped)}
    return inherited | {name: str(value) for name, value in (extra or {}).items()}


class Worker:
    """A running `fifofit worker`, with its data in `folder`. Use it as a context manager."""

    command = ("worker", "--concurrency", "1")

    def __init__(self, folder, *flags, env=None, prefix=()):
        self.data = Path(folder) / "data"
        Path(folder).mkdir(parents=True, exist_ok=True)
        self.log_path = Path(folder) / f"{self.command[0]}-{uuid.uuid4().hex[:6]}.log"
        self.argv = [*prefix, *FIFOFIT, *self.command, "--data-dir", self.data, *flags]
        self.env = own_environment(env)

    def start(self):
        with self.log_path.open("a") as log:
            argv = [str(part) for part in self.argv]
            self.process = psutil.Popen(argv, env=self.env, stdout=subprocess.PIPE, stderr=log)
        return self

    def __enter__(self):
        return self.start()

    def __exit__(self, kind, *_):
        if self.process.poll() is None:
            self.kill()
        if kind:
            print(self.log_path.read_text()[-5000:])

    def kill(self):
        """Send SIGKILL to the main process alone, and see everything under it end."""
        family = self.process.children(recursive=True)
        self.process.kill()
        self.process.communicate()
        until(lambda: gone(family))

    def stop(self):
        """Stop it gracefully, and return its exit status."""
        self.process.terminate()
        self.process.communicate()
        return self.process.returncode

    def events(self, message=None):
        """Return the lines of its log, each of which must be JSON."""
        lines = map(json.loads, self.log_path.read_text().split("\n")[:-1])
        return [line for line in lines if message in (None, line["message"])]

    def running(self, module):
        """Return the processes under this one that run a module, such as `jobs.slot`.

        Of `jobs.attempt`, these are the attempts, and not the process that they are forks of.
        """
        found = []
        for child in self.process.children(recursive=True):
            with contextlib.suppress(psutil.Error):
                family = [child, child.parent()] if module == "jobs.attempt" else [child]
                if all(p and p.cmdline()[-1:] == [f"fifofit_service.{module}"] for p in family):
                    found.append(child)
        return found


class Service(Worker):
    """A running `fifofit serve` on a free loopback port, which a restart keeps."""

    command = ("serve", "--concurrency", "1", "--port", "0")

    def start(self):
        super().start()
        line = self.process.stdout.readline().decode()
        assert "serving at" in line, self.log_path.read_text()
        self.url = line.split()[-1]
        self.argv += ["--port", self.url.rpartition(":")[2]]
        return self

    def __exit__(self, *details):
        super().__exit__(*details)
        for name in ("http", "client"):
            if name in vars(self):
                vars(self).pop(name).close()

    @functools.cached_property
    def http(self):
        return httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    @functools.cached_property
    def client(self):
        return Client(self.url)


def zipped(files):
    """Return a zip of a folder, or of a dictionary from names to content."""
    if isinstance(files, Path):
        files = {path.name: path.read_bytes() for path in sorted(files.iterdir())}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def case(name):
    """Return a known design's folder, the options that its answer is for, and that answer."""
    expected = json.loads((CASES / name / "expected.json").read_text())
    words = expected["flags"].split()
    flags = dict(zip(words[::2], words[1::2], strict=True))
    port, count = flags["--words"].split("=")
    options = {"top": flags["--top"], "words": {port: int(count)}, "fifo": flags["--fifo"]}
    return CASES / name, options | {"min_depth": int(flags["--min-depth"])}, expected
