import fifofit
from support.graphs import chain

WEIGHTED = """
module weighted #(parameter S0 = 8, M0 = 8, FOLD = 2) (input clk, rst, `IN(s0, S0), `OUT(m0, M0));
  reg [7:0] from_file [0:3];
  reg [7:0] step, product;
  wire [7:0] inline = step == 1 ? WEIGHT : 8'd3;
  initial $readmemh("weights.hex", from_file);
  assign s0_tready = step == 0;
  assign m0_tvalid = step == FOLD;
  assign m0_tdata = product;
  always @(posedge clk) begin
    product <= s0_tdata * from_file[step[1:0]] + inline;
    if (rst || (m0_tvalid && m0_tready)) step <= 0;
    else if (s0_tready ? s0_tvalid : !m0_tvalid) step <= step + 1;
  end
endmodule
"""


def test_only_a_node_whose_text_changed_is_sliced(tmp_path, monkeypatch):
    monkeypatch.setenv("FIFOFIT_CACHE_DIR", str(tmp_path / "cache"))

    def work(folder, weights="1 2 3 4", inline=7, fold=2):
        nodes = [("weighted", {"FOLD": fold}), ("pipe", {"width": 4}), ("pipe", {"width": 16})]
        design = chain(4, *nodes).write(tmp_path / folder, WEIGHTED.replace("WEIGHT", str(inline)))
        (design / "weights.hex").write_text(weights)
        report = fifofit.size(design)
        assert report.interval_cycles == 4 * (fold + 1)
        return report.stats.slices_made

    assert work("first") == 3
    assert work("retrained", weights="9 9 9 9") == 0
    assert work("retrained in the RTL", inline=5) == 1
    assert work("refolded", fold=3) == 1
