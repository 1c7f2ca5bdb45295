// A state machine calls the region `net` n times, and gates its ports.
module outer (
  ap_clk, ap_rst_n, s_axi_control_AWVALID, in_image_TDATA, in_image_TVALID, in_image_TREADY,
  out_result_TDATA, out_result_TVALID, out_result_TREADY
);
input ap_clk, ap_rst_n, s_axi_control_AWVALID;
input [15:0] in_image_TDATA;
input in_image_TVALID, out_result_TREADY;
output [15:0] out_result_TDATA;
output in_image_TREADY, out_result_TVALID;

wire [7:0] n;
wire ap_start, ap_ready, ap_done, region_ready, region_done, region_takes;
reg [1:0] ap_CS_fsm;  // idle, starting, waiting
reg [7:0] calls;

kernel_control_s_axi control_s_axi_U(
  .ACLK(ap_clk), .AWVALID(s_axi_control_AWVALID), .n(n), .base_r(),
  .ap_start(ap_start), .ap_ready(ap_ready), .ap_done(ap_done)
);

net grp_net_fu_12(
  .ap_clk(ap_clk), .ap_rst_n(ap_rst_n), .ap_start(ap_CS_fsm == 1), .ap_ready(region_ready),
  .ap_done(region_done), .in_image_TDATA(in_image_TDATA), .in_image_TVALID(in_image_TVALID),
  .in_image_TREADY(region_takes), .out_result_TDATA(out_result_TDATA),
  .out_result_TVALID(out_result_TVALID), .out_result_TREADY(out_result_TREADY)
);

assign in_image_TREADY = region_takes & (ap_CS_fsm != 0);
assign ap_done = ap_start & (ap_CS_fsm == 0) & (calls == n);
assign ap_ready = ap_done;

always @ (posedge ap_clk) begin
  if (ap_CS_fsm == 0 && ap_start && !ap_done) ap_CS_fsm <= 1;
  if (ap_CS_fsm == 1 && region_ready) ap_CS_fsm <= 2;
  if (ap_CS_fsm == 2 && region_done) ap_CS_fsm <= 0;
  calls <= ap_done ? 0 : calls + region_done;
  if (!ap_rst_n) {ap_CS_fsm, calls} <= 0;
end
endmodule
