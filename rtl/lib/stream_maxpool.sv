// Keeps each channel's largest element in every POOL x POOL tile of an image.
//
// Frame:     rows of COLS pixels, each of CHANNELS / PE words of PE unsigned elements, the first
//            at the low end. POOL must divide the number of rows, which the module need not know.
// Rate:      one input word per cycle. All output comes during the last row of each tile.
// Latency:   one cycle after a tile's last word.
// Handshake: outputs are registered and hold until accepted. s_axis_tready follows
//            m_axis_tready combinationally.
// Reset:     synchronous, active high; the next word starts a frame.
module stream_maxpool #(
  parameter int COLS         = 4,
  parameter int CHANNELS     = 4,
  parameter int PE           = 2,
  parameter int ELEMENT_BITS = 4,
  parameter int POOL         = 2
) (
  input  logic                       clk, rst,
  input  logic [PE*ELEMENT_BITS-1:0] s_axis_tdata,
  input  logic                       s_axis_tvalid,
  output logic                       s_axis_tready,
  output logic [PE*ELEMENT_BITS-1:0] m_axis_tdata,
  output logic                       m_axis_tvalid,
  input  logic                       m_axis_tready
);
  if (PE < 1 || CHANNELS < 1 || CHANNELS % PE != 0) begin : g_bad_pe
    $fatal(1, "stream_maxpool: PE must divide CHANNELS");
  end
  if (POOL < 2 || COLS < 1 || COLS % POOL != 0) begin : g_bad_pool
    $fatal(1, "stream_maxpool: POOL must be at least 2 and divide COLS");
  end

  localparam int GROUPS     = CHANNELS / PE;
  localparam int TILES      = COLS / POOL;
  localparam int GROUP_BITS = GROUPS > 1 ? $clog2(GROUPS) : 1;
  localparam int TILE_BITS  = TILES > 1 ? $clog2(TILES) : 1;

  logic [GROUP_BITS-1:0]   group;
  logic [TILE_BITS-1:0]    tile;
  logic [$clog2(POOL)-1:0] x, y;  // within the tile
  logic take, room, last_group, last_x, last_tile, last_y, completes;

  assign room          = !m_axis_tvalid || m_axis_tready;
  assign completes     = last_x && last_y;
  assign s_axis_tready = room || !completes;
  assign take          = s_axis_tvalid && s_axis_tready;

  wrap_counter #(GROUPS) groups (.clk, .rst, .step(take), .value(group), .last(last_group));
  wrap_counter #(POOL) xs (.clk, .rst, .step(take && last_group), .value(x), .last(last_x));
  wrap_counter #(TILES) tiles (
    .clk, .rst, .step(take && last_group && last_x), .value(tile), .last(last_tile));
  wrap_counter #(POOL) ys (
    .clk, .rst, .step(take && last_group && last_x && last_tile), .value(y), .last(last_y));

  logic [PE-1:0][ELEMENT_BITS-1:0] largest[2**(TILE_BITS+GROUP_BITS)];
  logic [PE-1:0][ELEMENT_BITS-1:0] so_far, arriving, larger;

  assign so_far   = x == '0 && y == '0 ? '0 : largest[{tile, group}];
  assign arriving = s_axis_tdata;
  for (genvar pe = 0; pe < PE; pe++) begin : g_pe
    assign larger[pe] = arriving[pe] > so_far[pe] ? arriving[pe] : so_far[pe];
  end

  always_ff @(posedge clk) begin
    if (take) largest[{tile, group}] <= larger;
    if (take && completes) m_axis_tdata <= larger;
    m_axis_tvalid <= !rst && ((take && completes) || !room);
  end
endmodule
