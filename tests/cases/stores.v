// Modules that hold words, of which only some are FIFOs. They use those of written/parts.v.

// Its names tell nothing, `b` and `e` are low when set, and a word comes a cycle after its pop.
module crate #(parameter N = 8) (
  input c, input rst_n, input a, input [7:0] x, output b, input d, output reg [7:0] y, output e
);
  reg [7:0] box [0:N-1];
  reg [$clog2(N)-1:0] i, j;
  reg [15:0] n;
  assign b = n != N;
  assign e = n != 0;
  always @(posedge c)
    if (!rst_n) begin i <= 0; j <= 0; n <= 0; end
    else begin
      if (a) begin box[i] <= x; i <= i == N - 1 ? 0 : i + 1; end
      if (d) begin y <= box[j]; j <= j == N - 1 ? 0 : j + 1; end
      n <= n + a - d;
    end
endmodule

// Gives each word as two halves, the low one first.
module halving_fifo #(parameter DEPTH = 8) (
  input clk, input rst_n,
  input [15:0] s_tdata, input s_tvalid, output s_tready,
  output [7:0] m_tdata, output m_tvalid, input m_tready
);
  reg [15:0] slots [0:DEPTH-1];
  reg [$clog2(DEPTH):0] head;
  reg [$clog2(DEPTH)+1:0] tail;
  assign s_tready = (head ^ tail >> 1) != DEPTH;
  assign m_tvalid = head != tail >> 1;
  assign m_tdata = slots[tail[$clog2(DEPTH):1]] >> 8 * tail[0];
  always @(posedge clk) begin
    if (s_tvalid && s_tready) slots[head % DEPTH] <= s_tdata;
    head <= rst_n ? head + (s_tvalid && s_tready) : 0;
    tail <= rst_n ? tail + (m_tvalid && m_tready) : 0;
  end
endmodule

// MODE 0 is a FIFO that garbles words unless DEPTH is a power of two, with its handshakes intact.
// 1 is a stack, 2 gives nothing until it is full, 3 marks every DEPTH words, and 4 adds DEPTH.
module holder #(parameter DEPTH = 16, MODE = 0) (
  input clk, input rst_n,
  input [31:0] s_tdata, input s_tvalid, output s_tready,
  output [31:0] m_tdata, output m_tlast, output m_tvalid, input m_tready
);
  reg [31:0] slots [0:DEPTH-1];
  reg [15:0] head, tail, level;
  reg open;
  wire put = s_tvalid && s_tready, got = m_tvalid && m_tready;
  assign s_tready = level != DEPTH;
  assign m_tvalid = level != 0 && (MODE != 2 || open);
  assign m_tdata = slots[MODE == 1 ? level - 1 : tail] + (MODE == 4 ? DEPTH : 0);
  assign m_tlast = MODE == 3 && tail == DEPTH - 1;
  always @(posedge clk)
    if (!rst_n) begin head <= 0; tail <= 0; level <= 0; open <= 0; end
    else begin
      if (put) slots[MODE == 1 ? level - got : head] <= s_tdata;
      head <= head + put & DEPTH - 1;
      tail <= tail + got & DEPTH - 1;
      level <= level + put - got;
      open <= level == DEPTH || (open && level != 0);
    end
endmodule

// An elastic pipeline: it keeps the order, and holds more when longer, but DEPTH is a delay.
module stages #(parameter DEPTH = 16) (
  input clk, input rst_n,
  input [31:0] s_tdata, input s_tvalid, output s_tready,
  output [31:0] m_tdata, output m_tvalid, input m_tready
);
  reg [32:0] line [0:DEPTH-1];
  assign {m_tvalid, m_tdata} = line[DEPTH-1];
  assign s_tready = !m_tvalid || m_tready;
  always @(posedge clk)
    for (integer i = 0; i < DEPTH; i = i + 1)
      if (!rst_n) line[i] <= 0;
      else if (s_tready) line[i] <= i ? line[i-1] : {s_tvalid, s_tdata};
endmodule

// Its user must give the width of its pointers too.
module paired_fifo #(parameter DEPTH = 4, ADDR_W = 2) (
  input clk, input rst_n, input push, input [31:0] din, output room,
  input pop, output [31:0] dout, output holds
);
  reg [31:0] slots [0:DEPTH-1];
  reg [ADDR_W-1:0] head, tail;
  reg [ADDR_W:0] level;
  assign {room, holds, dout} = {level != DEPTH, level != 0, slots[tail]};
  always @(posedge clk) begin
    if (push) slots[head] <= din;
    head <= rst_n ? head + push : 0;
    tail <= rst_n ? tail + pop : 0;
    level <= rst_n ? level + push - pop : 0;
  end
endmodule

// Its word comes out only if `load` follows each pop, so by its flags alone it is no FIFO.
module two_step_core #(parameter DEPTH = 8) (
  input clk, input rst_n, input push, input [7:0] din, output room,
  input pop, input load, output reg [7:0] dout, output has_word
);
  reg [7:0] slots [0:DEPTH-1];
  reg [7:0] popped;
  reg [$clog2(DEPTH):0] head, tail;
  assign {room, has_word} = {(head ^ tail) != DEPTH, head != tail};
  always @(posedge clk) begin
    if (push) slots[head % DEPTH] <= din;
    if (pop) popped <= slots[tail % DEPTH];
    if (load) dout <= popped;
    head <= rst_n ? head + push : 0;
    tail <= rst_n ? tail + pop : 0;
  end
endmodule

module two_step_fifo #(parameter DEPTH = 8) (
  input clk, input rst_n, input cke, input push, input [7:0] din, output room,
  input pop, output [7:0] dout, output has_word, input [$clog2(DEPTH):0] threshold
);
  reg load;
  always @(posedge clk) load <= pop;
  two_step_core #(DEPTH) core (clk, rst_n, push && cke, din, room, pop, load, dout, has_word);
endmodule
