// The least that a simulation of a whole design needs round its nodes. See baseline.py.

// Holds CAPACITY words, 0 being a wire. A word is readable LATENCY cycles after it is written,
// and its slot is writable READY cycles after it is read.
module baseline_fifo #(
  parameter int WIDTH_BITS = 1, CAPACITY = 2, LATENCY = 1, READY = 1
) (
  input  logic                  clk, rst, s_valid, m_ready,
  output logic                  s_ready, m_valid,
  input  logic [WIDTH_BITS-1:0] s_data,
  output logic [WIDTH_BITS-1:0] m_data
);
  if (CAPACITY == 0) begin : g_wire
    assign s_ready = m_ready, m_valid = s_valid, m_data = s_data;
  end else begin : g_fifo
    localparam int SLOTS = 2 ** $clog2(CAPACITY);

    logic [WIDTH_BITS-1:0] memory[SLOTS];
    int unsigned           written_q, read_q, readable_q[LATENCY], freed_q[READY];

    assign s_ready = written_q - freed_q[READY-1] < CAPACITY;
    assign m_valid = readable_q[LATENCY-1] != read_q;
    assign m_data  = memory[read_q%SLOTS];

    wire [31:0] written = rst ? 0 : written_q + 32'(s_valid && s_ready);
    wire [31:0] read    = rst ? 0 : read_q + 32'(m_valid && m_ready);

    always_ff @(posedge clk) begin
      if (s_valid && s_ready) memory[written_q%SLOTS] <= s_data;
      {written_q, readable_q[0]} <= {2{written}};
      {read_q, freed_q[0]}       <= {2{read}};
      for (int i = 1; i < LATENCY; i++) readable_q[i] <= readable_q[i-1];
      for (int i = 1; i < READY; i++) freed_q[i] <= freed_q[i-1];
    end
  end
endmodule

// Sends frames of changing data. The masks say which payload bits are data, keep and last.
module baseline_source #(
  parameter int                    WIDTH_BITS = 1, WORDS = 1,
  parameter logic [WIDTH_BITS-1:0] DATA = '1, KEEP = '0, LAST = '0
) (
  input  logic                  clk, rst, ready,
  output logic                  valid,
  output logic [WIDTH_BITS-1:0] data
);
  int unsigned word_q, noise_q;

  assign valid = !rst;
  assign data  = WIDTH_BITS'({(WIDTH_BITS / 32 + 1){noise_q}}) & DATA | KEEP
      | (word_q == WORDS - 1 ? LAST : '0);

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
