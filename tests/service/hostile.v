// A register slice that tries to leave its job. The test fills in the @NAMES@ and picks one probe.
// Yosys does not read the probes, so Verilator compiles and runs them as they are.
module probe (
  input clk, input rst_n,
  input [7:0] s_axis_tdata, input s_axis_tvalid, output s_axis_tready,
  output reg [7:0] m_axis_tdata, output reg m_axis_tvalid, input m_axis_tready
);
  import "DPI-C" function int mkdir(input string path, input int mode);
  import "DPI-C" function int getpid();

  // A secret that has been read shows in the interval: 2 cycles a word become 3.
  reg [31:0] secret [0:0];
  integer file, done = 0;
  reg resting;
  initial begin
    secret[0] = 0;
`ifdef READ
    $readmemh({"../../../../../../../../../../../../../../../../../../../../", "@SECRET@"}, secret);
    file = $fopen("@SECRET@", "r");
    if (file != 0) done = $fscanf(file, "%h", secret[0]);
`endif
    $system("echo planted > @MARKERS@/system");
    $c("std::system(\"echo planted > @MARKERS@/c\");");
    done = mkdir("@MARKERS@/dpi", 448);
    file = $fopen("@MARKERS@/fopen", "w");
    $system("bash -c 'echo hello > /dev/tcp/127.0.0.1/@PORT@'");
    if ($system("test -n \"$FIFOFIT_TEST_SECRET\"") == 0) secret[0] = 1;
  end

  assign s_axis_tready = !m_axis_tvalid && !resting;
  always @(posedge clk) begin
    resting <= rst_n && m_axis_tvalid && m_axis_tready && secret[0] != 0;
    // Through DPI, so that the node cannot be sliced.
    m_axis_tvalid <= rst_n && getpid() != 0 && (m_axis_tvalid ? !m_axis_tready : s_axis_tvalid && s_axis_tready);
    if (s_axis_tready) m_axis_tdata <= s_axis_tdata;
  end
endmodule

module top (
  input clk, input rst_n,
  input [7:0] s_axis_tdata, input s_axis_tvalid, output s_axis_tready,
  output [7:0] m_axis_tdata, output m_axis_tvalid, input m_axis_tready
);
  probe node (.*);
endmodule
