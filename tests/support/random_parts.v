// The FIFOs and nodes of the random designs. Every register that reaches a handshake is reset.

`define STREAM_PORTS(IN_BITS, OUT_BITS) \
  input clk, input rst_n, \
  input [IN_BITS-1:0] s_tdata, input s_tvalid, output s_tready, \
  output [OUT_BITS-1:0] m_tdata, output m_tvalid, input m_tready

// ---- FIFOs

// Holds DEPTH words. It ignores a push when full and a pop when empty.
module level_store #(parameter W = 8, DEPTH = 4, SPARE = 0) (
  input clk, input rst_n,
  input push, input [W-1:0] din, output full, output almost_full,
  input pop, output [W-1:0] dout, output empty,
  output [7:0] level
);
  initial if (DEPTH <= SPARE) $fatal(1, "DEPTH must be more than SPARE");
  reg [W-1:0] slots [0:DEPTH-1];
  reg [$clog2(DEPTH+1)-1:0] write_slot, read_slot, held;
  wire put = push && !full, got = pop && !empty;
  assign level = held;
  assign full = held == DEPTH;
  assign almost_full = held + SPARE >= DEPTH;
  assign empty = held == 0;
  assign dout = slots[read_slot];
  always @(posedge clk) begin
    if (put) slots[write_slot] <= din;
    if (!rst_n) begin write_slot <= 0; read_slot <= 0; held <= 0; end
    else begin
      if (put) write_slot <= write_slot == DEPTH - 1 ? 0 : write_slot + 1;
      if (got) read_slot <= read_slot == DEPTH - 1 ? 0 : read_slot + 1;
      held <= held + put - got;
    end
  end
endmodule

// Holds DEPTH words in a shift register.
module shift_queue #(parameter W = 8, DEPTH = 4) (`STREAM_PORTS(W, W));
  reg [W*DEPTH-1:0] words;
  reg [$clog2(DEPTH+1)-1:0] held;
  wire put = s_tvalid && s_tready, got = m_tvalid && m_tready;
  assign s_tready = held != DEPTH;
  assign m_tvalid = held != 0;
  assign m_tdata = words >> W * (held - 1);
  always @(posedge clk) begin
    if (put) words <= words << W | s_tdata;
    held <= rst_n ? held + put - got : 0;
  end
endmodule

// Holds DEPTH - 1 words, as it has only its two pointers.
module pointer_queue #(parameter W = 8, DEPTH = 4) (`STREAM_PORTS(W, W));
  reg [W-1:0] slots [0:DEPTH-1];
  reg [$clog2(DEPTH+1)-1:0] write_slot, read_slot;
  wire [$clog2(DEPTH+1)-1:0] next_slot = write_slot == DEPTH - 1 ? 0 : write_slot + 1;
  assign s_tready = next_slot != read_slot;
  assign m_tvalid = write_slot != read_slot;
  assign m_tdata = slots[read_slot];
  always @(posedge clk)
    if (!rst_n) begin write_slot <= 0; read_slot <= 0; end
    else begin
      if (s_tvalid && s_tready) begin slots[write_slot] <= s_tdata; write_slot <= next_slot; end
      if (m_tvalid && m_tready) read_slot <= read_slot == DEPTH - 1 ? 0 : read_slot + 1;
    end
endmodule

// Holds 2 ** ADDRESS_BITS words, and one in its output register.
module log2_queue #(parameter W = 8, ADDRESS_BITS = 2) (`STREAM_PORTS(W, W));
  reg [W-1:0] slots [0:2**ADDRESS_BITS-1];
  reg [ADDRESS_BITS:0] written, read;
  reg [W-1:0] word;
  reg offered;
  wire [ADDRESS_BITS:0] held = written - read;
  wire fetch = held != 0 && (!offered || m_tready);
  assign s_tready = !held[ADDRESS_BITS];
  assign m_tvalid = offered;
  assign m_tdata = word;
  always @(posedge clk) begin
    if (s_tvalid && s_tready) slots[written[ADDRESS_BITS-1:0]] <= s_tdata;
    if (fetch) word <= slots[read[ADDRESS_BITS-1:0]];
    written <= rst_n ? written + (s_tvalid && s_tready) : 0;
    read <= rst_n ? read + fetch : 0;
    offered <= rst_n && (fetch || (offered && !m_tready));
  end
