// Puts a border of PAD pixels round each image.
//
// Frame:     ROWS x COLS pixels in, row by row, each of PIXEL_WORDS words. Every word of the
//            border is PAD_WORD.
// Latency:   one cycle. Sustains one output word per cycle.
// Handshake: a frame's border starts only once its first word is offered, so an idle input gives
//            an idle output. Outputs are registered and hold until accepted. s_axis_tready
//            follows m_axis_tready combinationally.
// Reset:     synchronous, active high; the next word starts a frame.
module stream_pad #(
  parameter int                    WIDTH_BITS  = 8,
  parameter int                    ROWS        = 4,
  parameter int                    COLS        = 4,
  parameter int                    PIXEL_WORDS = 1,
  parameter int                    PAD         = 1,
  parameter logic [WIDTH_BITS-1:0] PAD_WORD    = '0
) (
  input  logic                  clk, rst,
  input  logic [WIDTH_BITS-1:0] s_axis_tdata,
  input  logic                  s_axis_tvalid,
  output logic                  s_axis_tready,
  output logic [WIDTH_BITS-1:0] m_axis_tdata,
  output logic                  m_axis_tvalid,
  input  logic                  m_axis_tready
);
  if (WIDTH_BITS < 1 || ROWS < 1 || COLS < 1 || PIXEL_WORDS < 1 || PAD < 1) begin : g_bad_size
    $fatal(1, "stream_pad: WIDTH_BITS, ROWS, COLS, PIXEL_WORDS and PAD must be at least 1");
  end

  localparam int OUT_ROWS      = ROWS + 2 * PAD;
  localparam int OUT_ROW_WORDS = (COLS + 2 * PAD) * PIXEL_WORDS;

  logic [$clog2(OUT_ROWS)-1:0]      row;
  logic [$clog2(OUT_ROW_WORDS)-1:0] word;
  logic room, in_image, needs_input, step, last_word, unused_last_row;

  assign in_image = int'(row) >= PAD && int'(row) < PAD + ROWS
      && int'(word) >= PAD * PIXEL_WORDS && int'(word) < (PAD + COLS) * PIXEL_WORDS;
  assign needs_input   = in_image || (row == '0 && word == '0);
  assign room          = !m_axis_tvalid || m_axis_tready;
  assign step          = room && (s_axis_tvalid || !needs_input);
  assign s_axis_tready = room && in_image;

  wrap_counter #(OUT_ROW_WORDS) words (.clk, .rst, .step, .value(word), .last(last_word));
  wrap_counter #(OUT_ROWS) rows (
    .clk, .rst, .step(step && last_word), .value(row), .last(unused_last_row));

  always_ff @(posedge clk) begin
    if (step) m_axis_tdata <= in_image ? s_axis_tdata : PAD_WORD;
    m_axis_tvalid <= !rst && (step || !room);
  end
endmodule
