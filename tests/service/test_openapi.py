"""schemathesis against a real server, with a job in each state that it can reach."""

import json
import re
import subprocess
import sys
import uuid

from support.service import Service, case, own_environment, zipped

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,"
CHECKS += "response_headers_conformance,response_schema_conformance"
CONFIG = """
[dictionaries.ids]
values = {ids}
[dictionaries.names]
values = ["report.json", "curves.json", "csv", "hls-tcl", "finn-folding"]
[parameters]
"path.id" = {{ dictionary = "ids", probability = 0.8 }}
"path.name" = {{ dictionary = "names", probability = 0.5 }}
"path.format" = {{ dictionary = "names", probability = 0.5 }}
"""


def test_no_server_error_and_no_reply_outside_the_schema(tmp_path):
    (tmp_path / "tokens").write_text(token := uuid.uuid4().hex)
    with Service(tmp_path, "--tokens-file", tmp_path / "tokens") as service:
        http = service.http
        http.headers["Authorization"] = f"Bearer {token}"
        folder, options, _ = case("burst_chain")
        ids = []
        for design in (zipped(folder), zipped({"top.v": "module"})):
            form = {"files": {"design": design}, "data": {"options": json.dumps(options)}}
            ids.append(http.post("/v1/jobs", **form).json()["id"])
        states = [http.get(f"/v1/jobs/{id}?wait=300").json()["state"] for id in ids]
        assert states == ["succeeded", "failed"]
        (tmp_path / "schemathesis.toml").write_text(CONFIG.format(ids=json.dumps(ids)))

        for selection in ("--exclude-method", "--include-method"):  # deleting comes last
            argv = [sys.executable, "-m", "schemathesis.cli", "run", f"{service.url}/openapi.json"]
            argv += ["-H", f"Authorization: Bearer {token}", "--checks", CHECKS, "--seed", "1"]
            argv += [selection, "DELETE", "-n", "8", "--phases", "examples,coverage,fuzzing"]
            argv += ["--suppress-health-check", "all", "--request-timeout", "120"]
            ran = subprocess.run(
                argv, cwd=tmp_path, env=own_environment(), capture_output=True, text=True
            )
            assert ran.returncode == 0, ran.stdout + ran.stderr

        metrics = http.get("/metrics").text
        for route in ("get_job", "get_result", "get_artifact", "get_design", "cancel_job"):
            assert f'route="{route}",status="200"' in metrics, "the jobs were not reached"


def test_every_operation_is_described(tmp_path):
    with Service(tmp_path, "--concurrency", 0) as service:
        document = service.http.get("/openapi.json").json()

    schemas = document["components"]["schemas"]
    referred = set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(document)))
    assert {"Options", "Problem", "Report", "Job"} <= referred <= schemas.keys()
    assert "HTTPValidationError" not in referred  # FastAPI's own form, which we never send
    assert all(each["description"] for path in document["paths"].values() for each in path.values())
