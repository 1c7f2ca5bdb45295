// A ResNet of three residual blocks, with 4-bit weights and activations. A 24 x 24 image goes in,
// one pixel of three bytes to a word; 10 signed sums come out.
// Every edge has a FIFO of 32 words. That deadlocks: a skip path must hold all that its block's
// windows take in before they give their first word.
module resnet (
  input  logic        clk, rst,
  input  logic [23:0] s_axis_tdata,
  input  logic        s_axis_tvalid,
  output logic        s_axis_tready,
  output logic [23:0] m_axis_tdata,
  output logic        m_axis_tvalid,
  input  logic        m_axis_tready
);
  // ---- Stem: 24 x 24 x 8

  logic [23:0] stem_pad_i_tdata; logic stem_pad_i_tvalid, stem_pad_i_tready;
  stream_fifo #(.WIDTH_BITS(24), .DEPTH_WORDS(32)) stem_pad_fifo (.clk, .rst,
    .s_axis_tdata(s_axis_tdata), .s_axis_tvalid(s_axis_tvalid), .s_axis_tready(s_axis_tready),
    .m_axis_tdata(stem_pad_i_tdata), .m_axis_tvalid(stem_pad_i_tvalid), .m_axis_tready(stem_pad_i_tready));
  logic [23:0] stem_pad_o_tdata; logic stem_pad_o_tvalid, stem_pad_o_tready;
  stream_pad #(
    .WIDTH_BITS(24), .ROWS(24), .COLS(24), .PIXEL_WORDS(1), .PAD(1)
  ) stem_pad (.clk, .rst,
    .s_axis_tdata(stem_pad_i_tdata), .s_axis_tvalid(stem_pad_i_tvalid), .s_axis_tready(stem_pad_i_tready),
    .m_axis_tdata(stem_pad_o_tdata), .m_axis_tvalid(stem_pad_o_tvalid), .m_axis_tready(stem_pad_o_tready));

  logic [23:0] stem_win_i_tdata; logic stem_win_i_tvalid, stem_win_i_tready;
  stream_fifo #(.WIDTH_BITS(24), .DEPTH_WORDS(32)) stem_win_fifo (.clk, .rst,
    .s_axis_tdata(stem_pad_o_tdata), .s_axis_tvalid(stem_pad_o_tvalid), .s_axis_tready(stem_pad_o_tready),
    .m_axis_tdata(stem_win_i_tdata), .m_axis_tvalid(stem_win_i_tvalid), .m_axis_tready(stem_win_i_tready));
  logic [23:0] stem_win_o_tdata; logic stem_win_o_tvalid, stem_win_o_tready;
  stream_window #(
    .WIDTH_BITS(24), .ROWS(26), .COLS(26), .PIXEL_WORDS(1), .KERNEL(3), .STRIDE(1)
  ) stem_win (.clk, .rst,
    .s_axis_tdata(stem_win_i_tdata), .s_axis_tvalid(stem_win_i_tvalid), .s_axis_tready(stem_win_i_tready),
    .m_axis_tdata(stem_win_o_tdata), .m_axis_tvalid(stem_win_o_tvalid), .m_axis_tready(stem_win_o_tready));

  logic [23:0] stem_i_tdata; logic stem_i_tvalid, stem_i_tready;
  stream_fifo #(.WIDTH_BITS(24), .DEPTH_WORDS(32)) stem_fifo (.clk, .rst,
    .s_axis_tdata(stem_win_o_tdata), .s_axis_tvalid(stem_win_o_tvalid), .s_axis_tready(stem_win_o_tready),
    .m_axis_tdata(stem_i_tdata), .m_axis_tvalid(stem_i_tvalid), .m_axis_tready(stem_i_tready));
  logic [95:0] stem_o_tdata; logic stem_o_tvalid, stem_o_tready;
  stream_matvec #(
    .INPUTS(27), .OUTPUTS(8), .SIMD(3), .PE(4), .IN_BITS(8), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/stem.mem")
  ) stem (.clk, .rst,
    .s_axis_tdata(stem_i_tdata), .s_axis_tvalid(stem_i_tvalid), .s_axis_tready(stem_i_tready),
    .m_axis_tdata(stem_o_tdata), .m_axis_tvalid(stem_o_tvalid), .m_axis_tready(stem_o_tready));

  logic [95:0] stem_act_i_tdata; logic stem_act_i_tvalid, stem_act_i_tready;
  stream_fifo #(.WIDTH_BITS(96), .DEPTH_WORDS(32)) stem_act_fifo (.clk, .rst,
    .s_axis_tdata(stem_o_tdata), .s_axis_tvalid(stem_o_tvalid), .s_axis_tready(stem_o_tready),
    .m_axis_tdata(stem_act_i_tdata), .m_axis_tvalid(stem_act_i_tvalid), .m_axis_tready(stem_act_i_tready));
  logic [15:0] stem_act_o_tdata; logic stem_act_o_tvalid, stem_act_o_tready;
  stream_threshold #(
    .CHANNELS(8), .PE(4), .IN_BITS(24), .OUT_BITS(4), .THRESHOLDS_FILE("weights/stem_act.mem")
  ) stem_act (.clk, .rst,
    .s_axis_tdata(stem_act_i_tdata), .s_axis_tvalid(stem_act_i_tvalid), .s_axis_tready(stem_act_i_tready),
    .m_axis_tdata(stem_act_o_tdata), .m_axis_tvalid(stem_act_o_tvalid), .m_axis_tready(stem_act_o_tready));

  // ---- Block 1: 24 x 24 x 8

  logic [15:0] b1_fork_i_tdata; logic b1_fork_i_tvalid, b1_fork_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b1_fork_fifo (.clk, .rst,
    .s_axis_tdata(stem_act_o_tdata), .s_axis_tvalid(stem_act_o_tvalid), .s_axis_tready(stem_act_o_tready),
    .m_axis_tdata(b1_fork_i_tdata), .m_axis_tvalid(b1_fork_i_tvalid), .m_axis_tready(b1_fork_i_tready));
  logic [15:0] b1_fork_o0_tdata; logic b1_fork_o0_tvalid, b1_fork_o0_tready;
  logic [15:0] b1_fork_o1_tdata; logic b1_fork_o1_tvalid, b1_fork_o1_tready;
  stream_fork #(.WIDTH_BITS(16)) b1_fork (.clk, .rst,
    .s_axis_tdata(b1_fork_i_tdata), .s_axis_tvalid(b1_fork_i_tvalid), .s_axis_tready(b1_fork_i_tready),
    .m0_axis_tdata(b1_fork_o0_tdata), .m0_axis_tvalid(b1_fork_o0_tvalid), .m0_axis_tready(b1_fork_o0_tready),
    .m1_axis_tdata(b1_fork_o1_tdata), .m1_axis_tvalid(b1_fork_o1_tvalid), .m1_axis_tready(b1_fork_o1_tready));

  logic [15:0] b1a_pad_i_tdata; logic b1a_pad_i_tvalid, b1a_pad_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b1a_pad_fifo (.clk, .rst,
    .s_axis_tdata(b1_fork_o0_tdata), .s_axis_tvalid(b1_fork_o0_tvalid), .s_axis_tready(b1_fork_o0_tready),
    .m_axis_tdata(b1a_pad_i_tdata), .m_axis_tvalid(b1a_pad_i_tvalid), .m_axis_tready(b1a_pad_i_tready));
  logic [15:0] b1a_pad_o_tdata; logic b1a_pad_o_tvalid, b1a_pad_o_tready;
  stream_pad #(.WIDTH_BITS(16), .ROWS(24), .COLS(24), .PIXEL_WORDS(2), .PAD(1)) b1a_pad (.clk, .rst,
    .s_axis_tdata(b1a_pad_i_tdata), .s_axis_tvalid(b1a_pad_i_tvalid), .s_axis_tready(b1a_pad_i_tready),
    .m_axis_tdata(b1a_pad_o_tdata), .m_axis_tvalid(b1a_pad_o_tvalid), .m_axis_tready(b1a_pad_o_tready));

  logic [15:0] b1a_win_i_tdata; logic b1a_win_i_tvalid, b1a_win_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b1a_win_fifo (.clk, .rst,
    .s_axis_tdata(b1a_pad_o_tdata), .s_axis_tvalid(b1a_pad_o_tvalid), .s_axis_tready(b1a_pad_o_tready),
    .m_axis_tdata(b1a_win_i_tdata), .m_axis_tvalid(b1a_win_i_tvalid), .m_axis_tready(b1a_win_i_tready));
  logic [15:0] b1a_win_o_tdata; logic b1a_win_o_tvalid, b1a_win_o_tready;
  stream_window #(
    .WIDTH_BITS(16), .ROWS(26), .COLS(26), .PIXEL_WORDS(2), .KERNEL(3), .STRIDE(1)
  ) b1a_win (.clk, .rst,
    .s_axis_tdata(b1a_win_i_tdata), .s_axis_tvalid(b1a_win_i_tvalid), .s_axis_tready(b1a_win_i_tready),
    .m_axis_tdata(b1a_win_o_tdata), .m_axis_tvalid(b1a_win_o_tvalid), .m_axis_tready(b1a_win_o_tready));

  logic [15:0] b1a_i_tdata; logic b1a_i_tvalid, b1a_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b1a_fifo (.clk, .rst,
    .s_axis_tdata(b1a_win_o_tdata), .s_axis_tvalid(b1a_win_o_tvalid), .s_axis_tready(b1a_win_o_tready),
    .m_axis_tdata(b1a_i_tdata), .m_axis_tvalid(b1a_i_tvalid), .m_axis_tready(b1a_i_tready));
  logic [95:0] b1a_o_tdata; logic b1a_o_tvalid, b1a_o_tready;
  stream_matvec #(
    .INPUTS(72), .OUTPUTS(8), .SIMD(4), .PE(4), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/b1a.mem")
  ) b1a (.clk, .rst,
    .s_axis_tdata(b1a_i_tdata), .s_axis_tvalid(b1a_i_tvalid), .s_axis_tready(b1a_i_tready),
    .m_axis_tdata(b1a_o_tdata), .m_axis_tvalid(b1a_o_tvalid), .m_axis_tready(b1a_o_tready));

  logic [95:0] b1a_act_i_tdata; logic b1a_act_i_tvalid, b1a_act_i_tready;
  stream_fifo #(.WIDTH_BITS(96), .DEPTH_WORDS(32)) b1a_act_fifo (.clk, .rst,
    .s_axis_tdata(b1a_o_tdata), .s_axis_tvalid(b1a_o_tvalid), .s_axis_tready(b1a_o_tready),
    .m_axis_tdata(b1a_act_i_tdata), .m_axis_tvalid(b1a_act_i_tvalid), .m_axis_tready(b1a_act_i_tready));
  logic [15:0] b1a_act_o_tdata; logic b1a_act_o_tvalid, b1a_act_o_tready;
  stream_threshold #(
    .CHANNELS(8), .PE(4), .IN_BITS(24), .OUT_BITS(4), .THRESHOLDS_FILE("weights/b1a_act.mem")
  ) b1a_act (.clk, .rst,
    .s_axis_tdata(b1a_act_i_tdata), .s_axis_tvalid(b1a_act_i_tvalid), .s_axis_tready(b1a_act_i_tready),
    .m_axis_tdata(b1a_act_o_tdata), .m_axis_tvalid(b1a_act_o_tvalid), .m_axis_tready(b1a_act_o_tready));

  logic [15:0] b1b_pad_i_tdata; logic b1b_pad_i_tvalid, b1b_pad_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b1b_pad_fifo (.clk, .rst,
    .s_axis_tdata(b1a_act_o_tdata), .s_axis_tvalid(b1a_act_o_tvalid), .s_axis_tready(b1a_act_o_tready),
    .m_axis_tdata(b1b_pad_i_tdata), .m_axis_tvalid(b1b_pad_i_tvalid), .m_axis_tready(b1b_pad_i_tready));
  logic [15:0] b1b_pad_o_tdata; logic b1b_pad_o_tvalid, b1b_pad_o_tready;
  stream_pad #(.WIDTH_BITS(16), .ROWS(24), .COLS(24), .PIXEL_WORDS(2), .PAD(1)) b1b_pad (.clk, .rst,
    .s_axis_tdata(b1b_pad_i_tdata), .s_axis_tvalid(b1b_pad_i_tvalid), .s_axis_tready(b1b_pad_i_tready),
    .m_axis_tdata(b1b_pad_o_tdata), .m_axis_tvalid(b1b_pad_o_tvalid), .m_axis_tready(b1b_pad_o_tready));

  logic [15:0] b1b_win_i_tdata; logic b1b_win_i_tvalid, b1b_win_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b1b_win_fifo (.clk, .rst,
    .s_axis_tdata(b1b_pad_o_tdata), .s_axis_tvalid(b1b_pad_o_tvalid), .s_axis_tready(b1b_pad_o_tready),
    .m_axis_tdata(b1b_win_i_tdata), .m_axis_tvalid(b1b_win_i_tvalid), .m_axis_tready(b1b_win_i_tready));
  logic [15:0] b1b_win_o_tdata; logic b1b_win_o_tvalid, b1b_win_o_tready;
  stream_window #(
    .WIDTH_BITS(16), .ROWS(26), .COLS(26), .PIXEL_WORDS(2), .KERNEL(3), .STRIDE(1)
  ) b1b_win (.clk, .rst,
    .s_axis_tdata(b1b_win_i_tdata), .s_axis_tvalid(b1b_win_i_tvalid), .s_axis_tready(b1b_win_i_tready),
    .m_axis_tdata(b1b_win_o_tdata), .m_axis_tvalid(b1b_win_o_tvalid), .m_axis_tready(b1b_win_o_tready));

  logic [15:0] b1b_i_tdata; logic b1b_i_tvalid, b1b_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b1b_fifo (.clk, .rst,
    .s_axis_tdata(b1b_win_o_tdata), .s_axis_tvalid(b1b_win_o_tvalid), .s_axis_tready(b1b_win_o_tready),
    .m_axis_tdata(b1b_i_tdata), .m_axis_tvalid(b1b_i_tvalid), .m_axis_tready(b1b_i_tready));
  logic [95:0] b1b_o_tdata; logic b1b_o_tvalid, b1b_o_tready;
  stream_matvec #(
    .INPUTS(72), .OUTPUTS(8), .SIMD(4), .PE(4), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/b1b.mem")
  ) b1b (.clk, .rst,
    .s_axis_tdata(b1b_i_tdata), .s_axis_tvalid(b1b_i_tvalid), .s_axis_tready(b1b_i_tready),
    .m_axis_tdata(b1b_o_tdata), .m_axis_tvalid(b1b_o_tvalid), .m_axis_tready(b1b_o_tready));

  logic [95:0] b1b_act_i_tdata; logic b1b_act_i_tvalid, b1b_act_i_tready;
  stream_fifo #(.WIDTH_BITS(96), .DEPTH_WORDS(32)) b1b_act_fifo (.clk, .rst,
    .s_axis_tdata(b1b_o_tdata), .s_axis_tvalid(b1b_o_tvalid), .s_axis_tready(b1b_o_tready),
    .m_axis_tdata(b1b_act_i_tdata), .m_axis_tvalid(b1b_act_i_tvalid), .m_axis_tready(b1b_act_i_tready));
  logic [15:0] b1b_act_o_tdata; logic b1b_act_o_tvalid, b1b_act_o_tready;
  stream_threshold #(
    .CHANNELS(8), .PE(4), .IN_BITS(24), .OUT_BITS(4), .THRESHOLDS_FILE("weights/b1b_act.mem")
  ) b1b_act (.clk, .rst,
    .s_axis_tdata(b1b_act_i_tdata), .s_axis_tvalid(b1b_act_i_tvalid), .s_axis_tready(b1b_act_i_tready),
    .m_axis_tdata(b1b_act_o_tdata), .m_axis_tvalid(b1b_act_o_tvalid), .m_axis_tready(b1b_act_o_tready));

  logic [15:0] b1_add_i0_tdata; logic b1_add_i0_tvalid, b1_add_i0_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b1_add_fifo0 (.clk, .rst,
    .s_axis_tdata(b1b_act_o_tdata), .s_axis_tvalid(b1b_act_o_tvalid), .s_axis_tready(b1b_act_o_tready),
    .m_axis_tdata(b1_add_i0_tdata), .m_axis_tvalid(b1_add_i0_tvalid), .m_axis_tready(b1_add_i0_tready));
  logic [15:0] b1_add_i1_tdata; logic b1_add_i1_tvalid, b1_add_i1_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b1_add_fifo1 (.clk, .rst,
    .s_axis_tdata(b1_fork_o1_tdata), .s_axis_tvalid(b1_fork_o1_tvalid), .s_axis_tready(b1_fork_o1_tready),
    .m_axis_tdata(b1_add_i1_tdata), .m_axis_tvalid(b1_add_i1_tvalid), .m_axis_tready(b1_add_i1_tready));
  logic [15:0] b1_add_o_tdata; logic b1_add_o_tvalid, b1_add_o_tready;
  stream_add #(
    .PE(4), .ELEMENT_BITS(4), .S0_SCALE(0.25), .S0_ZERO(5), .S1_SCALE(0.5), .S1_ZERO(0),
    .M_SCALE(0.5), .M_ZERO(0)
  ) b1_add (.clk, .rst,
    .s0_axis_tdata(b1_add_i0_tdata), .s0_axis_tvalid(b1_add_i0_tvalid), .s0_axis_tready(b1_add_i0_tready),
    .s1_axis_tdata(b1_add_i1_tdata), .s1_axis_tvalid(b1_add_i1_tvalid), .s1_axis_tready(b1_add_i1_tready),
    .m_axis_tdata(b1_add_o_tdata), .m_axis_tvalid(b1_add_o_tvalid), .m_axis_tready(b1_add_o_tready));

  // ---- Block 2: down to 12 x 12 x 16, with a 1 x 1 convolution on the skip path

  logic [15:0] b2_fork_i_tdata; logic b2_fork_i_tvalid, b2_fork_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b2_fork_fifo (.clk, .rst,
    .s_axis_tdata(b1_add_o_tdata), .s_axis_tvalid(b1_add_o_tvalid), .s_axis_tready(b1_add_o_tready),
    .m_axis_tdata(b2_fork_i_tdata), .m_axis_tvalid(b2_fork_i_tvalid), .m_axis_tready(b2_fork_i_tready));
  logic [15:0] b2_fork_o0_tdata; logic b2_fork_o0_tvalid, b2_fork_o0_tready;
  logic [15:0] b2_fork_o1_tdata; logic b2_fork_o1_tvalid, b2_fork_o1_tready;
  stream_fork #(.WIDTH_BITS(16)) b2_fork (.clk, .rst,
    .s_axis_tdata(b2_fork_i_tdata), .s_axis_tvalid(b2_fork_i_tvalid), .s_axis_tready(b2_fork_i_tready),
    .m0_axis_tdata(b2_fork_o0_tdata), .m0_axis_tvalid(b2_fork_o0_tvalid), .m0_axis_tready(b2_fork_o0_tready),
    .m1_axis_tdata(b2_fork_o1_tdata), .m1_axis_tvalid(b2_fork_o1_tvalid), .m1_axis_tready(b2_fork_o1_tready));

  logic [15:0] b2a_pad_i_tdata; logic b2a_pad_i_tvalid, b2a_pad_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b2a_pad_fifo (.clk, .rst,
    .s_axis_tdata(b2_fork_o0_tdata), .s_axis_tvalid(b2_fork_o0_tvalid), .s_axis_tready(b2_fork_o0_tready),
    .m_axis_tdata(b2a_pad_i_tdata), .m_axis_tvalid(b2a_pad_i_tvalid), .m_axis_tready(b2a_pad_i_tready));
  logic [15:0] b2a_pad_o_tdata; logic b2a_pad_o_tvalid, b2a_pad_o_tready;
  stream_pad #(.WIDTH_BITS(16), .ROWS(24), .COLS(24), .PIXEL_WORDS(2), .PAD(1)) b2a_pad (.clk, .rst,
    .s_axis_tdata(b2a_pad_i_tdata), .s_axis_tvalid(b2a_pad_i_tvalid), .s_axis_tready(b2a_pad_i_tready),
    .m_axis_tdata(b2a_pad_o_tdata), .m_axis_tvalid(b2a_pad_o_tvalid), .m_axis_tready(b2a_pad_o_tready));

  logic [15:0] b2a_win_i_tdata; logic b2a_win_i_tvalid, b2a_win_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b2a_win_fifo (.clk, .rst,
    .s_axis_tdata(b2a_pad_o_tdata), .s_axis_tvalid(b2a_pad_o_tvalid), .s_axis_tready(b2a_pad_o_tready),
    .m_axis_tdata(b2a_win_i_tdata), .m_axis_tvalid(b2a_win_i_tvalid), .m_axis_tready(b2a_win_i_tready));
  logic [15:0] b2a_win_o_tdata; logic b2a_win_o_tvalid, b2a_win_o_tready;
  stream_window #(
    .WIDTH_BITS(16), .ROWS(26), .COLS(26), .PIXEL_WORDS(2), .KERNEL(3), .STRIDE(2)
  ) b2a_win (.clk, .rst,
    .s_axis_tdata(b2a_win_i_tdata), .s_axis_tvalid(b2a_win_i_tvalid), .s_axis_tready(b2a_win_i_tready),
    .m_axis_tdata(b2a_win_o_tdata), .m_axis_tvalid(b2a_win_o_tvalid), .m_axis_tready(b2a_win_o_tready));

  logic [15:0] b2a_i_tdata; logic b2a_i_tvalid, b2a_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b2a_fifo (.clk, .rst,
    .s_axis_tdata(b2a_win_o_tdata), .s_axis_tvalid(b2a_win_o_tvalid), .s_axis_tready(b2a_win_o_tready),
    .m_axis_tdata(b2a_i_tdata), .m_axis_tvalid(b2a_i_tvalid), .m_axis_tready(b2a_i_tready));
  logic [95:0] b2a_o_tdata; logic b2a_o_tvalid, b2a_o_tready;
  stream_matvec #(
    .INPUTS(72), .OUTPUTS(16), .SIMD(4), .PE(4), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/b2a.mem")
  ) b2a (.clk, .rst,
    .s_axis_tdata(b2a_i_tdata), .s_axis_tvalid(b2a_i_tvalid), .s_axis_tready(b2a_i_tready),
    .m_axis_tdata(b2a_o_tdata), .m_axis_tvalid(b2a_o_tvalid), .m_axis_tready(b2a_o_tready));

  logic [95:0] b2a_act_i_tdata; logic b2a_act_i_tvalid, b2a_act_i_tready;
  stream_fifo #(.WIDTH_BITS(96), .DEPTH_WORDS(32)) b2a_act_fifo (.clk, .rst,
    .s_axis_tdata(b2a_o_tdata), .s_axis_tvalid(b2a_o_tvalid), .s_axis_tready(b2a_o_tready),
    .m_axis_tdata(b2a_act_i_tdata), .m_axis_tvalid(b2a_act_i_tvalid), .m_axis_tready(b2a_act_i_tready));
  logic [15:0] b2a_act_o_tdata; logic b2a_act_o_tvalid, b2a_act_o_tready;
  stream_threshold #(
    .CHANNELS(16), .PE(4), .IN_BITS(24), .OUT_BITS(4), .THRESHOLDS_FILE("weights/b2a_act.mem")
  ) b2a_act (.clk, .rst,
    .s_axis_tdata(b2a_act_i_tdata), .s_axis_tvalid(b2a_act_i_tvalid), .s_axis_tready(b2a_act_i_tready),
    .m_axis_tdata(b2a_act_o_tdata), .m_axis_tvalid(b2a_act_o_tvalid), .m_axis_tready(b2a_act_o_tready));

  logic [15:0] b2b_pad_i_tdata; logic b2b_pad_i_tvalid, b2b_pad_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b2b_pad_fifo (.clk, .rst,
    .s_axis_tdata(b2a_act_o_tdata), .s_axis_tvalid(b2a_act_o_tvalid), .s_axis_tready(b2a_act_o_tready),
    .m_axis_tdata(b2b_pad_i_tdata), .m_axis_tvalid(b2b_pad_i_tvalid), .m_axis_tready(b2b_pad_i_tready));
  logic [15:0] b2b_pad_o_tdata; logic b2b_pad_o_tvalid, b2b_pad_o_tready;
  stream_pad #(.WIDTH_BITS(16), .ROWS(12), .COLS(12), .PIXEL_WORDS(4), .PAD(1)) b2b_pad (.clk, .rst,
    .s_axis_tdata(b2b_pad_i_tdata), .s_axis_tvalid(b2b_pad_i_tvalid), .s_axis_tready(b2b_pad_i_tready),
    .m_axis_tdata(b2b_pad_o_tdata), .m_axis_tvalid(b2b_pad_o_tvalid), .m_axis_tready(b2b_pad_o_tready));

  logic [15:0] b2b_win_i_tdata; logic b2b_win_i_tvalid, b2b_win_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b2b_win_fifo (.clk, .rst,
    .s_axis_tdata(b2b_pad_o_tdata), .s_axis_tvalid(b2b_pad_o_tvalid), .s_axis_tready(b2b_pad_o_tready),
    .m_axis_tdata(b2b_win_i_tdata), .m_axis_tvalid(b2b_win_i_tvalid), .m_axis_tready(b2b_win_i_tready));
  logic [15:0] b2b_win_o_tdata; logic b2b_win_o_tvalid, b2b_win_o_tready;
  stream_window #(
    .WIDTH_BITS(16), .ROWS(14), .COLS(14), .PIXEL_WORDS(4), .KERNEL(3), .STRIDE(1)
  ) b2b_win (.clk, .rst,
    .s_axis_tdata(b2b_win_i_tdata), .s_axis_tvalid(b2b_win_i_tvalid), .s_axis_tready(b2b_win_i_tready),
    .m_axis_tdata(b2b_win_o_tdata), .m_axis_tvalid(b2b_win_o_tvalid), .m_axis_tready(b2b_win_o_tready));

  logic [15:0] b2b_i_tdata; logic b2b_i_tvalid, b2b_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b2b_fifo (.clk, .rst,
    .s_axis_tdata(b2b_win_o_tdata), .s_axis_tvalid(b2b_win_o_tvalid), .s_axis_tready(b2b_win_o_tready),
    .m_axis_tdata(b2b_i_tdata), .m_axis_tvalid(b2b_i_tvalid), .m_axis_tready(b2b_i_tready));
  logic [95:0] b2b_o_tdata; logic b2b_o_tvalid, b2b_o_tready;
  stream_matvec #(
    .INPUTS(144), .OUTPUTS(16), .SIMD(4), .PE(4), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/b2b.mem")
  ) b2b (.clk, .rst,
    .s_axis_tdata(b2b_i_tdata), .s_axis_tvalid(b2b_i_tvalid), .s_axis_tready(b2b_i_tready),
    .m_axis_tdata(b2b_o_tdata), .m_axis_tvalid(b2b_o_tvalid), .m_axis_tready(b2b_o_tready));

  logic [95:0] b2b_act_i_tdata; logic b2b_act_i_tvalid, b2b_act_i_tready;
  stream_fifo #(.WIDTH_BITS(96), .DEPTH_WORDS(32)) b2b_act_fifo (.clk, .rst,
    .s_axis_tdata(b2b_o_tdata), .s_axis_tvalid(b2b_o_tvalid), .s_axis_tready(b2b_o_tready),
    .m_axis_tdata(b2b_act_i_tdata), .m_axis_tvalid(b2b_act_i_tvalid), .m_axis_tready(b2b_act_i_tready));
  logic [15:0] b2b_act_o_tdata; logic b2b_act_o_tvalid, b2b_act_o_tready;
  stream_threshold #(
    .CHANNELS(16), .PE(4), .IN_BITS(24), .OUT_BITS(4), .THRESHOLDS_FILE("weights/b2b_act.mem")
  ) b2b_act (.clk, .rst,
    .s_axis_tdata(b2b_act_i_tdata), .s_axis_tvalid(b2b_act_i_tvalid), .s_axis_tready(b2b_act_i_tready),
    .m_axis_tdata(b2b_act_o_tdata), .m_axis_tvalid(b2b_act_o_tvalid), .m_axis_tready(b2b_act_o_tready));

  logic [15:0] b2s_win_i_tdata; logic b2s_win_i_tvalid, b2s_win_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b2s_win_fifo (.clk, .rst,
    .s_axis_tdata(b2_fork_o1_tdata), .s_axis_tvalid(b2_fork_o1_tvalid), .s_axis_tready(b2_fork_o1_tready),
    .m_axis_tdata(b2s_win_i_tdata), .m_axis_tvalid(b2s_win_i_tvalid), .m_axis_tready(b2s_win_i_tready));
  logic [15:0] b2s_win_o_tdata; logic b2s_win_o_tvalid, b2s_win_o_tready;
  stream_window #(
    .WIDTH_BITS(16), .ROWS(24), .COLS(24), .PIXEL_WORDS(2), .KERNEL(1), .STRIDE(2)
  ) b2s_win (.clk, .rst,
    .s_axis_tdata(b2s_win_i_tdata), .s_axis_tvalid(b2s_win_i_tvalid), .s_axis_tready(b2s_win_i_tready),
    .m_axis_tdata(b2s_win_o_tdata), .m_axis_tvalid(b2s_win_o_tvalid), .m_axis_tready(b2s_win_o_tready));

  logic [15:0] b2s_i_tdata; logic b2s_i_tvalid, b2s_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b2s_fifo (.clk, .rst,
    .s_axis_tdata(b2s_win_o_tdata), .s_axis_tvalid(b2s_win_o_tvalid), .s_axis_tready(b2s_win_o_tready),
    .m_axis_tdata(b2s_i_tdata), .m_axis_tvalid(b2s_i_tvalid), .m_axis_tready(b2s_i_tready));
  logic [95:0] b2s_o_tdata; logic b2s_o_tvalid, b2s_o_tready;
  stream_matvec #(
    .INPUTS(8), .OUTPUTS(16), .SIMD(4), .PE(4), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/b2s.mem")
  ) b2s (.clk, .rst,
    .s_axis_tdata(b2s_i_tdata), .s_axis_tvalid(b2s_i_tvalid), .s_axis_tready(b2s_i_tready),
    .m_axis_tdata(b2s_o_tdata), .m_axis_tvalid(b2s_o_tvalid), .m_axis_tready(b2s_o_tready));

  logic [95:0] b2s_act_i_tdata; logic b2s_act_i_tvalid, b2s_act_i_tready;
  stream_fifo #(.WIDTH_BITS(96), .DEPTH_WORDS(32)) b2s_act_fifo (.clk, .rst,
    .s_axis_tdata(b2s_o_tdata), .s_axis_tvalid(b2s_o_tvalid), .s_axis_tready(b2s_o_tready),
    .m_axis_tdata(b2s_act_i_tdata), .m_axis_tvalid(b2s_act_i_tvalid), .m_axis_tready(b2s_act_i_tready));
  logic [15:0] b2s_act_o_tdata; logic b2s_act_o_tvalid, b2s_act_o_tready;
  stream_threshold #(
    .CHANNELS(16), .PE(4), .IN_BITS(24), .OUT_BITS(4), .THRESHOLDS_FILE("weights/b2s_act.mem")
  ) b2s_act (.clk, .rst,
    .s_axis_tdata(b2s_act_i_tdata), .s_axis_tvalid(b2s_act_i_tvalid), .s_axis_tready(b2s_act_i_tready),
    .m_axis_tdata(b2s_act_o_tdata), .m_axis_tvalid(b2s_act_o_tvalid), .m_axis_tready(b2s_act_o_tready));

  logic [15:0] b2_add_i0_tdata; logic b2_add_i0_tvalid, b2_add_i0_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b2_add_fifo0 (.clk, .rst,
    .s_axis_tdata(b2b_act_o_tdata), .s_axis_tvalid(b2b_act_o_tvalid), .s_axis_tready(b2b_act_o_tready),
    .m_axis_tdata(b2_add_i0_tdata), .m_axis_tvalid(b2_add_i0_tvalid), .m_axis_tready(b2_add_i0_tready));
  logic [15:0] b2_add_i1_tdata; logic b2_add_i1_tvalid, b2_add_i1_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b2_add_fifo1 (.clk, .rst,
    .s_axis_tdata(b2s_act_o_tdata), .s_axis_tvalid(b2s_act_o_tvalid), .s_axis_tready(b2s_act_o_tready),
    .m_axis_tdata(b2_add_i1_tdata), .m_axis_tvalid(b2_add_i1_tvalid), .m_axis_tready(b2_add_i1_tready));
  logic [15:0] b2_add_o_tdata; logic b2_add_o_tvalid, b2_add_o_tready;
  stream_add #(
    .PE(4), .ELEMENT_BITS(4), .S0_SCALE(0.3), .S0_ZERO(5), .S1_SCALE(0.2), .S1_ZERO(4),
    .M_SCALE(0.4), .M_ZERO(3)
  ) b2_add (.clk, .rst,
    .s0_axis_tdata(b2_add_i0_tdata), .s0_axis_tvalid(b2_add_i0_tvalid), .s0_axis_tready(b2_add_i0_tready),
    .s1_axis_tdata(b2_add_i1_tdata), .s1_axis_tvalid(b2_add_i1_tvalid), .s1_axis_tready(b2_add_i1_tready),
    .m_axis_tdata(b2_add_o_tdata), .m_axis_tvalid(b2_add_o_tvalid), .m_axis_tready(b2_add_o_tready));

  // ---- Block 3: 12 x 12 x 16

  logic [15:0] b3_fork_i_tdata; logic b3_fork_i_tvalid, b3_fork_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b3_fork_fifo (.clk, .rst,
    .s_axis_tdata(b2_add_o_tdata), .s_axis_tvalid(b2_add_o_tvalid), .s_axis_tready(b2_add_o_tready),
    .m_axis_tdata(b3_fork_i_tdata), .m_axis_tvalid(b3_fork_i_tvalid), .m_axis_tready(b3_fork_i_tready));
  logic [15:0] b3_fork_o0_tdata; logic b3_fork_o0_tvalid, b3_fork_o0_tready;
  logic [15:0] b3_fork_o1_tdata; logic b3_fork_o1_tvalid, b3_fork_o1_tready;
  stream_fork #(.WIDTH_BITS(16)) b3_fork (.clk, .rst,
    .s_axis_tdata(b3_fork_i_tdata), .s_axis_tvalid(b3_fork_i_tvalid), .s_axis_tready(b3_fork_i_tready),
    .m0_axis_tdata(b3_fork_o0_tdata), .m0_axis_tvalid(b3_fork_o0_tvalid), .m0_axis_tready(b3_fork_o0_tready),
    .m1_axis_tdata(b3_fork_o1_tdata), .m1_axis_tvalid(b3_fork_o1_tvalid), .m1_axis_tready(b3_fork_o1_tready));

  logic [15:0] b3a_pad_i_tdata; logic b3a_pad_i_tvalid, b3a_pad_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b3a_pad_fifo (.clk, .rst,
    .s_axis_tdata(b3_fork_o0_tdata), .s_axis_tvalid(b3_fork_o0_tvalid), .s_axis_tready(b3_fork_o0_tready),
    .m_axis_tdata(b3a_pad_i_tdata), .m_axis_tvalid(b3a_pad_i_tvalid), .m_axis_tready(b3a_pad_i_tready));
  logic [15:0] b3a_pad_o_tdata; logic b3a_pad_o_tvalid, b3a_pad_o_tready;
  stream_pad #(.WIDTH_BITS(16), .ROWS(12), .COLS(12), .PIXEL_WORDS(4), .PAD(1)) b3a_pad (.clk, .rst,
    .s_axis_tdata(b3a_pad_i_tdata), .s_axis_tvalid(b3a_pad_i_tvalid), .s_axis_tready(b3a_pad_i_tready),
    .m_axis_tdata(b3a_pad_o_tdata), .m_axis_tvalid(b3a_pad_o_tvalid), .m_axis_tready(b3a_pad_o_tready));

  logic [15:0] b3a_win_i_tdata; logic b3a_win_i_tvalid, b3a_win_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b3a_win_fifo (.clk, .rst,
    .s_axis_tdata(b3a_pad_o_tdata), .s_axis_tvalid(b3a_pad_o_tvalid), .s_axis_tready(b3a_pad_o_tready),
    .m_axis_tdata(b3a_win_i_tdata), .m_axis_tvalid(b3a_win_i_tvalid), .m_axis_tready(b3a_win_i_tready));
  logic [15:0] b3a_win_o_tdata; logic b3a_win_o_tvalid, b3a_win_o_tready;
  stream_window #(
    .WIDTH_BITS(16), .ROWS(14), .COLS(14), .PIXEL_WORDS(4), .KERNEL(3), .STRIDE(1)
  ) b3a_win (.clk, .rst,
    .s_axis_tdata(b3a_win_i_tdata), .s_axis_tvalid(b3a_win_i_tvalid), .s_axis_tready(b3a_win_i_tready),
    .m_axis_tdata(b3a_win_o_tdata), .m_axis_tvalid(b3a_win_o_tvalid), .m_axis_tready(b3a_win_o_tready));

  logic [15:0] b3a_i_tdata; logic b3a_i_tvalid, b3a_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b3a_fifo (.clk, .rst,
    .s_axis_tdata(b3a_win_o_tdata), .s_axis_tvalid(b3a_win_o_tvalid), .s_axis_tready(b3a_win_o_tready),
    .m_axis_tdata(b3a_i_tdata), .m_axis_tvalid(b3a_i_tvalid), .m_axis_tready(b3a_i_tready));
  logic [95:0] b3a_o_tdata; logic b3a_o_tvalid, b3a_o_tready;
  stream_matvec #(
    .INPUTS(144), .OUTPUTS(16), .SIMD(4), .PE(4), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/b3a.mem")
  ) b3a (.clk, .rst,
    .s_axis_tdata(b3a_i_tdata), .s_axis_tvalid(b3a_i_tvalid), .s_axis_tready(b3a_i_tready),
    .m_axis_tdata(b3a_o_tdata), .m_axis_tvalid(b3a_o_tvalid), .m_axis_tready(b3a_o_tready));

  logic [95:0] b3a_act_i_tdata; logic b3a_act_i_tvalid, b3a_act_i_tready;
  stream_fifo #(.WIDTH_BITS(96), .DEPTH_WORDS(32)) b3a_act_fifo (.clk, .rst,
    .s_axis_tdata(b3a_o_tdata), .s_axis_tvalid(b3a_o_tvalid), .s_axis_tready(b3a_o_tready),
    .m_axis_tdata(b3a_act_i_tdata), .m_axis_tvalid(b3a_act_i_tvalid), .m_axis_tready(b3a_act_i_tready));
  logic [15:0] b3a_act_o_tdata; logic b3a_act_o_tvalid, b3a_act_o_tready;
  stream_threshold #(
    .CHANNELS(16), .PE(4), .IN_BITS(24), .OUT_BITS(4), .THRESHOLDS_FILE("weights/b3a_act.mem")
  ) b3a_act (.clk, .rst,
    .s_axis_tdata(b3a_act_i_tdata), .s_axis_tvalid(b3a_act_i_tvalid), .s_axis_tready(b3a_act_i_tready),
    .m_axis_tdata(b3a_act_o_tdata), .m_axis_tvalid(b3a_act_o_tvalid), .m_axis_tready(b3a_act_o_tready));

  logic [15:0] b3b_pad_i_tdata; logic b3b_pad_i_tvalid, b3b_pad_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b3b_pad_fifo (.clk, .rst,
    .s_axis_tdata(b3a_act_o_tdata), .s_axis_tvalid(b3a_act_o_tvalid), .s_axis_tready(b3a_act_o_tready),
    .m_axis_tdata(b3b_pad_i_tdata), .m_axis_tvalid(b3b_pad_i_tvalid), .m_axis_tready(b3b_pad_i_tready));
  logic [15:0] b3b_pad_o_tdata; logic b3b_pad_o_tvalid, b3b_pad_o_tready;
  stream_pad #(.WIDTH_BITS(16), .ROWS(12), .COLS(12), .PIXEL_WORDS(4), .PAD(1)) b3b_pad (.clk, .rst,
    .s_axis_tdata(b3b_pad_i_tdata), .s_axis_tvalid(b3b_pad_i_tvalid), .s_axis_tready(b3b_pad_i_tready),
    .m_axis_tdata(b3b_pad_o_tdata), .m_axis_tvalid(b3b_pad_o_tvalid), .m_axis_tready(b3b_pad_o_tready));

  logic [15:0] b3b_win_i_tdata; logic b3b_win_i_tvalid, b3b_win_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b3b_win_fifo (.clk, .rst,
    .s_axis_tdata(b3b_pad_o_tdata), .s_axis_tvalid(b3b_pad_o_tvalid), .s_axis_tready(b3b_pad_o_tready),
    .m_axis_tdata(b3b_win_i_tdata), .m_axis_tvalid(b3b_win_i_tvalid), .m_axis_tready(b3b_win_i_tready));
  logic [15:0] b3b_win_o_tdata; logic b3b_win_o_tvalid, b3b_win_o_tready;
  stream_window #(
    .WIDTH_BITS(16), .ROWS(14), .COLS(14), .PIXEL_WORDS(4), .KERNEL(3), .STRIDE(1)
  ) b3b_win (.clk, .rst,
    .s_axis_tdata(b3b_win_i_tdata), .s_axis_tvalid(b3b_win_i_tvalid), .s_axis_tready(b3b_win_i_tready),
    .m_axis_tdata(b3b_win_o_tdata), .m_axis_tvalid(b3b_win_o_tvalid), .m_axis_tready(b3b_win_o_tready));

  logic [15:0] b3b_i_tdata; logic b3b_i_tvalid, b3b_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b3b_fifo (.clk, .rst,
    .s_axis_tdata(b3b_win_o_tdata), .s_axis_tvalid(b3b_win_o_tvalid), .s_axis_tready(b3b_win_o_tready),
    .m_axis_tdata(b3b_i_tdata), .m_axis_tvalid(b3b_i_tvalid), .m_axis_tready(b3b_i_tready));
  logic [95:0] b3b_o_tdata; logic b3b_o_tvalid, b3b_o_tready;
  stream_matvec #(
    .INPUTS(144), .OUTPUTS(16), .SIMD(4), .PE(4), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/b3b.mem")
  ) b3b (.clk, .rst,
    .s_axis_tdata(b3b_i_tdata), .s_axis_tvalid(b3b_i_tvalid), .s_axis_tready(b3b_i_tready),
    .m_axis_tdata(b3b_o_tdata), .m_axis_tvalid(b3b_o_tvalid), .m_axis_tready(b3b_o_tready));

  logic [95:0] b3b_act_i_tdata; logic b3b_act_i_tvalid, b3b_act_i_tready;
  stream_fifo #(.WIDTH_BITS(96), .DEPTH_WORDS(32)) b3b_act_fifo (.clk, .rst,
    .s_axis_tdata(b3b_o_tdata), .s_axis_tvalid(b3b_o_tvalid), .s_axis_tready(b3b_o_tready),
    .m_axis_tdata(b3b_act_i_tdata), .m_axis_tvalid(b3b_act_i_tvalid), .m_axis_tready(b3b_act_i_tready));
  logic [15:0] b3b_act_o_tdata; logic b3b_act_o_tvalid, b3b_act_o_tready;
  stream_threshold #(
    .CHANNELS(16), .PE(4), .IN_BITS(24), .OUT_BITS(4), .THRESHOLDS_FILE("weights/b3b_act.mem")
  ) b3b_act (.clk, .rst,
    .s_axis_tdata(b3b_act_i_tdata), .s_axis_tvalid(b3b_act_i_tvalid), .s_axis_tready(b3b_act_i_tready),
    .m_axis_tdata(b3b_act_o_tdata), .m_axis_tvalid(b3b_act_o_tvalid), .m_axis_tready(b3b_act_o_tready));

  logic [15:0] b3_add_i0_tdata; logic b3_add_i0_tvalid, b3_add_i0_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b3_add_fifo0 (.clk, .rst,
    .s_axis_tdata(b3b_act_o_tdata), .s_axis_tvalid(b3b_act_o_tvalid), .s_axis_tready(b3b_act_o_tready),
    .m_axis_tdata(b3_add_i0_tdata), .m_axis_tvalid(b3_add_i0_tvalid), .m_axis_tready(b3_add_i0_tready));
  logic [15:0] b3_add_i1_tdata; logic b3_add_i1_tvalid, b3_add_i1_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) b3_add_fifo1 (.clk, .rst,
    .s_axis_tdata(b3_fork_o1_tdata), .s_axis_tvalid(b3_fork_o1_tvalid), .s_axis_tready(b3_fork_o1_tready),
    .m_axis_tdata(b3_add_i1_tdata), .m_axis_tvalid(b3_add_i1_tvalid), .m_axis_tready(b3_add_i1_tready));
  logic [15:0] b3_add_o_tdata; logic b3_add_o_tvalid, b3_add_o_tready;
  stream_add #(
    .PE(4), .ELEMENT_BITS(4), .S0_SCALE(0.35), .S0_ZERO(6), .S1_SCALE(0.4), .S1_ZERO(3),
    .M_SCALE(0.75), .M_ZERO(2)
  ) b3_add (.clk, .rst,
    .s0_axis_tdata(b3_add_i0_tdata), .s0_axis_tvalid(b3_add_i0_tvalid), .s0_axis_tready(b3_add_i0_tready),
    .s1_axis_tdata(b3_add_i1_tdata), .s1_axis_tvalid(b3_add_i1_tvalid), .s1_axis_tready(b3_add_i1_tready),
    .m_axis_tdata(b3_add_o_tdata), .m_axis_tvalid(b3_add_o_tvalid), .m_axis_tready(b3_add_o_tready));

  // ---- Classifier

  logic [15:0] pool_i_tdata; logic pool_i_tvalid, pool_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) pool_fifo (.clk, .rst,
    .s_axis_tdata(b3_add_o_tdata), .s_axis_tvalid(b3_add_o_tvalid), .s_axis_tready(b3_add_o_tready),
    .m_axis_tdata(pool_i_tdata), .m_axis_tvalid(pool_i_tvalid), .m_axis_tready(pool_i_tready));
  logic [15:0] pool_o_tdata; logic pool_o_tvalid, pool_o_tready;
  stream_maxpool #(.COLS(12), .CHANNELS(16), .PE(4), .ELEMENT_BITS(4), .POOL(4)) pool (.clk, .rst,
    .s_axis_tdata(pool_i_tdata), .s_axis_tvalid(pool_i_tvalid), .s_axis_tready(pool_i_tready),
    .m_axis_tdata(pool_o_tdata), .m_axis_tvalid(pool_o_tvalid), .m_axis_tready(pool_o_tready));

  logic [15:0] fc_i_tdata; logic fc_i_tvalid, fc_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(32)) fc_fifo (.clk, .rst,
    .s_axis_tdata(pool_o_tdata), .s_axis_tvalid(pool_o_tvalid), .s_axis_tready(pool_o_tready),
    .m_axis_tdata(fc_i_tdata), .m_axis_tvalid(fc_i_tvalid), .m_axis_tready(fc_i_tready));
  logic [23:0] fc_o_tdata; logic fc_o_tvalid, fc_o_tready;
  stream_matvec #(
    .INPUTS(144), .OUTPUTS(10), .SIMD(4), .PE(1), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/fc.mem")
  ) fc (.clk, .rst,
    .s_axis_tdata(fc_i_tdata), .s_axis_tvalid(fc_i_tvalid), .s_axis_tready(fc_i_tready),
    .m_axis_tdata(fc_o_tdata), .m_axis_tvalid(fc_o_tvalid), .m_axis_tready(fc_o_tready));

  stream_fifo #(.WIDTH_BITS(24), .DEPTH_WORDS(32)) output_fifo (.clk, .rst,
    .s_axis_tdata(fc_o_tdata), .s_axis_tvalid(fc_o_tvalid), .s_axis_tready(fc_o_tready),
    .m_axis_tdata(m_axis_tdata), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready));
endmodule
