// Multiplies each vector by a constant matrix, folded onto PE x SIMD multipliers.
//
// Words:     SIMD unsigned elements in, PE signed sums out; the first is at the low end.
// Weights:   signed, from WEIGHTS_FILE, one hex line per cycle: for each group of PE outputs,
//            for each group of SIMD inputs. Weight (pe, simd) is element pe * SIMD + simd.
// Rate:      (INPUTS / SIMD) * (OUTPUTS / PE) cycles per vector. The vector is read in one burst,
//            during its first group of outputs.
// Latency:   two cycles from a group's last product to its word.
// Handshake: outputs are registered and hold until accepted; work stops only when a second word
//            is complete. s_axis_tready follows m_axis_tready combinationally.
// Reset:     synchronous, active high; the next word starts a vector.
module stream_matvec #(
  parameter int INPUTS       = 4,
  parameter int OUTPUTS      = 4,
  parameter int SIMD         = 2,
  parameter int PE           = 2,
  parameter int IN_BITS      = 4,
  parameter int WEIGHT_BITS  = 4,
  parameter int SUM_BITS     = 16,
  parameter     WEIGHTS_FILE = "weights.mem"
) (
  input  logic                    clk, rst,
  input  logic [SIMD*IN_BITS-1:0] s_axis_tdata,
  input  logic                    s_axis_tvalid,
  output logic                    s_axis_tready,
  output logic [PE*SUM_BITS-1:0]  m_axis_tdata,
  output logic                    m_axis_tvalid,
  input  logic                    m_axis_tready
);
  if (SIMD < 1 || INPUTS < 1 || INPUTS % SIMD != 0) begin : g_bad_simd
    $fatal(1, "stream_matvec: SIMD must divide INPUTS");
  end
  if (PE < 1 || OUTPUTS < 1 || OUTPUTS % PE != 0) begin : g_bad_pe
    $fatal(1, "stream_matvec: PE must divide OUTPUTS");
  end
  if (SUM_BITS < IN_BITS + WEIGHT_BITS + $clog2(INPUTS)) begin : g_bad_sum
    $fatal(1, "stream_matvec: sums can overflow below IN_BITS + WEIGHT_BITS + clog2(INPUTS) SUM_BITS");
  end

  localparam int IN_WORDS = INPUTS / SIMD;
  localparam int LINES    = IN_WORDS * (OUTPUTS / PE);

  typedef logic signed [SUM_BITS-1:0] sum_t;

  logic [PE*SIMD*WEIGHT_BITS-1:0] weights[LINES];
  logic [SIMD*IN_BITS-1:0]        vector[IN_WORDS];
  initial $readmemh(WEIGHTS_FILE, weights);

  // First stage: fetch the operands.
  logic [(IN_WORDS > 1 ? $clog2(IN_WORDS) : 1)-1:0] word;
  logic [(LINES > 1 ? $clog2(LINES) : 1)-1:0]       line;
  logic [PE*SIMD*WEIGHT_BITS-1:0]                   weights_q;
  logic [SIMD*IN_BITS-1:0]                          elements_q;
  logic loaded_q, first_q, last_q, advance, reading, step, last_word, unused_last_line;

  assign advance       = !(loaded_q && last_q && m_axis_tvalid && !m_axis_tready);
  assign reading       = int'(line) < IN_WORDS;
  assign s_axis_tready = advance && reading;
  assign step          = advance && (s_axis_tvalid || !reading);

  wrap_counter #(IN_WORDS) words (.clk, .rst, .step, .value(word), .last(last_word));
  wrap_counter #(LINES) lines (.clk, .rst, .step, .value(line), .last(unused_last_line));

  always_ff @(posedge clk) begin
    if (step) begin
      if (reading) vector[word] <= s_axis_tdata;
      elements_q <= reading ? s_axis_tdata : vector[word];
      weights_q  <= weights[line];
      first_q    <= word == '0;
      last_q     <= last_word;
    end
    loaded_q <= !rst && (step || !advance);
  end

  // Second stage: multiply and accumulate.
  for (genvar pe = 0; pe < PE; pe++) begin : g_pe
    sum_t sum, sum_q, result_q;

    always_comb begin
      sum = first_q ? '0 : sum_q;
      for (int lane = 0; lane < SIMD; lane++) begin
        sum += sum_t'(elements_q[lane*IN_BITS+:IN_BITS])
            * sum_t'($signed(weights_q[(pe*SIMD+lane)*WEIGHT_BITS+:WEIGHT_BITS]));
      end
    end

    always_ff @(posedge clk) begin
      if (advance && loaded_q) sum_q <= sum;
      if (advance && loaded_q && last_q) result_q <= sum;
    end

    assign m_axis_tdata[pe*SUM_BITS+:SUM_BITS] = result_q;
  end

  always_ff @(posedge clk) begin
    m_axis_tvalid <= !rst && ((loaded_q && last_q) || (m_axis_tvalid && !m_axis_tready));
  end
endmodule
