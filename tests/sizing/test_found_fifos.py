"""FIFOs that nothing names are found by what they do, and nothing else is sized unasked."""

from pathlib import Path

import pytest

import fifofit
from fifofit.discovery.fifos import Finder
from fifofit.job.stages import start_job
from fifofit.model.options import parse_options
from fifofit.progress import Monitor
from fifofit.readers import open_design
from fifofit.toolchain.launch import Launcher
from support.plain_bench import Pace, Port, measure
from support.reports import values
from support.written import CASES, expected, written_case

STORES = Path(__file__).parents[1] / "cases/stores.v"
TOP = """module top #(parameter LINE = 8) (
  input clk, input rst_n,
  input [31:0] s_axis_tdata, input s_axis_tvalid, output s_axis_tready,
  output [31:0] m_axis_tdata, output m_axis_tvalid, input m_axis_tready
);
  wire [31:0] kept; wire full, empty;
  wire took = s_axis_tvalid && s_axis_tready;
  %s
endmodule
"""
THROUGH = "assign s_axis_tready = m_axis_tready, m_axis_tvalid = s_axis_tvalid && rst_n;"
OPTIONS = {"top": "top", "words": {"s_axis": 24}, "insert": False, "latency_slack": 100}

GRAY_FIFO = """module top #(parameter AW = 4) (
  input wclk, rclk, rst, push, pop, input [7:0] wdata, output [7:0] rdata, output full, empty
);
  reg [7:0] rows [0:(1 << AW) - 1];
  reg [AW:0] w, r, w_gray, r_gray, w_seen, r_seen;
  wire [AW:0] w_next = w + (push && !full), r_next = r + (pop && !empty);
  assign full = w_gray == {~r_seen[AW:AW-1], r_seen[AW-2:0]}, empty = r_gray == w_seen;
  assign rdata = rows[r[AW-1:0]];
  always @(posedge wclk) if (push && !full) rows[w[AW-1:0]] <= wdata;
  always @(posedge wclk) {w, w_gray, r_seen} <= rst ? 0 : {w_next, w_next ^ w_next >> 1, r_gray};
  always @(posedge rclk) {r, r_gray, w_seen} <= rst ? 0 : {r_next, r_next ^ r_next >> 1, w_gray};
endmodule"""
QUEUE = """interface link #(parameter W = 8);
  logic [W-1:0] data; logic valid, ready;
  modport sink (input data, valid, output ready), source (output data, valid, input ready);
endinterface
module queue #(parameter DEPTH = 16) (input clk, rst, link.sink s, link.source m);
  logic [s.W-1:0] rows [DEPTH];
  logic [$clog2(DEPTH):0] head, tail, count;
  wire push = s.valid && s.ready, pop = m.valid && m.ready;
  assign s.ready = count != DEPTH, m.valid = count != 0, m.data = rows[head];
  always @(posedge clk) begin
    if (push) rows[tail] <= s.data;
    head <= rst || pop && head == DEPTH - 1 ? 0 : head + pop;
    tail <= rst || push && tail == DEPTH - 1 ? 0 : tail + push;
    count <= rst ? 0 : count + push - pop;
  end
endmodule
"""
ON_INTERFACES = f"""{QUEUE}
module top (input clk, rst, link.sink s, output [23:0] m_data, output m_valid, input m_ready);
  link #(8) a (); link #(24) b (), c ();
  queue narrow (clk, rst, s, a), wide (clk, rst, b, c);
  assign b.data = {{3{{a.data}}}}, b.valid = a.valid, a.ready = b.ready;
  assign m_data = c.data, m_valid = c.valid, c.ready = m_ready;
endmodule"""
WITH_SWITCH = f"""{QUEUE}
module top #(parameter HALF_FIFO = 1) (input clk, rst, link.sink s, link.source m);
  localparam ROWS = HALF_FIFO ? 16 : 32;
  link a ();
  queue #(ROWS) first (clk, rst, s, a), second (clk, rst, a, m);
endmodule"""


