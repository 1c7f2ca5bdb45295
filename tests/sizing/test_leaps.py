"""Leaping over a steady stretch gives just what stepping through it does."""

import contextlib
import functools
import random
from dataclasses import replace

import pytest

import fifofit
from fifofit.engine.simulator import TABLE_BYTES, open_engine
from fifofit.job.stages import start_job
from fifofit.model.design import End
from fifofit.model.options import parse_options
from fifofit.model.profiles import Timing
from fifofit.model.runs import WIRE, Boundary, Limits, Run
from fifofit.model.traffic import Burst
from fifofit.readers import open_design
from fifofit.toolchain.launch import Launcher
from support.graphs import Graph, chain, skip

WORDS = 20_000
# Each passes words unless `shut`, while its counters cross limits, wrap round and carry.
GATES = {
    "crossing": ("a <= a + 3 * took; b <= b - 1;", "a > b && a - b < 900 && odd"),
    "equal": ("a <= a + took; b <= a == 7001 ? 300 : b - (b != 0);", "b != 0"),
    "carry": ("a <= a + 5; b <= b + took;", "(a[15:13] == 5 || b[12]) && odd"),
    "negative": ("a <= a - 7; b <= b + took;", "$signed(a) <= $signed(b) && odd"),
    "product": ("a <= a + took; b <= ~a * 3;", "b < 20000 && odd"),
    "square": ("a <= a + took; b <= a * a >> 14;", "b > 9000 && odd"),
    "mixed": ("a <= a + took; b <= (a ^ 16'h1400) | 1;", "b >= 6000 && odd"),
    "joined": ("{a, b} <= {a, b} + 11;", "a[0] && odd"),
    "memory": ("a <= a + 1; if (a == 9000) ram[odd] <= 1;", "ram[a[14]] && odd"),
    "swapped": ("a <= b + 1; b <= a + took;", "a + b > 30000 && odd"),
}
GATE = """
module {0} #(parameter S0 = 8, M0 = 8) (input clk, rst, `IN(s0, S0), `OUT(m0, M0));
  reg [15:0] a, b;
  reg odd, ram [0:1];
  wire shut = {2}, took = s0_tvalid && s0_tready;
  assign m0_tvalid = s0_tvalid && !shut, s0_tready = m0_tready && !shut, m0_tdata = s0_tdata;
  always @(posedge clk) if (rst) {{a, b, odd}} <= 0; else begin odd <= !odd; {1} end
endmodule
"""


# Takes lines, and gives each LATE lines later. It rests after each, and longer after line SLOW.
# `bank` goes round as line buffers do. With BY_LAST, `tlast` ends a line, and is passed on.
LINES = """
module lines #(parameter S0 = 8, M0 = 8, WIDTH = 50, ROWS = 400, REST = 0, LATE = 0, BANKS = 1,
  SLOW = -1, BY_LAST = 0, HALF = 0) (input clk, rst, `IN(s0, S0), `OUT(m0, M0));
  reg [9:0] row, column, rest;
  reg [1:0] bank;
  reg odd;
  wire takes = row < ROWS, gives = row >= LATE, goes = !rest && !(HALF && odd);
  wire ends = BY_LAST && takes ? s0_tdata[0] : column == WIDTH - 1;
  wire steps = goes && (s0_tvalid || !takes) && (m0_tready || !gives);
  assign s0_tready = goes && takes && (m0_tready || !gives), m0_tdata = ends;
  assign m0_tvalid = goes && gives && (s0_tvalid || !takes);
  always @(posedge clk) if (rst) {row, column, rest, bank, odd} <= 0; else begin
    odd <= steps;
    if (rest) rest <= rest - 1;
    if (steps) column <= ends ? 0 : column + 1;
    if (steps && ends) begin
      rest <= row == SLOW ? 700 : REST + (bank == 2);
      bank <= bank == BANKS - 1 ? 0 : bank + 1;
      row <= row == ROWS + LATE - 1 ? 0 : row + 1;
    end
  end
endmodule
"""


