// A FIFO with the timing of fifofit's profile `generic`. It needs no other file, and keeps to
// Verilog-2005 so that it can be added to any top.
//
// Capacity:  exactly DEPTH_WORDS (at least 2; any number, not only a power of two).
// Latency:   a word is readable one cycle after it is written. Sustains one word per cycle.
// Handshake: an offered word holds until accepted. When full, s_axis_tready rises the cycle
//            after a read. No combinational path leads from an input to an output.
// Reset:     synchronous, active high; discards stored words.
module stream_fifo #(
  parameter integer WIDTH_BITS  = 8,
  parameter integer DEPTH_WORDS = 2
) (
  input  wire                  clk, rst,
  input  wire [WIDTH_BITS-1:0] s_axis_tdata,
  input  wire                  s_axis_tvalid,
  output wire                  s_axis_tready,
  output wire [WIDTH_BITS-1:0] m_axis_tdata,
  output wire                  m_axis_tvalid,
  input  wire                  m_axis_tready
);
  // Verilog has no $fatal. No such modules exist, so every tool stops with their names.
  generate
    if (WIDTH_BITS < 1) begin : g_bad_width
      stream_fifo_WIDTH_BITS_must_be_at_least_1 refuse ();
    end
    if (DEPTH_WORDS < 2) begin : g_bad_depth
      stream_fifo_DEPTH_WORDS_must_be_at_least_2 refuse ();
    end
  endgenerate

  localparam integer SLOT_BITS  = $clog2(DEPTH_WORDS);
  localparam integer LEVEL_BITS = $clog2(DEPTH_WORDS + 1);
  localparam integer LAST_SLOT  = DEPTH_WORDS - 1;

  function automatic [SLOT_BITS-1:0] following(input [SLOT_BITS-1:0] slot);
    following = slot == LAST_SLOT[SLOT_BITS-1:0] ? 0 : slot + 1'b1;
  endfunction

  reg [SLOT_BITS-1:0]  write_slot_q, read_slot_q;
  reg [LEVEL_BITS-1:0] level_q;

  wire                 push      = s_axis_tvalid && s_axis_tready;
  wire                 pop       = m_axis_tvalid && m_axis_tready;
  wire [SLOT_BITS-1:0] read_slot = pop ? following(read_slot_q) : read_slot_q;

  assign s_axis_tready = level_q != DEPTH_WORDS[LEVEL_BITS-1:0];
  assign m_axis_tvalid = level_q != 0;

  always @(posedge clk) begin
    if (rst) begin
      write_slot_q <= 0;
      read_slot_q  <= 0;
      level_q      <= 0;
    end else begin
      if (push) write_slot_q <= following(write_slot_q);
      read_slot_q <= read_slot;
      if (push != pop) level_q <= push ? level_q + 1'b1 : level_q - 1'b1;
    end
  end

  // The read is registered, as block RAM needs. It would miss a word that is written to the
  // same slot in the same cycle, so that word goes round the memory.
  reg [WIDTH_BITS-1:0] memory[0:DEPTH_WORDS-1];
  reg [WIDTH_BITS-1:0] stored_q, newest_q;
  reg                  bypass_q;

  always @(posedge clk) begin
    if (push) memory[write_slot_q] <= s_axis_tdata;
    stored_q <= memory[read_slot];
    newest_q <= s_axis_tdata;
    bypass_q <= push && write_slot_q == read_slot;
  end

  assign m_axis_tdata = bypass_q ? newest_q : stored_q;
endmodule
