"""A real full disk: the service runs with small file systems that only it sees."""

import contextlib
import os
from pathlib import Path

import pytest

from fifofit import ToolError
from support.programs import conda_program
from support.service import Service, case

DESIGN, OPTIONS, EXPECTED = case("burst_chain")
DISK_BYTES = 40 << 20


@contextlib.contextmanager
def filled(disk, leaving_bytes):
    ballast = disk / "ballast"
    with pytest.raises(OSError, match="No space"):
        ballast.write_bytes(bytes(DISK_BYTES + 1))
    os.truncate(ballast, ballast.stat().st_size - leaving_bytes)
    yield
    ballast.unlink()


def test_a_full_disk_gives_a_clear_error_and_spoils_nothing(tmp_path, database):
    prefix = [conda_program("bubblewrap", "bwrap"), "--dev-bind", "/", "/", "--die-with-parent"]
    for name in ("data", "cache"):
        prefix += ["--size", DISK_BYTES, "--tmpfs", tmp_path / name]
    env = {"FIFOFIT_CACHE_DIR": tmp_path / "cache", "FIFOFIT_SANDBOX": "landlock"}
    with Service(tmp_path, *database, prefix=prefix, env=env) as service:
        inside = Path(f"/proc/{service.process.children()[0].pid}/root{tmp_path}")

        with filled(inside / "data", 0):
            refused = service.http.post("/v1/jobs", files={"design": ("a.v", b"module")})
        assert (refused.status_code, refused.json()["code"]) == (507, "disk-full")

        # There is room for the upload, but not for the job's files; then for part of a slice.
        room_bytes = 32_768 if database else 200_000  # SQLite lies on that disk too
        for disk, leaving_bytes in (("data", room_bytes), ("cache", 4096)):
            with filled(inside / disk, leaving_bytes), pytest.raises(ToolError, match="disk-full"):
                service.client.size(DESIGN, **OPTIONS)
        assert not list((inside / "cache").rglob(".new-*"))

        report = service.client.size(DESIGN, **OPTIONS)
        assert {f"{e.source}>{e.target}": e.depth for e in report.edges} == EXPECTED["depths"]
        assert [job.state for job in service.client.jobs()] == ["succeeded", "failed", "failed"]

        with filled(inside / "data", 0):
            unready = service.http.get("/readyz")
            assert (unready.status_code, unready.json()["code"]) == (503, "disk-full")
            for job in reversed(list(service.client.jobs())):
                assert service.http.delete(f"/v1/jobs/{job.id}").status_code == 204
            assert not list(service.client.jobs())
            assert not list((inside / "data/store/jobs").iterdir())
        assert service.http.get("/readyz").status_code == 200
