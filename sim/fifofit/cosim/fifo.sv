// Stands in the user's top for a FIFO that has no RTL there.
//
// Capacity: CAPACITY_WORDS.
// Latency:  a word is readable LATENCY_CYCLES after it is written, and its slot is writable
//           READY_CYCLES after it is read. Both are at least 1.
// Reset:    synchronous, active high. It is not ready for START_CYCLES after it.
module fifofit_fifo #(
  parameter int     WIDTH_BITS = 1, LATENCY_CYCLES = 1, READY_CYCLES = 1, START_CYCLES = 0,
  parameter longint CAPACITY_WORDS = 2
) (
  input  logic                  clk, rst,
  input  logic [WIDTH_BITS-1:0] s_axis_tdata,
  input  logic                  s_axis_tvalid,
  output logic                  s_axis_tready,
  output logic [WIDTH_BITS-1:0] m_axis_tdata,
  output logic                  m_axis_tvalid,
  input  logic                  m_axis_tready
);
  localparam int SLOT_BITS = $clog2(CAPACITY_WORDS < 2 ? 2 : CAPACITY_WORDS);

  logic [WIDTH_BITS-1:0]   memory[2**SLOT_BITS];
  logic [LATENCY_CYCLES:1] pushes_q;  // bit n is n cycles ago
  logic [READY_CYCLES:1]   pops_q;
  int unsigned             written_q, readable_q, read_q, freed_q, age_q;

  assign s_axis_tready = age_q == START_CYCLES && written_q - freed_q != CAPACITY_WORDS[31:0];
  assign m_axis_tvalid = readable_q != read_q;
  assign m_axis_tdata  = memory[SLOT_BITS'(read_q)];

  wire                    push   = s_axis_tvalid && s_axis_tready;
  wire                    pop    = m_axis_tvalid && m_axis_tready;
  wire [LATENCY_CYCLES:0] pushes = {pushes_q, push};
  wire [READY_CYCLES:0]   pops   = {pops_q, pop};

  always_ff @(posedge clk) begin
    if (rst) begin
      {pushes_q, pops_q, written_q, readable_q, read_q, freed_q, age_q} <= '0;
    end else begin
      if (push) memory[SLOT_BITS'(written_q)] <= s_axis_tdata;
      pushes_q   <= pushes[LATENCY_CYCLES-1:0];
      pops_q     <= pops[READY_CYCLES-1:0];
      written_q  <= written_q + 32'(push);
      read_q     <= read_q + 32'(pop);
      readable_q <= readable_q + 32'(pushes[LATENCY_CYCLES-1]);
      freed_q    <= freed_q + 32'(pops[READY_CYCLES-1]);
      age_q      <= age_q + 32'(age_q != START_CYCLES);
    end
  end
endmodule