def design(folder, body):
    (folder / "top.v").write_text(TOP % body)
    (folder / "parts.v").write_text((CASES / "parts.v").read_text() + STORES.read_text())
    return folder


@pytest.mark.parametrize("name", ["nested", "glue"])
def test_a_fifo_that_nothing_names_gets_its_least_depth(tmp_path, name):
    report, want = fifofit.size(written_case(name, tmp_path)), expected(name)

    assert values(report) == {want["parameter"]: want["value"]}
    assert (report.verdict, report.interval_cycles) == ("proven", want["interval_cycles"])
    assert [edge.depth for edge in report.edges] == [0] * len(report.edges)  # insert = false
    assert report.unsized == []


def test_a_check_of_a_design_that_hangs_on_an_inner_fifo_gives_a_cure(tmp_path):
    report = fifofit.check(written_case("glue", tmp_path))

    assert report.verdict == "deadlock"
    ((parameter, value),) = ((each.parameter, each.value) for each in report.cure_settings)
    ports = [Port("s_axis", 200, is_input=True), Port("m_axis", 200, is_input=False)]
    assert not measure(tmp_path, ports, {parameter: value}).hangs
    assert measure(tmp_path, ports, {parameter: value - 1}).hangs


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    stream = "(clk, rst_n, s_axis_tdata, took, o{0}[0], d{0}, {1} o{0}[1], m_axis_tready);"
    modules = {
        "stack": "holder #(.MODE(1))",
        "bursts": "holder #(.MODE(2))",
        "marks": "holder #(.MODE(3))",
        "adds": "holder #(.MODE(4))",
        "delay": "stages",
        "halves": "halving_fifo",
    }
    lines = [
        f"wire [2:0] o{i}; wire [31:0] d{i}; {module} {name} "
        + stream.format(i, f"o{i}[2]," * ("holder" in module))
        for i, (name, module) in enumerate(modules.items())
    ]
    body = f"""{THROUGH} {" ".join(lines)}
      wire [8:0] o; wire [31:0] p, q; wire [7:0] r;
      crate odd (clk, rst_n, took, s_axis_tdata[7:0], o[0], m_axis_tready, r, o[1]);
      packet_fifo #(32, LINE) packets (clk, rst_n, s_axis_tdata, s_axis_tdata[0], took, o[2], p,
        o[3], o[4], m_axis_tready);
      push_pop_fifo #(32) unheeded (clk, rst_n, took, s_axis_tdata, , m_axis_tready, q, o[5], );
      wire [1:0] u; wire [7:0] v;
      two_step_fifo wrapped (clk, rst_n, o[0], took, s_axis_tdata[7:0], u[0],
        m_axis_tready, v, u[1], s_axis_tdata);
      reg [31:0] history [0:63];
      always @(posedge clk) history[s_axis_tdata[5:0]] <= s_axis_tdata;
    """
    folder, launcher = design(tmp_path_factory.mktemp("zoo"), body), Launcher(Monitor())
    with (
        open_design(folder, parse_options(OPTIONS), launcher) as opened,
        start_job(opened, launcher) as job,
    ):
        return Finder(opened, job.engine).discover(opened.design.stores, {})


def test_fifos_are_found_whatever_their_pins_and_named_where_the_user_sets_them(zoo):
    assert set(zoo.fifos) == {"odd.N", "halves.DEPTH", "wrapped.DEPTH", "unheeded.DEPTH", "LINE"}


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("stack", "not those that went in"),
        ("adds", "not those that went in"),
        ("bursts", "not shown to be a FIFO"),
        ("marks", "adds something of its own to the words, on m_tlast"),
        ("delay", "not shown to be a FIFO"),
        ("top", "No parameter"),
    ],
)
def test_other_storage_is_listed_with_the_reason(zoo, name, why):
    assert why in {each.name: each.reason for each in zoo.unsized}[name]


