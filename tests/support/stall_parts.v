// Nodes whose behaviour depends on when their neighbours are ready. A word is one bit.
// Registers are narrow, so that a model checker can visit all their states.
`define IN(s) input s``_tdata, input s``_tvalid, output s``_tready
`define OUT(m) output m``_tdata, output m``_tvalid, input m``_tready

module plain_fifo #(parameter DEPTH = 2) (input clk, rst, `IN(s), `OUT(m));
  reg [$clog2(DEPTH + 1)-1:0] held;
  reg [DEPTH-1:0] words;  // the oldest at the low end
  wire wrote = s_tvalid && s_tready, read = m_tvalid && m_tready;
  wire [DEPTH-1:0] added;
  for (genvar i = 0; i < DEPTH; i = i + 1) assign added[i] = wrote && s_tdata && held == i;
  assign {s_tready, m_tvalid, m_tdata} = {held < DEPTH, held != 0, words[0]};
  always @(posedge clk) begin
    held <= rst ? 0 : held + wrote - read;
    words <= rst ? 0 : read ? (words | added) >> 1 : words | added;
  end
endmodule

// Makes every fourth word a one. With CHECKS, it stops for good unless they come in so.
module marker #(parameter CHECKS = 0) (input clk, rst, `IN(s), `OUT(m));
  reg [1:0] word;
  wire agrees = !CHECKS || !s_tvalid || s_tdata == m_tdata;
  assign {s_tready, m_tvalid, m_tdata} = {m_tready && agrees, s_tvalid && agrees, word == 3};
  always @(posedge clk) word <= rst ? 0 : word + (m_tvalid && m_tready);
endmodule

