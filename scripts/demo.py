"""Starts the service, sizes a bundled example through it, and stops it.

Usage: demo.py DATA_DIR
"""

import contextlib
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import httpx

from fifofit.examples import EXAMPLES, write_example

EXAMPLE = "cnn"
FIFOFIT = [sys.executable, "-m", "fifofit_service.cli"]
START_SECONDS = 120


@contextlib.contextmanager
def service(data_dir: Path) -> Iterator[str]:
    """Run the service on a free port, and yield its URL once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    data_dir.mkdir(parents=True, exist_ok=True)
    log = data_dir / "demo.log"
    argv = [*FIFOFIT, "serve", "--host=127.0.0.1", f"--port={port}", f"--data-dir={data_dir}"]
    with log.open("wb") as out, subprocess.Popen(argv, stdout=out, stderr=out) as server:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not answers(url):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"The service did not start:\n{log.read_text(errors='replace')}")
                time.sleep(0.2)
            yield url
        finally:
            server.terminate()


def answers(url: str) -> bool:
    try:
        return httpx.get(f"{url}/healthz", trust_env=False).is_success
    except httpx.TransportError:
        return False


def main(data_dir: Path) -> int:
    with tempfile.TemporaryDirectory() as scratch, service(data_dir) as url:
        print(f"The service is up at {url}.", flush=True)
        print(f"Submitting the example {EXAMPLE}. {EXAMPLES[EXAMPLE]}\n", flush=True)
        design = write_example(EXAMPLE, Path(scratch) / EXAMPLE)
        status = subprocess.call([*FIFOFIT, "submit", design, "--url", url])
    if status == 0:
        print("\nSee this job's curves:  make serve, then open http://127.0.0.1:8000")
        print("Size your own design:   .venv/bin/fifofit size PATH")
    return status


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        sys.exit(main(Path(sys.argv[1])))
    sys.exit(130)
