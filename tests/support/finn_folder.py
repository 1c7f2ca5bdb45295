"""A small FINN output folder, in the form that Vivado leaves it in on another machine.

s_axis_0 > 32 > Burst_hls_0 > 512 + 8 > MVAU_hls_0 > wire > Label_rtl_0 > 2 > m_axis_0

A frame is 16 words. Burst_hls_0 takes them all, then sends them all; MVAU_hls_0 needs four cycles
a word, so the best interval is 64.
"""

import json

from support.reading import write

WORDS = 16
INTERVAL_CYCLES = 64
_ELSEWHERE = "/home/someone/finn_dev"

_NODE_PORTS = """(
  input ap_clk, input ap_rst_n,
  input [7:0] in0_V_TDATA, input in0_V_TVALID, output in0_V_TREADY,
  output [7:0] OUT_TDATA, output OUT_TVALID, input OUT_TREADY"""

_BURST = f"""module Burst_hls_0 {_NODE_PORTS});
  `include "burst_hls_deadlock_detect.vh"
  reg [7:0] words [0:15];
  reg [4:0] step;
  initial #0 step = 0;
  assign in0_V_TREADY = !step[4];
  assign OUT_TVALID = step[4];
  assign OUT_TDATA = words[step[3:0]];
  always @(posedge ap_clk) begin
    if (in0_V_TVALID && in0_V_TREADY) words[step[3:0]] <= in0_V_TDATA;
    if (!ap_rst_n) step <= 0;
    else if (step[4] ? OUT_TREADY : in0_V_TVALID) step <= step + 1;
  end
endmodule
"""

_MATRIX = f"""module MVAU_hls_0 {_NODE_PORTS},
  input [7:0] weights_V_TDATA, input weights_V_TVALID, output weights_V_TREADY);
  reg [1:0] step;
  reg [7:0] product;
  assign in0_V_TREADY = step == 0 && weights_V_TVALID;
  assign weights_V_TREADY = step == 0 && in0_V_TVALID;
  assign OUT_TVALID = step == 3;
  assign OUT_TDATA = product;
  always @(posedge ap_clk) begin
    if (step == 0) product <= in0_V_TDATA * weights_V_TDATA;
    if (!ap_rst_n) step <= 0;
    else if (step == 0 ? in0_V_TVALID && weights_V_TVALID : step != 3 || OUT_TREADY)
      step <= step + 1;
  end
endmodule
"""

_STREAMER = """module memstream #(parameter INIT_FILE = "") (
  input clk, input clk2x, input awvalid, input [3:0] awaddr, output awready,
  output [7:0] m_axis_0_tdata, output m_axis_0_tvalid, input m_axis_0_tready);
  reg [7:0] memory [0:15];
  reg [3:0] address = 0;
  initial $readmemh({INIT_FILE, "/memblock.dat"}, memory);
  assign m_axis_0_tvalid = !awvalid;
  assign m_axis_0_tdata = memory[address];
  always @(posedge clk) if (m_axis_0_tready) address <= address + 1;
endmodule
"""

# With the two forms that Vivado takes and the standard does not.
_LABEL = f"""module Label_rtl_0 {_NODE_PORTS});
  typedef struct {{ logic valid; logic [7:0] data; }} held_t;
  held_t held;
  function automatic logic [7:0] next(input logic [7:0] word);
    automatic type(word) result = word + label_pkg::STEP;
    return result;
  endfunction
  assign in0_V_TREADY = !held.valid || OUT_TREADY;
  assign OUT_TVALID = held.valid;
  assign OUT_TDATA = held.data;
  always_ff @(posedge ap_clk)
    if (!ap_rst_n) held <= '{{valid: '{{default: 0}}, data: 0}};
    else if (in0_V_TREADY) held <= '{{valid: in0_V_TVALID, data: next(in0_V_TDATA)}};
endmodule
"""

_Q_SRL = """module Q_srl (clock, reset, i_d, i_v, i_r, o_d, o_v, o_r, count);
  parameter depth = 16;
  parameter width = 16;
  input clock, reset, i_v, o_r;
  input [width-1:0] i_d;
  output i_r, o_v;
  output [width-1:0] o_d;
  output reg [15:0] count;
  reg [depth*width-1:0] words;
  assign i_r = count != depth;
  assign o_v = count != 0;
  assign o_d = words[(count-1)*width +: width];
  always @(posedge clock) begin
    if (i_v && i_r) words <= {words, i_d};
    count <= reset ? 0 : count + (i_v && i_r) - (o_v && o_r);
  end
endmodule
"""

