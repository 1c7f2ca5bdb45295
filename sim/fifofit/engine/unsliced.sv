// Gives a node that could not be sliced the inputs and outputs of a slice, from bit 128 of `i` and
// of `o`. Below those are the reset and the clocks, which the kernel toggles.
module model #(
    parameter int STREAMS = 1,
    parameter int PAYLOAD_BITS = 0,
    parameter int INPUT_BITS = 1,
    parameter int OUTPUT_BITS = 1
) (
    input  wire [128+INPUT_BITS:0]  i,
    output wire [128+OUTPUT_BITS:0] o
);
  wire [OUTPUT_BITS:0] answer, dout;

  assign o = {dout << STREAMS | answer & ~('1 << STREAMS), 128'b0};
  fifofit_shell shell (
      .rst(i[0]),
      .clk(i[1]),
      .clk2x(i[2]),
      .offer(i >> 128),
      .answer,
      .din(i >> 128 + STREAMS),
      .dout,
      .other(i >> 128 + STREAMS + PAYLOAD_BITS)
  );
endmodule
