// The second node's timing depends on the data and the framing that the first one hands it.
module invert (
  input  logic       clk, rst,
  input  logic [7:0] s_tdata,
  input  logic       s_tvalid, s_tlast,
  output logic       s_tready,
  output logic [7:0] m_tdata,
  output logic       m_tvalid, m_tlast,
  input  logic       m_tready
);
  assign s_tready = !m_tvalid || m_tready;

  always_ff @(posedge clk) begin
    if (s_tready) {m_tlast, m_tdata} <= {s_tlast, ~s_tdata};
    m_tvalid <= !rst && (s_tvalid || !s_tready);
  end
endmodule

// Rests after each word for as many cycles as its low bits say, and sends one word a packet.
module tally (
  input  logic       clk, rst,
  input  logic [7:0] s_tdata,
  input  logic       s_tvalid, s_tlast,
  output logic       s_tready,
  output logic [7:0] m_tdata,
  output logic       m_tvalid,
  input  logic       m_tready
);
  logic [1:0] rest_q;
  wire        take = s_tvalid && s_tready;

  assign s_tready = !m_tvalid && rest_q == 0;

  always_ff @(posedge clk) begin
    if (take) m_tdata <= s_tdata;
    rest_q   <= rst ? 0 : take ? s_tdata[1:0] : rest_q - 2'(rest_q != 0);
    m_tvalid <= !rst && ((take && s_tlast) || (m_tvalid && !m_tready));
  end
endmodule

module packets (
  input  logic       clk, rst,
  input  logic [7:0] in_tdata,
  input  logic       in_tvalid, in_tlast,
  output logic       in_tready,
  output logic [7:0] out_tdata,
  output logic       out_tvalid,
  input  logic       out_tready
);
  logic [7:0] data;
  logic       valid, last, ready;

  invert first (.clk, .rst,
    .s_tdata(in_tdata), .s_tvalid(in_tvalid), .s_tlast(in_tlast), .s_tready(in_tready),
    .m_tdata(data), .m_tvalid(valid), .m_tlast(last), .m_tready(ready));
  tally second (.clk, .rst, .s_tdata(data), .s_tvalid(valid), .s_tlast(last), .s_tready(ready),
    .m_tdata(out_tdata), .m_tvalid(out_tvalid), .m_tready(out_tready));
endmodule