def test_a_fifo_that_garbles_words_at_other_depths_gets_a_power_of_two(tmp_path):
    body = """wire unused, room, late, near;
      assign s_axis_tready = near && room, m_axis_tvalid = late && full;
      window #(32, 9, 24) win (clk, rst_n, s_axis_tdata, s_axis_tvalid && room, near, , late,
        m_axis_tready && full);
      holder #(.DEPTH(64)) skip (clk, rst_n, s_axis_tdata, took, room, m_axis_tdata, unused, full,
        m_axis_tready && late);"""
    design(tmp_path, body)

    assert values(fifofit.size(tmp_path, **OPTIONS)) == {"skip.DEPTH": 16}
    eleven = [fifofit.SettingValue(parameter="skip.DEPTH", value=11)]
    warnings = fifofit.check(tmp_path, eleven, **OPTIONS).warnings
    assert any("only at powers of two" in each for each in warnings)


def test_an_address_width_beside_the_depth_is_kept_in_step(tmp_path):
    body = """wire room, holds, late, near;
      assign s_axis_tready = near && room, m_axis_tvalid = late && holds;
      window #(32, 9, 24) win (clk, rst_n, s_axis_tdata, s_axis_tvalid && room, near, , late,
        m_axis_tready && holds);
      paired_fifo #(.DEPTH(4), .ADDR_W(2)) skip (clk, rst_n, took, s_axis_tdata, room,
        m_axis_tready && m_axis_tvalid, m_axis_tdata, holds);"""
    report = fifofit.size(design(tmp_path, body), **OPTIONS)

    assert values(report) == {"skip.DEPTH": 16, "skip.ADDR_W": 4}
    ports = [Port("s_axis", 24, is_input=True), Port("m_axis", 24, is_input=False)]
    assert measure(tmp_path, ports, values(report)).interval_cycles == report.interval_cycles
    checked = fifofit.check(tmp_path, report, **OPTIONS)
    assert (checked.verdict, values(checked)) == ("proven", values(report))


def test_a_value_at_which_a_select_runs_backwards_is_passed_over(tmp_path):
    (tmp_path / "top.v").write_text(GRAY_FIFO)
    options = {
        "words": {"in": 32},
        "clocks": {"wclk": 50, "rclk": 200},
        "pace": {"in": {"idle_cycles": 7}},
    }

    report = fifofit.size(tmp_path, **options)

    assert (report.verdict, values(report)) == ("proven", {"AW": 2})


def test_fifos_that_differ_only_in_their_interfaces_are_told_apart(tmp_path):
    (tmp_path / "top.sv").write_text(ON_INTERFACES)

    report = fifofit.size(tmp_path, words={"s": 8}, insert=False)

    assert {s.parameter: s.bits // s.value for s in report.settings} == {
        "narrow.DEPTH": 8,
        "wide.DEPTH": 24,
    }


def test_a_switch_that_is_named_like_a_depth_is_not_sized(tmp_path):
    (tmp_path / "top.sv").write_text(WITH_SWITCH)

    report = fifofit.size(tmp_path, words={"s": 8}, insert=False)

    assert values(report) and "HALF_FIFO" not in values(report)


def test_a_fifo_that_is_used_as_a_delay_line_is_left_alone(tmp_path, signed_off):
    body = """assign s_axis_tready = m_axis_tready, m_axis_tvalid = s_axis_tvalid && full;
      assign m_axis_tdata = s_axis_tdata - kept;
      crate #(LINE) line (clk, rst_n, took, s_axis_tdata[7:0], room, took && full, kept[7:0],
        empty);
      assign full = !room;"""
    report = fifofit.size(design(tmp_path, f"wire room; {body}"), **OPTIONS)

    assert report.met
    assert [(each.parameter, each.value) for each in report.settings] == [("LINE", 8)]


