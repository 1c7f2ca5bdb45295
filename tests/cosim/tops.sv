// Tops for test_tops.py, of the parts in cases/written/parts.v and of stream_fifo.

interface link #(parameter int W = 8);
  logic [W-1:0] tdata;
  logic         tvalid, tready;
  modport source (output tdata, tvalid, input tready);
  modport sink (input tdata, tvalid, output tready);
endinterface

// Passes words on, and adds one to each. It takes none in reset.
module add_one #(parameter int W = 8) (input logic clk, rst_n, link.sink s, link.source m);
  assign s.tready = rst_n && (!m.tvalid || m.tready);

  always_ff @(posedge clk) begin
    if (s.tready) m.tdata <= s.tdata + 1;
    m.tvalid <= rst_n && (s.tvalid || !s.tready);
  end
endmodule

module add_two #(parameter int W = 8) (
  input  logic         clk, rst_n,
  input  logic [W-1:0] s_tdata,
  input  logic         s_tvalid,
  output logic         s_tready,
  output logic [W-1:0] m_tdata,
  output logic         m_tvalid,
  input  logic         m_tready
);
  assign {m_tdata, m_tvalid, s_tready} = {s_tdata + W'(2), s_tvalid, m_tready};
endmodule

`define CONTROLS .clk, .rst_n(late_n)

// Gives (x + 6) ^ key. Its reset is 3 cycles late (für Takt und Reset), and its words widen in a loop.
module awkward #(parameter int STAGES = 1) (
  input logic clk, rst_n, input logic [15:0] key, link.sink in,
  output logic [15:0] out_tdata, output logic out_tvalid, input logic out_tready
);
  logic [2:0] late_q;
  wire        late_n = late_q[2];
  always_ff @(posedge clk) late_q <= rst_n ? {late_q[1:0], 1'b1} : '0;

  link #(8) a (), b ();
  add_one first (`CONTROLS, .s(in), .m(a));
  if (STAGES > 0) begin
    add_one second (`CONTROLS, .s(a), .m(b));
  end else begin
    assign {b.tdata, b.tvalid, a.tready} = {a.tdata, a.tvalid, b.tready};
  end

  wire [15:0]     data[STAGES+1];
  wire [STAGES:0] valid, ready;
  assign {data[0], valid[0], b.tready} = {16'(b.tdata), b.tvalid, ready[0]};

  for (genvar i = 0; i < STAGES; i++) begin : g
    localparam int W = 9 + 7 * i;
    wire [W-1:0] sum, held;
    wire         sum_valid, sum_ready;
    add_two #(W) add (`CONTROLS, .s_tdata(data[i][W-1:0]), .s_tvalid(valid[i]), .s_tready(ready[i]),
      .m_tdata(sum), .m_tvalid(sum_valid), .m_tready(sum_ready));
    stream_fifo #(W, 4) fifo (.clk, .rst(!late_n),
      .s_axis_tdata(sum), .s_axis_tvalid(sum_valid), .s_axis_tready(sum_ready),
      .m_axis_tdata(held), .m_axis_tvalid(valid[i+1]), .m_axis_tready(ready[i+1]));
    assign data[i+1] = 16'(held);
  end

  assign {out_tdata, out_tvalid, ready[STAGES]} = {data[STAGES] ^ key, valid[STAGES], out_tready};
endmodule

// Its handshakes are right at any depth, and its words only at a power of two.
module masking_fifo #(parameter int DEPTH = 8) (
  input  logic       clk, rst_n,
  input  logic [7:0] s_tdata,
  input  logic       s_tvalid,
  output logic       s_tready,
  output logic [7:0] m_tdata,
  output logic       m_tvalid,
  input  logic       m_tready
);
  logic [7:0]  slots[DEPTH];
  logic [15:0] head_q, tail_q, held_q;

  wire put = s_tvalid && s_tready, got = m_tvalid && m_tready;
  assign {s_tready, m_tvalid, m_tdata} = {held_q != DEPTH, held_q != 0, slots[tail_q & (DEPTH - 1)]};

  always_ff @(posedge clk) begin
    if (put) slots[head_q & (DEPTH - 1)] <= s_tdata;
    {head_q, tail_q, held_q} <= rst_n ? {head_q + put, tail_q + got, held_q + put - got} : '0;
  end
endmodule

module masked (
  input  logic       clk, rst_n,
  input  logic [7:0] s_tdata,
  input  logic       s_tvalid,
  output logic       s_tready,
  output logic [7:0] m_tdata,
  output logic       m_tvalid,
  input  logic       m_tready
);
  masking_fifo queue (.*);
endmodule

module marks_packets (
  input  logic       clk, rst_n,
  input  logic [7:0] s_tdata,
  input  logic       s_tlast, s_tvalid,
  output logic       s_tready,
  output logic [7:0] m_tdata,
  output logic       m_tlast, m_tvalid,
  input  logic       m_tready
);
  assign {m_tdata, m_tlast, m_tvalid, s_tready} = {s_tdata, s_tlast, s_tvalid, m_tready};
endmodule

module stores_packets (
  input  logic       clk, rst_n,
  input  logic [7:0] s_tdata,
  input  logic       s_tlast, s_tvalid,
  output logic       s_tready,
  output logic [7:0] m_tdata,
  output logic       m_tlast, m_tvalid,
  input  logic       m_tready
);
  wire [7:0] a_data, b_data;
  wire       a_last, a_valid, a_ready, b_last, b_valid, b_ready;

  marks_packets writer (.m_tdata(a_data), .m_tlast(a_last), .m_tvalid(a_valid), .m_tready(a_ready), .*);
  packet_fifo #(.DEPTH(128)) queue (clk, rst_n, a_data, a_last, a_valid, a_ready,
                                    b_data, b_last, b_valid, b_ready);
  marks_packets reader (.s_tdata(b_data), .s_tlast(b_last), .s_tvalid(b_valid), .s_tready(b_ready), .*);
endmodule

// Every masking_fifo below comes from one line, which gives its depth.
module masked_pair #(parameter int DEPTH = 8) (
  input  logic       clk, rst_n,
  input  logic [7:0] s_tdata,
  input  logic       s_tvalid,
  output logic       s_tready,
  output logic [7:0] m_tdata,
  output logic       m_tvalid,
  input  logic       m_tready
);
  wire [7:0] data[3];
  wire [2:0] valid, ready;
  assign {data[0], valid[0], s_tready} = {s_tdata, s_tvalid, ready[0]};
  assign {m_tdata, m_tvalid, ready[2]} = {data[2], valid[2], m_tready};

  for (genvar i = 0; i < 2; i++) begin : g
    masking_fifo #(DEPTH) queue (clk, rst_n, data[i], valid[i], ready[i], data[i+1], valid[i+1], ready[i+1]);
  end
endmodule

module masked_pairs (
  input  logic       clk, rst_n,
  input  logic [7:0] s_tdata,
  input  logic       s_tvalid,
  output logic       s_tready,
  output logic [7:0] m_tdata,
  output logic       m_tvalid,
  input  logic       m_tready
);
  wire [7:0] data;
  wire       valid, ready;
  masked_pair #(2) near (.m_tdata(data), .m_tvalid(valid), .m_tready(ready), .*);
  masked_pair #(4) far (.s_tdata(data), .s_tvalid(valid), .s_tready(ready), .*);
endmodule
