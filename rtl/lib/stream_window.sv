// Slides a KERNEL x KERNEL window over each image and sends the pixels under it (im2col).
//
// Frame:     ROWS x COLS pixels in, row by row, each of PIXEL_WORDS words. Windows lie STRIDE
//            pixels apart and leave in the same order, each as a small image of its own. Pixels
//            that no window covers are dropped.
// Capacity:  KERNEL + STRIDE rows, counted from the corner of the present window.
// Latency:   a word can leave two cycles after it arrives. Sustains one word per cycle.
// Handshake: outputs are registered and hold until accepted. No combinational path leads from
//            an input to an output.
// Reset:     synchronous, active high; the next word starts a frame.
module stream_window #(
  parameter int WIDTH_BITS  = 8,
  parameter int ROWS        = 4,
  parameter int COLS        = 4,
  parameter int PIXEL_WORDS = 1,
  parameter int KERNEL      = 3,
  parameter int STRIDE      = 1
) (
  input  logic                  clk, rst,
  input  logic [WIDTH_BITS-1:0] s_axis_tdata,
  input  logic                  s_axis_tvalid,
  output logic                  s_axis_tready,
  output logic [WIDTH_BITS-1:0] m_axis_tdata,
  output logic                  m_axis_tvalid,
  input  logic                  m_axis_tready
);
  if (WIDTH_BITS < 1 || PIXEL_WORDS < 1 || KERNEL < 1 || STRIDE < 1) begin : g_bad_size
    $fatal(1, "stream_window: WIDTH_BITS, PIXEL_WORDS, KERNEL and STRIDE must be at least 1");
  end
  if (KERNEL > ROWS || KERNEL > COLS) begin : g_bad_kernel
    $fatal(1, "stream_window: KERNEL must fit in ROWS and COLS");
  end

  localparam int OUT_ROWS     = (ROWS - KERNEL) / STRIDE + 1;
  localparam int OUT_COLS     = (COLS - KERNEL) / STRIDE + 1;
  localparam int ROW_WORDS    = COLS * PIXEL_WORDS;
  localparam int RUN_WORDS    = KERNEL * PIXEL_WORDS;  // one row of a window
  localparam int BUFFER_WORDS = (KERNEL + STRIDE) * ROW_WORDS;
  localparam int SLOT_BITS    = $clog2(BUFFER_WORDS);

  // The words by which the corner moves to the next window: in a row, at its end, at the frame's.
  localparam int COL_STEP   = STRIDE * PIXEL_WORDS;
  localparam int ROW_STEP   = STRIDE * ROW_WORDS - (OUT_COLS - 1) * COL_STEP;
  localparam int FRAME_STEP = ROW_STEP + (ROWS - OUT_ROWS * STRIDE) * ROW_WORDS;

  typedef logic [SLOT_BITS-1:0]        slot_t;
  typedef logic signed [SLOT_BITS+1:0] words_t;

  function automatic int counter_bits(int count);
    return count > 1 ? $clog2(count) : 1;
  endfunction

  words_t held_q;    // words that have arrived from the corner on; negative while dropping pixels
  words_t offset_q;  // of the next output word from the corner
  words_t corner_step;
  slot_t  write_slot_q, corner_slot_q;
  logic   take, room, step, last_in_run, last_run, last_col, last_row, window_ends;

  logic [counter_bits(RUN_WORDS)-1:0] unused_word;
  logic [counter_bits(KERNEL)-1:0]    unused_run;
  logic [counter_bits(OUT_COLS)-1:0]  unused_col;
  logic [counter_bits(OUT_ROWS)-1:0]  unused_row;

  assign s_axis_tready = held_q < words_t'(BUFFER_WORDS);
  assign take          = s_axis_tvalid && s_axis_tready;
  assign room          = !m_axis_tvalid || m_axis_tready;
  assign step          = room && offset_q < held_q;
  assign window_ends   = step && last_in_run && last_run;
  assign corner_step   =
      words_t'(!window_ends ? 0 : !last_col ? COL_STEP : !last_row ? ROW_STEP : FRAME_STEP);

  wrap_counter #(RUN_WORDS) words (.clk, .rst, .step, .value(unused_word), .last(last_in_run));
  wrap_counter #(KERNEL) runs (
    .clk, .rst, .step(step && last_in_run), .value(unused_run), .last(last_run));
  wrap_counter #(OUT_COLS) cols (
    .clk, .rst, .step(window_ends), .value(unused_col), .last(last_col));
  wrap_counter #(OUT_ROWS) rows (
    .clk, .rst, .step(window_ends && last_col), .value(unused_row), .last(last_row));

  always_ff @(posedge clk) begin
    if (rst) begin
      held_q        <= '0;
      offset_q      <= '0;
      write_slot_q  <= '0;
      corner_slot_q <= '0;
    end else begin
      held_q        <= held_q + words_t'(take) - corner_step;
      write_slot_q  <= write_slot_q + slot_t'(take);
      corner_slot_q <= corner_slot_q + slot_t'(corner_step);
      if (window_ends) offset_q <= '0;
      else if (step) offset_q <= offset_q + words_t'(last_in_run ? ROW_WORDS - RUN_WORDS + 1 : 1);
    end
    m_axis_tvalid <= !rst && (step || !room);
  end

  logic [WIDTH_BITS-1:0] ring[2**SLOT_BITS];

  always_ff @(posedge clk) begin
    if (take) ring[write_slot_q] <= s_axis_tdata;
    if (step) m_axis_tdata <= ring[slot_t'(corner_slot_q+slot_t'(offset_q))];
  end
endmodule
