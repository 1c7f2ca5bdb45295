// Stands for AMD's Floating-Point Operator as HLS configures it: a pipeline that never stalls by
// itself, and gives each result LATENCY enabled cycles after its operands.
//
// Results are IEEE 754's, rounded to nearest even, but subnormal operands and results are zero.
// A format has an exponent and a fraction with its hidden bit, of at most 11 and 53 bits.
module fifofit_float_core #(
  parameter OPERATION = "add",
  parameter int EXPONENT_BITS = 8,  // for "signed" and "unsigned": the integer's bits
  parameter int FRACTION_BITS = 24,
  parameter int RESULT_EXPONENT_BITS = 8,
  parameter int RESULT_FRACTION_BITS = 24,
  parameter int LATENCY = 0,
  parameter bit HAS_ENABLE = 0
) (
  input  wire        aclk, aclken,
  input  wire        s_axis_a_tvalid, s_axis_b_tvalid, s_axis_operation_tvalid,
  input  wire [63:0] s_axis_a_tdata, s_axis_b_tdata,
  input  wire [7:0]  s_axis_operation_tdata,
  output wire        m_axis_result_tvalid,
  output wire [63:0] m_axis_result_tdata
);
  localparam int E = EXPONENT_BITS, F = FRACTION_BITS;
  localparam int RE = RESULT_EXPONENT_BITS, RF = RESULT_FRACTION_BITS;

  // A finite number is digits * 2 ** scale. The lowest digit is also set for any that were lost.
  typedef struct packed {
    logic               is_nan, is_infinite, is_negative;
    logic signed [15:0] scale;
    logic [63:0]        digits;
  } number_t;

  function automatic number_t unpacked(input logic [63:0] bits);
    logic [63:0] exponent, fraction, highest;
    highest = (64'd1 << E) - 1;
    exponent = bits >> (F - 1) & highest;
    fraction = bits & ((64'd1 << (F - 1)) - 1);
    return {exponent == highest && fraction != 0, exponent == highest && fraction == 0,
            bits[E+F-1], 16'(exponent - (highest >> 1) - 64'(F - 1)),
            exponent == 0 ? 64'd0 : fraction | 64'd1 << (F - 1)};
  endfunction

  function automatic logic [63:0] rounded(input number_t x);
    logic [63:0] digits, highest, magnitude;
    logic signed [15:0] exponent;
    highest = (64'd1 << RE) - 1;
    digits = x.digits;
    exponent = x.scale + 16'(63 + (highest >> 1));
    for (int step = 32; step > 0; step = step / 2)
      if (digits >> (64 - step) == 0) begin
        digits = digits << step;
        exponent = exponent - 16'(step);
      end
    // The hidden bit adds one to the exponent, and so may the rounding.
    magnitude = (64'(exponent - 16'sd1) << (RF - 1)) + (digits >> (64 - RF))
              + {63'd0, digits[63-RF] && (digits[64-RF] || digits << (RF + 1) != 0)};
    if (digits == 0 || exponent <= 16'sd0) magnitude = 0;
    if (x.is_infinite || digits != 0 && exponent >= $signed(16'(highest)))
      magnitude = highest << (RF - 1);
    if (x.is_nan) return (2 * highest + 1) << (RF - 2);
    return magnitude | 64'(x.is_negative) << (RE + RF - 1);
  endfunction

  function automatic logic is_zero(input number_t x);
    return x.digits == 0;
  endfunction

  function automatic logic is_smaller(input number_t x, y);  // in magnitude
    return x.scale == y.scale ? x.digits < y.digits : $signed(x.scale) < $signed(y.scale);
  endfunction

  function automatic number_t sum(input number_t x, y);
    number_t big, other;
    logic [63:0] high, low, digits;
    logic [15:0] apart;
    logic cancels;
    {big, other} = is_smaller(x, y) ? {y, x} : {x, y};
    {high, low} = {big.digits << (63 - F), other.digits << (63 - F)};
    apart = big.scale - other.scale;
    low = low >> apart | {63'd0, low >> apart << apart != low};
    cancels = x.is_negative != y.is_negative;
    digits = cancels ? high - low : high + low;
    return {x.is_nan || y.is_nan || x.is_infinite && y.is_infinite && cancels, big.is_infinite,
            big.is_negative && !(cancels && digits == 0), big.scale - 16'(63 - F), digits};
  endfunction

  function automatic number_t product(input number_t x, y);
    localparam int LOST = F > 32 ? 2 * F - 64 : 0;
    logic [127:0] whole;
    whole = 128'(x.digits) * 128'(y.digits);
    return {x.is_nan || y.is_nan || x.is_infinite && is_zero(y) || y.is_infinite && is_zero(x),
            x.is_infinite || y.is_infinite, x.is_negative != y.is_negative,
            x.scale + y.scale + 16'(LOST),
            64'(whole >> LOST) | {63'd0, whole >> LOST << LOST != whole}};
  endfunction

  function automatic number_t quotient(input number_t x, y);
    logic [63:0] left, digits;
    {left, digits} = {x.digits, 64'd0};
    for (int place = 0; place < F + 3; place++) begin
      digits = digits << 1 | {63'd0, left >= y.digits};
      left = (digits[0] ? left - y.digits : left) << 1;
    end
    return {x.is_nan || y.is_nan || x.is_infinite && y.is_infinite || is_zero(x) && is_zero(y),
            x.is_infinite || is_zero(y), x.is_negative != y.is_negative,
            x.scale - y.scale - 16'(F + 2), y.is_infinite ? 64'd0 : digits | {63'd0, left != 0}};
  endfunction

  function automatic number_t root(input number_t x);
    logic [63:0] pairs, left, digits, trial;
    logic signed [15:0] scale;  // of `pairs`, and even
    scale = x.scale - 16'(63 - F);
    pairs = x.digits << (63 - F) << scale[0];
    {left, digits} = 128'd0;
    for (int place = 0; place < F + 3; place++) begin
      left = left << 2 | pairs >> 62;
      pairs = pairs << 2;
      trial = digits << 2 | 64'd1;
      digits = digits << 1 | {63'd0, left >= trial};
      if (digits[0]) left = left - trial;
    end
    scale = (scale >>> 1) + $signed(16'(29 - F));
    return {x.is_nan || x.is_negative && !is_zero(x), x.is_infinite, x.is_negative, scale,
            digits | {63'd0, left != 0}};
  endfunction

  // `asked` has a bit each for greater, equal and less. With none, it asks for unordered.
  function automatic logic compared(input number_t x, y, input logic [2:0] asked);
    if (x.is_nan || y.is_nan) return asked == 3'b000 || asked == 3'b101;
    if (x == y || is_zero(x) && is_zero(y)) return asked[1];
    if (x.is_negative != y.is_negative) return x.is_negative ? asked[0] : asked[2];
    return is_smaller(x, y) != x.is_negative ? asked[0] : asked[2];
  endfunction

  wire [63:0] result;

  if (OPERATION == "signed" || OPERATION == "unsigned") begin : from_integer
    wire         is_negative = OPERATION == "signed" && s_axis_a_tdata[E+F-1];
    wire [E+F-1:0] magnitude = is_negative ? -s_axis_a_tdata[E+F-1:0] : s_axis_a_tdata[E+F-1:0];
    assign result = rounded({2'b00, is_negative, 16'(-F), 64'(magnitude)});
  end else begin : from_float
    wire subtracts = OPERATION == "subtract" || OPERATION == "both" && s_axis_operation_tdata[0];
    number_t a, b;
    assign a = unpacked(s_axis_a_tdata);
    assign b = unpacked(s_axis_b_tdata ^ 64'(subtracts) << (E + F - 1));
    if (OPERATION == "compare") assign result = 64'(compared(a, b, s_axis_operation_tdata[5:3]));
    else if (OPERATION == "convert") assign result = rounded(a);
    else if (OPERATION == "multiply") assign result = rounded(product(a, b));
    else if (OPERATION == "divide") assign result = rounded(quotient(a, b));
    else if (OPERATION == "root") assign result = rounded(root(a));
    else assign result = rounded(sum(a, b));
  end

  if (LATENCY == 0) begin : at_once
    assign {m_axis_result_tvalid, m_axis_result_tdata} = {s_axis_a_tvalid, result};
  end else begin : pipelined
    reg [65*LATENCY-1:0] stages_q = '0;  // the newest at the low end
    always @(posedge aclk)
      if (aclken || !HAS_ENABLE) stages_q <= (65 * LATENCY)'({stages_q, s_axis_a_tvalid, result});
    assign {m_axis_result_tvalid, m_axis_result_tdata} = stages_q[65*LATENCY-1-:65];
  end
endmodule
