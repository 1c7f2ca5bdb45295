// Joins narrow words into wide ones, or cuts wide words into narrow ones.
//
// Order:     the first narrow word is the low end of the wide word.
// Latency:   one cycle after the last bit of an output word arrives.
// Rate:      one word per cycle on the narrow side.
// Handshake: outputs are registered and hold until accepted. s_axis_tready follows
//            m_axis_tready combinationally.
// Reset:     synchronous, active high; discards a partial word.
module stream_width_converter #(
  parameter int IN_BITS  = 8,
  parameter int OUT_BITS = 16
) (
  input  logic                clk, rst,
  input  logic [IN_BITS-1:0]  s_axis_tdata,
  input  logic                s_axis_tvalid,
  output logic                s_axis_tready,
  output logic [OUT_BITS-1:0] m_axis_tdata,
  output logic                m_axis_tvalid,
  input  logic                m_axis_tready
);
  localparam int WIDE_BITS   = IN_BITS > OUT_BITS ? IN_BITS : OUT_BITS;
  localparam int NARROW_BITS = IN_BITS > OUT_BITS ? OUT_BITS : IN_BITS;
  localparam int PARTS       = WIDE_BITS / NARROW_BITS;

  if (NARROW_BITS < 1 || PARTS < 2 || WIDE_BITS % NARROW_BITS != 0) begin : g_bad_widths
    $fatal(1, "stream_width_converter: one width must be 2 or more whole times the other");
  end

  logic [WIDE_BITS-1:0]     word_q;
  logic [$clog2(PARTS)-1:0] unused_part;
  logic                     take, give, narrow_moves, last_part;

  assign take         = s_axis_tvalid && s_axis_tready;
  assign give         = m_axis_tvalid && m_axis_tready;
  assign narrow_moves = IN_BITS < OUT_BITS ? take : give;
  assign m_axis_tdata = word_q[OUT_BITS-1:0];

  wrap_counter #(PARTS) parts (.clk, .rst, .step(narrow_moves), .value(unused_part), .last(last_part));

  if (IN_BITS < OUT_BITS) begin : g_widen
    assign s_axis_tready = !m_axis_tvalid || m_axis_tready;

    always_ff @(posedge clk) begin
      if (take) word_q <= {s_axis_tdata, word_q[WIDE_BITS-1:NARROW_BITS]};
      if (rst) m_axis_tvalid <= 1'b0;
      else if (s_axis_tready) m_axis_tvalid <= take && last_part;
    end
  end else begin : g_narrow
    assign s_axis_tready = !m_axis_tvalid || (m_axis_tready && last_part);

    always_ff @(posedge clk) begin
      if (take) word_q <= s_axis_tdata;
      else if (give) word_q <= word_q >> NARROW_BITS;
      if (rst) m_axis_tvalid <= 1'b0;
      else if (s_axis_tready) m_axis_tvalid <= take;
    end
  end
endmodule
