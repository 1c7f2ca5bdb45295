// From the clock of a 10G MAC to that of its transceiver.
module crossing (
  input  logic        mac_clk, mac_rst, line_clk, line_rst,
  input  logic [63:0] s_axis_tdata,
  input  logic        s_axis_tvalid,
  output logic        s_axis_tready,
  output logic [63:0] m_axis_tdata,
  output logic        m_axis_tvalid,
  input  logic        m_axis_tready
);
  gray_fifo #(.WIDTH_BITS(64), .ADDRESS_BITS(2)) bridge (
    .s_clk(mac_clk), .s_rst(mac_rst), .m_clk(line_clk), .m_rst(line_rst), .*
  );
endmodule
