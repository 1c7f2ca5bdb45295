// The logic that HLS puts between the processes of a dataflow region, as nodes of their own.
// Its streams carry no data: a word is one call of a process.

// Starts N processes together. None starts its next call before all have taken this one.
module fifofit_start_sync #(parameter int N = 2) (
  input  logic         clk, rst,
  input  logic         call_valid,
  output logic         call_ready,
  output logic [N-1:0] start_valid,
  input  logic [N-1:0] start_ready
);
  logic [N-1:0] taken_q;

  assign start_valid = {N{call_valid}} & ~taken_q;
  assign call_ready  = &(taken_q | start_ready);

  always_ff @(posedge clk) begin
    if (rst || (call_valid && call_ready)) taken_q <= '0;
    else taken_q <= taken_q | start_ready;
  end
endmodule

// Lets N processes go on only when all are done.
module fifofit_done_sync #(parameter int N = 2) (
  input  logic [N-1:0] done_valid,
  output logic [N-1:0] done_ready,
  output logic         call_valid,
  input  logic         call_ready
);
  assign call_valid = &done_valid;
  assign done_ready = {N{call_valid && call_ready}};
endmodule

// Writes one process's start to N start FIFOs at once.
module fifofit_start_fork #(parameter int N = 2) (
  input  logic         call_valid,
  output logic         call_ready,
  output logic [N-1:0] start_valid,
  input  logic [N-1:0] start_ready
);
  assign call_ready  = &start_ready;
  assign start_valid = {N{call_valid && call_ready}};
endmodule
