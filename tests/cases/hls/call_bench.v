// Calls the kernel KERNEL again and again, with the inputs PINS, and prints the cycle after each
// return.
module bench;
reg clk = 0, rst_n;
integer cycle = 0;
wire done;
`KERNEL dut (.ap_clk(clk), .ap_rst_n(rst_n), .ap_start(rst_n), .ap_done(done), `PINS);
always #1 clk = !clk;
initial begin
  rst_n <= 0;  // a change, for `always @ (*)` to see
  repeat (4) @(posedge clk);
  rst_n <= 1;
  repeat (2000) @(posedge clk);
  $finish;
end
always @(posedge clk)
  if (rst_n) begin
    cycle <= cycle + 1;
    if (done) $display("%0d", cycle + 1);
  end
endmodule
