"""`compile`, with a stand-in for the HLS compilers that copies Verilog out of the fixtures."""

import os

import pytest
from click.testing import CliRunner

import fifofit
from fifofit import DesignError
from fifofit.readers.hls_compile import compiled
from fifofit.toolchain.cache import Cache
from fifofit.toolchain.launch import Host, Launcher
from fifofit_service.cli import main
from support import hls_folder as hls
from support.reading import write

STAND_IN = """#!/bin/sh
here=$(dirname "$0")
echo "$(basename "$0") $*" >> "$here/calls"
if grep -q oops ../src/net.cpp; then
  echo "INFO: [HLS 200-10] Analyzing design file"
  echo "ERROR: [HLS 207-3776] use of undeclared identifier 'oops' (net.cpp:1:1)"
  exit 1
fi
solution=${7:-prj}/hls/syn
mkdir -p "$solution" && cp -r "$here/verilog" "$solution"
"""
CONFIG = "part=xc7\r\n[hls]\r\nsyn.file=../src/net.cpp\r\nsyn.cflags=-I../inc\r\nsyn.top=net\r\n"
SCRIPT = 'open_project prj\nadd_files ../src/net.cpp -cflags "-O2 -I../inc"\ncsynth_design\n'
KERNEL = {"src/net.cpp": "#include <net.h>", "inc/net.h": '#include "n.h"', "inc/n.h": "// 8"}


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """Put the stand-ins on PATH, and return what tells their calls."""
    tools = write(tmp_path / "tools", {"v++": STAND_IN, "vitis_hls": STAND_IN, "calls": ""})
    write(tools / "verilog", hls.chain())
    for name in ("v++", "vitis_hls"):
        (tools / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tools}{os.pathsep}{os.environ['PATH']}")
    write(tmp_path, KERNEL)
    return lambda: (tools / "calls").read_text().splitlines()


def build(path):
    host = Host(cache=Cache(folder=path.parent / "cache"))
    with compiled(path, Launcher(host=host)) as (_, files):
        return [each.name for each in files]


def test_the_command_compiles_and_sizes_with_the_folder_s_options(tmp_path, calls):
    folder = write(tmp_path / "hls", {"a.cfg": CONFIG, "fifofit.toml": "pin = {layer2_out = 77}"})

    result = CliRunner().invoke(main, ["size", str(folder), "--compile", "--json"])

    report = fifofit.Report.model_validate_json(result.stdout)
    assert report.verdict == "proven" and 77 in [edge.depth for edge in report.edges]
    assert calls()[0].startswith("v++ -c --mode hls --config ./a.cfg --work_dir /")


@pytest.mark.parametrize("recipe", [{"a.cfg": CONFIG}, {"run.tcl": SCRIPT}], ids=["cfg", "tcl"])
def test_only_a_change_of_content_compiles_again(tmp_path, calls, recipe):
    folder = write(tmp_path / "hls", recipe)
    assert "net.v" in build(folder)
    write(tmp_path, KERNEL | {"src/unused.cpp": ""})
    assert "net.v" in build(folder) and len(calls()) == 1

    write(tmp_path, {"inc/n.h": "// 9"})

    assert "net.v" in build(folder) and len(calls()) == 2


def test_a_script_that_works_its_paths_out_is_never_cached(tmp_path, calls):
    folder = write(tmp_path / "hls", {"run.tcl": "add_files $root/net.cpp\ncsynth_design"})

    assert build(folder) == build(folder) and calls() == ["vitis_hls -f ./run.tcl"] * 2


def test_a_failed_compile_shows_the_compiler_s_error(tmp_path, calls):
    write(tmp_path, {"src/net.cpp": "oops", "hls/a.cfg": CONFIG})

    with pytest.raises(DesignError, match=r"status 1:\nERROR: .* identifier 'oops'"):
        build(tmp_path / "hls")


@pytest.mark.parametrize(
    ("files", "mention"),
    [
        ({"a.cfg": CONFIG, "run.tcl": SCRIPT}, "a.cfg, run.tcl"),
        ({"link.cfg": "sc=a.b:c.d"}, "syn.top"),
        ({"a.cfg": CONFIG}, "not on PATH"),
    ],
)
def test_what_cannot_be_compiled(tmp_path, monkeypatch, files, mention):
    monkeypatch.setenv("PATH", str(tmp_path))

    with pytest.raises(DesignError, match=mention):
        build(write(tmp_path / "hls", files))


def test_no_upload_or_design_file_can_ask_for_it(tmp_path, calls):
    folder = write(tmp_path / "hls", {"a.cfg": CONFIG, "fifofit.toml": "compile = true"})

    with pytest.raises(DesignError, match="no such option"):
        fifofit.size(folder)
    with Host(sandbox=object()).active(), pytest.raises(DesignError, match="never compiled"):
        fifofit.size(folder, compile=True)
    assert calls() == []
