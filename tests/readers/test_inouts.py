"""Pins that go both ways, as a board's top has for I2C or memory."""

import re
import subprocess
import sys

import pytest

import fifofit
from support.reading import PORTS, stage, top, write

STREAMS = """input clk, rst_n, input [7:0] s_tdata, input s_tvalid, output s_tready,
  output [7:0] m_tdata, output m_tvalid, input m_tready"""
BODY = """reg turn;
  always @(posedge clk) turn <= rst_n && !turn;
  assign scl = turn ? 1'b0 : 1'bz, m_tdata = s_tdata ^ scl;
  assign m_tvalid = s_tvalid && (OPEN), s_tready = m_tready && (OPEN);"""
NAMES = "clk, rst_n, s_tdata, s_tvalid, s_tready, m_tdata, m_tvalid, m_tready"
OLD_STYLE = re.sub(r",\s+(?=input|output)", "; ", STREAMS)
HEADERS = {
    "in the header": f"module pads ({STREAMS}, inout scl, sda);",
    "in the body": f"module pads ({NAMES}, scl, sda); {OLD_STYLE}; inout scl, sda;",
}
HEADERS["with a net"] = HEADERS["in the body"] + " wire scl, sda;"


def design(folder, header, is_open):
    node = stage("a", "in", "out", "pads").replace(".clk(clk)", ".clk(clk), .scl(scl), .sda(sda)")
    pads = f"{header} {BODY.replace('OPEN', is_open)} endmodule\n"
    return write(folder, {"top.v": pads + top(node, ports=f"{PORTS}, inout scl, sda")})


@pytest.mark.parametrize("form", HEADERS)
def test_an_inout_that_reaches_no_handshake_leaves_a_proof(form, tmp_path):
    report = fifofit.check(design(tmp_path, HEADERS[form], "turn"), words={"in": 5})

    assert (report.verdict, report.interval_cycles) == ("proven", 10)


@pytest.mark.parametrize("form", HEADERS)
def test_timing_that_reads_an_inout_is_not_sliced(form, tmp_path, monkeypatch):
    def refuse(plan, *_):
        raise LookupError(plan.slice.unreadable)

    monkeypatch.setattr("fifofit.engine.simulator.build_unsliced", refuse)  # which takes long

    with pytest.raises(LookupError, match="its timing depends on an inout pin"):
        fifofit.check(design(tmp_path, HEADERS[form], "turn && !sda"), words={"in": 5})


def test_the_command_says_so_and_prints_nothing_else(tmp_path):
    folder = design(tmp_path, HEADERS["in the header"], "turn && !sda")
    command = [sys.executable, "-m", "fifofit_service.cli", "check", folder, "--words", "in=5"]

    said = subprocess.run(command, capture_output=True, text=True, check=True)

    assert "simulated" in said.stdout and "inout pin" in " ".join(said.stdout.split())
    assert "nanobind" not in said.stderr
