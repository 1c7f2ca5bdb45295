// Copies each word to both outputs.
module split #(parameter W = 8) (
  input clk, input rst_n,
  input [W-1:0] s_axis_tdata, input s_axis_tvalid, output s_axis_tready,
  output [W-1:0] m0_axis_tdata, output reg m0_axis_tvalid, input m0_axis_tready,
  output [W-1:0] m1_axis_tdata, output reg m1_axis_tvalid, input m1_axis_tready
);
  reg [W-1:0] word;
  assign m0_axis_tdata = word;
  assign m1_axis_tdata = word;
  assign s_axis_tready = (!m0_axis_tvalid || m0_axis_tready) && (!m1_axis_tvalid || m1_axis_tready);
  wire took = s_axis_tvalid && s_axis_tready;
  always @(posedge clk) begin
    m0_axis_tvalid <= rst_n && (took || (m0_axis_tvalid && !m0_axis_tready));
    m1_axis_tvalid <= rst_n && (took || (m1_axis_tvalid && !m1_axis_tready));
    if (took) word <= s_axis_tdata;
  end
endmodule

// Adds one word from each input.
module adder #(parameter W = 8) (
  input clk, input rst_n,
  input [W-1:0] s0_axis_tdata, input s0_axis_tvalid, output s0_axis_tready,
  input [W-1:0] s1_axis_tdata, input s1_axis_tvalid, output s1_axis_tready,
  output reg [W-1:0] m_axis_tdata, output reg m_axis_tvalid, input m_axis_tready
);
  wire took = s0_axis_tvalid && s1_axis_tvalid && (!m_axis_tvalid || m_axis_tready);
  assign s0_axis_tready = took;
  assign s1_axis_tready = took;
  always @(posedge clk) begin
    m_axis_tvalid <= rst_n && (took || (m_axis_tvalid && !m_axis_tready));
    if (took) m_axis_tdata <= s0_axis_tdata + s1_axis_tdata;
  end
endmodule

// Writes word k of a frame once it has read word k + LAG, or the whole frame.
module window #(parameter W = 8, LAG = 1, FRAME = 2) (
  input clk, input rst_n,
  input [W-1:0] s_axis_tdata, input s_axis_tvalid, output s_axis_tready,
  output [W-1:0] m_axis_tdata, output m_axis_tvalid, input m_axis_tready
);
  reg [31:0] reads, writes;
  assign s_axis_tready = reads < FRAME && reads <= writes + LAG + 1;
  assign m_axis_tvalid = reads > writes + LAG || reads == FRAME;
  assign m_axis_tdata = writes;
  wire wrote = m_axis_tvalid && m_axis_tready;
  always @(posedge clk)
    if (!rst_n || (wrote && writes == FRAME - 1)) begin reads <= 0; writes <= 0; end
    else begin
      reads <= reads + (s_axis_tvalid && s_axis_tready);
      writes <= writes + wrote;
    end
endmodule

// Reads READS words, idles IDLE cycles, then writes WRITES words.
module burst #(parameter W = 8, READS = 1, IDLE = 0, WRITES = 1) (
  input clk, input rst_n,
  input [W-1:0] s_axis_tdata, input s_axis_tvalid, output s_axis_tready,
  output reg [W-1:0] m_axis_tdata, output m_axis_tvalid, input m_axis_tready
);
  reg [31:0] step;
  assign s_axis_tready = step < READS;
  assign m_axis_tvalid = step >= READS + IDLE;
  wire advance = s_axis_tready ? s_axis_tvalid : m_axis_tvalid ? m_axis_tready : 1'b1;
  always @(posedge clk)
    if (!rst_n) begin step <= 0; m_axis_tdata <= 0; end
    else if (advance) begin
      step <= step == READS + IDLE + WRITES - 1 ? 0 : step + 1;
      m_axis_tdata <= m_axis_tdata * 3 + (s_axis_tready ? s_axis_tdata : 1);
    end
endmodule

