// The receive path of a 10G port: a MAC that cannot wait, and a FIFO that forwards whole packets.
module ethernet (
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
  packet_fifo #(.DEPTH_WORDS(128)) store (.*);
endmodule
