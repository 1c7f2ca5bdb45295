"""The image's health check: a server must answer on /healthz, and a worker's heart must beat.

Any other command is healthy for as long as it runs.
"""

import argparse
import os
import sys
import time
import urllib.request
from pathlib import Path

ENTRYPOINT = "/opt/fifofit/entrypoint.sh"
SILENCE_SECONDS = 60


def main() -> None:
    argv = os.fsdecode(Path("/proc/1/cmdline").read_bytes()).split("\0")
    command = argv[argv.index(ENTRYPOINT) + 1] if ENTRYPOINT in argv else None
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--port", default=os.environ.get("FIFOFIT_PORT") or "8000")
    parser.add_argument("--data-dir", type=Path, default=os.environ["FIFOFIT_DATA_DIR"])
    flags, _ = parser.parse_known_args(argv)
    if command == "serve":
        without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        without_proxy.open(f"http://127.0.0.1:{flags.port}/healthz", timeout=8).close()
    elif command == "worker":
        silence = time.time() - (flags.data_dir / "heartbeat").stat().st_mtime
        if silence > SILENCE_SECONDS:
            sys.exit(f"The worker has been silent for {silence:.0f} s.")


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(str(error))
