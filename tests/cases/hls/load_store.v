// Loads n bursts of 8 words, and stores them. `load` hands n on through a scalar channel, which
// starts `store`. With SKIPS, it drops the words that are zero.
module kernel #(parameter SKIPS = 0) (
  input ap_clk, input ap_rst_n, input s_axi_control_AWVALID,
  output m_axi_gmem_ARVALID, input m_axi_gmem_ARREADY, output [31:0] m_axi_gmem_ARADDR,
  output [7:0] m_axi_gmem_ARLEN, input m_axi_gmem_RVALID, output m_axi_gmem_RREADY,
  input [15:0] m_axi_gmem_RDATA, input m_axi_gmem_RLAST,
  output m_axi_gmem_AWVALID, input m_axi_gmem_AWREADY, output [31:0] m_axi_gmem_AWADDR,
  output m_axi_gmem_WVALID, input m_axi_gmem_WREADY, output [15:0] m_axi_gmem_WDATA,
  output m_axi_gmem_WLAST, input m_axi_gmem_BVALID
);
wire [7:0] n, n_channel_dout;
wire [15:0] words_din;
wire [31:0] base_r;
wire ap_start, ap_ready, ap_done, n_channel_full_n, n_channel_empty_n;
wire words_full_n, words_write, words_empty_n, words_read;
wire [15:0] words_dout;
reg ap_sync_reg_channel_write_n_channel;
wire ap_channel_done_n_channel = ap_start & ~ap_sync_reg_channel_write_n_channel;

kernel_control_s_axi control_s_axi_U(
  .ACLK(ap_clk), .AWVALID(s_axi_control_AWVALID), .n(n), .base_r(base_r),
  .ap_start(ap_start), .ap_ready(ap_ready), .ap_done(ap_done)
);
kernel_load #(SKIPS) load_U0(
  .ap_clk(ap_clk), .ap_rst(~ap_rst_n), .ap_start(ap_sync_reg_channel_write_n_channel),
  .ap_ready(ap_ready), .n(n), .base(base_r), .m_axi_ARVALID(m_axi_gmem_ARVALID),
  .m_axi_ARREADY(m_axi_gmem_ARREADY), .m_axi_ARADDR(m_axi_gmem_ARADDR),
  .m_axi_RVALID(m_axi_gmem_RVALID), .m_axi_RREADY(m_axi_gmem_RREADY),
  .m_axi_RDATA(m_axi_gmem_RDATA), .m_axi_RLAST(m_axi_gmem_RLAST),
  .words_din(words_din), .words_full_n(words_full_n), .words_write(words_write)
);
kernel_store #(SKIPS ? 4 : 8) store_U0(
  .ap_clk(ap_clk), .ap_rst(~ap_rst_n), .ap_start(n_channel_empty_n), .ap_ready(ap_done),
  .n_read(n_channel_dout), .m_axi_AWVALID(m_axi_gmem_AWVALID), .m_axi_AWADDR(m_axi_gmem_AWADDR),
  .m_axi_WVALID(m_axi_gmem_WVALID), .m_axi_WREADY(m_axi_gmem_WREADY),
  .m_axi_WDATA(m_axi_gmem_WDATA), .m_axi_WLAST(m_axi_gmem_WLAST), .m_axi_BVALID(m_axi_gmem_BVALID),
  .words_dout(words_dout), .words_empty_n(words_empty_n), .words_read(words_read)
);
kernel_fifo_w16_d64_S words_U(
  .clk(ap_clk), .reset(~ap_rst_n), .if_read_ce(1'b1), .if_write_ce(1'b1), .if_din(words_din),
  .if_full_n(words_full_n), .if_write(words_write), .if_dout(words_dout),
  .if_empty_n(words_empty_n), .if_read(words_read)
);
kernel_fifo_w8_d2_S n_channel_U(
  .clk(ap_clk), .reset(~ap_rst_n), .if_read_ce(1'b1), .if_write_ce(1'b1), .if_din(n),
  .if_full_n(n_channel_full_n), .if_write(ap_channel_done_n_channel), .if_dout(n_channel_dout),
  .if_empty_n(n_channel_empty_n), .if_read(ap_done)
);
assign m_axi_gmem_ARLEN = 7;
always @ (posedge ap_clk)
  ap_sync_reg_channel_write_n_channel <= ap_rst_n & ~ap_ready
    & (ap_sync_reg_channel_write_n_channel | ap_channel_done_n_channel & n_channel_full_n);
endmodule

// Asks for one burst at a time.
module kernel_load #(parameter SKIPS = 0) (
  input ap_clk, input ap_rst, input ap_start, output ap_ready, input [7:0] n, input [31:0] base,
  output m_axi_ARVALID, input m_axi_ARREADY, output [31:0] m_axi_ARADDR, input m_axi_RVALID,
  output m_axi_RREADY, input [15:0] m_axi_RDATA, input m_axi_RLAST,
  output [15:0] words_din, input words_full_n, output words_write
);
reg [7:0] burst;
reg asked;
wire ends = m_axi_RVALID & m_axi_RREADY & m_axi_RLAST;
assign ap_ready = ap_start & (burst == n);
assign m_axi_ARVALID = ap_start & ~ap_ready & ~asked, m_axi_ARADDR = base + 16 * burst;
assign m_axi_RREADY = words_full_n, words_din = m_axi_RDATA;
assign words_write = m_axi_RVALID & words_full_n & (!SKIPS | (m_axi_RDATA != 0));
always @ (posedge ap_clk) begin
  burst <= ap_rst | ap_ready ? 0 : burst + ends;
  asked <= ~ap_rst & ~ends & (asked | m_axi_ARVALID & m_axi_ARREADY);
end
endmodule

// Writes a word every fourth cycle, WORDS for each burst that was loaded, and waits for the last answer.
module kernel_store (
  input ap_clk, input ap_rst, input ap_start, output ap_ready, input [7:0] n_read,
  output m_axi_AWVALID, output [31:0] m_axi_AWADDR, output m_axi_WVALID, input m_axi_WREADY,
  output [15:0] m_axi_WDATA, output m_axi_WLAST, input m_axi_BVALID,
  input [15:0] words_dout, input words_empty_n, output words_read
);
parameter WORDS = 8;
reg [10:0] sent;
reg [1:0] rest;
assign m_axi_WVALID = ap_start & words_empty_n & (rest == 0) & (sent != WORDS * n_read);
assign words_read = m_axi_WVALID & m_axi_WREADY, m_axi_WDATA = words_dout;
assign m_axi_AWVALID = words_read & (sent == 0), m_axi_AWADDR = 0;
assign m_axi_WLAST = sent == WORDS * n_read - 1;
assign ap_ready = ap_start & (m_axi_BVALID | (n_read == 0));
always @ (posedge ap_clk) begin
  sent <= ap_rst | ap_ready ? 0 : sent + words_read;
  rest <= ap_rst ? 0 : rest + (words_read | (rest != 0));
end
endmodule
