// fifofit's profile `generic`, in Verilog-2001.
//
// Capacity:  exactly DEPTH_WORDS (at least 2).
// Latency:   a word is readable one cycle after it is written. Sustains one word per cycle.
// Handshake: when full, s_axis_tready rises the cycle after a read.
// Reset:     synchronous, active high; discards stored words.
module stream_fifo #(parameter WIDTH_BITS = 8, parameter DEPTH_WORDS = 2) (
  input  wire                  clk,
  input  wire                  rst,
  input  wire [WIDTH_BITS-1:0] s_axis_tdata,
  input  wire                  s_axis_tvalid,
  output wire                  s_axis_tready,
  output wire [WIDTH_BITS-1:0] m_axis_tdata,
  output wire                  m_axis_tvalid,
  input  wire                  m_axis_tready
);
  reg [WIDTH_BITS-1:0]            words [0:DEPTH_WORDS-1];
  reg [$clog2(DEPTH_WORDS)-1:0]   head, tail;
  reg [$clog2(DEPTH_WORDS+1)-1:0] level;

  wire push = s_axis_tvalid && s_axis_tready;
  wire pop  = m_axis_tvalid && m_axis_tready;

  assign s_axis_tready = level != DEPTH_WORDS;
  assign m_axis_tvalid = level != 0;
  assign m_axis_tdata  = words[head];

  always @(posedge clk) begin
    if (push) words[tail] <= s_axis_tdata;
    if (rst) begin
      head  <= 0;
      tail  <= 0;
      level <= 0;
    end else begin
      if (push) tail <= tail == DEPTH_WORDS - 1 ? 0 : tail + 1;
      if (pop) head <= head == DEPTH_WORDS - 1 ? 0 : head + 1;
      if (push != pop) level <= push ? level + 1 : level - 1;
    end
  end
endmodule
