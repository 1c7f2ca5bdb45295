// Four convolutions of one 7 x 7 x 3 UINT4 image, each a sliding window and a matrix unit, with
// kernels of 3 and 5, padded (same) and not (valid). Each gives 4 channels of signed sums.
// Every edge is a wire.
module conv (
  input  logic        clk, rst,
  input  logic [11:0] s_axis_tdata,
  input  logic        s_axis_tvalid,
  output logic        s_axis_tready,
  output logic [23:0] valid3_axis_tdata,
  output logic        valid3_axis_tvalid,
  input  logic        valid3_axis_tready,
  output logic [47:0] same3_axis_tdata,
  output logic        same3_axis_tvalid,
  input  logic        same3_axis_tready,
  output logic [23:0] valid5_axis_tdata,
  output logic        valid5_axis_tvalid,
  input  logic        valid5_axis_tready,
  output logic [95:0] same5_axis_tdata,
  output logic        same5_axis_tvalid,
  input  logic        same5_axis_tready
);
  logic [11:0] fan_o0_tdata; logic fan_o0_tvalid, fan_o0_tready;
  logic [11:0] fan_o1_tdata; logic fan_o1_tvalid, fan_o1_tready;
  stream_fork #(.WIDTH_BITS(12)) fan (.clk, .rst,
    .s_axis_tdata(s_axis_tdata), .s_axis_tvalid(s_axis_tvalid), .s_axis_tready(s_axis_tready),
    .m0_axis_tdata(fan_o0_tdata), .m0_axis_tvalid(fan_o0_tvalid), .m0_axis_tready(fan_o0_tready),
    .m1_axis_tdata(fan_o1_tdata), .m1_axis_tvalid(fan_o1_tvalid), .m1_axis_tready(fan_o1_tready));

  logic [11:0] fan3_o0_tdata; logic fan3_o0_tvalid, fan3_o0_tready;
  logic [11:0] fan3_o1_tdata; logic fan3_o1_tvalid, fan3_o1_tready;
  stream_fork #(.WIDTH_BITS(12)) fan3 (.clk, .rst,
    .s_axis_tdata(fan_o0_tdata), .s_axis_tvalid(fan_o0_tvalid), .s_axis_tready(fan_o0_tready),
    .m0_axis_tdata(fan3_o0_tdata), .m0_axis_tvalid(fan3_o0_tvalid), .m0_axis_tready(fan3_o0_tready),
    .m1_axis_tdata(fan3_o1_tdata), .m1_axis_tvalid(fan3_o1_tvalid), .m1_axis_tready(fan3_o1_tready));

  logic [11:0] fan5_o0_tdata; logic fan5_o0_tvalid, fan5_o0_tready;
  logic [11:0] fan5_o1_tdata; logic fan5_o1_tvalid, fan5_o1_tready;
  stream_fork #(.WIDTH_BITS(12)) fan5 (.clk, .rst,
    .s_axis_tdata(fan_o1_tdata), .s_axis_tvalid(fan_o1_tvalid), .s_axis_tready(fan_o1_tready),
    .m0_axis_tdata(fan5_o0_tdata), .m0_axis_tvalid(fan5_o0_tvalid), .m0_axis_tready(fan5_o0_tready),
    .m1_axis_tdata(fan5_o1_tdata), .m1_axis_tvalid(fan5_o1_tvalid), .m1_axis_tready(fan5_o1_tready));

  // ---- Kernel 3, not padded

  logic [11:0] valid3_win_o_tdata; logic valid3_win_o_tvalid, valid3_win_o_tready;
  stream_window #(
    .WIDTH_BITS(12), .ROWS(7), .COLS(7), .PIXEL_WORDS(1), .KERNEL(3), .STRIDE(1)
  ) valid3_win (.clk, .rst,
    .s_axis_tdata(fan3_o0_tdata), .s_axis_tvalid(fan3_o0_tvalid), .s_axis_tready(fan3_o0_tready),
    .m_axis_tdata(valid3_win_o_tdata), .m_axis_tvalid(valid3_win_o_tvalid), .m_axis_tready(valid3_win_o_tready));

  stream_matvec #(
    .INPUTS(27), .OUTPUTS(4), .SIMD(3), .PE(1), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/valid3.mem")
  ) valid3 (.clk, .rst,
    .s_axis_tdata(valid3_win_o_tdata), .s_axis_tvalid(valid3_win_o_tvalid), .s_axis_tready(valid3_win_o_tready),
    .m_axis_tdata(valid3_axis_tdata), .m_axis_tvalid(valid3_axis_tvalid), .m_axis_tready(valid3_axis_tready));

  // ---- Kernel 3, padded

  logic [11:0] same3_pad_o_tdata; logic same3_pad_o_tvalid, same3_pad_o_tready;
  stream_pad #(.WIDTH_BITS(12), .ROWS(7), .COLS(7), .PIXEL_WORDS(1), .PAD(1)) same3_pad (.clk, .rst,
    .s_axis_tdata(fan3_o1_tdata), .s_axis_tvalid(fan3_o1_tvalid), .s_axis_tready(fan3_o1_tready),
    .m_axis_tdata(same3_pad_o_tdata), .m_axis_tvalid(same3_pad_o_tvalid), .m_axis_tready(same3_pad_o_tready));

  logic [11:0] same3_win_o_tdata; logic same3_win_o_tvalid, same3_win_o_tready;
  stream_window #(
    .WIDTH_BITS(12), .ROWS(9), .COLS(9), .PIXEL_WORDS(1), .KERNEL(3), .STRIDE(1)
  ) same3_win (.clk, .rst,
    .s_axis_tdata(same3_pad_o_tdata), .s_axis_tvalid(same3_pad_o_tvalid), .s_axis_tready(same3_pad_o_tready),
    .m_axis_tdata(same3_win_o_tdata), .m_axis_tvalid(same3_win_o_tvalid), .m_axis_tready(same3_win_o_tready));

  stream_matvec #(
    .INPUTS(27), .OUTPUTS(4), .SIMD(3), .PE(2), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/same3.mem")
  ) same3 (.clk, .rst,
    .s_axis_tdata(same3_win_o_tdata), .s_axis_tvalid(same3_win_o_tvalid), .s_axis_tready(same3_win_o_tready),
    .m_axis_tdata(same3_axis_tdata), .m_axis_tvalid(same3_axis_tvalid), .m_axis_tready(same3_axis_tready));

  // ---- Kernel 5, not padded

  logic [11:0] valid5_win_o_tdata; logic valid5_win_o_tvalid, valid5_win_o_tready;
  stream_window #(
    .WIDTH_BITS(12), .ROWS(7), .COLS(7), .PIXEL_WORDS(1), .KERNEL(5), .STRIDE(1)
  ) valid5_win (.clk, .rst,
    .s_axis_tdata(fan5_o0_tdata), .s_axis_tvalid(fan5_o0_tvalid), .s_axis_tready(fan5_o0_tready),
    .m_axis_tdata(valid5_win_o_tdata), .m_axis_tvalid(valid5_win_o_tvalid), .m_axis_tready(valid5_win_o_tready));

  stream_matvec #(
    .INPUTS(75), .OUTPUTS(4), .SIMD(3), .PE(1), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/valid5.mem")
  ) valid5 (.clk, .rst,
    .s_axis_tdata(valid5_win_o_tdata), .s_axis_tvalid(valid5_win_o_tvalid), .s_axis_tready(valid5_win_o_tready),
    .m_axis_tdata(valid5_axis_tdata), .m_axis_tvalid(valid5_axis_tvalid), .m_axis_tready(valid5_axis_tready));

  // ---- Kernel 5, padded

  logic [11:0] same5_pad_o_tdata; logic same5_pad_o_tvalid, same5_pad_o_tready;
  stream_pad #(.WIDTH_BITS(12), .ROWS(7), .COLS(7), .PIXEL_WORDS(1), .PAD(2)) same5_pad (.clk, .rst,
    .s_axis_tdata(fan5_o1_tdata), .s_axis_tvalid(fan5_o1_tvalid), .s_axis_tready(fan5_o1_tready),
    .m_axis_tdata(same5_pad_o_tdata), .m_axis_tvalid(same5_pad_o_tvalid), .m_axis_tready(same5_pad_o_tready));

  logic [11:0] same5_win_o_tdata; logic same5_win_o_tvalid, same5_win_o_tready;
  stream_window #(
    .WIDTH_BITS(12), .ROWS(11), .COLS(11), .PIXEL_WORDS(1), .KERNEL(5), .STRIDE(1)
  ) same5_win (.clk, .rst,
    .s_axis_tdata(same5_pad_o_tdata), .s_axis_tvalid(same5_pad_o_tvalid), .s_axis_tready(same5_pad_o_tready),
    .m_axis_tdata(same5_win_o_tdata), .m_axis_tvalid(same5_win_o_tvalid), .m_axis_tready(same5_win_o_tready));

  stream_matvec #(
    .INPUTS(75), .OUTPUTS(4), .SIMD(3), .PE(4), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/same5.mem")
  ) same5 (.clk, .rst,
    .s_axis_tdata(same5_win_o_tdata), .s_axis_tvalid(same5_win_o_tvalid), .s_axis_tready(same5_win_o_tready),
    .m_axis_tdata(same5_axis_tdata), .m_axis_tvalid(same5_axis_tvalid), .m_axis_tready(same5_axis_tready));
endmodule
