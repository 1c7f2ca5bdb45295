// Plays each traffic example its traffic in Icarus, and prints "refused" if a word has to wait.
module bench;
  parameter int VALUE = 2, WORDS = 1, REST_CYCLES = 1;
  logic clk = 0, line_clk = 0, rst = 1;
  int   step = 0, line_step = 0;

  wire s_axis_tvalid = !rst && step < WORDS;
  wire s_axis_tlast  = step == WORDS - 1;
  wire s_axis_tready;

  always #33 clk = !clk;
  always #32 line_clk = !line_clk;  // 161.1328125 / 156.25 = 33 / 32
  always @(posedge line_clk) line_step <= (line_step + 1) % 33;
  always @(posedge clk) begin
    if (!rst) step <= (step + 1) % (WORDS + REST_CYCLES);
    if (s_axis_tvalid && s_axis_tready !== 1) $display("refused");
  end
  initial begin
    repeat (8) @(posedge clk);
    rst <= 0;
    repeat (8 * (WORDS + REST_CYCLES)) @(posedge clk);
    $finish(0);
  end

`ifdef camera
  camera dut (.clk, .rst, .s_axis_tvalid, .s_axis_tready, .s_axis_tlast, .m_axis_tready(1'b1));
  defparam dut.line.DEPTH_WORDS = VALUE;
`elsif ethernet
  ethernet dut (.clk, .rst, .s_axis_tvalid, .s_axis_tready, .s_axis_tlast, .m_axis_tready(1'b1));
  defparam dut.store.DEPTH_WORDS = VALUE;
`else
  crossing dut (
    .mac_clk(clk), .mac_rst(rst), .line_clk, .line_rst(rst),
    .s_axis_tvalid, .s_axis_tready, .m_axis_tready(line_step != 32)
  );
  defparam dut.bridge.ADDRESS_BITS = VALUE;
`endif
endmodule
