"""Data that is wired to a handshake, and cannot change it, is left out of the slice."""

import itertools
import random

import fifofit
from support.graphs import chain

GATE = """
module gate{number} #(parameter S0 = 8, M0 = 8) (input clk, rst, `IN(s0, S0), `OUT(m0, M0));
  reg a, b, c, x, y, v;
  reg [M0-1:0] word;
  wire go = x && y || {condition};
  assign {{s0_tready, m0_tvalid, m0_tdata}} = {{!v, v && go, word}};
  always @(posedge clk) begin
    {{x, y}} <= rst ? 0 : {{x, y}} + 1;
    v <= !rst && (v ? !(go && m0_tready) : s0_tvalid);
    if (!v) {{word, a, b, c}} <= {{s0_tdata, s0_tdata[2:0] > 2, s0_tdata[4:3]}};
  end
endmodule
"""


def condition(rng, levels):
    """Return the same in Verilog and in Python."""
    if not levels:
        return (rng.choice("abcxy"),) * 2
    (p, own_p), (q, own_q), (r, own_r) = (condition(rng, levels - 1) for _ in range(3))
    return rng.choice(
        [
            (f"({p} && !{q})", f"({own_p} and not {own_q})"),
            (f"({p} | {q})", f"({own_p} or {own_q})"),
            (f"({p} == {q})", f"(bool({own_p}) == bool({own_q}))"),
            (f"({p} ? {q} : {r})", f"({own_q} if {own_p} else {own_r})"),
            (f"({{{p}, {q}}} != 2'd2)", f"(not {own_p} or {own_q})"),
            (f"({p} & {q} | ~{p} & {r})", f"({own_q} if {own_p} else {own_r})"),
            (f"(x & {p} | x & (!{p}))", "x"),
        ]
    )


def reads_data(python):
    def go(**bits):
        return bool(eval(f"x and y or {python}", bits))

    data = list(itertools.product((0, 1), repeat=3))
    controls = itertools.product((0, 1), repeat=2)
    return any(len({go(a=a, b=b, c=c, x=x, y=y) for a, b, c in data}) > 1 for x, y in controls)


def design(folder, conditions):
    text = "".join(GATE.format(number=n, condition=each) for n, each in enumerate(conditions))
    return chain(16, *((f"gate{n}", {}) for n in range(len(conditions)))).write(folder, text)


def test_a_write_on_either_branch_is_proven_for_any_data(tmp_path):
    report = fifofit.check(design(tmp_path, ["y && (a || b) || y && !a && !b"]), sign_off=True)

    assert (report.verdict, report.interval_cycles) == ("proven", 32)


def test_just_the_nodes_whose_data_can_matter_depend_on_it_and_all_keep_their_timing(tmp_path):
    rng = random.Random(0)
    verilog, python = zip(*(condition(rng, 3) for _ in range(24)), strict=True)
    design(tmp_path, verilog)

    fast, plain = (fifofit.check(tmp_path, engine=e, sign_off=False) for e in ("fast", "reference"))

    expected = list(map(reads_data, python))
    assert 4 < sum(expected) < 20
    assert [node.data_dependent for node in fast.nodes] == expected
    assert fast.latency_cycles == plain.latency_cycles
    assert [e.writes for e in fast.curves.edges] == [e.writes for e in plain.curves.edges]
