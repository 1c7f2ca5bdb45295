// The least that a simulation of a whole design needs round its top. See baseline.py.

// Sends frames of changing data. The masks say which payload bits are data, keep, last, and
// the start of a video frame.
module baseline_source #(
  parameter int                    WIDTH_BITS = 1, WORDS = 1, LINE_WORDS = 1,
  parameter logic [WIDTH_BITS-1:0] DATA = '1, KEEP = '0, LAST = '0, START = '0
) (
  input  logic                  clk, rst, ready,
  output logic                  valid,
  output logic [WIDTH_BITS-1:0] data
);
  int unsigned word_q, noise_q;

  assign valid = !rst;
  assign data  = WIDTH_BITS'({(WIDTH_BITS / 32 + 1){noise_q}}) & DATA | KEEP
      | ((word_q + 1) % LINE_WORDS == 0 ? LAST : '0) | (word_q == 0 ? START : '0);

  always_ff @(posedge clk) begin
    if (rst) word_q <= 0;
    else if (ready) word_q <= (word_q + 1) % WORDS;
    if (ready) noise_q <= noise_q * 1103515245 + 12345;
  end
endmodule

// Takes two frames. Its digest keeps Verilator from dropping the data path.
module baseline_sink #(
  parameter int WIDTH_BITS = 1, WORDS = 1
) (
  input  logic                  clk, rst, valid,
  input  logic [WIDTH_BITS-1:0] data,
  output logic                  ready, done, digest
);
  longint words_q;

  assign ready = !rst;
  assign done  = !rst && words_q >= 2 * longint'(WORDS);

  always_ff @(posedge clk) begin
    words_q <= rst ? 0 : words_q + longint'(valid);
    if (valid) digest <= digest ^ ^data;
  end
endmodule
