// A FIFO between two unrelated clocks. Each pointer crosses in Gray code, through two registers.
//
// Capacity:  2 ** ADDRESS_BITS words (ADDRESS_BITS is at least 2).
// Latency:   each side sees what the other did after two or three of its own cycles.
// Reset:     synchronous to each clock, active high; hold both together.
module gray_fifo #(
  parameter int WIDTH_BITS   = 8,
  parameter int ADDRESS_BITS = 2
) (
  input  logic                  s_clk, s_rst, m_clk, m_rst,
  input  logic [WIDTH_BITS-1:0] s_axis_tdata,
  input  logic                  s_axis_tvalid,
  output logic                  s_axis_tready,
  output logic [WIDTH_BITS-1:0] m_axis_tdata,
  output logic                  m_axis_tvalid,
  input  logic                  m_axis_tready
);
  // A pointer has one bit more than an address, which tells full from empty.
  logic [ADDRESS_BITS:0] write_q, write_gray_q, write_crossing_q, write_seen_q;
  logic [ADDRESS_BITS:0] read_q, read_gray_q, read_crossing_q, read_seen_q;
  logic [WIDTH_BITS-1:0] memory[2 ** ADDRESS_BITS];

  wire                  push       = s_axis_tvalid && s_axis_tready;
  wire                  pop        = m_axis_tvalid && m_axis_tready;
  wire [ADDRESS_BITS:0] next_write = push ? write_q + 1'b1 : write_q;
  wire [ADDRESS_BITS:0] next_read  = pop ? read_q + 1'b1 : read_q;

  // Gray codes that are a lap apart differ in just their top two bits.
  assign s_axis_tready = (write_gray_q ^ read_seen_q) != {2'b11, {(ADDRESS_BITS - 1){1'b0}}};
  assign m_axis_tvalid = read_gray_q != write_seen_q;
  assign m_axis_tdata  = memory[read_q[ADDRESS_BITS-1:0]];

  always_ff @(posedge s_clk) begin
    if (push) memory[write_q[ADDRESS_BITS-1:0]] <= s_axis_tdata;
    if (s_rst) begin
      {write_q, write_gray_q, read_crossing_q, read_seen_q} <= 0;
    end else begin
      write_q         <= next_write;
      write_gray_q    <= next_write ^ (next_write >> 1);
      read_crossing_q <= read_gray_q;
      read_seen_q     <= read_crossing_q;
    end
  end

  always_ff @(posedge m_clk) begin
    if (m_rst) begin
      {read_q, read_gray_q, write_crossing_q, write_seen_q} <= 0;
    end else begin
      read_q           <= next_read;
      read_gray_q      <= next_read ^ (next_read >> 1);
      write_crossing_q <= write_gray_q;
      write_seen_q     <= write_crossing_q;
    end
  end
endmodule
