// The AXI-Lite block of a kernel, which nothing writes: its registers stay zero.
module kernel_control_s_axi (
  input wire ACLK, input wire AWVALID, output wire [7:0] n, output wire [31:0] base_r,
  output wire ap_start, input wire ap_ready, input wire ap_done
);
  assign {n, base_r, ap_start} = 0;
endmodule
