// `fill` hands whole arrays to `drain` in a ping-pong buffer. The top is ap_ctrl_chain.
module parallel (
  input ap_clk, input ap_rst, input ap_start, output ap_ready, output ap_done, input ap_continue,
  input [63:0] x
);
wire filled, has_room, has_array, drained;
parallel_step fill_U0(.ap_clk(ap_clk), .ap_rst(ap_rst), .ap_start(ap_start), .ap_ready(ap_ready),
  .ap_done(filled), .ap_continue(has_room));
parallel_buffer layer_U(.clk(ap_clk), .reset(ap_rst), .i_write(filled), .i_full_n(has_room),
  .t_read(drained), .t_empty_n(has_array));
parallel_step drain_U0(.ap_clk(ap_clk), .ap_rst(ap_rst), .ap_start(has_array), .ap_ready(drained),
  .ap_done(ap_done), .ap_continue(ap_continue));
endmodule

module parallel_step (
  input ap_clk, input ap_rst, input ap_start, output ap_ready, output ap_done, input ap_continue
);
reg [2:0] step;
reg ap_done_reg;
assign ap_ready = step == 7, ap_done = ap_ready | ap_done_reg;
always @ (posedge ap_clk) begin
  step <= ap_rst ? 0 : step + (ap_start & ~ap_done_reg);
  ap_done_reg <= ~ap_rst & ap_done & ~ap_continue;
end
endmodule

module parallel_buffer (
  input clk, input reset, input i_write, output i_full_n, input t_read, output t_empty_n
);
reg [1:0] count;
assign i_full_n = count != 2, t_empty_n = count != 0;
always @ (posedge clk) count <= reset ? 0 : count + (i_write & i_full_n) - (t_read & t_empty_n);
endmodule
