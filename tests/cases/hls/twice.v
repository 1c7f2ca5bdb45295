// Two calls of the function `net`, side by side.
module twice (
  input ap_clk, input ap_rst_n,
  input [15:0] in_a_TDATA, input in_a_TVALID, output in_a_TREADY,
  input [15:0] in_b_TDATA, input in_b_TVALID, output in_b_TREADY,
  output [15:0] out_a_TDATA, output out_a_TVALID, input out_a_TREADY,
  output [15:0] out_b_TDATA, output out_b_TVALID, input out_b_TREADY
);
net net_U0(.ap_clk(ap_clk), .ap_rst_n(ap_rst_n), .ap_start(1'b1), .in_image_TDATA(in_a_TDATA),
  .in_image_TVALID(in_a_TVALID), .in_image_TREADY(in_a_TREADY), .out_result_TDATA(out_a_TDATA),
  .out_result_TVALID(out_a_TVALID), .out_result_TREADY(out_a_TREADY));
net net_U1(.ap_clk(ap_clk), .ap_rst_n(ap_rst_n), .ap_start(1'b1), .in_image_TDATA(in_b_TDATA),
  .in_image_TVALID(in_b_TVALID), .in_image_TREADY(in_b_TREADY), .out_result_TDATA(out_b_TDATA),
  .out_result_TVALID(out_b_TVALID), .out_result_TREADY(out_b_TREADY));
endmodule
