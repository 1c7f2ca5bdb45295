// Copies every word to two outputs.
//
// Latency:   one cycle. Sustains one word per cycle.
// Handshake: each output takes the word in its own time, and neither valid waits for a ready.
//            The next word enters once both have it, so neither gets more than one word ahead.
//            s_axis_tready follows both readies combinationally.
// Reset:     synchronous, active high; discards the held word.
module stream_fork #(
  parameter int WIDTH_BITS = 8
) (
  input  logic                  clk, rst,
  input  logic [WIDTH_BITS-1:0] s_axis_tdata,
  input  logic                  s_axis_tvalid,
  output logic                  s_axis_tready,
  output logic [WIDTH_BITS-1:0] m0_axis_tdata, m1_axis_tdata,
  output logic                  m0_axis_tvalid, m1_axis_tvalid,
  input  logic                  m0_axis_tready, m1_axis_tready
);
  if (WIDTH_BITS < 1) begin : g_bad_width
    $fatal(1, "stream_fork: WIDTH_BITS must be at least 1");
  end

  logic [WIDTH_BITS-1:0] word_q;
  logic                  take, m0_waits, m1_waits;

  assign m0_waits      = m0_axis_tvalid && !m0_axis_tready;
  assign m1_waits      = m1_axis_tvalid && !m1_axis_tready;
  assign s_axis_tready = !m0_waits && !m1_waits;
  assign take          = s_axis_tvalid && s_axis_tready;
  assign m0_axis_tdata = word_q;
  assign m1_axis_tdata = word_q;

  always_ff @(posedge clk) begin
    if (take) word_q <= s_axis_tdata;
    m0_axis_tvalid <= !rst && (take || m0_waits);
    m1_axis_tvalid <= !rst && (take || m1_waits);
  end
endmodule
