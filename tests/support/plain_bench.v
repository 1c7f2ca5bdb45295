// The parts of a plain test bench for Icarus Verilog. They share nothing with fifofit.
// Cycle 1 is the first one after reset.

// Offers a word in every cycle, and prints the cycle in which each frame ends.
module bench_source #(parameter NAME = "", WORDS = 1) (
  input clk, rst_n, input [31:0] cycle,
  output reg [63:0] data, output last, output valid, input ready
);
  integer word;
  assign valid = rst_n;
  assign last = word == WORDS - 1;
  always @(posedge clk)
    if (!rst_n) begin word <= 0; data <= 0; end
    else if (ready !== 0 && ready !== 1) $display("unknown %0s %0d", NAME, cycle);
    else if (ready) begin
      word <= last ? 0 : word + 1;
      data <= data * 5 + 1;
      if (last) $display("frame %0s %0d", NAME, cycle);
    end
endmodule

// Takes a word in every cycle, and prints the cycle in which each frame ends.
module bench_sink #(parameter NAME = "", WORDS = 1, FRAMES = 1, PATIENCE_CYCLES = 1) (
  input clk, rst_n, input [31:0] cycle, input valid, output ready, output done
);
  integer words, waited;
  assign ready = 1;
  assign done = words >= WORDS * FRAMES;
  always @(posedge clk)
    if (!rst_n) begin words <= 0; waited <= 0; end
    else if (valid === 1) begin
      words <= words + 1;
      waited <= 0;
      if ((words + 1) % WORDS == 0) $display("frame %0s %0d", NAME, cycle);
    end else begin
      if (valid !== 0) $display("unknown %0s %0d", NAME, cycle);
      waited <= waited + 1;
      if (waited == PATIENCE_CYCLES) begin
        $display("hang %0s %0d", NAME, cycle);
        $finish(0);
      end
    end
endmodule

module bench_clock (output reg clk = 0, output reg rst_n = 0, output reg [31:0] cycle, input done);
  always #1 clk = !clk;
  initial begin
    repeat (16) @(posedge clk);
    rst_n <= 1;
  end
  always @(posedge clk) cycle <= rst_n ? cycle + 1 : 1;
  always @(negedge clk) if (rst_n && done) $finish(0);
endmodule
