// Store and forward: no word of a packet leaves before its last word is in.
//
// Capacity:  exactly DEPTH_WORDS. A longer packet blocks it for ever.
// Latency:   a packet is readable one cycle after its last word is written.
// Reset:     synchronous, active high; discards stored words.
module packet_fifo #(parameter int DEPTH_WORDS = 2) (
  input  logic        clk, rst,
  input  logic [63:0] s_axis_tdata,
  input  logic [7:0]  s_axis_tkeep,
  input  logic        s_axis_tlast, s_axis_tvalid,
  output logic        s_axis_tready,
  output logic [63:0] m_axis_tdata,
  output logic [7:0]  m_axis_tkeep,
  output logic        m_axis_tlast, m_axis_tvalid,
  input  logic        m_axis_tready
);
  logic [$clog2(DEPTH_WORDS + 1)-1:0] whole_packets_q;
  logic                               head_valid;

  wire released = whole_packets_q != 0;
  wire arrives  = s_axis_tvalid && s_axis_tready && s_axis_tlast;
  wire leaves   = m_axis_tvalid && m_axis_tready && m_axis_tlast;

  assign m_axis_tvalid = head_valid && released;

  stream_fifo #(.WIDTH_BITS(73), .DEPTH_WORDS(DEPTH_WORDS)) words (
    .clk, .rst,
    .s_axis_tdata({s_axis_tlast, s_axis_tkeep, s_axis_tdata}), .s_axis_tvalid, .s_axis_tready,
    .m_axis_tdata({m_axis_tlast, m_axis_tkeep, m_axis_tdata}),
    .m_axis_tvalid(head_valid), .m_axis_tready(m_axis_tready && released)
  );

  always_ff @(posedge clk) begin
    if (rst) whole_packets_q <= 0;
    else if (arrives && !leaves) whole_packets_q <= whole_packets_q + 1'b1;
    else if (leaves && !arrives) whole_packets_q <= whole_packets_q - 1'b1;
  end
endmodule