_VIVADO_FIFO = """module axis_data_fifo_v2_0_9_top #(parameter C_FIFO_DEPTH = 16, C_FIFO_MODE = 1) (
  input s_axis_aclk, input s_axis_aresetn,
  input [7:0] s_axis_tdata, input s_axis_tvalid, output s_axis_tready,
  output [7:0] m_axis_tdata, output m_axis_tvalid, input m_axis_tready);
  xpm_fifo_axis #(.FIFO_DEPTH(C_FIFO_DEPTH), .TDATA_WIDTH(8)) xpm_fifo_axis_inst (
    .s_aclk(s_axis_aclk), .s_aresetn(s_axis_aresetn), .s_axis_tdata(s_axis_tdata),
    .s_axis_tvalid(s_axis_tvalid), .s_axis_tready(s_axis_tready), .m_axis_tdata(m_axis_tdata),
    .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready));
endmodule
"""

_CLOCKS = ".ap_clk(ap_clk), .ap_rst_n(ap_rst_n)"
_TOP_PORTS = """(input ap_clk, input ap_rst_n, output [15:0] maxcount_1,
  input [3:0] s_axilite_0_awaddr, input s_axilite_0_awvalid, output s_axilite_0_awready,
  input [7:0] s_axis_0_tdata, input s_axis_0_tvalid, output s_axis_0_tready,
  output [7:0] m_axis_0_tdata, output m_axis_0_tvalid, input m_axis_0_tready)"""


def _join(port, wire):
    """A name that ends in `_T` or `_t` says in which case the signals' names go on."""

    def signal(stem, role):
        return stem + (role.upper() if stem.endswith("T") else role)

    return ", ".join(f".{signal(port, r)}({signal(wire, r)})" for r in ("data", "valid", "ready"))


def _q_srl_wrapper(name, depth):
    return f"""module {name} {_NODE_PORTS}, output [15:0] maxcount);
  Q_srl #(.depth({depth}), .width(8)) impl (.clock(ap_clk), .reset(!ap_rst_n), .count(maxcount),
    .i_d(in0_V_TDATA), .i_v(in0_V_TVALID), .i_r(in0_V_TREADY),
    .o_d(OUT_TDATA), .o_v(OUT_TVALID), .o_r(OUT_TREADY));
endmodule
"""


def _block_design(top, fifo):
    lower = _NODE_PORTS.replace("TDATA", "tdata").replace("TVALID", "tvalid")
    lower = lower.replace("TREADY", "tready")
    chain = [
        (f"{fifo}_0", f"{fifo}_0", "T", ", .maxcount(maxcount_1)"),
        ("Burst_hls_0", "Burst_hls_0", "T", ""),
        (f"{fifo}_1_0_imp_7KQ2", f"{fifo}_1_0", "t", ""),
        (f"{fifo}_1_1", f"{fifo}_1_1", "T", ""),
        ("MVAU_hls_0_imp_X91B", "MVAU_hls_0", "t", ", .awvalid(s_axilite_0_awvalid)"),
        ("Label_rtl_0", "Label_rtl_0", "T", ""),
        (f"{fifo}_3", f"{fifo}_3", "T", ""),
    ]
    nets = ["s_axis_0_t", *(f"net{i}_t" for i in range(len(chain) - 1)), "m_axis_0_t"]
    body = [f"  wire [7:0] {n}data; wire {n}valid, {n}ready;" for n in nets[1:-1]]
    for (module, name, case, extra), before, after in zip(chain, nets, nets[1:], strict=False):
        streams = f"{_join(f'in0_V_{case}', before)}, {_join(f'OUT_{case}', after)}"
        body.append(f"  {module} {name} ({_CLOCKS}, {streams}{extra});")
    items = "\n".join(body)
    return f"""module {fifo}_1_0_imp_7KQ2 {lower});
  axis_data_fifo_v2_0_9_top #(.C_FIFO_DEPTH(512)) fifo (.s_axis_aclk(ap_clk),
    .s_axis_aresetn(ap_rst_n), {_join("s_axis_t", "in0_V_t")}, {_join("m_axis_t", "OUT_t")});
endmodule
module MVAU_hls_0_imp_X91B {lower}, input awvalid);
  wire [7:0] w_tdata; wire w_tvalid, w_tready;
  MVAU_hls_0 MVAU_hls_0 ({_CLOCKS}, {_join("in0_V_T", "in0_V_t")},
    {_join("OUT_T", "OUT_t")}, {_join("weights_V_T", "w_t")});
  memstream #(.INIT_FILE("{_ELSEWHERE}/code_gen_ipgen_MVAU_hls_0_x")) MVAU_hls_0_wstrm (
    .clk(ap_clk), .clk2x(ap_clk), .awvalid(awvalid), {_join("m_axis_0_t", "w_t")});
endmodule
module {top} {_TOP_PORTS};
{items}
endmodule
"""


