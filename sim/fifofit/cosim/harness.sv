// What cosimulation puts round the user's top: port gates, probes and run control. The traffic is
// read when a run starts, so one build serves all runs. Results go to the file `events`.

// cocotb sees the top's ports and nothing else, which leaves Verilator free to optimise.
`ifdef FIFOFIT_COCOTB
`define FIFOFIT_PUBLIC /*verilator public_flat_rw*/
`else
`define FIFOFIT_PUBLIC
`endif

// Watches both ends of one edge, and drives nothing.
module fifofit_probe #(
  parameter int WIDTH_BITS = 1
) (
  input logic                  clk, rst,
  input longint                cycle,
  input int                    events, index,
  input logic [WIDTH_BITS-1:0] s_data,
  input logic                  s_valid, s_ready, m_valid, m_ready
);
  longint held_words, peak_words;

  always_ff @(posedge clk) begin
    if (!rst) held_words <= held_words + longint'(s_valid && s_ready) - longint'(m_valid && m_ready);
    if (held_words > peak_words) peak_words <= held_words;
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

  final $fdisplay(events, "edge %0d %0d %0d %0d %0d", index, peak_words, held_words,
                  s_valid && !s_ready, m_valid && !m_ready);
endmodule

// Stands between a driver that never rests and one top-level port, and opens and shuts.
//
// Pace:   after every `burst_words` words the port rests for `idle_cycles`.
// Stalls: two seeded draws each stall the port with a chance of `stall_chance` / 2**32. One is
//         made every cycle. The other lasts up to `long_cycles`, so that FIFOs fill and drain.
//         A source never withdraws a word that it has offered.
// Pauses: it also stalls between the cycles that its file lists.
// Frames: an output logs the end of each of its first `frames`, and drops later words. An input
//         stops after `input_frames`, unless that is zero.
module fifofit_port #(
  parameter bit IS_INPUT = 1
) (
  input  logic   clk, rst,
  input  longint cycle, frames, input_frames, stall_chance, long_cycles,
  input  longint frame_words, burst_words, idle_cycles, seed,
  input  int     events, index,
  input  logic   s_valid,
  output logic   s_ready, m_valid,
  input  logic   m_ready,
  output logic   complete,  // an output has given all its frames
  output logic   advances,  // an output moves a word that is still due
  output logic   hinders    // the design would move a word, but the gate is shut; or a pause is due
);
  longint      word_q, frame_q, burst_q, rest_q, long_left_q;
  logic [63:0] random_q;
  logic        short_stall_q, long_stall_q, offered_q;

  longint      sent_q, turn_q;  // the words moved; the next cycle in which a pause starts or ends
  logic        paused_q;
  int          pauses;

  wire paused = paused_q ^ (cycle == turn_q);
  wire spent = IS_INPUT && input_frames != 0 && sent_q == input_frames * frame_words;
  wire stalls = rest_q != 0 || short_stall_q || long_stall_q || paused;
  wire open = !rst && !spent && (offered_q || !stalls);
  wire moves = s_valid && s_ready;

  assign complete = IS_INPUT || frame_q >= frames;
  assign s_ready  = open && m_ready;
  assign m_valid  = open && s_valid && (IS_INPUT || !complete);
  assign advances = moves && !complete;
  assign hinders  = (!open && !spent && s_valid && m_ready) || turn_q >= 0;

  always @(posedge clk) begin : read_pauses
    longint turn;
    if (pauses == 0 || (!rst && cycle == turn_q)) begin
      paused_q <= pauses != 0 && paused;
      if (pauses == 0) pauses = $fopen($sformatf("pauses%0d", index), "r");
      if ($fscanf(pauses, "%d", turn) != 1) turn = -1;
      turn_q <= turn;
    end
  end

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
      sent_q  <= sent_q + 1;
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

// Holds reset for 16 cycles, counts cycles, and says when and why the run is over.
//
// Cycle 0 is the first in which each of the design's reset synchronisers has let go, as `rst` has.
module fifofit_control #(
  parameter int SYNCHRONISERS = 0
) (
  input  logic                   clk, complete, advances, hinders,
  input  logic [SYNCHRONISERS:0] synchronised,  // their outputs, of either polarity, then a spare bit
  input  longint                 patience_cycles, max_cycles,
  output logic                   rst, held, done,  // held: it is not yet cycle 0
  output longint                 cycle,
  output int                     events
);
  localparam int RESET_CYCLES = 16, MOST_LATE_CYCLES = 1024;

  longint                 ticks_q, quiet_cycles_q;
  logic [SYNCHRONISERS:0] in_reset_q;

  wire [SYNCHRONISERS:0] unreleased = ~(synchronised ^ in_reset_q) << 1;
  wire signed [63:0]     late_cycles = ticks_q - cycle - RESET_CYCLES;

  initial events = $fopen("events", "w");
  assign rst  = ticks_q < RESET_CYCLES;
  assign held = rst || (cycle == 0 && unreleased != 0 && late_cycles < MOST_LATE_CYCLES);

  always_ff @(posedge clk) begin
    if (rst) in_reset_q <= synchronised;
    ticks_q        <= ticks_q + 1;
    cycle          <= cycle + longint'(!held);
    quiet_cycles_q <= held || advances ? 0 : quiet_cycles_q + longint'(!hinders);
    if (!done && !held && (complete || quiet_cycles_q >= patience_cycles || cycle >= max_cycles)) begin
      done <= 1'b1;
      $fdisplay(events, "end %0d %0d %0d %0d", cycle, complete, quiet_cycles_q >= patience_cycles,
                late_cycles);
    end
  end
endmodule
