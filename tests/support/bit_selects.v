// A techmap of Yosys's that selects each bit of a word by itself, which changes no function.
// Only then does synth_xilinx see a shift register of words, as Vivado does.
(* techmap_celltype = "$bmux" *)
module bit_selects #(parameter WIDTH = 1, S_WIDTH = 1) (
  input [(WIDTH << S_WIDTH)-1:0] A, input [S_WIDTH-1:0] S, output [WIDTH-1:0] Y
);
  genvar i, row;
  for (i = 0; i < WIDTH; i = i + 1) begin
    wire [(1 << S_WIDTH)-1:0] column;
    for (row = 0; row < 1 << S_WIDTH; row = row + 1) assign column[row] = A[row*WIDTH+i];
    \$shiftx #(.A_SIGNED(0), .B_SIGNED(0), .A_WIDTH(1 << S_WIDTH), .B_WIDTH(S_WIDTH), .Y_WIDTH(1))
      select (.A(column), .B(S), .Y(Y[i]));
  end
endmodule