// Sends each packet's sum ahead of the packet, so the whole payload waits in a FIFO.
module sum_first #(parameter W = 8, PAYLOAD_DEPTH = 16) (
  input clk, input rst_n,
  input [W-1:0] s_axis_tdata, input s_axis_tlast, input s_axis_tvalid, output s_axis_tready,
  output [W-1:0] m_axis_tdata, output m_axis_tlast, output m_axis_tvalid, input m_axis_tready
);
  reg [W-1:0] sum;
  reg in_payload;
  wire [W-1:0] header, word;
  wire room, header_room, has_header, has_word, last;
  assign s_axis_tready = room && header_room;
  wire put = s_axis_tvalid && s_axis_tready;
  ring_buffer #(W + 1, PAYLOAD_DEPTH) payload (clk, rst_n, {s_axis_tlast, s_axis_tdata}, put, room, {last, word}, has_word, in_payload && m_axis_tready);
  ring_buffer #(W, 8) headers (clk, rst_n, sum + s_axis_tdata, put && s_axis_tlast, header_room, header, has_header, !in_payload && m_axis_tready);
  assign m_axis_tvalid = in_payload ? has_word : has_header;
  assign m_axis_tdata = in_payload ? word : header;
  assign m_axis_tlast = in_payload && last;
  always @(posedge clk)
    if (!rst_n) begin sum <= 0; in_payload <= 0; end
    else begin
      if (put) sum <= s_axis_tlast ? 0 : sum + s_axis_tdata;
      if (m_axis_tvalid && m_axis_tready) in_payload <= !m_axis_tlast;
    end
endmodule

// Holds DEPTH words. A push when full is lost.
module push_pop_fifo #(parameter W = 8, DEPTH = 16) (
  input clk, input rst_n,
  input push, input [W-1:0] din, output full,
  input pop, output [W-1:0] dout, output empty,
  output reg [$clog2(DEPTH+1)-1:0] level
);
  reg [W-1:0] slots [0:DEPTH-1];
  reg [$clog2(DEPTH)-1:0] head, tail;
  assign full = level == DEPTH;
  assign empty = level == 0;
  assign dout = slots[tail];
  wire put = push && !full, got = pop && !empty;
  always @(posedge clk)
    if (!rst_n) begin head <= 0; tail <= 0; level <= 0; end
    else begin
      if (put) begin slots[head] <= din; head <= head == DEPTH - 1 ? 0 : head + 1; end
      if (got) tail <= tail == DEPTH - 1 ? 0 : tail + 1;
      level <= level + put - got;
    end
endmodule

// Holds DEPTH - 1 words: full and empty are told apart by a spare slot.
module ring_buffer #(parameter W = 8, DEPTH = 16) (
  input clk, input rst_n,
  input [W-1:0] s_axis_tdata, input s_axis_tvalid, output s_axis_tready,
  output [W-1:0] m_axis_tdata, output m_axis_tvalid, input m_axis_tready
);
  reg [W-1:0] slots [0:DEPTH-1];
  reg [$clog2(DEPTH)-1:0] head, tail;
  wire [$clog2(DEPTH)-1:0] after = head == DEPTH - 1 ? 0 : head + 1;
  assign s_axis_tready = after != tail;
  assign m_axis_tvalid = head != tail;
  assign m_axis_tdata = slots[tail];
  always @(posedge clk)
    if (!rst_n) begin head <= 0; tail <= 0; end
    else begin
      if (s_axis_tvalid && s_axis_tready) begin slots[head] <= s_axis_tdata; head <= after; end
      if (m_axis_tvalid && m_axis_tready) tail <= tail == DEPTH - 1 ? 0 : tail + 1;
    end
endmodule

