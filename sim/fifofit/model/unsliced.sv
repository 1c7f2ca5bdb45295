// Gives a node that could not be sliced the ports of a slice (see emit.py), with no state on them.
// Bits 65 and 66 of `i` are the clocks, which the kernel toggles.
module model #(
    parameter int STREAMS = 1,
    parameter int DIN_BITS = 1,
    parameter int DOUT_BITS = 1
) (
    input  wire [95+DIN_BITS:0]  i,
    output wire [95+DOUT_BITS:0] o
);
  assign o[95:STREAMS] = '0;
  fifofit_shell shell (
      .rst(i[64]),
      .clk(i[65]),
      .clk2x(i[66]),
      .offer(i[STREAMS-1:0]),
      .answer(o[STREAMS-1:0]),
      .din(i[96+:DIN_BITS]),
      .dout(o[96+:DOUT_BITS]),
      .other('0)
  );
endmodule
