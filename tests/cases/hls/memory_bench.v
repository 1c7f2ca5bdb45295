// Runs `kernel` as a host and a memory would, and prints the cycle after each return.
// The memory keeps time stamps, and shares nothing with fifofit's.
module bench;
parameter LATENCY = 1, N = 1;
reg clk = 0, rst_n = 0;
integer cycle = 0, asked = 0, given = 0, written = -1, due[0:9999];
wire arvalid, rready, wvalid, wlast;
wire rvalid = given / 8 < asked && cycle >= due[given / 8];
kernel dut (
  .ap_clk(clk), .ap_rst_n(rst_n), .m_axi_gmem_ARVALID(arvalid), .m_axi_gmem_ARREADY(1'b1),
  .m_axi_gmem_RVALID(rvalid), .m_axi_gmem_RREADY(rready), .m_axi_gmem_RDATA(16'd1),
  .m_axi_gmem_RLAST(given % 8 == 7), .m_axi_gmem_AWREADY(1'b1), .m_axi_gmem_WVALID(wvalid),
  .m_axi_gmem_WREADY(1'b1), .m_axi_gmem_WLAST(wlast), .m_axi_gmem_BVALID(cycle == written)
);
always #1 clk = !clk;
initial begin
  force dut.ap_start = 1;
  force dut.n = N;
  repeat (4) @(posedge clk);
  rst_n <= 1;
  repeat (6000) @(posedge clk);
  $finish;
end
always @(posedge clk)
  if (rst_n) begin
    cycle <= cycle + 1;
    if (arvalid) due[asked] <= cycle + LATENCY;
    asked <= asked + arvalid;
    given <= given + (rvalid && rready);
    if (wvalid && wlast) written <= cycle + LATENCY;
    if (dut.ap_done) $display("%0d", cycle + 1);
  end
endmodule
