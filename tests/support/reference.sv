// A reference bench for Icarus Verilog. It shares nothing with fifofit.

// Profile `generic`, or a wire at depth 0.
module reference_fifo #(parameter W = 8, DEPTH = 2) (
    input clk, rst,
    input [W-1:0] s_tdata, input s_tvalid, output s_tready,
    output [W-1:0] m_tdata, output m_tvalid, input m_tready);
  reg [W-1:0] words[0:DEPTH];
  integer pushed, popped;
  assign s_tready = DEPTH ? pushed - popped < DEPTH : m_tready;
  assign m_tvalid = DEPTH ? pushed != popped : s_tvalid;
  assign m_tdata = DEPTH ? words[popped%(DEPTH+1)] : s_tdata;
  always @(posedge clk)
    if (rst) begin pushed <= 0; popped <= 0; end
    else begin
      if (s_tvalid && s_tready) begin words[pushed%(DEPTH+1)] <= s_tdata; pushed <= pushed + 1; end
      if (m_tvalid && m_tready) popped <= popped + 1;
    end
endmodule

// Prints an output's name and the cycles since reset, each time that it ends a frame.
module reference_sink #(parameter NAME = "", WORDS = 1) (input clk, rst, valid);
  integer cycles = 0, words = 0;
  always @(posedge clk)
    if (!rst) begin
      cycles = cycles + 1;
      words = words + valid;
      if (valid && words % WORDS == 0) $display("%0s %0d", NAME, cycles);
    end
endmodule

module reference_clock #(parameter CYCLES = 1) (output reg clk = 0, output reg rst = 1);
  always #1 clk = !clk;
  initial begin
    repeat (4) @(posedge clk);
    rst <= 0;
    repeat (CYCLES) @(posedge clk);
    $finish(0);
  end
endmodule
