// Stands in for AMD's xpm_fifo_axis, which Vivado supplies and a design's folder seldom holds.
// Only the common-clock FIFO without packet mode is modelled, and none of its status outputs.
//
// Capacity:  FIFO_DEPTH + 2.
// Latency:   three cycles when empty; sustains one word per cycle.
// Handshake: when full, s_axis_tready rises the cycle after a read.
// Reset:     synchronous, active low. Unlike the vendor's, it is ready at once afterwards.
module xpm_fifo_axis #(
  parameter CLOCKING_MODE = "common_clock", PACKET_FIFO = "false",
  parameter FIFO_MEMORY_TYPE = "auto", ECC_MODE = "no_ecc", USE_ADV_FEATURES = "1000",
  parameter int FIFO_DEPTH = 2048, TDATA_WIDTH = 32,
  parameter int TID_WIDTH = 1, TDEST_WIDTH = 1, TUSER_WIDTH = 1,
  parameter int WR_DATA_COUNT_WIDTH = 1, RD_DATA_COUNT_WIDTH = 1,
  parameter int PROG_FULL_THRESH = 10, PROG_EMPTY_THRESH = 10,
  parameter int CASCADE_HEIGHT = 0, CDC_SYNC_STAGES = 2, RELATED_CLOCKS = 0, SIM_ASSERT_CHK = 0,
  parameter EN_SIM_ASSERT_ERR = "warning"
) (
  input  logic                           s_aresetn, s_aclk, m_aclk,
  input  logic                           s_axis_tvalid,
  output logic                           s_axis_tready,
  input  logic [TDATA_WIDTH-1:0]         s_axis_tdata,
  input  logic [TDATA_WIDTH/8-1:0]       s_axis_tstrb, s_axis_tkeep,
  input  logic                           s_axis_tlast,
  input  logic [TID_WIDTH-1:0]           s_axis_tid,
  input  logic [TDEST_WIDTH-1:0]         s_axis_tdest,
  input  logic [TUSER_WIDTH-1:0]         s_axis_tuser,
  output logic                           m_axis_tvalid,
  input  logic                           m_axis_tready,
  output logic [TDATA_WIDTH-1:0]         m_axis_tdata,
  output logic [TDATA_WIDTH/8-1:0]       m_axis_tstrb, m_axis_tkeep,
  output logic                           m_axis_tlast,
  output logic [TID_WIDTH-1:0]           m_axis_tid,
  output logic [TDEST_WIDTH-1:0]         m_axis_tdest,
  output logic [TUSER_WIDTH-1:0]         m_axis_tuser,
  output logic                           prog_full_axis, almost_full_axis,
  output logic [WR_DATA_COUNT_WIDTH-1:0] wr_data_count_axis,
  output logic                           prog_empty_axis, almost_empty_axis,
  output logic [RD_DATA_COUNT_WIDTH-1:0] rd_data_count_axis,
  input  logic                           injectsbiterr_axis, injectdbiterr_axis,
  output logic                           sbiterr_axis, dbiterr_axis
);
  // These words may be given in capitals. A letter's case is its bit 5.
  typedef logic [8*24-1:0] word_t;
  function automatic bit says(word_t given, word_t word);
    return ((given ^ word) & ~{24{8'h20}}) == 0;
  endfunction

  localparam bit IS_PLAIN = says(word_t'(CLOCKING_MODE), "common_clock") && says(word_t'(PACKET_FIFO), "false");
  localparam int WORD_BITS = TDATA_WIDTH + TDATA_WIDTH / 8 * 2 + 1 + TID_WIDTH + TDEST_WIDTH + TUSER_WIDTH;

  // No such module exists: the design is then refused, by this name.
  if (!IS_PLAIN) begin : g_refuse
    xpm_fifo_axis_with_packets_or_two_clocks not_modelled ();
  end

  typedef logic [$clog2(FIFO_DEPTH+2)-1:0] slot_t;

  // Handshakes count words, so that their state recurs whatever slots the words are in.
  logic [WORD_BITS-1:0]            words_q[2**$bits(slot_t)];
  slot_t                           write_slot_q, read_slot_q;
  logic [$clog2(FIFO_DEPTH+3)-1:0] held_q, readable_q;
  logic [1:0]                      arriving_q;
  logic                            push, pop;

  assign s_axis_tready = held_q != FIFO_DEPTH + 2;
  assign m_axis_tvalid = readable_q != 0;
  assign push          = s_axis_tvalid && s_axis_tready;
  assign pop           = m_axis_tvalid && m_axis_tready;
  assign {m_axis_tuser, m_axis_tdest, m_axis_tid, m_axis_tlast, m_axis_tkeep, m_axis_tstrb,
          m_axis_tdata} = words_q[read_slot_q];

  always_ff @(posedge s_aclk) begin
    if (push) begin
      words_q[write_slot_q] <= {s_axis_tuser, s_axis_tdest, s_axis_tid, s_axis_tlast,
                                s_axis_tkeep, s_axis_tstrb, s_axis_tdata};
    end
    if (!s_aresetn) begin
      write_slot_q <= '0;
      read_slot_q  <= '0;
      held_q       <= '0;
      readable_q   <= '0;
      arriving_q   <= '0;
    end else begin
      write_slot_q <= write_slot_q + push;
      read_slot_q  <= read_slot_q + pop;
      held_q       <= held_q + push - pop;
      readable_q   <= readable_q + arriving_q[1] - pop;
      arriving_q   <= {arriving_q[0], push};
    end
  end
endmodule