def test_a_fifo_whose_writer_ignores_it_keeps_its_depth_though_a_small_one_is_slower(tmp_path):
    """A moving sum: 8 words would give the same handshakes, and wrong sums."""
    body = """reg [4:0] count; reg slow;
      assign s_axis_tready = m_axis_tready && !slow, m_axis_tvalid = s_axis_tvalid && !slow;
      always @(posedge clk) count <= rst_n ? count + (took && count < 10) : 0;
      always @(posedge clk) slow <= rst_n && !slow && empty && count == 10;
      assign m_axis_tdata = s_axis_tdata - kept;
      push_pop_fifo #(32, 12) line (clk, rst_n, took, s_axis_tdata, full, took && count == 10, kept,
        empty, );"""

    assert values(fifofit.size(design(tmp_path, body), **OPTIONS)) == {"line.DEPTH": 12}


def test_a_fifo_that_nothing_waits_for_keeps_its_depth(tmp_path):
    body = f"""{THROUGH} assign m_axis_tdata = full ? kept : 0;
      push_pop_fifo #(32, 12) line (clk, rst_n, took, s_axis_tdata, full, took && full, kept,
        empty, );"""
    report = fifofit.size(design(tmp_path, body), **OPTIONS)

    (setting,) = report.settings
    assert (setting.parameter, setting.value, setting.reason.kind) == ("line.DEPTH", 12, "pinned")
    assert report.cost_gap > 0.5  # it was not shown to need that depth


FRAME_FIFO = """module top #(parameter BITS = 7) (input clk, rst,
  input [7:0] s_tdata, input s_tlast, s_tvalid, output s_tready,
  output [7:0] m_tdata, output m_tlast, m_tvalid, input m_tready);
  reg [8:0] rows [0:2**BITS-1];
  reg [BITS:0] put, whole, got;
  reg dropping;
  wire [BITS:0] held = put - got, begun = put - whole;
  wire drops = dropping || begun[BITS], takes = s_tvalid && s_tready;
  assign s_tready = !held[BITS] || drops, m_tvalid = got != whole;
  assign {m_tlast, m_tdata} = rows[got[BITS-1:0]];
  always @(posedge clk) begin
    if (takes && drops) {dropping, put} <= {!s_tlast, whole};
    else if (takes) begin
      rows[put[BITS-1:0]] <= {s_tlast, s_tdata};
      put <= put + 1;
      if (s_tlast) whole <= put + 1;
    end
    if (m_tvalid && m_tready) got <= got + 1;
    if (rst) {put, whole, got, dropping} <= 0;
  end
endmodule"""


def test_a_frame_fifo_that_drops_what_it_cannot_hold_shrinks_to_hold_a_packet(tmp_path):
    (tmp_path / "top.v").write_text(FRAME_FIFO)

    report = fifofit.size(tmp_path, words={"s": 12})

    assert (report.verdict, [each.value for each in report.settings]) == ("proven", [4])
    assert report.settings[0].one_step_less.verdict == "overflow"


NO_READY = """module catcher #(parameter DEPTH = 4, GUARD = 1) (input clk, rst_n,
  input [7:0] din, input put, output [7:0] dout, output valid, input take);
  reg [7:0] rows [0:DEPTH-1];
  integer first, held;
  wire fits = put && (held != DEPTH || !GUARD), leaves = valid && take;
  assign valid = held != 0, dout = rows[first];
  always @(posedge clk) begin
    if (fits) rows[first + held < DEPTH ? first + held : first + held - DEPTH] <= din;
    if (leaves) first <= first == DEPTH - 1 ? 0 : first + 1;
    if (fits && held != DEPTH || leaves) held <= held + (fits && held != DEPTH) - leaves;
    if (!rst_n) {first, held} <= 0;
  end
endmodule
module top (input clk, rst_n, input [7:0] s_axis_tdata, input s_axis_tvalid,
  output [7:0] m_axis_tdata, output m_axis_tvalid, input m_axis_tready);
  catcher #(.DEPTH(100), .GUARD(%d)) rx (
    clk, rst_n, s_axis_tdata, s_axis_tvalid, m_axis_tdata, m_axis_tvalid, m_axis_tready);
`ifdef __ICARUS__
  wire s_axis_tready = rx.held != rx.DEPTH;
`endif
endmodule"""