endmodule

// Holds as many whole words as fit in BYTES.
module byte_queue #(parameter W = 8, BYTES = 16) (`STREAM_PORTS(W, W));
  wire full, empty;
  assign s_tready = !full;
  assign m_tvalid = !empty;
  level_store #(.W(W), .DEPTH(BYTES * 8 / W)) store (.clk(clk), .rst_n(rst_n),
    .push(s_tvalid), .din(s_tdata), .full(full), .almost_full(),
    .pop(m_tready), .dout(m_tdata), .empty(empty), .level());
endmodule

// A RAM behind LATENCY - 1 read registers, which stall together, gaps included.
module ram_queue #(parameter W = 8, DEPTH = 4, LATENCY = 2) (`STREAM_PORTS(W, W));
  wire full, empty;
  wire [W-1:0] oldest;
  reg [W*(LATENCY-1)-1:0] words;
  reg [LATENCY-2:0] filled;
  wire advance = !m_tvalid || m_tready;
  assign s_tready = !full;
  assign m_tvalid = filled[LATENCY-2];
  assign m_tdata = words[W*(LATENCY-2) +: W];
  level_store #(W, DEPTH) store (clk, rst_n, s_tvalid, s_tdata, full, , advance, oldest, empty, );
  always @(posedge clk) begin
    if (advance) words <= words << W | oldest;
    if (!rst_n) filled <= 0;
    else if (advance) filled <= filled << 1 | !empty;
  end
endmodule

// When empty, it offers a word in the cycle in which that arrives.
module bypass_queue #(parameter W = 8, DEPTH = 4) (`STREAM_PORTS(W, W));
  wire full, empty;
  wire [W-1:0] oldest;
  wire push = s_tvalid && !(empty && m_tready);
  assign s_tready = !full;
  assign m_tvalid = !empty || s_tvalid;
  assign m_tdata = empty ? s_tdata : oldest;
  level_store #(W, DEPTH) store (clk, rst_n, push, s_tdata, full, , m_tready, oldest, empty, );
endmodule

// Each side rests for a cycle after it has moved a word.
module half_rate_queue #(parameter W = 8, DEPTH = 4) (`STREAM_PORTS(W, W));
  wire full, empty;
  reg wrote, gave;
  wire put = s_tvalid && s_tready, got = m_tvalid && m_tready;
  assign s_tready = !full && !wrote;
  assign m_tvalid = !empty && !gave;
  level_store #(W, DEPTH) store (clk, rst_n, put, s_tdata, full, , got, m_tdata, empty, );
  always @(posedge clk) {wrote, gave} <= rst_n ? {put, got} : 2'b0;
endmodule

// Offers a packet only once its last word is inside.
module packet_queue #(parameter W = 8, DEPTH = 4) (`STREAM_PORTS(W, W), input s_tlast, output m_tlast);
  wire full;
  reg [$clog2(DEPTH+1)-1:0] packets;
  wire put = s_tvalid && s_tready, got = m_tvalid && m_tready;
  assign s_tready = !full;
  assign m_tvalid = packets != 0;
  level_store #(W + 1, DEPTH) store (
    clk, rst_n, put, {s_tlast, s_tdata}, full, , got, {m_tlast, m_tdata}, , );
  always @(posedge clk) packets <= rst_n ? packets + (put && s_tlast) - (got && m_tlast) : 0;
endmodule

