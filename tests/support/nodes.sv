// Nodes with simple, known timing, for support/graphs.py. Inputs are s0.., outputs m0..; S0 and M0
// are their widths. Reset is synchronous and active high.

`define IN(p, W) input [W-1:0] p``_tdata, input p``_tvalid, output p``_tready
`define OUT(p, W) output [W-1:0] p``_tdata, output p``_tvalid, input p``_tready

// Reads READS words, idles IDLE cycles, then writes WRITES words. Every third time, it idles
// EXTRA cycles more.
module burst #(parameter S0 = 8, M0 = 8, READS = 1, IDLE = 0, WRITES = 1, EXTRA = 0) (
    input clk, rst, `IN(s0, S0), `OUT(m0, M0));
  reg [31:0] step;
  reg [1:0] round;
  reg [M0-1:0] word;
  wire [31:0] first_write = READS + IDLE + (EXTRA && round == 2 ? EXTRA : 0);
  wire wraps = step == first_write + WRITES - 1;
  assign s0_tready = step < READS;
  assign m0_tvalid = step >= first_write;
  assign m0_tdata = word;
  always @(posedge clk)
    if (rst) begin step <= 0; round <= 0; word <= 0; end
    else if (s0_tready ? s0_tvalid : !m0_tvalid || m0_tready) begin
      step <= wraps ? 0 : step + 1;
      if (wraps) round <= round == 2 ? 0 : round + 1;
      if (s0_tready) word <= s0_tdata;
    end
endmodule

// Writes word k of a frame once it has read word k + LAG, or the whole frame.
module window #(parameter S0 = 8, M0 = 8, LAG = 1, FRAME = 2) (
    input clk, rst, `IN(s0, S0), `OUT(m0, M0));
  reg [31:0] reads, writes;
  wire wrote = m0_tvalid && m0_tready;
  assign s0_tready = reads < FRAME && reads <= writes + LAG + 1;
  assign m0_tvalid = reads > writes + LAG || reads == FRAME;
  assign m0_tdata = 0;
  always @(posedge clk)
    if (rst || (wrote && writes == FRAME - 1)) begin reads <= 0; writes <= 0; end
    else begin reads <= reads + (s0_tvalid && s0_tready); writes <= writes + wrote; end
endmodule

// A pipeline of STAGES that moves only when a word enters, so it holds its last words.
module holder #(parameter S0 = 8, M0 = 8, STAGES = 1) (input clk, rst, `IN(s0, S0), `OUT(m0, M0));
  reg [15:0] held;
  assign s0_tready = held <= STAGES;
  assign m0_tvalid = held > STAGES;
  assign m0_tdata = 0;
  always @(posedge clk)
    held <= rst ? 0 : held + (s0_tvalid && s0_tready) - (m0_tvalid && m0_tready);
endmodule

// One register, which holds valid and data together. Ready passes through.
module pipe #(parameter S0 = 8, M0 = 8) (input clk, rst, `IN(s0, S0), `OUT(m0, M0));
  reg [S0:0] slot;
  assign s0_tready = !slot[S0] || m0_tready;
  assign m0_tvalid = slot[S0];
  assign m0_tdata = slot[S0-1:0];
  always @(posedge clk) if (rst) slot <= 0; else if (s0_tready) slot <= {s0_tvalid, s0_tdata};
endmodule

module fork2 #(parameter S0 = 8, M0 = 8, M1 = 8) (
    input clk, rst, `IN(s0, S0), `OUT(m0, M0), `OUT(m1, M1));
  reg [1:0] full;
  reg [S0-1:0] word;
  wire [1:0] stays = full & ~{m1_tready, m0_tready};
  assign s0_tready = !stays;
  assign {m1_tvalid, m0_tvalid} = full;
  assign m0_tdata = word;
  assign m1_tdata = word;
  always @(posedge clk) begin
    full <= rst ? 0 : stays | {2{s0_tvalid && s0_tready}};
    if (s0_tvalid && s0_tready) word <= s0_tdata;
  end
endmodule

// A fork without registers: each valid waits for the other side's ready.
module bare_fork #(parameter S0 = 8, M0 = 8, M1 = 8) (
    input clk, rst, `IN(s0, S0), `OUT(m0, M0), `OUT(m1, M1));
  assign s0_tready = m0_tready && m1_tready;
  assign m0_tvalid = s0_tvalid && m1_tready;
  assign m1_tvalid = s0_tvalid && m0_tready;
  assign m0_tdata = s0_tdata;
  assign m1_tdata = s0_tdata;
endmodule

