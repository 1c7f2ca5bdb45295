// Holds fifofit_axi_memory, under random traffic, against a memory that keeps time stamps.
module bench;
parameter LATENCY = 1, BEAT = 1;
reg clk = 0, rst = 1, arvalid = 0, rready = 0, awvalid = 0, wvalid = 0, wlast = 0, bready = 0;
reg [7:0] arlen = 0;
reg [2:0] arid = 0, awid = 0;
wire arready, rvalid, rlast, awready, wready, bvalid;
wire [2:0] rid, bid;
integer cycle = 0, asked = 0, read = 0, beat = 0, opened = 0, closed = 0, acknowledged = 0;
integer next_read = 0, next_write = 0, faults = 0, seed = 1;
integer read_due[0:9999], length[0:9999], read_id[0:9999];
integer opened_at[0:9999], closed_at[0:9999], write_id[0:9999];

fifofit_axi_memory #(.LATENCY_CYCLES(LATENCY), .BEAT_CYCLES(BEAT), .ID_BITS(3)) memory (
  .araddr(64'd0), .arsize(3'd0), .rdata(), .*);

always #1 clk = !clk;
initial begin
  repeat (2) @(posedge clk);
  rst <= 0;
  repeat (6000) @(posedge clk);
  $display("%0d %0d %0d", faults, read, acknowledged);
  $finish;
end

function chance(input integer percent);
  chance = $unsigned($random(seed)) % 100 < percent;
endfunction

always @(posedge clk)
  if (!rst) begin
    if (rvalid !== (read < asked && cycle >= read_due[read] && cycle >= next_read)) faults++;
    if (rvalid && {rlast, rid} !== {beat == length[read], 3'(read_id[read])}) faults++;
    if (bvalid !== (acknowledged < opened && acknowledged < closed
        && cycle >= opened_at[acknowledged] + LATENCY && cycle >= closed_at[acknowledged] + LATENCY))
      faults++;
    if (bvalid && bid !== 3'(write_id[acknowledged])) faults++;
    if (arready !== (asked - read < LATENCY + 64) || (wready && cycle < next_write)) faults++;
    if (arvalid && arready) begin
      {read_due[asked], length[asked], read_id[asked]} = {32'(cycle + LATENCY), 32'(arlen), 32'(arid)};
      asked++;
    end
    if (rvalid && rready) {next_read, beat, read} = {32'(cycle + BEAT), rlast ? 32'd0 : beat + 32'd1, read + 32'(rlast)};
    if (awvalid && awready) {opened_at[opened], write_id[opened]} = {cycle, 32'(awid)};
    if (wvalid && wready) {next_write, closed_at[closed]} = {32'(cycle + BEAT), cycle};
    opened += awvalid && awready;
    closed += wvalid && wready && wlast;
    acknowledged += bvalid && bready;
    cycle++;
    // Busy and quiet spells take turns, so that the queues both fill and run empty.
    {arvalid, awvalid} <= {chance(cycle % 2000 < 300 ? 70 : 1), chance(cycle % 900 < 200 ? 40 : 2)};
    {rready, bready, wvalid, wlast} <= {chance(80), chance(70), chance(30), chance(35)};
    {arlen, arid, awid} <= {8'($random(seed) & 3), 6'($random(seed))};
  end
endmodule
