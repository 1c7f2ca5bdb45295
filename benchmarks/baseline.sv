// The least that a simulation of a whole design needs round its top. See baseline.py.

// Is willing for BURST_WORDS, and then rests for IDLE_CYCLES.
module baseline_pace #(
  parameter int BURST_WORDS = 1, IDLE_CYCLES = 0
) (
  input  logic clk, rst, moves,
  output logic willing
);
  if (IDLE_CYCLES == 0) begin : g_always
    assign willing = !rst;
  end else begin : g_bursts
    int unsigned word_q, idle_q;

    assign willing = !rst && idle_q == 0;

    always_ff @(posedge clk) begin
      if (rst) {word_q, idle_q} <= 0;
      else if (idle_q != 0) idle_q <= idle_q - 1;
      else if (moves && word_q == BURST_WORDS - 1) {word_q, idle_q} <= 64'(IDLE_CYCLES);
      else if (moves) word_q <= word_q + 1;
    end
  end
endmodule

// Sends frames of changing data. The masks say which payload bits are data, keep, last, and
// the start of a video frame.
module baseline_source #(
  parameter int                    WIDTH_BITS = 1, WORDS = 1, LINE_WORDS = 1,
  parameter int                    BURST_WORDS = 1, IDLE_CYCLES = 0,
  parameter logic [WIDTH_BITS-1:0] DATA = '1, KEEP = '0, LAST = '0, START = '0
) (
  input  logic                  clk, rst, ready,
  output logic                  valid,
  output logic [WIDTH_BITS-1:0] data
);
  int unsigned word_q, noise_q;

  wire moves = ready && (valid || IDLE_CYCLES == 0);

  baseline_pace #(BURST_WORDS, IDLE_CYCLES) pace (.clk, .rst, .moves, .willing(valid));

  assign data = WIDTH_BITS'({(WIDTH_BITS / 32 + 1){noise_q}}) & DATA | KEEP
      | ((word_q + 1) % LINE_WORDS == 0 ? LAST : '0) | (word_q == 0 ? START : '0);

  always_ff @(posedge clk) begin
    if (rst) word_q <= 0;
    else if (moves) word_q <= (word_q + 1) % WORDS;
    if (moves) noise_q <= noise_q * 1103515245 + 12345;
  end
endmodule

// Takes FRAMES frames. Its digest keeps Verilator from dropping the data path.
module baseline_sink #(
  parameter int WIDTH_BITS = 1, WORDS = 1, FRAMES = 2, BURST_WORDS = 1, IDLE_CYCLES = 0
) (
  input  logic                  clk, rst, valid,
  input  logic [WIDTH_BITS-1:0] data,
  output logic                  ready, done, digest
);
  longint words_q;

  wire moves = valid && (ready || IDLE_CYCLES == 0);

  baseline_pace #(BURST_WORDS, IDLE_CYCLES) pace (.clk, .rst, .moves, .willing(ready));

  assign done = !rst && words_q >= longint'(FRAMES) * longint'(WORDS);

  always_ff @(posedge clk) begin
    words_q <= rst ? 0 : words_q + longint'(moves);
    if (moves) digest <= digest ^ ^data;
  end
endmodule
