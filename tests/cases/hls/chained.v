// ap_ctrl_chain, with the region `net` between two ping-pong buffers.
module chained (
  input ap_clk, input ap_rst_n, input ap_start, output ap_ready, output ap_done, input ap_continue,
  input [15:0] in_image_TDATA, input in_image_TVALID, output in_image_TREADY,
  output [15:0] out_result_TDATA, output out_result_TVALID, input out_result_TREADY
);
wire ap_rst = ~ap_rst_n, filled, has_room, has_array, taken, made, has_result, drained;
parallel_step fill_U0(.ap_clk(ap_clk), .ap_rst(ap_rst), .ap_start(ap_start), .ap_ready(ap_ready),
  .ap_done(filled), .ap_continue(has_room));
parallel_buffer first_U(.clk(ap_clk), .reset(ap_rst), .i_write(filled), .i_full_n(has_room),
  .t_read(taken), .t_empty_n(has_array));
net net_U0(.ap_clk(ap_clk), .ap_rst_n(ap_rst_n), .ap_start(has_array), .ap_ready(taken),
  .ap_done(made), .in_image_TDATA(in_image_TDATA), .in_image_TVALID(in_image_TVALID),
  .in_image_TREADY(in_image_TREADY), .out_result_TDATA(out_result_TDATA),
  .out_result_TVALID(out_result_TVALID), .out_result_TREADY(out_result_TREADY));
parallel_buffer second_U(.clk(ap_clk), .reset(ap_rst), .i_write(made), .i_full_n(),
  .t_read(drained), .t_empty_n(has_result));
parallel_step drain_U0(.ap_clk(ap_clk), .ap_rst(ap_rst), .ap_start(has_result), .ap_ready(drained),
  .ap_done(ap_done), .ap_continue(ap_continue));
endmodule