// Reads some words, and then writes some.
module burst #(parameter READS = 1, WRITES = 1) (input clk, rst, `IN(s), `OUT(m));
  reg [$clog2(READS + WRITES)-1:0] step;
  assign {s_tready, m_tvalid, m_tdata} = {step < READS, step >= READS, 1'b0};
  always @(posedge clk)
    if (rst) step <= 0;
    else if (s_tready ? s_tvalid : m_tready) step <= step == READS + WRITES - 1 ? 0 : step + 1;
endmodule

// A pipeline that stops as a whole, so its bubbles take room.
module pipe #(parameter STAGES = 2) (input clk, rst, `IN(s), `OUT(m));
  reg [STAGES-1:0] full;
  assign {s_tready, m_tvalid, m_tdata} = {!m_tvalid || m_tready, full[STAGES-1], 1'b0};
  always @(posedge clk) full <= rst ? 0 : s_tready ? {full, s_tvalid} : full;
endmodule

// Looks at its input, and with BOTH at its output too, only once in PERIOD cycles.
module poll #(parameter PERIOD = 2, BOTH = 0) (input clk, rst, `IN(s), `OUT(m));
  reg [1:0] tick;
  reg full;
  assign {s_tready, m_tvalid, m_tdata} = {!full && !tick, full && !(BOTH && tick), 1'b0};
  always @(posedge clk) begin
    tick <= rst || tick == PERIOD - 1 ? 0 : tick + 1;
    full <= !rst && (full ? !(m_tvalid && m_tready) : s_tvalid && s_tready);
  end
endmodule

// Gathers WORDS words and sends them on, or fewer after PATIENCE cycles without one.
module batch #(parameter WORDS = 2, PATIENCE = 3) (input clk, rst, `IN(s), `OUT(m));
  reg [$clog2(WORDS + 1)-1:0] held;
  reg [$clog2(PATIENCE + 1)-1:0] waited;
  reg sends;
  assign {s_tready, m_tvalid, m_tdata} = {!sends, sends, 1'b0};
  always @(posedge clk) begin
    waited <= rst || sends || s_tvalid || !held ? 0 : waited + 1;
    held <= rst ? 0 : sends ? held - m_tready : held + s_tvalid;
    sends <= !rst && (sends ? !(m_tready && held == 1) : s_tvalid ? held == WORDS - 1 : waited == PATIENCE);
  end
endmodule

// Holds one word. When that has waited PATIENCE cycles, the node takes it back for a cycle
// (THEN = 0), drops it (1) or stops for good (2).
module watchdog #(parameter PATIENCE = 7, THEN = 0) (input clk, rst, `IN(s), `OUT(m));
  reg [$clog2(PATIENCE + 1)-1:0] waited;
  reg full;
  wire late = waited == PATIENCE;
  assign {s_tready, m_tvalid, m_tdata} = {!full, full && !late, 1'b0};
  always @(posedge clk) begin
    waited <= rst ? 0 : late ? (THEN == 2 ? waited : 0) : full && !m_tready ? waited + 1 : 0;
    full <= !rst && (!full ? s_tvalid : late ? THEN != 1 : !m_tready);
  end
endmodule

// Passes words on at once, but after PATIENCE cycles without one at the start of a frame, it
// gathers that whole frame first.
module dozer #(parameter PATIENCE = 3, FRAME = 4) (input clk, rst, `IN(s), `OUT(m));
  reg [$clog2(PATIENCE + 1)-1:0] waited;
  reg [$clog2(FRAME + 1)-1:0] reads, writes;
  wire dozes = waited == PATIENCE;
  assign s_tready = reads < FRAME && (dozes || reads == writes);
  assign {m_tvalid, m_tdata} = {dozes ? reads == FRAME : reads > writes, 1'b0};
  always @(posedge clk)
    if (rst || (m_tvalid && m_tready && writes == FRAME - 1)) {waited, reads, writes} <= 0;
    else begin
      waited <= waited + (!dozes && !reads && !s_tvalid);
      reads <= reads + (s_tvalid && s_tready);
      writes <= writes + (m_tvalid && m_tready);
    end
endmodule

// Copies each word to both outputs.
module split (input clk, rst, `IN(s), `OUT(m0), `OUT(m1));
  reg [1:0] owed;
  wire [1:0] left = owed & ~{m1_tready, m0_tready};
  assign {s_tready, m1_tvalid, m0_tvalid, m1_tdata, m0_tdata} = {!left, owed, 2'b0};
  always @(posedge clk) owed <= rst ? 0 : !left && s_tvalid ? 3 : left;
endmodule

// Offers each word to its outputs by turns, until one takes it.
module dealer (input clk, rst, `IN(s), `OUT(m0), `OUT(m1));
  reg full, turn;
  assign {s_tready, m1_tvalid, m0_tvalid} = {!full, full && turn, full && !turn};
  assign {m1_tdata, m0_tdata} = 0;
  always @(posedge clk) begin
    turn <= !rst && (turn ^ full);
    full <= !rst && (!full ? s_tvalid : !(turn ? m1_tready : m0_tready));
  end
endmodule

// Takes a word from both inputs at once.
module pair (input clk, rst, `IN(s0), `IN(s1), `OUT(m));
  reg full;
  wire took = s0_tvalid && s1_tvalid && (!full || m_tready);
  assign {s0_tready, s1_tready, m_tvalid, m_tdata} = {took, took, full, 1'b0};
  always @(posedge clk) full <= !rst && (took || (full && !m_tready));
endmodule

// Passes on WORDS words from one input, and then the first to offer, the other if both do.
module arbiter #(parameter WORDS = 1) (input clk, rst, `IN(s0), `IN(s1), `OUT(m));
  reg [$clog2(WORDS + 1)-1:0] left;
  reg owner;
  assign {m_tvalid, m_tdata} = {left && (owner ? s1_tvalid : s0_tvalid), 1'b0};
  assign {s1_tready, s0_tready} = left && m_tready ? {owner, !owner} : 2'b00;
  always @(posedge clk)
    if (rst) {left, owner} <= 0;
    else if (left) left <= left - (m_tvalid && m_tready);
    else if (s0_tvalid || s1_tvalid) begin
      left <= WORDS;
      owner <= s0_tvalid && s1_tvalid ? !owner : s1_tvalid;
    end
endmodule
