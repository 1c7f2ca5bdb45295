"""FuseSoC's and Bender's manifests, and a design that is one flat module."""

import pytest

import fifofit
from support.reading import STAGE, TWO_STAGE_EDGES, TWO_STAGES, edges, read, refusal, write

WORDS = {"in": 4}
# The stage needs its package's header and a macro. The bench's version of it must be left out.
FILES = {
    "rtl/top.v": TWO_STAGES,
    "tb/stage.v": STAGE.replace("<= 0", "<= 1"),
    "ip/stage.v": '`include "a/b/width.vh"\n' + STAGE.replace("W = 8", "W = `WIDTH"),
    "ip/inc/a/b/width.vh": "`define WIDTH (`HALF * 2)",
}
FUSESOC = {
    "top.core": """CAPI=2:
name: acme:x:top:1.0
filesets:
  rtl:
    files: [rtl/top.v, "tool_icarus ? (tb/stage.v)", {pins.xdc: {file_type: xdc}}]
    file_type: verilogSource
    depend: [">=acme:x:stage:1.1", "acme:x:absent"]
scripts: {mark: {cmd: [touch, ran]}}
parameters: {HALF: {datatype: int, paramtype: vlogdefine, default: 1}}
targets:
  default: {filesets: [rtl], parameters: [HALF=4], hooks: {pre_build: [mark]}}
""",
    "ip/stage.core": """CAPI=2:
name: acme:x:stage:1.2
filesets:
  rtl:
    files: [stage.v, {inc/a/b/width.vh: {is_include_file: true, include_path: inc}}]
    file_type: systemVerilogSource
targets: {default: {filesets: [rtl]}}
""",
}
BENDER = {
    "Bender.yml": """package: {name: top}
dependencies: {stage: {path: ip}, absent: {git: "https://example.com/a.git", version: 1.0.0}}
sources:
  - {target: "any(test, all(synthesis, not(rtl)))", files: [tb/stage.v]}
  - {target: "not(all(xilinx, test))", defines: {HALF: 4}, files: [rtl/top.v]}
""",
    "ip/Bender.yml": "package: {name: stage}\nexport_include_dirs: [inc]\nsources: [stage.v]",
}


@pytest.mark.parametrize("manifests", [FUSESOC, BENDER], ids=["FuseSoC", "Bender"])
def test_manifest_gives_files_headers_macros_and_dependencies(manifests, tmp_path):
    write(tmp_path, FILES | manifests)

    assert edges(read(tmp_path / next(iter(manifests)), words=WORDS)) == TWO_STAGE_EDGES
    assert not list(tmp_path.rglob("ran"))


@pytest.mark.parametrize("name", ["top.core", "Bender.yml"])
def test_broken_manifest_is_named(name, tmp_path):
    error = refusal(write(tmp_path, {name: "CAPI=2:\nsources: ["}) / name, words=WORDS)

    assert (error.code, error.place) == ("bad-file-list", name)


def test_flat_module_is_checked_as_one_node(tmp_path):
    text = STAGE.replace("parameter", "localparam")

    report = fifofit.check(write(tmp_path, {"flat.sv": text}), words={"s": 4})

    assert (report.interval_cycles, [node.name for node in report.nodes]) == (8, ["stage"])
    assert "one flat module" in report.warnings[0]
