// The host of a kernel without ap_continue. It offers each pulse of ap_done as a word, in the
// cycle of the pulse, and keeps those that are not taken at once.
module fifofit_host (
  input  wire clk,
  input  wire rst,
  input  wire done,
  output wire call_valid,
  input  wire call_ready
);
  reg [15:0] kept_q;

  assign call_valid = done || kept_q != 0;

  always @(posedge clk) kept_q <= rst ? 16'd0 : kept_q + 16'(done) - 16'(call_valid && call_ready);
endmodule
