"""A module round a known FIFO is that FIFO only if it leaves its handshakes and reset alone."""

from pathlib import Path

import pytest

from support.reading import STAGE, edges, read, stage, top, wires, write

FIFO = Path(__file__).parents[2] / "rtl/lib/stream_fifo.sv"
WRAPPER = """module wrapper (input clk, rst_n, other,
  input [7:0] s_tdata, input s_tvalid, output s_tready,
  output [7:0] m_tdata, output m_tvalid, input m_tready);
  wire ready;
  assign s_tready = {s_tready};
  stream_fifo #(8, 5) fifo (clk, {reset}, s_tdata, {valid}, ready, m_tdata, m_tvalid, {pop});
endmodule
"""
PLAIN = {"s_tready": "ready", "reset": "!rst_n", "valid": "s_tvalid", "pop": "m_tready"}


def edges_with(folder, **change):
    middle = stage("w", "x", "y", "wrapper").replace("(clk)", "(clk), .other(in_tdata[0])")
    text = top(wires("x", "y"), stage("a", "in", "x"), middle, stage("b", "y", "out"))
    files = {"top.v": STAGE + WRAPPER.format(**PLAIN | change) + text, "fifo.sv": FIFO.read_text()}
    return edges(read(write(folder, files), words={"in": 4}))


def test_a_wrapper_of_wires_is_its_fifo(tmp_path):
    assert edges_with(tmp_path)["a.m>b.s"] == (8, 5)


@pytest.mark.parametrize(
    "change",
    [
        {"s_tready": "1"},
        {"s_tready": "!ready"},
        {"valid": "&{s_tvalid, other}"},
        {"pop": "other"},
        {"pop": "1'b1"},
        {"reset": "other"},
    ],
    ids=str,
)
def test_any_other_is_a_node(tmp_path, change):
    assert {"a.m>w.s", "w.m>b.s"} <= edges_with(tmp_path, **change).keys()
