// Adds two quantised streams. A code c stands for the real number SCALE * (c - ZERO).
//
// Words:     PE unsigned codes of ELEMENT_BITS on every port. S0_* and S1_* describe the inputs,
//            and M_* the output.
// Result:    each input's scale over the output's is rounded to FRACTION_BITS at elaboration; the
//            sum is rounded half up and saturates. It is within one code of the exact result.
// Latency:   one cycle. Sustains one word per cycle.
// Handshake: takes both inputs in the same cycle, so each ready follows the other input's valid,
//            and m_axis_tready, combinationally. Outputs are registered and hold until accepted.
// Reset:     synchronous, active high; discards the held word.
module stream_add #(
  parameter int  PE           = 1,
  parameter int  ELEMENT_BITS = 8,
  parameter real S0_SCALE     = 1.0,
  parameter int  S0_ZERO      = 0,
  parameter real S1_SCALE     = 1.0,
  parameter int  S1_ZERO      = 0,
  parameter real M_SCALE      = 2.0,
  parameter int  M_ZERO       = 0
) (
  input  logic                       clk, rst,
  input  logic [PE*ELEMENT_BITS-1:0] s0_axis_tdata, s1_axis_tdata,
  input  logic                       s0_axis_tvalid, s1_axis_tvalid,
  output logic                       s0_axis_tready, s1_axis_tready,
  output logic [PE*ELEMENT_BITS-1:0] m_axis_tdata,
  output logic                       m_axis_tvalid,
  input  logic                       m_axis_tready
);
  localparam int TOP_CODE      = 2 ** ELEMENT_BITS - 1;
  localparam int FRACTION_BITS = ELEMENT_BITS + 4;
  localparam int RATIO_BITS    = 8;

  if (PE < 1 || ELEMENT_BITS < 1 || ELEMENT_BITS > 16) begin : g_bad_size
    $fatal(1, "stream_add: PE must be at least 1, and ELEMENT_BITS 1 to 16");
  end
  if (S0_SCALE <= 0.0 || S1_SCALE <= 0.0 || M_SCALE <= 0.0) begin : g_bad_scale
    $fatal(1, "stream_add: scales must be positive");
  end else if (S0_SCALE >= M_SCALE * 2 ** RATIO_BITS || S1_SCALE >= M_SCALE * 2 ** RATIO_BITS)
  begin : g_bad_ratio
    $fatal(1, "stream_add: an input's scale must be less than 256 times M_SCALE");
  end
  if (S0_ZERO < 0 || S1_ZERO < 0 || M_ZERO < 0
      || S0_ZERO > TOP_CODE || S1_ZERO > TOP_CODE || M_ZERO > TOP_CODE) begin : g_bad_zero
    $fatal(1, "stream_add: zero points must be codes, from 0 to 2**ELEMENT_BITS - 1");
  end

  // Three bits more than a product: for the sum, the offset and the sign.
  typedef logic signed [ELEMENT_BITS+RATIO_BITS+FRACTION_BITS+2:0] sum_t;
  typedef logic [ELEMENT_BITS-1:0]                                 code_t;

  localparam sum_t S0_GAIN = sum_t'(int'(S0_SCALE / M_SCALE * 2 ** FRACTION_BITS));
  localparam sum_t S1_GAIN = sum_t'(int'(S1_SCALE / M_SCALE * 2 ** FRACTION_BITS));
  localparam sum_t OFFSET  = (sum_t'(2 * M_ZERO + 1) <<< (FRACTION_BITS - 1))
      - S0_GAIN * sum_t'(S0_ZERO) - S1_GAIN * sum_t'(S1_ZERO);

  function automatic code_t added(code_t s0, code_t s1);
    sum_t sum;
    sum = (S0_GAIN * sum_t'(s0) + S1_GAIN * sum_t'(s1) + OFFSET) >>> FRACTION_BITS;
    return sum < 0 ? '0 : sum > sum_t'(TOP_CODE) ? '1 : code_t'(sum);
  endfunction

  logic room, take;

  assign room           = !m_axis_tvalid || m_axis_tready;
  assign take           = room && s0_axis_tvalid && s1_axis_tvalid;
  assign s0_axis_tready = room && s1_axis_tvalid;
  assign s1_axis_tready = room && s0_axis_tvalid;

  always_ff @(posedge clk) begin
    if (take) begin
      for (int pe = 0; pe < PE; pe++) begin
        m_axis_tdata[pe*ELEMENT_BITS+:ELEMENT_BITS] <= added(
            s0_axis_tdata[pe*ELEMENT_BITS+:ELEMENT_BITS],
            s1_axis_tdata[pe*ELEMENT_BITS+:ELEMENT_BITS]);
      end
    end
    m_axis_tvalid <= !rst && (take || !room);
  end
endmodule