@pytest.mark.parametrize("is_guarded", [True, False])
def test_a_fifo_without_a_ready_is_sized_to_lose_nothing(tmp_path, signed_off, is_guarded):
    (tmp_path / "top.v").write_text(NO_READY % is_guarded)
    paces = {"s_axis": Pace(40, 60), "m_axis": Pace(1, 1)}
    given = {
        n: {"burst_words": p.burst_words, "idle_cycles": p.idle_cycles} for n, p in paces.items()
    }
    ports = [
        Port("s_axis", 40, True, pace=paces["s_axis"], has_ready=False),
        Port("m_axis", 40, False, pace=paces["m_axis"]),
    ]

    report = fifofit.size(tmp_path, words={"s_axis": 40}, pace=given)

    ((name, depth),) = ((each.parameter, each.value) for each in report.settings)
    assert (report.verdict, report.sign_off, name) == ("proven", "passed", "rx.DEPTH")
    assert measure(tmp_path, ports, {name: depth}).runs
    assert measure(tmp_path, ports, {name: depth - 1}).miss


def test_a_node_that_never_answers_names_the_storage_in_it_that_was_not_sized(tmp_path):
    body = """wire unused, late, near, holds;
      assign s_axis_tready = near && !full, m_axis_tvalid = late && holds;
      window #(32, 20, 24) win (clk, rst_n, s_axis_tdata, s_axis_tvalid && !full, near, , late,
        m_axis_tready && holds);
      holder #(.MODE(4)) skip (clk, rst_n, s_axis_tdata, took, empty, m_axis_tdata, unused, holds,
        m_axis_tready && late);
      assign full = !empty;"""
    with pytest.raises(fifofit.DesignError, match=r"such as skip \(--vary skip.DEPTH\)"):
        fifofit.size(design(tmp_path, body), **OPTIONS)


def test_a_parameter_that_sets_a_fifo_and_its_credits_is_sized_unasked(tmp_path):
    (written_case("credits", tmp_path) / "fifofit.toml").write_text("words = { s_axis = 200 }")

    report = fifofit.size(tmp_path, latency_slack=100)

    assert values(report) == {"CREDITS": expected("credits")["value"]}
    assert (report.verdict, report.unsized) == ("proven", [])


def test_a_depth_that_also_sets_when_words_leave_is_left_as_it_is(tmp_path, signed_off):
    body = """reg [7:0] owed; reg open;
      wire gave = m_axis_tvalid && m_axis_tready;
      assign s_axis_tready = owed < DEPTH, m_axis_tvalid = !empty && open;
      always @(posedge clk) owed <= rst_n ? owed + took - gave : 0;
      always @(posedge clk) open <= rst_n && (open || owed == DEPTH);
      push_pop_fifo #(32, DEPTH) q (clk, rst_n, took, s_axis_tdata, , gave, m_axis_tdata, empty, );
    """
    top = design(tmp_path, body) / "top.v"
    top.write_text(top.read_text().replace("LINE", "DEPTH"))

    assert [each.value for each in fifofit.size(tmp_path, **OPTIONS).settings] == [8]


def test_the_search_ends_where_the_least_value_garbles_words(tmp_path):
    body = """wire unused;
      holder #(.DEPTH(64)) only (clk, rst_n, s_axis_tdata, s_axis_tvalid, s_axis_tready,
        m_axis_tdata, unused, m_axis_tvalid, m_axis_tready);"""
    design(tmp_path, body)
    stores = next(path for path in tmp_path.iterdir() if "module holder" in path.read_text())
    stores.write_text(stores.read_text().replace("MODE == 4 ?", "DEPTH == 1 ?"))

    report = fifofit.size(tmp_path, **OPTIONS, target_interval=100, sign_off=False)

    assert values(report) == {"only.DEPTH": 2}
