// What cosimulation puts round the nodes: FIFOs, port gates and run control. Every setting is read
// when a run starts, so one build serves all depths. Results go to the file `events`.

// cocotb sees the top's ports and nothing else, which leaves Verilator free to optimise.
`ifdef FIFOFIT_COCOTB
`define FIFOFIT_PUBLIC /*verilator public_flat_rw*/
`else
`define FIFOFIT_PUBLIC
`endif

// One edge: a FIFO that carries data, or a wire, with a check of the writer's handshake.
//
// Capacity: `capacity` words, at most 2**SLOT_BITS. 0 is a wire, and needs MAY_BE_WIRE.
// Latency:  a word is readable `latency` cycles after it is written, and its slot is writable
//           `ready_delay` cycles after it is read. Both are 1 to HISTORY.
module fifofit_edge #(
  parameter int WIDTH_BITS = 1, SLOT_BITS = 1, HISTORY = 32,
  parameter bit MAY_BE_WIRE = 0
) (
  input  logic                  clk, rst,
  input  longint                cycle, capacity, latency, ready_delay,
  input  int                    events, index,
  input  logic [WIDTH_BITS-1:0] s_data,
  input  logic                  s_valid,
  output logic                  s_ready,
  output logic [WIDTH_BITS-1:0] m_data,
  output logic                  m_valid,
  input  logic                  m_ready
);
  logic [WIDTH_BITS-1:0] memory[2**SLOT_BITS];
  logic [HISTORY-2:0]    pushes_q, pops_q;  // bit n is n + 1 cycles ago
  longint                written_q, readable_q, read_q, freed_q, peak_words;

  wire is_wire = MAY_BE_WIRE && capacity == 0;
  assign s_ready = is_wire ? m_ready : written_q - freed_q < capacity;
  assign m_valid = is_wire ? s_valid : readable_q != read_q;
  assign m_data  = is_wire ? s_data : memory[SLOT_BITS'(read_q)];

  wire               push   = s_valid && s_ready;
  wire               pop    = m_valid && m_ready;
  wire [HISTORY-1:0] pushes = {pushes_q, push};
  wire [HISTORY-1:0] pops   = {pops_q, pop};

  always_ff @(posedge clk) begin
    if (!rst) begin
      if (push) memory[SLOT_BITS'(written_q)] <= s_data;
      pushes_q   <= pushes[HISTORY-2:0];
      pops_q     <= pops[HISTORY-2:0];
      written_q  <= written_q + longint'(push);
      read_q     <= read_q + longint'(pop);
      readable_q <= readable_q + longint'(pushes[$clog2(HISTORY)'(latency - 1)]);
      freed_q    <= freed_q + longint'(pops[$clog2(HISTORY)'(ready_delay - 1)]);
      if (written_q - read_q > peak_words) peak_words <= written_q - read_q;
    end
  end

  // A word that was offered and not taken must be offered again, unchanged.
  logic [WIDTH_BITS-1:0] offered_q;
  logic                  stalled_q, broken_q;

  always_ff @(posedge clk) begin
    stalled_q <= !rst && s_valid && !s_ready;
    offered_q <= s_data;
    if (stalled_q && !broken_q && (!s_valid || s_data != offered_q)) begin
      $fdisplay(events, "breach %0d %0d %0d", index, cycle, s_valid);
      broken_q <= 1'b1;
    end
  end

  final $fdisplay(events, "edge %0d %0d %0d %0d %0d", index, peak_words, written_q - read_q,
                  s_valid && !s_ready, m_valid && !m_ready);
endmodule

// Stands between a driver that never rests and one top-level port, and opens and shuts.
//
// Pace:   after every `burst_words` words the port rests for `idle_cycles`.
// Stalls: two seeded draws each stall the port with a chance of `stall_chance` / 2**32. One is
//         made every cycle. The other lasts up to `long_cycles`, so that FIFOs fill and drain.
//         A source never withdraws a word that it has offered.
// Frames: an output logs the end of each of its first `frames`, and drops later words.
module fifofit_port #(
  parameter bit IS_INPUT = 1
) (
  input  logic   clk, rst,
  input  longint cycle, frames, stall_chance, long_cycles,
  input  longint frame_words, burst_words, idle_cycles, seed,
  input  int     events, index,
  input  logic   s_valid,
  output logic   s_ready, m_valid,
  input  logic   m_ready,
  output logic   complete,  // an output has given all its frames
  output logic   advances,  // an output moves a word that is still due
  output logic   hinders    // the design would move a word, but the gate is shut
);
  longint      word_q, frame_q, burst_q, rest_q, long_left_q;
  logic [63:0] random_q;
  logic        short_stall_q, long_stall_q, offered_q;

  wire open = !rst && (offered_q || (rest_q == 0 && !short_stall_q && !long_stall_q));
  wire moves = s_valid && s_ready;

  assign complete = IS_INPUT || frame_q >= frames;
  assign s_ready  = open && m_ready;
  assign m_valid  = open && s_valid && (IS_INPUT || !complete);
  assign advances = moves && !complete;
  assign hinders  = !open && s_valid && m_ready;

  function automatic logic [63:0] xorshift(logic [63:0] state);
    state ^= state << 13;
    state ^= state >> 7;
    return state ^ (state << 17);
  endfunction

  always_ff @(posedge clk) begin
    random_q      <= rst ? seed : xorshift(random_q);
    short_stall_q <= !rst && longint'(random_q[31:0]) < stall_chance;
    offered_q     <= IS_INPUT && m_valid && !m_ready;
    if (!rst) begin
      long_left_q <= long_left_q - 1;
      if (long_left_q == 0) begin
        long_stall_q <= longint'(random_q[63:32]) < stall_chance;
        long_left_q  <= xorshift(~random_q) % long_cycles;
      end
    end
    if (rest_q != 0) rest_q <= rest_q - 1;
    if (moves) begin
      burst_q <= burst_q + 1 == burst_words ? 0 : burst_q + 1;
      if (burst_q + 1 == burst_words) rest_q <= idle_cycles;
      word_q <= word_q + 1 == frame_words ? 0 : word_q + 1;
      if (word_q + 1 == frame_words && !complete) begin
        frame_q <= frame_q + 1;
        $fdisplay(events, "frame %0d %0d", index, cycle);
        $fflush(events);
      end
    end
  end
endmodule

// Holds reset for 16 cycles, counts cycles from its end, and says when and why the run is over.
module fifofit_control (
  input  logic   clk, complete, advances, hinders,
  input  longint patience_cycles, max_cycles,
  output logic   rst, done,
  output longint cycle,
  output int     events
);
  longint ticks_q, quiet_cycles_q;

  initial events = $fopen("events", "w");
  assign cycle = ticks_q - 16;
  assign rst   = cycle < 0;

  always_ff @(posedge clk) begin
    ticks_q        <= ticks_q + 1;
    quiet_cycles_q <= rst || advances ? 0 : quiet_cycles_q + longint'(!hinders);
    if (!done && (complete || quiet_cycles_q >= patience_cycles || cycle >= max_cycles)) begin
      done <= 1'b1;
      $fdisplay(events, "end %0d %0d %0d", cycle, complete, quiet_cycles_q >= patience_cycles);
    end
  end
endmodule
