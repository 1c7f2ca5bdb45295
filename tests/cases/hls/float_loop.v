// for (float x = 0; x < limit; x += 0.75f) words.write(0), into a process that passes them on.
// The loop waits for the adder, whose latency is 3.
module ramp (
  input ap_clk, input ap_rst, input ap_start, output ap_ready, output ap_done, input [31:0] limit,
  output [15:0] out_r_TDATA, output out_r_TVALID, input out_r_TREADY
);
wire write, full_n;
ramp_loop loop_U0(.ap_clk(ap_clk), .ap_rst(ap_rst), .ap_start(ap_start), .ap_ready(ap_ready),
  .limit(limit), .words_din(), .words_full_n(full_n), .words_write(write));
ramp_fifo words_U(.clk(ap_clk), .reset(ap_rst), .if_write_ce(1'b1), .if_read_ce(1'b1),
  .if_din(16'd0), .if_full_n(full_n), .if_write(write), .if_dout(out_r_TDATA),
  .if_empty_n(out_r_TVALID), .if_read(out_r_TREADY));
assign ap_done = ap_ready;
endmodule

module ramp_loop (
  input ap_clk, input ap_rst, input ap_start, output ap_ready, input [31:0] limit,
  output [15:0] words_din, input words_full_n, output words_write
);
reg [31:0] x;
reg [1:0] step;
wire [31:0] next;
wire [7:0] is_less;
ramp_fadd_ip fadd_u(.aclk(ap_clk), .aclken(1'b1), .s_axis_a_tvalid(1'b1), .s_axis_a_tdata(x),
  .s_axis_b_tvalid(1'b1), .s_axis_b_tdata(32'h3f400000), .m_axis_result_tdata(next));
ramp_fcmp_ip fcmp_u(.s_axis_a_tvalid(1'b1), .s_axis_a_tdata(x), .s_axis_b_tvalid(1'b1),
  .s_axis_b_tdata(limit), .s_axis_operation_tvalid(1'b1), .s_axis_operation_tdata(8'b00001100),
  .m_axis_result_tdata(is_less));
assign words_din = 0, words_write = ap_start & (step == 0) & is_less[0] & words_full_n;
assign ap_ready = ap_start & (step == 0) & ~is_less[0];
always @ (posedge ap_clk) begin
  step <= ap_rst ? 0 : step + (words_write | (step != 0));
  x <= ap_rst | ap_ready ? 0 : step == 3 ? next : x;
end
endmodule
