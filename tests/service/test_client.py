"""The client's patience, against a server of our own that gives scripted replies."""

import contextlib
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from fifofit import DesignError, ToolError
from fifofit_service.client import Client
from fifofit_service.client.pack import packed
from fifofit_service.schema import Job, Problem
from support.service import CASES

TIMES = {"created_at": 0, "started_at": None, "finished_at": None}
EMPTY = {"options": {}, "progress": None, "error": None, "summary": None, "artifacts": []}
COUNTS = {"revision": 0, "attempts": 0, "reused": False}
JOB = Job(id="a", state="queued", name="", kind="size", **TIMES, **EMPTY, **COUNTS)


def problem(status, code):
    words = {"type": "", "title": "", "detail": "", "cause": "", "fault": "design"}
    return status, Problem(status=status, code=code, **words).model_dump_json()


@contextlib.contextmanager
def scripted(*replies, **arguments):
    """Yield a client, and the requests that it has made. A reply of None drops the connection."""
    script, requests = list(replies), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
            if reply := script.pop(0) if len(script) > 1 else script[0]:
                self.send_response(reply[0])
                self.end_headers()
                self.wfile.write(reply[1].encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            with Client(f"127.0.0.1:{server.server_port}/", "token", **arguments) as client:
                yield client, requests
        finally:
            server.shutdown()


def test_an_upload_is_repeated_whole_under_one_key():
    script = [problem(429, "queue-full"), None, (502, "<html>"), (202, JOB.model_dump_json())]
    with scripted(*script) as (client, requests):
        assert client.submit(CASES / "residual") == JOB

    assert len(requests) == 4
    assert len({(headers["Idempotency-Key"], len(body)) for headers, body in requests}) == 1
    assert b"nodes.v" in requests[-1][1] and requests[-1][0]["Authorization"] == "Bearer token"


@pytest.mark.parametrize(
    ("reply", "error", "code"),
    [
        (problem(413, "upload-too-large"), DesignError, "upload-too-large"),
        ((200, "<html>"), ToolError, "bad-reply"),
        ((404, "<html>"), ToolError, "bad-reply"),
    ],
)
def test_what_cannot_pass_is_not_repeated(reply, error, code):
    with scripted(reply) as (client, requests), pytest.raises(error, match=code):
        client.cancel("a")
    assert len(requests) == 1


def test_patience_has_an_end():
    with scripted(None, retry_seconds=0.3) as (client, _), pytest.raises(ToolError) as raised:
        client.cancel("a")
    assert raised.value.code == "server-unreachable"


def test_samples_from_outside_the_folder_are_taken_along(tmp_path):
    (tmp_path / "frames.hex").write_text("cafe")
    options = {"samples": {"in": str(tmp_path / "frames.hex")}, "sources": ["./nodes.v"]}

    with packed(CASES / "residual", options) as (name, file, sent), zipfile.ZipFile(file) as upload:
        assert upload.read(sent["samples"]["in"]) == b"cafe"
    assert (name, sent["sources"]) == ("residual.zip", ["nodes.v"])