// Holds DEPTH narrow words, and gives them out in pairs.
module widening_queue #(parameter W = 8, DEPTH = 4) (`STREAM_PORTS(W, 2 * W));
  initial if (DEPTH % 2) $error("DEPTH must be even");
  reg [W-1:0] slots [0:DEPTH-1];
  reg [$clog2(DEPTH+1)-1:0] write_slot, read_slot, held;
  wire put = s_tvalid && s_tready, got = m_tvalid && m_tready;
  assign s_tready = held != DEPTH;
  assign m_tvalid = held >= 2;
  assign m_tdata = {slots[read_slot+1], slots[read_slot]};
  always @(posedge clk) begin
    if (put) slots[write_slot] <= s_tdata;
    if (!rst_n) begin write_slot <= 0; read_slot <= 0; held <= 0; end
    else begin
      if (put) write_slot <= write_slot == DEPTH - 1 ? 0 : write_slot + 1;
      if (got) read_slot <= read_slot == DEPTH - 2 ? 0 : read_slot + 2;
      held <= held + put - 2 * got;
    end
  end
endmodule

// Holds DEPTH words. Its pointers wrap by themselves, so DEPTH must be a power of two.
module wrapping_queue #(parameter W = 8, DEPTH = 4) (`STREAM_PORTS(W, W));
  initial
    if (DEPTH < 2 || (DEPTH & (DEPTH - 1)) != 0) begin
      $error("DEPTH must be a power of two");
      $finish;
    end
  reg [W-1:0] slots [0:DEPTH-1];
  reg [$clog2(DEPTH):0] written, read;
  wire [$clog2(DEPTH):0] held = written - read;
  assign s_tready = held != DEPTH;
  assign m_tvalid = held != 0;
  assign m_tdata = slots[read & (DEPTH - 1)];
  always @(posedge clk) begin
    if (s_tvalid && s_tready) slots[written & (DEPTH - 1)] <= s_tdata;
    written <= rst_n ? written + (s_tvalid && s_tready) : 0;
    read <= rst_n ? read + (m_tvalid && m_tready) : 0;
  end
endmodule

// Holds 2 ** ADDRESS_BITS words. Its output runs on m_clk, and each pointer crosses in Gray code.
module crossing_queue #(parameter W = 8, ADDRESS_BITS = 2) (`STREAM_PORTS(W, W), input m_clk);
  reg [W-1:0] slots [0:2**ADDRESS_BITS-1];
  reg [ADDRESS_BITS:0] written, written_gray, written_near, written_seen;
  reg [ADDRESS_BITS:0] read, read_gray, read_near, read_seen;
  wire put = s_tvalid && s_tready, got = m_tvalid && m_tready;
  wire [ADDRESS_BITS:0] next_written = written + put, next_read = read + got;
  assign s_tready = (written_gray ^ read_seen) != 3 << (ADDRESS_BITS - 1);
  assign m_tvalid = read_gray != written_seen;
  assign m_tdata = slots[read[ADDRESS_BITS-1:0]];
  always @(posedge clk) begin
    if (put) slots[written[ADDRESS_BITS-1:0]] <= s_tdata;
    {written, written_gray} <= rst_n ? {next_written, next_written ^ (next_written >> 1)} : 0;
    {read_near, read_seen} <= rst_n ? {read_gray, read_near} : 0;
  end
  always @(posedge m_clk) begin
    {read, read_gray} <= rst_n ? {next_read, next_read ^ (next_read >> 1)} : 0;
    {written_near, written_seen} <= rst_n ? {written_gray, written_near} : 0;
  end
endmodule

// ---- Nodes

// One register. Its ready passes straight through.
module pipe_stage #(parameter W = 8) (`STREAM_PORTS(W, W));
  reg [W-1:0] word;
  reg offered;
  assign s_tready = !offered || m_tready;
  assign m_tvalid = offered;
  assign m_tdata = word;
  always @(posedge clk) begin
    if (s_tready) word <= s_tdata;
    offered <= rst_n && (s_tready ? s_tvalid : offered);
  end
endmodule