// 2 ** SIZE words of memory, and an output register.
module log_fifo #(parameter W = 8, SIZE = 4) (
  input clk, input rst_n,
  input [W-1:0] s_axis_tdata, input s_axis_tvalid, output s_axis_tready,
  output reg [W-1:0] m_axis_tdata, output reg m_axis_tvalid, input m_axis_tready
);
  reg [W-1:0] slots [0:(1 << SIZE)-1];
  reg [SIZE:0] head, tail;
  assign s_axis_tready = (head ^ tail) != 1 << SIZE;
  always @(posedge clk)
    if (!rst_n) begin head <= 0; tail <= 0; m_axis_tvalid <= 0; end
    else begin
      if (s_axis_tvalid && s_axis_tready) begin slots[head[SIZE-1:0]] <= s_axis_tdata; head <= head + 1; end
      if (!m_axis_tvalid || m_axis_tready) begin
        m_axis_tvalid <= head != tail;
        m_axis_tdata <= slots[tail[SIZE-1:0]];
        if (head != tail) tail <= tail + 1;
      end
    end
endmodule

// Its depth is given in bytes.
module byte_fifo #(parameter W = 32, DEPTH = 64) (
  input clk, input rst_n,
  input [W-1:0] s_axis_tdata, input s_axis_tvalid, output s_axis_tready,
  output [W-1:0] m_axis_tdata, output m_axis_tvalid, input m_axis_tready
);
  wire full, empty;
  assign s_axis_tready = !full;
  assign m_axis_tvalid = !empty;
  push_pop_fifo #(W, DEPTH / (W / 8)) words (clk, rst_n, s_axis_tvalid, s_axis_tdata, full, m_axis_tready, m_axis_tdata, empty, );
endmodule

// Offers a packet only once all of it is inside.
module packet_fifo #(parameter W = 8, DEPTH = 16) (
  input clk, input rst_n,
  input [W-1:0] s_axis_tdata, input s_axis_tlast, input s_axis_tvalid, output s_axis_tready,
  output [W-1:0] m_axis_tdata, output m_axis_tlast, output m_axis_tvalid, input m_axis_tready
);
  reg [15:0] packets;
  wire full;
  assign s_axis_tready = !full;
  assign m_axis_tvalid = packets != 0;
  wire put = s_axis_tvalid && s_axis_tready, got = m_axis_tvalid && m_axis_tready;
  push_pop_fifo #(W + 1, DEPTH) words (clk, rst_n, put, {s_axis_tlast, s_axis_tdata}, full, got, {m_axis_tlast, m_axis_tdata}, , );
  always @(posedge clk) packets <= !rst_n ? 0 : packets + (put && s_axis_tlast) - (got && m_axis_tlast);
endmodule

// Crosses clocks with Gray-coded pointers and two registers each way. Holds 2 ** ADDR_BITS words.
module crossing_fifo #(parameter W = 8, ADDR_BITS = 4) (
  input s_clk, input m_clk, input rst_n,
  input [W-1:0] s_axis_tdata, input s_axis_tvalid, output s_axis_tready,
  output [W-1:0] m_axis_tdata, output m_axis_tvalid, input m_axis_tready
);
  reg [W-1:0] slots [0:(1 << ADDR_BITS)-1];
  reg [ADDR_BITS:0] head, tail, head_gray, tail_gray, head_near, head_seen, tail_near, tail_seen;
  wire put = s_axis_tvalid && s_axis_tready, got = m_axis_tvalid && m_axis_tready;
  wire [ADDR_BITS:0] head_next = head + put, tail_next = tail + got;
  assign s_axis_tready = (head_gray ^ tail_seen) != 3 << (ADDR_BITS - 1);
  assign m_axis_tvalid = tail_gray != head_seen;
  assign m_axis_tdata = slots[tail[ADDR_BITS-1:0]];
  always @(posedge s_clk) begin
    if (put) slots[head[ADDR_BITS-1:0]] <= s_axis_tdata;
    {head, head_gray, tail_near, tail_seen} <= !rst_n ? 0 : {head_next, head_next ^ (head_next >> 1), tail_gray, tail_near};
  end
  always @(posedge m_clk)
    {tail, tail_gray, head_near, head_seen} <= !rst_n ? 0 : {tail_next, tail_next ^ (tail_next >> 1), head_gray, head_near};
endmodule