@pytest.fixture(params=[TABLE_BYTES, 0], ids=["tables", "no tables"])
def tables(request, monkeypatch):
    """Without tables, each node also foresees its own steps."""
    monkeypatch.setattr(
        "fifofit.job.stages.open_engine", functools.partial(open_engine, table_bytes=request.param)
    )


@contextlib.contextmanager
def simulator(folder):
    launcher = Launcher()
    with open_design(folder, parse_options({}), launcher) as opened:  # noqa: SIM117
        with start_job(opened, launcher) as job, job.engine.simulator(opened.design) as made:
            yield opened.design, made


def leapt_cycles(made, run):
    """Return how much of a run is leapt over, having held it against one that steps."""
    stepping = replace(run, limits=replace(run.limits, may_leap=False))
    leapt, stepped = (made.result(made.start(each)) for each in (run, stepping))
    assert replace(leapt, cpu_seconds=0, leapt_cycles=0) == replace(stepped, cpu_seconds=0)
    return leapt.leapt_cycles


def test_counters_are_followed_only_as_far_as_they_keep_their_course(tmp_path, tables):
    extra = "".join(GATE.format(name, *parts) for name, parts in GATES.items())
    graph = chain(WORDS, *((name, {"name": f"the_{name}"}) for name in GATES))
    with simulator(graph.write(tmp_path, extra)) as (_, made):
        leapt = {}
        for index, name in enumerate(GATES):
            run = Run(
                nodes=[f"the_{name}"],
                timings={index: Timing(2, 1, 1), index + 1: WIRE},
                limits=Limits(max_cycles=150_000),
                words=[1009] * (len(GATES) + 1),
                lap_frames=20,
            )
            leapt[name] = leapt_cycles(made, run)
    assert {"crossing", "equal", "carry", "negative", "product"} <= {n for n in leapt if leapt[n]}
    assert not leapt["square"]


def two_skips():
    graph = Graph()
    end = graph.input(WORDS)
    for lag, idle in ((33, 0), (700, 2)):
        long, short = graph.add("fork2", end)
        long = graph.add("burst", graph.add("window", long, LAG=lag, FRAME=WORDS), IDLE=idle)
        end = graph.add("join2", long, short)
    return graph.output(end)


def test_fifos_that_fill_and_drain_and_ends_that_rest_end_as_if_stepped(tmp_path):
    rng, leapt = random.Random(0), []

    def timing():
        return Timing(rng.choice([1, 2, 40, 720, 3000, 1 << 20]), rng.choice([0, 1, 1, 3]), 1)

    def boundary():
        rests = rng.choice([(1, 0), (1, 0), (1, 4), (5, 9), (6000, 5000)])
        if rng.random() < 0.15:
            return Boundary(stall_cycles=9000, stall_words=200_000, in_spells=True, seed=7)
        limit = rng.choice([None, None, 31_000])
        return Boundary(bursts=(Burst(*rests),) if rests[1] else (), limit_words=limit)

    with simulator(two_skips().write(tmp_path)) as (design, made):
        edges = range(len(design.edges))
        skips = [i for i in edges if design.edges[i].source.stream == "m1"]
        for _ in range(40):
            anchor = rng.choice([None, edges[-1]])
            run = Run(
                timings={i: timing() for i in edges}
                | {i: Timing(rng.choice([705, 720, 9000]), 1, 2) for i in skips},
                limits=Limits(anchor=anchor, max_cycles=200_000, watch_cycles=150_000),
                boundaries={End(None, port.name): boundary() for port in design.ports},
                words=[WORDS] * len(edges),
                curves=rng.random() < 0.1,
                traced=rng.random() < 0.3,
            )
            leapt.append(leapt_cycles(made, run))
    assert sum(cycles > 100_000 for cycles in leapt) > 15


