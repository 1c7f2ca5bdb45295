// Quantises each element to the number of its channel's thresholds that it reaches.
//
// Words:      PE signed elements in, PE unsigned codes out; the first is at the low end. Channels
//             repeat every CHANNELS elements.
// Thresholds: signed, of IN_BITS, from THRESHOLDS_FILE, one hex line per group of PE channels.
//             With STEPS = 2**OUT_BITS - 1, threshold (pe, step) is element pe * STEPS + step.
// Latency:    one cycle. Sustains one word per cycle.
// Handshake:  outputs are registered and hold until accepted. s_axis_tready follows
//             m_axis_tready combinationally.
// Reset:      synchronous, active high; the next word starts at channel 0.
module stream_threshold #(
  parameter int CHANNELS        = 4,
  parameter int PE              = 2,
  parameter int IN_BITS         = 16,
  parameter int OUT_BITS        = 4,
  parameter     THRESHOLDS_FILE = "thresholds.mem"
) (
  input  logic                   clk, rst,
  input  logic [PE*IN_BITS-1:0]  s_axis_tdata,
  input  logic                   s_axis_tvalid,
  output logic                   s_axis_tready,
  output logic [PE*OUT_BITS-1:0] m_axis_tdata,
  output logic                   m_axis_tvalid,
  input  logic                   m_axis_tready
);
  if (PE < 1 || CHANNELS < 1 || CHANNELS % PE != 0) begin : g_bad_pe
    $fatal(1, "stream_threshold: PE must divide CHANNELS");
  end
  if (OUT_BITS < 1 || OUT_BITS > 8) begin : g_bad_out
    $fatal(1, "stream_threshold: OUT_BITS must be 1 to 8, as every code takes a comparator");
  end

  localparam int GROUPS = CHANNELS / PE;
  localparam int STEPS  = 2 ** OUT_BITS - 1;

  logic [PE*STEPS*IN_BITS-1:0] thresholds[GROUPS];
  initial $readmemh(THRESHOLDS_FILE, thresholds);

  function automatic logic [OUT_BITS-1:0] reached(
    logic signed [IN_BITS-1:0] element, logic [STEPS*IN_BITS-1:0] steps
  );
    reached = '0;
    for (int i = 0; i < STEPS; i++) begin
      if (element >= $signed(steps[i*IN_BITS+:IN_BITS])) reached += 1'b1;
    end
  endfunction

  logic [(GROUPS > 1 ? $clog2(GROUPS) : 1)-1:0] group;
  logic                                         take, unused_last;

  assign s_axis_tready = !m_axis_tvalid || m_axis_tready;
  assign take          = s_axis_tvalid && s_axis_tready;

  wrap_counter #(GROUPS) groups (.clk, .rst, .step(take), .value(group), .last(unused_last));

  always_ff @(posedge clk) begin
    if (take) begin
      for (int pe = 0; pe < PE; pe++) begin
        m_axis_tdata[pe*OUT_BITS+:OUT_BITS] <= reached(
            s_axis_tdata[pe*IN_BITS+:IN_BITS], thresholds[group][pe*STEPS*IN_BITS+:STEPS*IN_BITS]);
      end
    end
    m_axis_tvalid <= !rst && (take || !s_axis_tready);
  end
endmodule
