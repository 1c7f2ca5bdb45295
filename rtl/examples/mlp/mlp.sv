// A perceptron of three layers: 196 UINT4 codes in, 7 to a word; 10 signed sums out.
// Every edge has a FIFO of 256 words, a safe guess.
module mlp (
  input  logic        clk, rst,
  input  logic [27:0] s_axis_tdata,
  input  logic        s_axis_tvalid,
  output logic        s_axis_tready,
  output logic [23:0] m_axis_tdata,
  output logic        m_axis_tvalid,
  input  logic        m_axis_tready
);
  logic [27:0] fc1_i_tdata; logic fc1_i_tvalid, fc1_i_tready;
  stream_fifo #(.WIDTH_BITS(28), .DEPTH_WORDS(256)) fc1_fifo (.clk, .rst,
    .s_axis_tdata(s_axis_tdata), .s_axis_tvalid(s_axis_tvalid), .s_axis_tready(s_axis_tready),
    .m_axis_tdata(fc1_i_tdata), .m_axis_tvalid(fc1_i_tvalid), .m_axis_tready(fc1_i_tready));
  logic [95:0] fc1_o_tdata; logic fc1_o_tvalid, fc1_o_tready;
  stream_matvec #(
    .INPUTS(196), .OUTPUTS(64), .SIMD(7), .PE(4), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/fc1.mem")
  ) fc1 (.clk, .rst,
    .s_axis_tdata(fc1_i_tdata), .s_axis_tvalid(fc1_i_tvalid), .s_axis_tready(fc1_i_tready),
    .m_axis_tdata(fc1_o_tdata), .m_axis_tvalid(fc1_o_tvalid), .m_axis_tready(fc1_o_tready));

  logic [95:0] act1_i_tdata; logic act1_i_tvalid, act1_i_tready;
  stream_fifo #(.WIDTH_BITS(96), .DEPTH_WORDS(256)) act1_fifo (.clk, .rst,
    .s_axis_tdata(fc1_o_tdata), .s_axis_tvalid(fc1_o_tvalid), .s_axis_tready(fc1_o_tready),
    .m_axis_tdata(act1_i_tdata), .m_axis_tvalid(act1_i_tvalid), .m_axis_tready(act1_i_tready));
  logic [15:0] act1_o_tdata; logic act1_o_tvalid, act1_o_tready;
  stream_threshold #(
    .CHANNELS(64), .PE(4), .IN_BITS(24), .OUT_BITS(4), .THRESHOLDS_FILE("weights/act1.mem")
  ) act1 (.clk, .rst,
    .s_axis_tdata(act1_i_tdata), .s_axis_tvalid(act1_i_tvalid), .s_axis_tready(act1_i_tready),
    .m_axis_tdata(act1_o_tdata), .m_axis_tvalid(act1_o_tvalid), .m_axis_tready(act1_o_tready));

  logic [15:0] fc2_dwc_i_tdata; logic fc2_dwc_i_tvalid, fc2_dwc_i_tready;
  stream_fifo #(.WIDTH_BITS(16), .DEPTH_WORDS(256)) fc2_dwc_fifo (.clk, .rst,
    .s_axis_tdata(act1_o_tdata), .s_axis_tvalid(act1_o_tvalid), .s_axis_tready(act1_o_tready),
    .m_axis_tdata(fc2_dwc_i_tdata), .m_axis_tvalid(fc2_dwc_i_tvalid), .m_axis_tready(fc2_dwc_i_tready));
  logic [7:0] fc2_dwc_o_tdata; logic fc2_dwc_o_tvalid, fc2_dwc_o_tready;
  stream_width_converter #(.IN_BITS(16), .OUT_BITS(8)) fc2_dwc (.clk, .rst,
    .s_axis_tdata(fc2_dwc_i_tdata), .s_axis_tvalid(fc2_dwc_i_tvalid), .s_axis_tready(fc2_dwc_i_tready),
    .m_axis_tdata(fc2_dwc_o_tdata), .m_axis_tvalid(fc2_dwc_o_tvalid), .m_axis_tready(fc2_dwc_o_tready));

  logic [7:0] fc2_i_tdata; logic fc2_i_tvalid, fc2_i_tready;
  stream_fifo #(.WIDTH_BITS(8), .DEPTH_WORDS(256)) fc2_fifo (.clk, .rst,
    .s_axis_tdata(fc2_dwc_o_tdata), .s_axis_tvalid(fc2_dwc_o_tvalid), .s_axis_tready(fc2_dwc_o_tready),
    .m_axis_tdata(fc2_i_tdata), .m_axis_tvalid(fc2_i_tvalid), .m_axis_tready(fc2_i_tready));
  logic [95:0] fc2_o_tdata; logic fc2_o_tvalid, fc2_o_tready;
  stream_matvec #(
    .INPUTS(64), .OUTPUTS(32), .SIMD(2), .PE(4), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/fc2.mem")
  ) fc2 (.clk, .rst,
    .s_axis_tdata(fc2_i_tdata), .s_axis_tvalid(fc2_i_tvalid), .s_axis_tready(fc2_i_tready),
    .m_axis_tdata(fc2_o_tdata), .m_axis_tvalid(fc2_o_tvalid), .m_axis_tready(fc2_o_tready));

  logic [95:0] act2_dwc_i_tdata; logic act2_dwc_i_tvalid, act2_dwc_i_tready;
  stream_fifo #(.WIDTH_BITS(96), .DEPTH_WORDS(256)) act2_dwc_fifo (.clk, .rst,
    .s_axis_tdata(fc2_o_tdata), .s_axis_tvalid(fc2_o_tvalid), .s_axis_tready(fc2_o_tready),
    .m_axis_tdata(act2_dwc_i_tdata), .m_axis_tvalid(act2_dwc_i_tvalid), .m_axis_tready(act2_dwc_i_tready));
  logic [23:0] act2_dwc_o_tdata; logic act2_dwc_o_tvalid, act2_dwc_o_tready;
  stream_width_converter #(.IN_BITS(96), .OUT_BITS(24)) act2_dwc (.clk, .rst,
    .s_axis_tdata(act2_dwc_i_tdata), .s_axis_tvalid(act2_dwc_i_tvalid), .s_axis_tready(act2_dwc_i_tready),
    .m_axis_tdata(act2_dwc_o_tdata), .m_axis_tvalid(act2_dwc_o_tvalid), .m_axis_tready(act2_dwc_o_tready));

  logic [23:0] act2_i_tdata; logic act2_i_tvalid, act2_i_tready;
  stream_fifo #(.WIDTH_BITS(24), .DEPTH_WORDS(256)) act2_fifo (.clk, .rst,
    .s_axis_tdata(act2_dwc_o_tdata), .s_axis_tvalid(act2_dwc_o_tvalid), .s_axis_tready(act2_dwc_o_tready),
    .m_axis_tdata(act2_i_tdata), .m_axis_tvalid(act2_i_tvalid), .m_axis_tready(act2_i_tready));
  logic [3:0] act2_o_tdata; logic act2_o_tvalid, act2_o_tready;
  stream_threshold #(
    .CHANNELS(32), .PE(1), .IN_BITS(24), .OUT_BITS(4), .THRESHOLDS_FILE("weights/act2.mem")
  ) act2 (.clk, .rst,
    .s_axis_tdata(act2_i_tdata), .s_axis_tvalid(act2_i_tvalid), .s_axis_tready(act2_i_tready),
    .m_axis_tdata(act2_o_tdata), .m_axis_tvalid(act2_o_tvalid), .m_axis_tready(act2_o_tready));

  logic [3:0] fc3_i_tdata; logic fc3_i_tvalid, fc3_i_tready;
  stream_fifo #(.WIDTH_BITS(4), .DEPTH_WORDS(256)) fc3_fifo (.clk, .rst,
    .s_axis_tdata(act2_o_tdata), .s_axis_tvalid(act2_o_tvalid), .s_axis_tready(act2_o_tready),
    .m_axis_tdata(fc3_i_tdata), .m_axis_tvalid(fc3_i_tvalid), .m_axis_tready(fc3_i_tready));
  logic [23:0] fc3_o_tdata; logic fc3_o_tvalid, fc3_o_tready;
  stream_matvec #(
    .INPUTS(32), .OUTPUTS(10), .SIMD(1), .PE(1), .IN_BITS(4), .WEIGHT_BITS(4), .SUM_BITS(24),
    .WEIGHTS_FILE("weights/fc3.mem")
  ) fc3 (.clk, .rst,
    .s_axis_tdata(fc3_i_tdata), .s_axis_tvalid(fc3_i_tvalid), .s_axis_tready(fc3_i_tready),
    .m_axis_tdata(fc3_o_tdata), .m_axis_tvalid(fc3_o_tvalid), .m_axis_tready(fc3_o_tready));

  stream_fifo #(.WIDTH_BITS(24), .DEPTH_WORDS(256)) output_fifo (.clk, .rst,
    .s_axis_tdata(fc3_o_tdata), .s_axis_tvalid(fc3_o_tvalid), .s_axis_tready(fc3_o_tready),
    .m_axis_tdata(m_axis_tdata), .m_axis_tvalid(m_axis_tvalid), .m_axis_tready(m_axis_tready));
endmodule
