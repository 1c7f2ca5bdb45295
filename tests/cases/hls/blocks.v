// `count` returns a scalar, whose channel starts `fill`. That hands as many blocks to `drain` in an
// hls::stream_of_blocks, and `drain` makes a burst of each, for a slower `send`.
module blocks (
  input ap_clk, input ap_rst_n, input ap_start, output ap_ready, output ap_done,
  input [7:0] n, input n_ap_vld, output [15:0] sent, output sent_ap_vld, input sent_ap_ack
);
wire [7:0] counted, rows;
wire [15:0] din, dout;
wire ap_rst = ~ap_rst_n;
wire count_U0_ap_done, rows_full_n, rows_empty_n, fill_U0_ap_ready;
wire tiles_full_n, tiles_write, tiles_empty_n, tiles_read, full_n, write, empty_n, read;
blocks_count count_U0(.ap_clk(ap_clk), .ap_rst(ap_rst), .ap_start(ap_start), .ap_ready(ap_ready),
  .ap_done(count_U0_ap_done), .ap_continue(rows_full_n), .n(n), .n_ap_vld(n_ap_vld),
  .ap_return(counted));
blocks_scalar_fifo rows_U(.clk(ap_clk), .reset(ap_rst), .if_write_ce(1'b1), .if_read_ce(1'b1),
  .if_din(counted), .if_full_n(rows_full_n), .if_write(count_U0_ap_done), .if_dout(rows),
  .if_empty_n(rows_empty_n), .if_read(fill_U0_ap_ready));
blocks_fill fill_U0(.ap_clk(ap_clk), .ap_rst(ap_rst), .ap_start(rows_empty_n),
  .ap_ready(fill_U0_ap_ready), .p_read(rows), .tiles_full_n(tiles_full_n),
  .tiles_write(tiles_write));
parallel_buffer tiles_U(.clk(ap_clk), .reset(ap_rst), .i_write(tiles_write),
  .i_full_n(tiles_full_n), .t_read(tiles_read), .t_empty_n(tiles_empty_n));
blocks_drain drain_U0(.ap_clk(ap_clk), .ap_rst(ap_rst), .tiles_empty_n(tiles_empty_n),
  .tiles_read(tiles_read), .burst_din(din), .burst_full_n(full_n), .burst_write(write));
blocks_fifo burst_U(.clk(ap_clk), .reset(ap_rst), .if_write_ce(1'b1), .if_read_ce(1'b1),
  .if_din(din), .if_full_n(full_n), .if_write(write), .if_dout(dout), .if_empty_n(empty_n),
  .if_read(read));
blocks_send send_U0(.ap_clk(ap_clk), .ap_rst(ap_rst), .ap_done(ap_done), .n(n), .burst_dout(dout),
  .burst_empty_n(empty_n), .burst_read(read), .sent(sent), .sent_ap_vld(sent_ap_vld),
  .sent_ap_ack(sent_ap_ack));
endmodule

module blocks_count (
  input ap_clk, input ap_rst, input ap_start, output ap_ready, output ap_done, input ap_continue,
  input [7:0] n, input n_ap_vld, output [7:0] ap_return
);
reg ap_done_reg;
assign ap_ready = ap_start & n_ap_vld & ~ap_done_reg, ap_done = ap_ready | ap_done_reg;
assign ap_return = n;
always @ (posedge ap_clk) ap_done_reg <= ~ap_rst & ap_done & ~ap_continue;
endmodule

// It holds a block for 8 cycles.
module blocks_fill (
  input ap_clk, input ap_rst, input ap_start, output ap_ready, input [7:0] p_read,
  input tiles_full_n, output tiles_write
);
reg [2:0] step;
reg [7:0] row;
assign tiles_write = step == 7, ap_ready = tiles_write & (row + 1 == p_read);
always @ (posedge ap_clk) begin
  step <= ap_rst ? 0 : step + (ap_start & tiles_full_n);
  row <= ap_rst | ap_ready ? 0 : row + tiles_write;
end
endmodule

// It works on a block for 8 cycles, and then writes 8 words.
module blocks_drain (
  input ap_clk, input ap_rst, input tiles_empty_n, output tiles_read,
  output [15:0] burst_din, input burst_full_n, output burst_write
);
reg [3:0] step;
assign burst_din = step, burst_write = step[3] & burst_full_n;
assign tiles_read = burst_write & (step == 15);
always @ (posedge ap_clk) step <= ap_rst ? 0 : step + (step[3] ? burst_write : tiles_empty_n);
endmodule

// It passes a word on in every other cycle.
module blocks_send (
  input ap_clk, input ap_rst, output ap_done, input [7:0] n, input [15:0] burst_dout,
  input burst_empty_n, output burst_read, output [15:0] sent, output sent_ap_vld, input sent_ap_ack
);
reg rests;
reg [10:0] words;
assign sent = burst_dout, sent_ap_vld = burst_empty_n & ~rests;
assign burst_read = sent_ap_vld & sent_ap_ack, ap_done = burst_read & (words + 1 == 8 * n);
always @ (posedge ap_clk) begin
  rests <= ~ap_rst & burst_read;
  words <= ap_rst | ap_done ? 0 : words + burst_read;
end
endmodule