// Takes a word from both inputs at once. The first FREE words need none from s1.
module join2 #(parameter S0 = 8, S1 = 8, M0 = 8, FREE = 0) (
    input clk, rst, `IN(s0, S0), `IN(s1, S1), `OUT(m0, M0));
  reg full;
  reg [7:0] free;
  reg [M0-1:0] sum;
  assign s0_tready = s0_tvalid && (s1_tvalid || free != 0) && (!full || m0_tready);
  assign s1_tready = s0_tready && free == 0;
  assign m0_tvalid = full;
  assign m0_tdata = sum;
  always @(posedge clk) begin
    full <= !rst && (s0_tready || (full && !m0_tready));
    free <= rst ? FREE : free - (s0_tready && free != 0);
    if (s0_tready) sum <= s0_tdata + s1_tdata;
  end
endmodule

module join3 #(parameter S0 = 8, S1 = 8, S2 = 8, M0 = 8) (
    input clk, rst, `IN(s0, S0), `IN(s1, S1), `IN(s2, S2), `OUT(m0, M0));
  reg full;
  wire took = s0_tvalid && s1_tvalid && s2_tvalid && (!full || m0_tready);
  assign {s0_tready, s1_tready, s2_tready} = {3{took}};
  assign m0_tvalid = full;
  assign m0_tdata = 0;
  always @(posedge clk) full <= !rst && (took || (full && !m0_tready));
endmodule

// Passes whichever input has a word, taking turns when both have.
module arbiter #(parameter S0 = 8, S1 = 8, M0 = 8) (
    input clk, rst, `IN(s0, S0), `IN(s1, S1), `OUT(m0, M0));
  reg full, turn;
  wire room = !full || m0_tready;
  assign s0_tready = room && s0_tvalid && (!turn || !s1_tvalid);
  assign s1_tready = room && s1_tvalid && !s0_tready;
  assign m0_tvalid = full;
  assign m0_tdata = 0;
  always @(posedge clk) begin
    full <= !rst && (s0_tready || s1_tready || !room);
    turn <= !rst && (s0_tready || (turn && !s1_tready));
  end
endmodule

// Offers a word for ever, as a weight streamer does.
module spring #(parameter M0 = 8) (input clk, rst, `OUT(m0, M0));
  reg awake;
  assign m0_tvalid = awake;
  assign m0_tdata = 0;
  always @(posedge clk) awake <= !rst;
endmodule

// Takes every word, gives the first GIVES back, and then no more.
module mute #(parameter S0 = 8, M0 = 8, GIVES = 0) (input clk, rst, `IN(s0, S0), `OUT(m0, M0));
  reg [15:0] given;
  assign m0_tvalid = s0_tvalid && given < GIVES;
  assign s0_tready = m0_tready || given == GIVES;
  assign m0_tdata = 0;
  always @(posedge clk) given <= rst ? 0 : given + (m0_tvalid && m0_tready);
endmodule

// A wire that would stop after 2^40 cycles, so its state does not recur.
module timer #(parameter S0 = 8, M0 = 8) (input clk, rst, `IN(s0, S0), `OUT(m0, M0));
  reg [40:0] age;
  assign m0_tvalid = s0_tvalid && !age[40];
  assign s0_tready = m0_tready && !age[40];
  assign m0_tdata = s0_tdata;
  always @(posedge clk) age <= rst ? 0 : age + 1;
endmodule

// Holds each word for as many cycles as its two low bits say.
module dwell #(parameter S0 = 8, M0 = 8) (input clk, rst, `IN(s0, S0), `OUT(m0, M0));
  reg full;
  reg [1:0] left;
  reg [S0-1:0] word;
  assign s0_tready = !full;
  assign m0_tvalid = full && left == 0;
  assign m0_tdata = word;
  always @(posedge clk)
    if (rst) begin full <= 0; left <= 0; end
    else if (!full) begin full <= s0_tvalid; word <= s0_tdata; left <= s0_tvalid ? s0_tdata[1:0] : 0; end
    else if (left != 0) left <= left - 1;
    else if (m0_tready) full <= 0;
endmodule

// Passes each word on at once, unless its input pauses early in a frame: then it runs LAG behind.
module fickle #(parameter S0 = 8, M0 = 8, LAG = 4, FRAME = 16) (
    input clk, rst, `IN(s0, S0), `OUT(m0, M0));
  reg [15:0] reads, writes;
  reg paused;
  wire wrote = m0_tvalid && m0_tready;
  assign s0_tready = reads < FRAME;
  assign m0_tvalid = reads > writes + (paused ? LAG : 0) || reads == FRAME;
  assign m0_tdata = 0;
  always @(posedge clk)
    if (rst || (wrote && writes == FRAME - 1)) begin reads <= 0; writes <= 0; paused <= 0; end
    else begin
      reads <= reads + (s0_tvalid && s0_tready);
      writes <= writes + wrote;
      paused <= paused || (reads != 0 && reads < 4 && !s0_tvalid && !m0_tvalid);
    end
endmodule
