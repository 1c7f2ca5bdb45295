// A sensor that cannot wait, a line FIFO, and a filter that catches up during blanking.
module camera (
  input  logic       clk, rst,
  input  logic [7:0] s_axis_tdata,
  input  logic       s_axis_tuser, s_axis_tlast, s_axis_tvalid,
  output logic       s_axis_tready,
  output logic [7:0] m_axis_tdata,
  output logic       m_axis_tuser, m_axis_tlast, m_axis_tvalid,
  input  logic       m_axis_tready
);
  logic [7:0] held_tdata;
  logic       held_tuser, held_tlast, held_tvalid, held_tready;

  stream_fifo #(.WIDTH_BITS(10), .DEPTH_WORDS(64)) line (
    .clk, .rst,
    .s_axis_tdata({s_axis_tuser, s_axis_tlast, s_axis_tdata}), .s_axis_tvalid, .s_axis_tready,
    .m_axis_tdata({held_tuser, held_tlast, held_tdata}),
    .m_axis_tvalid(held_tvalid), .m_axis_tready(held_tready)
  );

  line_blend blend (
    .clk, .rst,
    .s_axis_tdata(held_tdata), .s_axis_tuser(held_tuser), .s_axis_tlast(held_tlast),
    .s_axis_tvalid(held_tvalid), .s_axis_tready(held_tready),
    .m_axis_tdata, .m_axis_tuser, .m_axis_tlast, .m_axis_tvalid, .m_axis_tready
  );
endmodule
