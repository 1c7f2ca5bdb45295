// Adds one to each word, and rests for a cycle after each.
module step (
  input clk, rst,
  input [7:0] s_axis_tdata, input s_axis_tvalid, output s_axis_tready,
  output reg [7:0] m_axis_tdata, output reg m_axis_tvalid, input m_axis_tready
);
  assign s_axis_tready = !m_axis_tvalid;
  always @(posedge clk) begin
    if (s_axis_tready) m_axis_tdata <= s_axis_tdata + 1;
    m_axis_tvalid <= !rst && (m_axis_tvalid ? !m_axis_tready : s_axis_tvalid);
  end
endmodule

module increment (
  input clk, rst,
  input [7:0] s_axis_tdata, input s_axis_tvalid, output s_axis_tready,
  output [7:0] m_axis_tdata, output m_axis_tvalid, input m_axis_tready
);
  wire [7:0] data;
  wire valid, ready;
  step first (clk, rst, s_axis_tdata, s_axis_tvalid, s_axis_tready, data, valid, ready);
  step second (clk, rst, data, valid, ready, m_axis_tdata, m_axis_tvalid, m_axis_tready);
endmodule
