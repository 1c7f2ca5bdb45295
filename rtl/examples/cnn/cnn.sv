// A CNN of five convolutions, two pools and two dense layers, with 4-bit weights and activations.
// A 32 x 32 image goes in, one pixel of three bytes to a word; 10 signed sums come out.
// Every edge has a FIFO of 512 words, a safe guess.
module cnn (
  input  logic        clk, rst,
  input  logic [23:0] s_axis_tdata,
  input  logic        s_axis_tvalid,
  output logic        s_axis_tready,
  output logic [23:0] m_axis_tdata,
  output logic        m_axis_tvalid,
  input  logic        m_axis_tready
);
  // ---- 32 x 32 x 8

  logic [23:0] c1_pad_i_tdata; logic c1_pad_i_tvalid, c1_pad_i_tready;
  stream_fifo #(.WIDTH_BITS(24), .DEPTH_WORDS(512)) c1_pad_fifo (.clk, .rst,
    .s_axis_tdata(s_axis_tdata), .s_axis_tvalid(s_axis_tvalid), .s_axis_tready(s_axis_tready),
    .m_axis_tdata(c1_pad_i_tdata), .m_axis_tvalid(c1_pad_i_tvalid), .m_axis_tready(c1_pad_i_tready));
  logic [23:0] c1_pad_o_tdata; logic c1_pad_o_tvalid, c1_pad_o_tready;
  stream_pad #(.WIDTH_BITS(24), .ROWS(32), .COLS(32), .PIXEL_WORDS(1), .PAD(1)) c1_pad (.clk, .rst,
    .s_axis_tdata(c1_pad_i_tdata), .s_axis_tvalid(c1_pad_i_tvalid), .s_axis_tready(c1_pad_i_tready),
    .m_axis_tdata(c1_pad_o_tdata), .m_axis_tvalid(c1_pad_o_tvalid), .m_axis_tready(c1_pad_o_tready));

  logic [23:0] c1_win_i_tdata; logic c1_win_i_tvalid, c1_win_i_tready;
  stream_fifo #(.WIDTH_BITS(24), .DEPTH_WORDS(512)) c1_win_fifo (.clk, .rst,
    .s_axis_tdata(c1_pad_o_tdata), .s_axis_tvalid(c1_pad_o_tvalid), .s_axis_tready(c1_pad_o_tready),
    .m_axis_tdata(c1_win_i_tdata), .m_axis_tvalid(c1_win_i_tvalid), .m_axis_tready(c1_win_i_tready));
  logic [23:0] c1_win_o_tdata; logic c1_win_o_tvalid, c1_win_o_tready;
  stream_window #(
    .WIDTH_BITS(24), .ROWS(34), .COLS(34), .PIXEL_WORDS(1), .KERNEL(3), .STRIDE(1)
  ) c1_win (.clk, .rst,
    .s_axis_tdata(c1_win_i_tdata), .s_axis_tvalid(c1_win_i_tvalid), .s_axis_tready(c1_win_i_tready),
    .m_axis_tdata(c1_win_o_tdata), .m_axis_tvalid(c1_win_o_tvalid), .m_axis_tready(c1_win_o_tready));

  logic [23:0] c1_i_tdata; logic c1_i_tvalid, c1_i_tready;
  stream_fifo #(.WIDTH_BITS(24), .DEPTH_WORDS(512)) c1_fifo (.clk, .rst,
    .s_axis_tdata(c1_win_o_tdata), .s_axis_tvalid(c1_win_o_tvalid), .s_axis_tready(c1_win_o_tready),
    .m_axis_tdata(c1_i_tdata), .m_axis_tvalid(c1_i_tvalid), .m_axis_tready(c1_i_tready));
  logic [191:0] c1_o_tdata; logic c1_o_tvalid, c1_o_tready;
  stream_matvec #(
    .INPUTS(27), .OUTPUTS(8), .SIMD(3), .PE(8), .IN_BITS(8), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/c1.mem")
  ) c1 (.clk, .rst,
    .s_axis_tdata(c1_i_tdata), .s_axis_tvalid(c1_i_tvalid), .s_axis_tready(c1_i_tready),
    .m_axis_tdata(c1_o_tdata), .m_axis_tvalid(c1_o_tvalid), .m_axis_tready(c1_o_tready));

  logic [191:0] c1_act_dwc_i_tdata; logic c1_act_dwc_i_tvalid, c1_act_dwc_i_tready;
  stream_fifo #(.WIDTH_BITS(192), .DEPTH_WORDS(512)) c1_act_dwc_fifo (.clk, .rst,
    .s_axis_tdata(c1_o_tdata), .s_axis_tvalid(c1_o_tvalid), .s_axis_tready(c1_o_tready),
    .m_axis_tdata(c1_act_dwc_i_tdata), .m_axis_tvalid(c1_act_dwc_i_tvalid), .m_axis_tready(c1_act_dwc_i_tready));
  logic [47:0] c1_act_dwc_o_tdata; logic c1_act_dwc_o_tvalid, c1_act_dwc_o_tready;
  stream_width_converter #(.IN_BITS(192), .OUT_BITS(48)) c1_act_dwc (.clk, .rst,
    .s_axis_tdata(c1_act_dwc_i_tdata), .s_axis_tvalid(c1_act_dwc_i_tvalid), .s_axis_tready(c1_act_dwc_i_tready),
    .m_axis_tdata(c1_act_dwc_o_tdata), .m_axis_tvalid(c1_act_dwc_o_tvalid), .m_axis_tready(c1_act_dwc_o_tready));

  logic [47:0] c1_act_i_tdata; logic c1_act_i_tvalid, c1_act_i_tready;
  stream_fifo #(.WIDTH_BITS(48), .DEPTH_WORDS(512)) c1_act_fifo (.clk, .rst,
    .s_axis_tdata(c1_act_dwc_o_tdata), .s_axis_tvalid(c1_act_dwc_o_tvalid), .s_axis_tready(c1_act_dwc_o_tready),
    .m_axis_tdata(c1_act_i_tdata), .m_axis_tvalid(c1_act_i_tvalid), .m_axis_tready(c1_act_i_tready));
  logic [7:0] c1_act_o_tdata; logic c1_act_o_tvalid, c1_act_o_tready;
  stream_threshold #(
    .CHANNELS(8), .PE(2), .IN_BITS(24), .OUT_BITS(4), .THRESHOLDS_FILE("weights/c1_act.mem")
  ) c1_act (.clk, .rst,
    .s_axis_tdata(c1_act_i_tdata), .s_axis_tvalid(c1_act_i_tvalid), .s_axis_tready(c1_act_i_tready),
    .m_axis_tdata(c1_act_o_tdata), .m_axis_tvalid(c1_act_o_tvalid), .m_axis_tready(c1_act_o_tready));

  logic [7:0] c2_dwc_i_tdata; logic c2_dwc_i_tvalid, c2_dwc_i_tready;
  stream_fifo #(.WIDTH_BITS(8), .DEPTH_WORDS(512)) c2_dwc_fifo (.clk, .rst,
    .s_axis_tdata(c1_act_o_tdata), .s_axis_tvalid(c1_act_o_tvalid), .s_axis_tready(c1_act_o_tready),
    .m_axis_tdata(c2_dwc_i_tdata), .m_axis_tvalid(c2_dwc_i_tvalid), .m_axis_tready(c2_dwc_i_tready));
  logic [31:0] c2_dwc_o_tdata; logic c2_dwc_o_tvalid, c2_dwc_o_tready;
  stream_width_converter #(.IN_BITS(8), .OUT_BITS(32)) c2_dwc (.clk, .rst,
    .s_axis_tdata(c2_dwc_i_tdata), .s_axis_tvalid(c2_dwc_i_tvalid), .s_axis_tready(c2_dwc_i_tready),
    .m_axis_tdata(c2_dwc_o_tdata), .m_axis_tvalid(c2_dwc_o_tvalid), .m_axis_tready(c2_dwc_o_tready));

  logic [31:0] c2_pad_i_tdata; logic c2_pad_i_tvalid, c2_pad_i_tready;
  stream_fifo #(.WIDTH_BITS(32), .DEPTH_WORDS(512)) c2_pad_fifo (.clk, .rst,
    .s_axis_tdata(c2_dwc_o_tdata), .s_axis_tvalid(c2_dwc_o_tvalid), .s_axis_tready(c2_dwc_o_tready),
    .m_axis_tdata(c2_pad_i_tdata), .m_axis_tvalid(c2_pad_i_tvalid), .m_axis_tready(c2_pad_i_tready));
  logic [31:0] c2_pad_o_tdata; logic c2_pad_o_tvalid, c2_pad_o_tready;
  stream_pad #(.WIDTH_BITS(32), .ROWS(32), .COLS(32), .PIXEL_WORDS(1), .PAD(1)) c2_pad (.clk, .rst,
    .s_axis_tdata(c2_pad_i_tdata), .s_axis_tvalid(c2_pad_i_tvalid), .s_axis_tready(c2_pad_i_tready),
    .m_axis_tdata(c2_pad_o_tdata), .m_axis_tvalid(c2_pad_o_tvalid), .m_axis_tready(c2_pad_o_tready));

  logic [31:0] c2_win_i_tdata; logic c2_win_i_tvalid, c2_win_i_tready;
  stream_fifo #(.WIDTH_BITS(32), .DEPTH_WORDS(512)) c2_win_fifo (.clk, .rst,
    .s_axis_tdata(c2_pad_o_tdata), .s_axis_tvalid(c2_pad_o_tvalid), .s_axis_tready(c2_pad_o_tready),
    .m_axis_tdata(c2_win_i_tdata), .m_axis_tvalid(c2_win_i_tvalid), .m_axis_tready(c2_win_i_tready));
  logic [31:0] c2_win_o_tdata; logic c2_win_o_tvalid, c2_win_o_tready;
  stream_window #(
    .WIDTH_BITS(32), .ROWS(34), .COLS(34), .PIXEL_WORDS(1), .KERNEL(3), .STRIDE(1)
  ) c2_win (.clk, .rst,
    .s_axis_tdata(c2_win_i_tdata), .s_axis_tvalid(c2_win_i_tvalid), .s_axis_tready(c2_win_i_tready),
    .m_axis_tdata(c2_win_o_tdata), .m_axis_tvalid(c2_win_o_tvalid), .m_axis_tready(c2_win_o_tready));

  logic [31:0] c2_i_tdata; logic c2_i_tvalid, c2_i_tready;
  stream_fifo #(.WIDTH_BITS(32), .DEPTH_WORDS(512)) c2_fifo (.clk, .rst,
    .s_axis_tdata(c2_win_o_tdata), .s_axis_tvalid(c2_win_o_tvalid), .s_axis_tready(c2_win_o_tready),
    .m_axis_tdata(c2_i_tdata), .m_axis_tvalid(c2_i_tvalid), .m_axis_tready(c2_i_tready));
  logic [95:0] c2_o_tdata; logic c2_o_tvalid, c2_o_tready;
  stream_matvec #(
    .INPUTS(72), .OUTPUTS(8), .SIMD(8), .PE(4), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/c2.mem")
  ) c2 (.clk, .rst,
    .s_axis_tdata(c2_i_tdata), .s_axis_tvalid(c2_i_tvalid), .s_axis_tready(c2_i_tready),
    .m_axis_tdata(c2_o_tdata), .m_axis_tvalid(c2_o_tvalid), .m_axis_tready(c2_o_tready));

  logic [95:0] c2_act_i_tdata; logic c2_act_i_tvalid, c2_act_i_tready;
  stream_fifo #(.WIDTH_BITS(96), .DEPTH_WORDS(512)) c2_act_fifo (.clk, .rst,
    .s_axis_tdata(c2_o_tdata), .s_axis_tvalid(c2_o_tvalid), .s_axis_tready(c2_o_tready),
    .m_axis_tdata(c2_act_i_tdata), .m_axis_tvalid(c2_act_i_tvalid), .m_axis_tready(c2_act_i_tready));
  logic [15:0] c2_act_o_tdata; logic c2_act_o_tvalid, c2_act_o_tready;
  stream_threshold #(
    .CHANNELS(8), .PE(4), .IN_BITS(24), .OUT_BITS(4), .THRESHOLDS_FILE("weights/c2_act.mem")
  ) c2_act (.clk, .rst,
    .s_axis_tdata(c2_act_i_tdata), .s_axis_tvalid(c2_act_i_tvalid), .s_axis_tready(c2_act_i_tready),
    .m_axis_tdata(c2_act_o_tdata), .m_axis_tvalid(c2_act_o_tvalid), .m_axis_tready(c2_act_o_tready));

  // ---- 16 x 16 x 16, then 14 x 14 x 16

  logic [15:0] pool1_i_tdata; logic pool1_i_tvalid, pool1_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(512)) pool1_fifo (.clk, .rst,
    .s_axis_tdata(c2_act_o_tdata), .s_axis_tvalid(c2_act_o_tvalid), .s_axis_tready(c2_act_o_tready),
    .m_axis_tdata(pool1_i_tdata), .m_axis_tvalid(pool1_i_tvalid), .m_axis_tready(pool1_i_tready));
  logic [15:0] pool1_o_tdata; logic pool1_o_tvalid, pool1_o_tready;
  stream_maxpool #(.COLS(32), .CHANNELS(8), .PE(4), .ELEMENT_BITS(4), .POOL(2)) pool1 (.clk, .rst,
    .s_axis_tdata(pool1_i_tdata), .s_axis_tvalid(pool1_i_tvalid), .s_axis_tready(pool1_i_tready),
    .m_axis_tdata(pool1_o_tdata), .m_axis_tvalid(pool1_o_tvalid), .m_axis_tready(pool1_o_tready));

  logic [15:0] c3_pad_i_tdata; logic c3_pad_i_tvalid, c3_pad_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(512)) c3_pad_fifo (.clk, .rst,
    .s_axis_tdata(pool1_o_tdata), .s_axis_tvalid(pool1_o_tvalid), .s_axis_tready(pool1_o_tready),
    .m_axis_tdata(c3_pad_i_tdata), .m_axis_tvalid(c3_pad_i_tvalid), .m_axis_tready(c3_pad_i_tready));
  logic [15:0] c3_pad_o_tdata; logic c3_pad_o_tvalid, c3_pad_o_tready;
  stream_pad #(.WIDTH_BITS(16), .ROWS(16), .COLS(16), .PIXEL_WORDS(2), .PAD(1)) c3_pad (.clk, .rst,
    .s_axis_tdata(c3_pad_i_tdata), .s_axis_tvalid(c3_pad_i_tvalid), .s_axis_tready(c3_pad_i_tready),
    .m_axis_tdata(c3_pad_o_tdata), .m_axis_tvalid(c3_pad_o_tvalid), .m_axis_tready(c3_pad_o_tready));

  logic [15:0] c3_win_i_tdata; logic c3_win_i_tvalid, c3_win_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(512)) c3_win_fifo (.clk, .rst,
    .s_axis_tdata(c3_pad_o_tdata), .s_axis_tvalid(c3_pad_o_tvalid), .s_axis_tready(c3_pad_o_tready),
    .m_axis_tdata(c3_win_i_tdata), .m_axis_tvalid(c3_win_i_tvalid), .m_axis_tready(c3_win_i_tready));
  logic [15:0] c3_win_o_tdata; logic c3_win_o_tvalid, c3_win_o_tready;
  stream_window #(
    .WIDTH_BITS(16), .ROWS(18), .COLS(18), .PIXEL_WORDS(2), .KERNEL(3), .STRIDE(1)
  ) c3_win (.clk, .rst,
    .s_axis_tdata(c3_win_i_tdata), .s_axis_tvalid(c3_win_i_tvalid), .s_axis_tready(c3_win_i_tready),
    .m_axis_tdata(c3_win_o_tdata), .m_axis_tvalid(c3_win_o_tvalid), .m_axis_tready(c3_win_o_tready));

  logic [15:0] c3_i_tdata; logic c3_i_tvalid, c3_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(512)) c3_fifo (.clk, .rst,
    .s_axis_tdata(c3_win_o_tdata), .s_axis_tvalid(c3_win_o_tvalid), .s_axis_tready(c3_win_o_tready),
    .m_axis_tdata(c3_i_tdata), .m_axis_tvalid(c3_i_tvalid), .m_axis_tready(c3_i_tready));
  logic [191:0] c3_o_tdata; logic c3_o_tvalid, c3_o_tready;
  stream_matvec #(
    .INPUTS(72), .OUTPUTS(16), .SIMD(4), .PE(8), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/c3.mem")
  ) c3 (.clk, .rst,
    .s_axis_tdata(c3_i_tdata), .s_axis_tvalid(c3_i_tvalid), .s_axis_tready(c3_i_tready),
    .m_axis_tdata(c3_o_tdata), .m_axis_tvalid(c3_o_tvalid), .m_axis_tready(c3_o_tready));

  logic [191:0] c3_act_i_tdata; logic c3_act_i_tvalid, c3_act_i_tready;
  stream_fifo #(.WIDTH_BITS(192), .DEPTH_WORDS(512)) c3_act_fifo (.clk, .rst,
    .s_axis_tdata(c3_o_tdata), .s_axis_tvalid(c3_o_tvalid), .s_axis_tready(c3_o_tready),
    .m_axis_tdata(c3_act_i_tdata), .m_axis_tvalid(c3_act_i_tvalid), .m_axis_tready(c3_act_i_tready));
  logic [31:0] c3_act_o_tdata; logic c3_act_o_tvalid, c3_act_o_tready;
  stream_threshold #(
    .CHANNELS(16), .PE(8), .IN_BITS(24), .OUT_BITS(4), .THRESHOLDS_FILE("weights/c3_act.mem")
  ) c3_act (.clk, .rst,
    .s_axis_tdata(c3_act_i_tdata), .s_axis_tvalid(c3_act_i_tvalid), .s_axis_tready(c3_act_i_tready),
    .m_axis_tdata(c3_act_o_tdata), .m_axis_tvalid(c3_act_o_tvalid), .m_axis_tready(c3_act_o_tready));

  logic [31:0] c4_win_i_tdata; logic c4_win_i_tvalid, c4_win_i_tready;
  stream_fifo #(.WIDTH_BITS(32), .DEPTH_WORDS(512)) c4_win_fifo (.clk, .rst,
    .s_axis_tdata(c3_act_o_tdata), .s_axis_tvalid(c3_act_o_tvalid), .s_axis_tready(c3_act_o_tready),
    .m_axis_tdata(c4_win_i_tdata), .m_axis_tvalid(c4_win_i_tvalid), .m_axis_tready(c4_win_i_tready));
  logic [31:0] c4_win_o_tdata; logic c4_win_o_tvalid, c4_win_o_tready;
  stream_window #(
    .WIDTH_BITS(32), .ROWS(16), .COLS(16), .PIXEL_WORDS(2), .KERNEL(3), .STRIDE(1)
  ) c4_win (.clk, .rst,
    .s_axis_tdata(c4_win_i_tdata), .s_axis_tvalid(c4_win_i_tvalid), .s_axis_tready(c4_win_i_tready),
    .m_axis_tdata(c4_win_o_tdata), .m_axis_tvalid(c4_win_o_tvalid), .m_axis_tready(c4_win_o_tready));

  logic [31:0] c4_i_tdata; logic c4_i_tvalid, c4_i_tready;
  stream_fifo #(.WIDTH_BITS(32), .DEPTH_WORDS(512)) c4_fifo (.clk, .rst,
    .s_axis_tdata(c4_win_o_tdata), .s_axis_tvalid(c4_win_o_tvalid), .s_axis_tready(c4_win_o_tready),
    .m_axis_tdata(c4_i_tdata), .m_axis_tvalid(c4_i_tvalid), .m_axis_tready(c4_i_tready));
  logic [95:0] c4_o_tdata; logic c4_o_tvalid, c4_o_tready;
  stream_matvec #(
    .INPUTS(144), .OUTPUTS(16), .SIMD(8), .PE(4), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/c4.mem")
  ) c4 (.clk, .rst,
    .s_axis_tdata(c4_i_tdata), .s_axis_tvalid(c4_i_tvalid), .s_axis_tready(c4_i_tready),
    .m_axis_tdata(c4_o_tdata), .m_axis_tvalid(c4_o_tvalid), .m_axis_tready(c4_o_tready));

  logic [95:0] c4_act_i_tdata; logic c4_act_i_tvalid, c4_act_i_tready;
  stream_fifo #(.WIDTH_BITS(96), .DEPTH_WORDS(512)) c4_act_fifo (.clk, .rst,
    .s_axis_tdata(c4_o_tdata), .s_axis_tvalid(c4_o_tvalid), .s_axis_tready(c4_o_tready),
    .m_axis_tdata(c4_act_i_tdata), .m_axis_tvalid(c4_act_i_tvalid), .m_axis_tready(c4_act_i_tready));
  logic [15:0] c4_act_o_tdata; logic c4_act_o_tvalid, c4_act_o_tready;
  stream_threshold #(
    .CHANNELS(16), .PE(4), .IN_BITS(24), .OUT_BITS(4), .THRESHOLDS_FILE("weights/c4_act.mem")
  ) c4_act (.clk, .rst,
    .s_axis_tdata(c4_act_i_tdata), .s_axis_tvalid(c4_act_i_tvalid), .s_axis_tready(c4_act_i_tready),
    .m_axis_tdata(c4_act_o_tdata), .m_axis_tvalid(c4_act_o_tvalid), .m_axis_tready(c4_act_o_tready));

  // ---- 7 x 7 x 16, then 5 x 5 x 32

  logic [15:0] pool2_i_tdata; logic pool2_i_tvalid, pool2_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(512)) pool2_fifo (.clk, .rst,
    .s_axis_tdata(c4_act_o_tdata), .s_axis_tvalid(c4_act_o_tvalid), .s_axis_tready(c4_act_o_tready),
    .m_axis_tdata(pool2_i_tdata), .m_axis_tvalid(pool2_i_tvalid), .m_axis_tready(pool2_i_tready));
  logic [15:0] pool2_o_tdata; logic pool2_o_tvalid, pool2_o_tready;
  stream_maxpool #(.COLS(14), .CHANNELS(16), .PE(4), .ELEMENT_BITS(4), .POOL(2)) pool2 (.clk, .rst,
    .s_axis_tdata(pool2_i_tdata), .s_axis_tvalid(pool2_i_tvalid), .s_axis_tready(pool2_i_tready),
    .m_axis_tdata(pool2_o_tdata), .m_axis_tvalid(pool2_o_tvalid), .m_axis_tready(pool2_o_tready));

  logic [15:0] c5_win_i_tdata; logic c5_win_i_tvalid, c5_win_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(512)) c5_win_fifo (.clk, .rst,
    .s_axis_tdata(pool2_o_tdata), .s_axis_tvalid(pool2_o_tvalid), .s_axis_tready(pool2_o_tready),
    .m_axis_tdata(c5_win_i_tdata), .m_axis_tvalid(c5_win_i_tvalid), .m_axis_tready(c5_win_i_tready));
  logic [15:0] c5_win_o_tdata; logic c5_win_o_tvalid, c5_win_o_tready;
  stream_window #(
    .WIDTH_BITS(16), .ROWS(7), .COLS(7), .PIXEL_WORDS(4), .KERNEL(3), .STRIDE(1)
  ) c5_win (.clk, .rst,
    .s_axis_tdata(c5_win_i_tdata), .s_axis_tvalid(c5_win_i_tvalid), .s_axis_tready(c5_win_i_tready),
    .m_axis_tdata(c5_win_o_tdata), .m_axis_tvalid(c5_win_o_tvalid), .m_axis_tready(c5_win_o_tready));

  logic [15:0] c5_i_tdata; logic c5_i_tvalid, c5_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(512)) c5_fifo (.clk, .rst,
    .s_axis_tdata(c5_win_o_tdata), .s_axis_tvalid(c5_win_o_tvalid), .s_axis_tready(c5_win_o_tready),
    .m_axis_tdata(c5_i_tdata), .m_axis_tvalid(c5_i_tvalid), .m_axis_tready(c5_i_tready));
  logic [47:0] c5_o_tdata; logic c5_o_tvalid, c5_o_tready;
  stream_matvec #(
    .INPUTS(144), .OUTPUTS(32), .SIMD(4), .PE(2), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/c5.mem")
  ) c5 (.clk, .rst,
    .s_axis_tdata(c5_i_tdata), .s_axis_tvalid(c5_i_tvalid), .s_axis_tready(c5_i_tready),
    .m_axis_tdata(c5_o_tdata), .m_axis_tvalid(c5_o_tvalid), .m_axis_tready(c5_o_tready));

  logic [47:0] c5_act_i_tdata; logic c5_act_i_tvalid, c5_act_i_tready;
  stream_fifo #(.WIDTH_BITS(48), .DEPTH_WORDS(512)) c5_act_fifo (.clk, .rst,
    .s_axis_tdata(c5_o_tdata), .s_axis_tvalid(c5_o_tvalid), .s_axis_tready(c5_o_tready),
    .m_axis_tdata(c5_act_i_tdata), .m_axis_tvalid(c5_act_i_tvalid), .m_axis_tready(c5_act_i_tready));
  logic [7:0] c5_act_o_tdata; logic c5_act_o_tvalid, c5_act_o_tready;
  stream_threshold #(
    .CHANNELS(32), .PE(2), .IN_BITS(24), .OUT_BITS(4), .THRESHOLDS_FILE("weights/c5_act.mem")
  ) c5_act (.clk, .rst,
    .s_axis_tdata(c5_act_i_tdata), .s_axis_tvalid(c5_act_i_tvalid), .s_axis_tready(c5_act_i_tready),
    .m_axis_tdata(c5_act_o_tdata), .m_axis_tvalid(c5_act_o_tvalid), .m_axis_tready(c5_act_o_tready));

  // ---- Classifier

  logic [7:0] fc1_i_tdata; logic fc1_i_tvalid, fc1_i_tready;
  stream_fifo #(.WIDTH_BITS(8), .DEPTH_WORDS(512)) fc1_fifo (.clk, .rst,
    .s_axis_tdata(c5_act_o_tdata), .s_axis_tvalid(c5_act_o_tvalid), .s_axis_tready(c5_act_o_tready),
    .m_axis_tdata(fc1_i_tdata), .m_axis_tvalid(fc1_i_tvalid), .m_axis_tready(fc1_i_tready));
  logic [23:0] fc1_o_tdata; logic fc1_o_tvalid, fc1_o_tready;
  stream_matvec #(
    .INPUTS(800), .OUTPUTS(32), .SIMD(2), .PE(1), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/fc1.mem")
  ) fc1 (.clk, .rst,
    .s_axis_tdata(fc1_i_tdata), .s_axis_tvalid(fc1_i_tvalid), .s_axis_tready(fc1_i_tready),
    .m_axis_tdata(fc1_o_tdata), .m_axis_tvalid(fc1_o_tvalid), .m_axis_tready(fc1_o_tready));

  logic [23:0] fc1_act_i_tdata; logic fc1_act_i_tvalid, fc1_act_i_tready;
  stream_fifo #(.WIDTH_BITS(24), .DEPTH_WORDS(512)) fc1_act_fifo (.clk, .rst,
    .s_axis_tdata(fc1_o_tdata), .s_axis_tvalid(fc1_o_tvalid), .s_axis_tready(fc1_o_tready),
    .m_axis_tdata(fc1_act_i_tdata), .m_axis_tvalid(fc1_act_i_tvalid), .m_axis_tready(fc1_act_i_tready));
  logic [3:0] fc1_act_o_tdata; logic fc1_act_o_tvalid, fc1_act_o_tready;
  stream_threshold #(
    .CHANNELS(32), .PE(1), .IN_BITS(24), .OUT_BITS(4), .THRESHOLDS_FILE("weights/fc1_act.mem")
  ) fc1_act (.clk, .rst,
    .s_axis_tdata(fc1_act_i_tdata), .s_axis_tvalid(fc1_act_i_tvalid), .s_axis_tready(fc1_act_i_tready),
    .m_axis_tdata(fc1_act_o_tdata), .m_axis_tvalid(fc1_act_o_tvalid), .m_axis_tready(fc1_act_o_tready));

  logic [3:0] fc2_i_tdata; logic fc2_i_tvalid, fc2_i_tready;
  stream_fifo #(.WIDTH_BITS(4), .DEPTH_WORDS(512)) fc2_fifo (.clk, .rst,
    .s_axis_tdata(fc1_act_o_tdata), .s_axis_tvalid(fc1_act_o_tvalid), .s_axis_tready(fc1_act_o_tready),
    .m_axis_tdata(fc2_i_tdata), .m_axis_tvalid(fc2_i_tvalid), .m_axis_tready(fc2_i_tready));
  logic [23:0] fc2_o_tdata; logic fc2_o_tvalid, fc2_o_tready;
  stream_matvec #(
    .INPUTS(32), .OUTPUTS(10), .SIMD(1), .PE(1), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/fc2.mem")
  ) fc2 (.clk, .rst,
    .s_axis_tdata(fc2_i_tdata), .s_axis_tvalid(fc2_i_tvalid), .s_axis_tready(fc2_i_tready),
    .m_axis_tdata(fc2_o_tdata), .m_axis_tvalid(fc2_o_tvalid), .m_axis_tready(fc2_o_tready));

  stream_fifo #(.WIDTH_BITS(24), .DEPTH_WORDS(512)) output_fifo (.clk, .rst,
    .s_axis_tdata(fc2_o_tdata), .s_axis_tvalid(fc2_o_tvalid), .s_axis_tready(fc2_o_tready),
    .m_axis_tdata(m_axis_tdata), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready));
endmodule
