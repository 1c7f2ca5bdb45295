"""RTL that asks for endless work is refused, and large data is left out of slices."""

import pytest

import fifofit
from fifofit.hdl.pruning import pruned
from support.reading import STAGE, TWO_STAGES, read, refusal, write

WORDS = {"in": 4}
LINE = STAGE.count("\n")  # that of its `endmodule`
RAM = """reg [7:0] rows [0:1048575]; reg [19:0] at; reg [7:0] old; integer i;
  initial begin for (i = 0; i < 1048576; i = i + 1) rows[i] = i; m_tvalid = 0; end
  always @(posedge clk) begin at <= at + 1; rows[at] <= s_tdata; old <= rows[at]; end"""


def with_lines(text, folder):
    return write(folder, {"top.sv": STAGE.replace("endmodule", f"{text}\nendmodule") + TWO_STAGES})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("reg [7:0] i, t [256]; initial for (i = 0; i <= 255; i = i + 1) t[i] = i;", "wraps"),
        ("reg [7:0] x; always @* for (logic [7:0] i = 0; i < 255; i += 2) x = i;", "wraps"),
        (
            "reg [31:0] i, x; always @(posedge clk) if (rst_n) for (i = 7; i >= 0; i--) x++;",
            "wraps",
        ),
        ("int i, x; always @* for (i = 0; i < 8; i = i - 1) x = i;", "far from its end"),
        ("int k, x; always @(posedge clk) begin k = 0; while (k < 8) x++; end", "changes nothing"),
        ("int x; task t; while (1) x++; endtask always @(posedge clk) t;", "always true"),
        ("reg [15999999:0] r;", "bits in a register"),
        (f"wire [7:0] sum = {' + '.join(['s_tdata'] * 30_000)};", "terms in one expression"),
    ],
    ids=["wraps", "skips", "unsigned", "backwards", "while", "task", "wide", "terms"],
)
def test_what_runs_away_is_refused_with_its_line(text, cause, tmp_path):
    error = refusal(with_lines(text, tmp_path), words=WORDS)

    assert error.place == f"top.sv:{LINE}"
    assert cause in error.cause


def test_loops_that_end_or_wait_or_never_run_are_taken(tmp_path):
    text = """reg [7:0] i, x; reg [3:0] j; int k; reg tick;
      always @* begin
        for (i = 0; i <= 255; i++) if (i == 9) break;
        for (i = 250; i != 4; i++) x = i;
        for (j = 0; j < 15; j += 3) x = j;
        for (k = 1; k < 1 << 30; k = k * 2) x = k;
        for (k = 7; k >= 0; k--) x = k;
        k = 0; while (k < W) {k, x} = {k + 1, x};
        if (W > 99) while (1) x++;
      end
      initial forever #5 tick = !tick;"""

    assert len(read(with_lines(text, tmp_path), words=WORDS).nodes) == 2


def test_a_check_of_parameters_counts_after_a_delay_and_a_time_out_does_not(tmp_path):
    text = """initial begin #1; if (W < LEAST) $error("too narrow"); #999; $fatal; end"""

    assert read(with_lines(text.replace("LEAST", "8"), tmp_path), words=WORDS).nodes
    error = refusal(with_lines(text.replace("LEAST", "9"), tmp_path), words=WORDS)
    assert (error.code, error.cause.endswith("too narrow")) == ("rtl-stopped", True)


def test_a_large_ram_that_a_loop_fills_costs_no_proof(tmp_path):
    report = fifofit.check(with_lines(RAM, tmp_path), words=WORDS)

    assert (report.verdict, report.interval_cycles) == ("proven", 8)


@pytest.mark.parametrize(
    ("more", "stays"),
    [("", False), ("assign out = i;", True), ("assign out = rows[0];", True)],
    ids=["unread", "its counter is read", "what it sets is read"],
)
def test_a_loop_is_pruned_only_if_nothing_reads_what_it_sets(more, stays):
    text = f"""module top (input a, output out); integer i; reg rows [9];
      initial for (i = 0; i < 9; i = i + 1) rows[i] = 0; {more} endmodule"""

    assert (b"for (" in pruned([text.encode()], "top", ["out"])) == stays


def gated_by(lines, folder):
    """The stage takes a word only while `go` is set."""
    text = STAGE.replace(
        "assign s_tready = !m_tvalid;", f"{lines}\nassign s_tready = !m_tvalid && go;"
    )
    text = text.replace("m_tvalid <= s_tvalid;", "m_tvalid <= s_tvalid && go;")
    return fifofit.check(write(folder, {"top.sv": text + TWO_STAGES}), words=WORDS, sign_off=False)


@pytest.mark.parametrize(
    ("fill", "is_clear"),
    [
        ("for (i = 0; i < 1 << 21; i = i + 1) busy[i] = {1{1'b0}};", True),  # past Yosys's limit
        ("begin for (i = 0; i < 4; i = i + 1) begin busy[i] <= '0; end busy[1] <= 1; end", False),
        ("begin busy[0] = 1; busy[1] = 1; for (i = 0; i < 4; i++) busy[i] = 0; end", True),
        ("for (i = 0; i < 4; i = i + 1) busy[i] = i[1:0] <= 0;", False),
        ("for (i = 0; i < 4; i = i + 1) busy[i] = i != 0;", False),
    ],
)
def test_an_array_that_a_loop_clears_holds_what_the_block_leaves(fill, is_clear, tmp_path):
    rows = "1 << 21" if "21" in fill else 4
    lines = f"""reg busy [0:({rows}) - 1]; reg [1:0] at = 0; integer i; initial {fill}
      always @(posedge clk) at <= at + 1;
      wire go = !busy[at];"""

    report = gated_by(lines, tmp_path)

    assert all(node.sliced for node in report.nodes)
    assert (report.interval_cycles == 8) == is_clear


def test_processes_may_share_a_counter_in_a_text_that_names_z(tmp_path):
    lines = """reg [3:0] a, b; integer i; wire go = a == b; wire floats = s_tvalid === 1'bz;
      always @(posedge clk) for (i = 0; i < 4; i = i + 1) a[i] <= m_tready;
      always @(posedge clk) for (i = 0; i < 4; i = i + 1) b[i] <= m_tready;"""

    assert gated_by(lines, tmp_path).verdict == "proven"
