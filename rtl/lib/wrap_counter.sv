// Counts 0 to COUNT - 1 and starts again: one loop of a nest.
//
// Timing: value advances in the cycle after step. last is high while value is COUNT - 1.
// Reset:  synchronous, active high, to 0.
module wrap_counter #(
  parameter  int COUNT = 2,
  localparam int BITS  = COUNT > 1 ? $clog2(COUNT) : 1
) (
  input  logic            clk, rst, step,
  output logic [BITS-1:0] value,
  output logic            last
);
  assign last = value == BITS'(COUNT - 1);

  always_ff @(posedge clk) begin
    if (rst || (step && last)) value <= '0;
    else if (step) value <= value + 1'b1;
  end
endmodule
