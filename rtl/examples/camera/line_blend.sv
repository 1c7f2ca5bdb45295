// Averages each pixel with the one above it, which a line buffer holds.
//
// Rate:      within a line, rests a cycle after every RUN_PIXELS, as if it shared its memory.
// Latency:   one cycle.
// Framing:   tuser starts a frame, whose first line passes unchanged. tlast ends a line.
// Reset:     synchronous, active high.
module line_blend #(
  parameter int MAX_LINE_PIXELS = 2048,
  parameter int RUN_PIXELS      = 9
) (
  input  logic       clk, rst,
  input  logic [7:0] s_axis_tdata,
  input  logic       s_axis_tuser, s_axis_tlast, s_axis_tvalid,
  output logic       s_axis_tready,
  output logic [7:0] m_axis_tdata,
  output logic       m_axis_tuser, m_axis_tlast, m_axis_tvalid,
  input  logic       m_axis_tready
);
  localparam int RUN_BITS = $clog2(RUN_PIXELS + 1);

  logic [RUN_BITS-1:0]                run_q;
  logic [$clog2(MAX_LINE_PIXELS)-1:0] column_q;
  logic [7:0]                         line_q[MAX_LINE_PIXELS];
  logic [7:0]                         pixel_q, above_q;
  logic                               top_line_q;

  wire resting = run_q == RUN_BITS'(RUN_PIXELS);
  wire take    = s_axis_tvalid && s_axis_tready;

  assign s_axis_tready = !resting && (!m_axis_tvalid || m_axis_tready);
  assign m_axis_tdata  = top_line_q ? pixel_q : 8'((9'(pixel_q) + 9'(above_q)) >> 1);

  always_ff @(posedge clk) begin
    if (rst) begin
      run_q         <= 0;
      column_q      <= 0;
      m_axis_tvalid <= 0;
    end else begin
      if (resting) run_q <= 0;
      else if (take) run_q <= s_axis_tlast ? 0 : run_q + 1'b1;
      if (take) column_q <= s_axis_tlast ? 0 : column_q + 1'b1;
      m_axis_tvalid <= take || (m_axis_tvalid && !m_axis_tready);
    end
  end

  always_ff @(posedge clk) begin
    if (take) begin
      line_q[column_q] <= s_axis_tdata;
      above_q          <= line_q[column_q];
      pixel_q          <= s_axis_tdata;
      top_line_q       <= s_axis_tuser || (top_line_q && !m_axis_tlast);
      m_axis_tuser     <= s_axis_tuser;
      m_axis_tlast     <= s_axis_tlast;
    end
  end
endmodule
