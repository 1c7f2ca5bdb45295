// A FIFO with the timing of fifofit's profile `generic`. It needs no other file.
//
// Capacity:  exactly DEPTH_WORDS (at least 2; any number, not only a power of two).
// Latency:   a word is readable one cycle after it is written. Sustains one word per cycle.
// Handshake: an offered word holds until accepted. When full, s_axis_tready rises the cycle
//            after a read. No combinational path leads from an input to an output.
// Reset:     synchronous, active high; discards stored words.
module stream_fifo #(
  parameter int WIDTH_BITS  = 8,
  parameter int DEPTH_WORDS = 2
) (
  input  logic                  clk, rst,
  input  logic [WIDTH_BITS-1:0] s_axis_tdata,
  input  logic                  s_axis_tvalid,
  output logic                  s_axis_tready,
  output logic [WIDTH_BITS-1:0] m_axis_tdata,
  output logic                  m_axis_tvalid,
  input  logic                  m_axis_tready
);
  if (WIDTH_BITS < 1) begin : g_bad_width
    $fatal(1, "stream_fifo: WIDTH_BITS must be at least 1");
  end
  if (DEPTH_WORDS < 2) begin : g_bad_depth
    $fatal(1, "stream_fifo: DEPTH_WORDS must be at least 2; use a wire for no FIFO");
  end

  typedef logic [$clog2(DEPTH_WORDS)-1:0]   slot_t;
  typedef logic [$clog2(DEPTH_WORDS+1)-1:0] level_t;

  function automatic slot_t following(slot_t slot);
    return slot == slot_t'(DEPTH_WORDS - 1) ? '0 : slot + 1'b1;
  endfunction

  slot_t  write_slot_q, read_slot_q, read_slot;
  level_t level_q;
  logic   push, pop;

  assign s_axis_tready = level_q != level_t'(DEPTH_WORDS);
  assign m_axis_tvalid = level_q != '0;
  assign push          = s_axis_tvalid && s_axis_tready;
  assign pop           = m_axis_tvalid && m_axis_tready;
  assign read_slot     = pop ? following(read_slot_q) : read_slot_q;

  always_ff @(posedge clk) begin
    if (rst) begin
      write_slot_q <= '0;
      read_slot_q  <= '0;
      level_q      <= '0;
    end else begin
      if (push) write_slot_q <= following(write_slot_q);
      read_slot_q <= read_slot;
      level_q     <= level_q + level_t'(push) - level_t'(pop);
    end
  end

  // The read is registered, as block RAM needs. It would miss a word that is written to the
  // same slot in the same cycle, so that word goes round the memory.
  logic [WIDTH_BITS-1:0] memory[DEPTH_WORDS];
  logic [WIDTH_BITS-1:0] stored_q, newest_q;
  logic                  bypass_q;

  always_ff @(posedge clk) begin
    if (push) memory[write_slot_q] <= s_axis_tdata;
    stored_q <= memory[read_slot];
    newest_q <= s_axis_tdata;
    bypass_q <= push && write_slot_q == read_slot;
  end

  assign m_axis_tdata = bypass_q ? newest_q : stored_q;
endmodule
