// Plays operands.hex to the model of a floating-point core, which is enabled in two cycles of
// three, and prints each result.
module bench;
parameter OPERATION = "add", E = 8, F = 24, RE = 8, RF = 24, LATENCY = 0, COUNT = 1;
reg clk = 0;
reg [135:0] operands[0:COUNT-1];
integer cycle = 0, taken = 0;
wire [63:0] result;
wire enabled = cycle % 3 != 1;
wire valid;
fifofit_float_core #(OPERATION, E, F, RE, RF, LATENCY, 1) core (
  .aclk(clk), .aclken(enabled), .s_axis_a_tvalid(1'b1), .s_axis_a_tdata(operands[taken][63:0]),
  .s_axis_b_tdata(operands[taken][127:64]), .s_axis_operation_tdata(operands[taken][135:128]),
  .m_axis_result_tvalid(valid), .m_axis_result_tdata(result)
);
initial $readmemh("operands.hex", operands);
always #1 clk = !clk;
always @(posedge clk) begin
  cycle <= cycle + 1;
  taken <= taken + enabled;
  if (enabled && taken >= LATENCY) $display("%0d", valid ? result : 1);
  if (enabled && taken == COUNT + LATENCY - 1) $finish;
end
endmodule