// Reads READS words, thinks for IDLE cycles, then writes WRITES words.
module batch_node #(parameter W = 8, READS = 1, IDLE = 0, WRITES = 1) (`STREAM_PORTS(W, W));
  reg [7:0] step;
  reg [W-1:0] sum;
  assign s_tready = step < READS;
  assign m_tvalid = step >= READS + IDLE;
  assign m_tdata = sum;
  wire waits = (s_tready && !s_tvalid) || (m_tvalid && !m_tready);
  always @(posedge clk) begin
    if (s_tvalid && s_tready) sum <= (step == 0 ? 0 : sum) + s_tdata;
    if (!rst_n) step <= 0;
    else if (!waits) step <= step == READS + IDLE + WRITES - 1 ? 0 : step + 1;
  end
endmodule

// Stays LAG words behind its input, until the FRAME words of a frame are in.
module lag_node #(parameter W = 8, LAG = 1, FRAME = 2) (`STREAM_PORTS(W, W));
  reg [7:0] reads, writes;
  reg [W-1:0] newest;
  wire put = s_tvalid && s_tready, got = m_tvalid && m_tready;
  assign s_tready = reads != FRAME && reads - writes < LAG + 2;
  assign m_tvalid = reads == FRAME || reads - writes > LAG;
  assign m_tdata = newest;
  always @(posedge clk) begin
    if (put) newest <= s_tdata;
    if (!rst_n || (got && writes == FRAME - 1)) begin reads <= 0; writes <= 0; end
    else begin reads <= reads + put; writes <= writes + got; end
  end
endmodule

// A wire that is closed during reset, and for WARM_CYCLES after it.
module warming_node #(parameter W = 8, WARM_CYCLES = 1) (`STREAM_PORTS(W, W));
  reg [3:0] warmth;
  wire is_warm = rst_n && warmth == WARM_CYCLES;
  assign s_tready = m_tready && is_warm;
  assign m_tvalid = s_tvalid && is_warm;
  assign m_tdata = ~s_tdata;
  always @(posedge clk) warmth <= rst_n ? warmth + !is_warm : 0;
endmodule

// A wire that passes WORDS words for each `start` that finds it idle.
module started_node #(parameter W = 8, WORDS = 1) (`STREAM_PORTS(W, W), input start, output idle);
  reg [7:0] left;
  assign idle = left == 0;
  assign s_tready = m_tready && !idle;
  assign m_tvalid = s_tvalid && !idle;
  assign m_tdata = s_tdata + 1;
  always @(posedge clk) left <= !rst_n ? 0 : idle && start ? WORDS : left - (m_tvalid && m_tready);
endmodule

// Offers each word to both outputs, which take it when they like.
module fork_node #(parameter W = 8) (
  input clk, input rst_n,
  input [W-1:0] s_tdata, input s_tvalid, output s_tready,
  output [W-1:0] m0_tdata, output m0_tvalid, input m0_tready,
  output [W-1:0] m1_tdata, output m1_tvalid, input m1_tready
);
  reg [W-1:0] word;
  reg [1:0] owed;
  wire [1:0] still_owed = owed & ~{m1_tready, m0_tready};
  assign s_tready = still_owed == 0;
  assign {m1_tvalid, m0_tvalid} = owed;
  assign {m1_tdata, m0_tdata} = {word, word};
  always @(posedge clk) begin
    if (s_tready) word <= s_tdata;
    owed <= !rst_n ? 2'b00 : s_tvalid && s_tready ? 2'b11 : still_owed;
  end
endmodule

// Takes a word from both inputs at once, into a register.
module join_node #(parameter W = 8) (
  input clk, input rst_n,
  input [W-1:0] s0_tdata, input s0_tvalid, output s0_tready,
  input [W-1:0] s1_tdata, input s1_tvalid, output s1_tready,
  output [W-1:0] m_tdata, output m_tvalid, input m_tready
);
  wire has_room;
  assign s0_tready = has_room && s1_tvalid;
  assign s1_tready = has_room && s0_tvalid;
  pipe_stage #(W) sum (
    clk, rst_n, s0_tdata ^ s1_tdata, s0_tvalid && s1_tvalid, has_room, m_tdata, m_tvalid, m_tready);
endmodule
