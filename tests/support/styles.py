"""One small design in each style of connecting nodes, with an input `in` and an output `out`."""

from fifofit.bundled import rtl_folder
from support.reading import PORTS, STAGE, stage, stream, top, wires

STREAM_FIFO = (rtl_folder() / "lib/stream_fifo.sv").read_text()

POSITIONAL = STAGE + top(
    wires("x"),
    "stage a (clk, rst_n, in_tdata, in_tvalid, in_tready, x_tdata, x_tvalid, x_tready);",
    "stage #(8) b (clk, rst_n, x_tdata, x_tvalid /* , */, x_tready, // from a",
    "              out_tdata, out_tvalid, out_tready);",
)

WILDCARD = STAGE + top(
    wires("s"),
    f"stage a (.clk, .rst_n, {stream('s', 'in')}, {stream('m', 's')});",
    f"stage b (.s_tdata, {stream('m', 'out')}, .*);",
)

LOOP = (
    STAGE
    + STREAM_FIFO
    + f"""
module top #(N = 3, DEPTH = 4) ({PORTS});
  wire [7:0] data[N+1];
  wire [N:0] valid, ready;
  assign data[0] = in_tdata, valid[0] = in_tvalid, in_tready = ready[0];
  assign out_tdata = data[N], out_tvalid = valid[N], ready[N] = out_tready;
  for (genvar i = 0; i < N; i++) begin : g
    {wires("x")}
    stage u (.clk, .rst_n, .s_tdata(data[i]), .s_tvalid(valid[i]), .s_tready(ready[i]),
      {stream("m", "x")});
    stream_fifo #(8, DEPTH) q (.clk, .rst(!rst_n), {stream("s_axis", "x")},
      .m_axis_tdata(data[i+1]), .m_axis_tvalid(valid[i+1]), .m_axis_tready(ready[i+1]));
  end
endmodule
"""
)

LANES = """
module fork2 (input [7:0] s_tdata, input s_tvalid, output s_tready,
  output [15:0] m_tdata, output [1:0] m_tvalid, input [1:0] m_tready);
  assign s_tready = &m_tready, m_tvalid = {2{s_tvalid && s_tready}}, m_tdata = {2{s_tdata}};
endmodule
module join2 (input clk, input rst_n, input [15:0] s_tdata, input [1:0] s_tvalid,
  output [1:0] s_tready, output [7:0] m_tdata, output m_tvalid, input m_tready);
  assign m_tvalid = &s_tvalid, s_tready = {2{m_tvalid && m_tready}};
  assign m_tdata = s_tdata[7:0] - s_tdata[15:8];
endmodule
""" + top(
    "wire [15:0] d; wire [1:0] v, r;",
    f"fork2 fan ({stream('s', 'in')}, .m_tdata(d), .m_tvalid(v), .m_tready(r));",
    "join2 sum (.clk, .rst_n, .s_tdata({d[7:0], d[15:8]}), .s_tvalid({v[0], v[1]}),",
    f"  .s_tready({{r[0], r[1]}}), {stream('m', 'out')});",
)

INTERFACES = """
interface axis_if #(parameter W = 8) (input logic clk);
  logic [W-1:0] tdata;
  logic tlast, tvalid, tready;
  modport source (input clk, tready, output tdata, tlast, tvalid);
  modport sink (input clk, tdata, tlast, tvalid, output tready);
endinterface
module hop (input logic rst_n, axis_if.sink s, axis_if.source m);
  assign s.tready = !m.tvalid;
  always_ff @(posedge s.clk)
    if (!rst_n) m.tvalid <= 0;
    else if (m.tvalid) m.tvalid <= !m.tready;
    else {m.tvalid, m.tlast, m.tdata} <= {s.tvalid, s.tlast, s.tdata};
endmodule
module top (input clk, input rst_n,
  input [11:0] in_tdata, input in_tlast, input in_tvalid, output in_tready,
  output [11:0] out_tdata, output out_tlast, output out_tvalid, input out_tready);
  axis_if #(.W(12)) first (clk), middle (clk), last (clk);
  assign {first.tdata, first.tlast, first.tvalid} = {in_tdata, in_tlast, in_tvalid};
  assign {out_tdata, out_tlast, out_tvalid} = {last.tdata, last.tlast, last.tvalid};
  assign in_tready = first.tready, last.tready = out_tready;
  hop a (.rst_n, .s(first), .m(middle));
  hop b (.rst_n, .s(middle.sink), .m(last));
endmodule
"""

_BANDS = "{0} [1:0] {1}_tkeep, {0} {1}_tlast, {0} [2:0] {1}_tuser"
_TAKE = ".{0}_tkeep(keep), .{0}_tlast(last), .{0}_tuser(user), .clk"
SIDE_BANDS = STAGE.replace("W = 8", "W = 16").replace(
    "input clk,", f"input clk, {_BANDS.format('input', 's')}, {_BANDS.format('output', 'm')},"
) + top(
    wires("x"),
    "wire [1:0] keep; wire last; wire [2:0] user;",
    stage("a", "in", "x").replace(".clk", _TAKE.format("m")),
    stage("b", "x", "out").replace(".clk", _TAKE.format("s")),
).replace("[7:0]", "[15:0]")
