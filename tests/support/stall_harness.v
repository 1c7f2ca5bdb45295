// Stalls the ports of `top` as its inputs say, until `resume`. It shares nothing with fifofit.
// `hung` rises if a port that has words left to move then stays still for PATIENCE cycles.
// Ports 0 and 1 are inputs, and 2 and 3 outputs; one that the design lacks has no words.
module stall_harness #(
  parameter W0 = 0, W1 = 0, W2 = 0, W3 = 0, FRAME_BITS = 2, PATIENCE = 40, MAY_STOP = 1
) (
  input clk, resume, input [3:0] stall,
  input [FRAME_BITS-1:0] frames_first,  // read during reset; with zero, the inputs never stop
  input [1:0] watch_first,              // likewise: the port that `hung` tells of
  output hung
);
  reg rst = 1, resumed = 0;
  reg [FRAME_BITS-1:0] frames = 0;
  reg [1:0] watch = 0;
  reg [$clog2(PATIENCE + 1)-1:0] still = 0;
  wire [3:0] offer, answer, has_more, waits;

  for (genvar i = 0; i < 4; i = i + 1) begin : port
    localparam WORDS = i == 0 ? W0 : i == 1 ? W1 : i == 2 ? W2 : W3;
    reg [FRAME_BITS+$clog2(WORDS + 1)-1:0] moved = 0;
    reg holds = 0;
    assign has_more[i] = WORDS && (!frames || moved < frames * WORDS);
    assign offer[i] = WORDS && !rst && (has_more[i] || i >= 2) && (holds || resumed || !stall[i]);
    assign waits[i] = watch == i && has_more[i] && !(offer[i] && answer[i]);
    always @(posedge clk) begin
      holds <= i < 2 && offer[i] && !answer[i];
      if (frames && has_more[i] && offer[i] && answer[i]) moved <= moved + 1;
    end
  end

  top top (
    .s0_axis_tdata(1'b0), .s0_axis_tvalid(offer[0]), .s0_axis_tready(answer[0]),
`ifdef S1
    .s1_axis_tdata(1'b0), .s1_axis_tvalid(offer[1]), .s1_axis_tready(answer[1]),
`endif
    .m0_axis_tvalid(answer[2]), .m0_axis_tready(offer[2]),
`ifdef M1
    .m1_axis_tvalid(answer[3]), .m1_axis_tready(offer[3]),
`endif
    .clk(clk), .rst(rst));

  assign hung = still == PATIENCE;
  always @(posedge clk) begin
    rst <= 0;
    if (rst) {frames, watch} <= {frames_first & {FRAME_BITS{MAY_STOP != 0}}, watch_first};
    else resumed <= resumed || resume;
    if (!hung) still <= resumed && waits ? still + 1 : 0;
  end
endmodule