def write_finn_folder(folder, *, output="out0_V", sources="gen", top="finn_design", old=False):
    """`old` names the FIFOs as FINN did up to 0.9. `sources` is `srcs` up to Vivado 2020.1."""
    fifo = "StreamingFIFO" if old else "StreamingFIFO_rtl"
    design = f"finn_vivado_stitch_proj.{sources}/sources_1/bd/{top}"
    outside = {  # listed where FINN made them; the folder has only the packaged copies
        "code_gen_ipgen_Label/Label_rtl_0.sv": _LABEL,
        "code_gen_ipgen_Label/label_pkg.sv": "package label_pkg; localparam STEP = 1; endpackage\n",
        "finn-rtllib/Q_srl.v": _Q_SRL,
        **{
            f"code_gen_ipgen_FIFO/{fifo}_{n}.v": _q_srl_wrapper(f"{fifo}_{n}", depth)
            for n, depth in (("0", 32), ("1_1", 8), ("3", 2))
        },
    }
    inside = {
        f"{design}/ipshared/1a2b/hdl/verilog/Burst_hls_0.v": _BURST,
        f"{design}/ipshared/1a2b/hdl/verilog/burst_hls_deadlock_idx0.vh": "wire listed_only;\n",
        f"{design}/ipshared/3c4d/hdl/verilog/MVAU_hls_0.v": _MATRIX,
        f"{design}/ipshared/5e6f/hdl/memstream.v": _STREAMER,
        f"{design}/ipshared/7a8b/hdl/memstream.v": f"// the same module again\n{_STREAMER}",
        f"{design}/ipshared/9c0d/hdl/axis_data_fifo_v2_0_vl_rfs.v": _VIVADO_FIFO,
        f"{design}/synth/{top}.v": _block_design(top, fifo),
        f"{design}/hdl/{top}_wrapper.v": f"module {top}_wrapper {_TOP_PORTS};\n"
        f"  {top} {top}_i (.*);\nendmodule\n",
    }
    listed = [f"{_ELSEWHERE}/{name}" for name in outside]
    listed += [f"{_ELSEWHERE}/vivado_stitch_proj_ab12cd/{name}" for name in inside]
    files = inside | {f"ip/src/{name.split('/')[-1]}": text for name, text in outside.items()}
    files[f"{design}/ipshared/1a2b/hdl/verilog/burst_hls_deadlock_detect.vh"] = "wire unlisted;\n"
    files["all_verilog_srcs.txt"] = "\n".join([*listed, ""])
    write(folder / "stitched_ip", {n: t.replace("OUT_", f"{output}_") for n, t in files.items()})

    def queue(depth, style="rtl"):
        return {"ram_style": "auto", "depth": depth, "impl_style": style}

    config = {
        "Defaults": {},
        f"{fifo}_0": queue(32),
        "Burst_hls_0": {"SIMD": 1, "inFIFODepths": [32], "outFIFODepths": [520]},
        f"{fifo}_1": queue(520, "vivado"),
        "MVAU_hls_0": {"PE": 1, "resType": "lut", "inFIFODepths": [520], "outFIFODepths": [0]},
        "Label_rtl_0": {"inFIFODepths": [0], "outFIFODepths": [2]},
        f"{fifo}_3": queue(2),
    }
    return write(
        folder,
        {
            "report/rtlsim_performance.json": json.dumps({"N_IN_TXNS": 2 * WORDS, "N": 2}),
            "final_hw_config.json": json.dumps(config, indent=2),
        },
    )
