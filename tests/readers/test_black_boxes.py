"""A module that no source defines is passed over if, and only if, timing cannot depend on it."""

import pytest

import fifofit
from support.reading import STAGE, TWO_STAGES, stage, top, wires, write

DATA = "m_tdata <= s_tdata;"
READY = "assign s_tready = !m_tvalid;"


def staged(lines, data="q", ready="!m_tvalid", clock="clk"):
    text = STAGE.replace(DATA, f"m_tdata <= {data};").replace("posedge clk", f"posedge {clock}")
    return {
        "top.v": TWO_STAGES,
        "stage.sv": text.replace(READY, f"{lines}\nassign s_tready = {ready};"),
    }


def at_top(lines, valid):
    first = stage("a", "in", "x").replace(".s_tvalid(in_tvalid)", f".s_tvalid({valid})")
    return {"top.v": top(wires("x"), lines, first, stage("b", "x", "out")), "stage.v": STAGE}


CORE = 'wire [7:0] q; core #(.MODE("x")) u (.clk, .a(s_tdata), .en(1\'b1), .spare(), .q(q));'
CHAIN = """wire [7:0] t[3]; assign t[2] = s_tdata; wire [7:0] q = t[0];
  for (genvar i = 0; i < 2; i++) core u (clk, t[i+1], t[i]);"""
HALVES = "logic [7:0] q; always @(posedge clk) q[3:0] <= 0; core u (.a(s_tdata), .q(q[7:4]));"
HARMLESS = {
    "on the data": staged(CORE),
    "in a loop, by position": staged(CHAIN),
    "with a valid that nothing reads": staged(
        "wire [7:0] q; core u (.a_tvalid(s_tvalid), .q_tvalid(v), .q_tready(1'b1), .q_tdata(q));"
    ),
    "watching a stream": at_top("core u (.tvalid(x_tvalid), .tready(x_tready));", "in_tvalid"),
}
HARMFUL = {
    "through logic": staged(CORE, ready="!m_tvalid && q[0] == q[1]"),
    "through a loop": staged(CHAIN, ready="!m_tvalid && !q[3]"),
    "beside a process": staged(HALVES, ready="!m_tvalid && !q[7]"),
    "through the next node": staged(CORE, ready="!m_tvalid && s_tdata != 1"),
    "as a clock": staged("wire slow; core u (.i(clk), .o(slow));", "0", clock="slow"),
    "in the top": at_top("wire stop; core u (.clk(clk), .o(stop));", "in_tvalid && !stop"),
    "with pins that cannot be told": staged("wire [7:0] q; core u (.*);"),
    "with no pins": staged("core u ();", "0"),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_missing_module_that_reaches_no_handshake_is_a_black_box(name, tmp_path):
    report = fifofit.check(write(tmp_path, HARMLESS[name]), words={"in": 4})

    assert (report.verdict, report.interval_cycles) == ("proven", 8)
    assert [w for w in report.warnings if w.startswith("No source defines core.")]
    assert not [w for w in report.warnings if "unsliced" in w]


@pytest.mark.parametrize("name", HARMFUL)
def test_missing_module_that_can_reach_a_handshake_is_refused_by_name(name, tmp_path):
    with pytest.raises(fifofit.DesignError, match=r"these modules: core \(in") as caught:
        fifofit.check(write(tmp_path, HARMFUL[name]), words={"in": 4})

    assert caught.value.code == "missing-module"
    assert "cannot slice" not in caught.value.cause
