// A process is a state machine that calls a loop, whose body is the region `net`.
module nest (
  input ap_clk, input ap_rst_n, input ap_start, output ap_ready, output ap_done,
  input [15:0] in_image_TDATA, input in_image_TVALID, output in_image_TREADY,
  output [15:0] out_result_TDATA, output out_result_TVALID, input out_result_TREADY
);
wire [15:0] din, dout;
wire ap_rst = ~ap_rst_n;
wire full_n, write, empty_n, read;
nest_feed feed_U0(.ap_clk(ap_clk), .ap_rst(ap_rst), .ap_start(1'b1), .ap_continue(1'b1),
  .start_full_n(1'b1), .in_image_TDATA(in_image_TDATA), .in_image_TVALID(in_image_TVALID),
  .in_image_TREADY(in_image_TREADY), .fed_din(din), .fed_full_n(full_n), .fed_write(write));
nest_fifo fed_U(.clk(ap_clk), .reset(ap_rst), .if_write_ce(1'b1), .if_read_ce(1'b1), .if_din(din),
  .if_full_n(full_n), .if_write(write), .if_dout(dout), .if_empty_n(empty_n), .if_read(read));
nest_caller caller_U0(.ap_clk(ap_clk), .ap_rst_n(ap_rst_n), .ap_start(ap_start),
  .ap_ready(ap_ready), .ap_done(ap_done), .fed_dout(dout), .fed_empty_n(empty_n), .fed_read(read),
  .out_result_TDATA(out_result_TDATA), .out_result_TVALID(out_result_TVALID),
  .out_result_TREADY(out_result_TREADY));
endmodule

module nest_caller (
  ap_clk, ap_rst_n, ap_start, ap_ready, ap_done, fed_dout, fed_empty_n, fed_read,
  out_result_TDATA, out_result_TVALID, out_result_TREADY
);
input ap_clk, ap_rst_n, ap_start, fed_empty_n, out_result_TREADY;
input [15:0] fed_dout;
output [15:0] out_result_TDATA;
output ap_ready, ap_done, fed_read, out_result_TVALID;
reg [1:0] ap_CS_fsm;  // idle, starting, waiting
wire loop_ready, loop_done, loop_read;
nest_loop grp_loop_fu_4(.ap_clk(ap_clk), .ap_rst_n(ap_rst_n), .ap_start(ap_CS_fsm == 1),
  .ap_ready(loop_ready), .ap_done(loop_done), .fed_dout(fed_dout), .fed_empty_n(fed_empty_n),
  .fed_read(loop_read), .out_result_TDATA(out_result_TDATA),
  .out_result_TVALID(out_result_TVALID), .out_result_TREADY(out_result_TREADY));
assign fed_read = loop_read & (ap_CS_fsm != 0), ap_done = loop_done, ap_ready = loop_done;
always @ (posedge ap_clk)
  if (!ap_rst_n || loop_done) ap_CS_fsm <= 0;
  else if (ap_CS_fsm == 0 ? ap_start : loop_ready) ap_CS_fsm <= ap_CS_fsm + 1;
endmodule

// Three calls that overlap, counted as they start and as they end.
module nest_loop (
  ap_clk, ap_rst_n, ap_start, ap_ready, ap_done, fed_dout, fed_empty_n, fed_read,
  out_result_TDATA, out_result_TVALID, out_result_TREADY
);
input ap_clk, ap_rst_n, ap_start, fed_empty_n, out_result_TREADY;
input [15:0] fed_dout;
output [15:0] out_result_TDATA;
output ap_ready, ap_done, fed_read, out_result_TVALID;
reg [1:0] started, ended;
wire body_ready, body_done;
net net_U0(.ap_clk(ap_clk), .ap_rst_n(ap_rst_n), .ap_start(ap_start), .ap_ready(body_ready),
  .ap_done(body_done), .in_image_TDATA(fed_dout), .in_image_TVALID(fed_empty_n),
  .in_image_TREADY(fed_read), .out_result_TDATA(out_result_TDATA),
  .out_result_TVALID(out_result_TVALID), .out_result_TREADY(out_result_TREADY));
assign ap_ready = body_ready & (started == 2), ap_done = body_done & (ended == 2);
always @ (posedge ap_clk) begin
  started <= !ap_rst_n | ap_ready ? 0 : started + body_ready;
  ended <= !ap_rst_n | ap_done ? 0 : ended + body_done;
end
endmodule