def test_an_island_that_waits_its_turn_keeps_its_wires_still(tmp_path):
    graph = Graph()
    long, short = graph.add("fork2", graph.add("burst", graph.input(WORDS)))
    end = graph.add("join2", graph.add("window", long, LAG=33, FRAME=WORDS), short)
    graph.output(graph.add("burst", end, IDLE=125)).write(tmp_path)
    timings = {"n1": Timing(2, 1, 1), "n2": WIRE}  # by reader
    with simulator(tmp_path) as (design, made):
        run = Run(
            timings={
                i: timings.get(edge.target.node, Timing(WORDS, 1, 1))
                for i, edge in enumerate(design.edges)
            },
            limits=Limits(),
        )
        ends = (replace(run, limits=Limits(max_cycles=cycles)) for cycles in range(6000, 6004))
        assert all(leapt_cycles(made, each) > 1000 for each in ends)


def line_pipeline(rng):
    graph = Graph()

    def add(end, **more):
        choices = {"REST": [0, 1, 3, 8, 40], "LATE": [0, 1, 2], "BANKS": [1, 1, 3]}
        choices |= {"SLOW": [-1, -1, 217], "HALF": [0, 0, 0, 1]}
        return graph.add("lines", end, **{k: rng.choice(v) for k, v in choices.items()}, **more)

    long, short = graph.add("fork2", add(add(graph.input(WORDS)), BY_LAST=rng.randrange(2)))
    return graph.output(add(graph.add("join2", add(long), short)))


def line_run(rng, design):
    def timing():
        capacity = rng.choice([2, 120, 500, 1 << 20, 1 << 20])
        return Timing(capacity, rng.choice([0, 1, 1, 1, 1, 5]), rng.choice([1, 1, 3]))

    def boundary():
        blanking = rng.choice([4, 13, 70])
        bursts = (Burst(50, blanking, 399), Burst(50, 900))
        return Boundary(bursts=rng.choice([(), bursts]), limit_words=rng.choice([None, 33_000]))

    edges = range(len(design.edges))
    skips = [i for i in edges if design.edges[i].source.stream == "m1"]
    return Run(
        timings={i: timing() for i in edges} | dict.fromkeys(skips, Timing(9000, 1, 1)),
        limits=Limits(anchor=rng.choice([None, edges[-1]]), max_cycles=70_000, watch_cycles=4096),
        boundaries={End(None, port.name): boundary() for port in design.ports},
        words=[WORDS] * len(edges),
        curves=rng.random() < 0.3,
        traced=rng.random() < 0.2,
        payloads=rng.random() < 0.2,
    )


@pytest.mark.parametrize("seed", range(2))
def test_lines_are_leapt_over_though_each_node_keeps_its_own_pace(tmp_path, tables, seed):
    rng = random.Random(seed)
    with simulator(line_pipeline(rng).write(tmp_path, LINES)) as (design, made):
        leapt = [leapt_cycles(made, line_run(rng, design)) for _ in range(20)]
    assert sum(cycles > 10_000 for cycles in leapt) >= 5


def test_a_leap_by_folded_tables_ends_where_a_line_differs(tmp_path):
    graph, words = Graph(), 600 * 1000
    end = graph.input(words)
    for slow in (-1, 700):
        end = graph.add("lines", end, WIDTH=600, ROWS=1000, REST=3, HALF=1, SLOW=slow)
    with simulator(graph.output(end).write(tmp_path, LINES)) as (design, made):
        edges = range(len(design.edges))
        for cycles in (900_000, 1_500_000, 2_600_000):
            timings, limits = dict.fromkeys(edges, Timing(2, 1, 1)), Limits(max_cycles=cycles)
            run = Run(timings=timings, limits=limits, words=[2 * words] * len(edges))
            assert leapt_cycles(made, run) > cycles / 2


def test_a_long_frame_is_proven_at_the_interval_that_icarus_sees(tmp_path):
    graph = skip(words=5000, lag=40)
    report = fifofit.size(graph.write(tmp_path), min_depth=2)
    assert report.verdict == "proven"
    assert graph.measure(tmp_path, report, frames=5) == (
        report.interval_cycles,
        report.latency_cycles,
    )
