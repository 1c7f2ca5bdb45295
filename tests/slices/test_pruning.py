"""What is taken out of a node's text before Yosys reads it."""

import pytest

from fifofit.netlist.pruning import pruned

INNER = """
module inner (input a, b, output x, y);
  assign x = a;
  assign y = b;
endmodule
"""


def left_of(body, others=INNER):
    text = f"{others}module top (input clk, i, output o);\n{body}\nendmodule\n"
    return pruned(text.encode(), "top").decode()


@pytest.mark.parametrize(
    "body",
    [
        "assign v = 41; assign o = i;",
        "wire v = 41; assign o = i;",
        "always @(posedge clk) begin o <= i; if (i) v <= 41; end",
        "assign v = 41; always @(posedge clk) if (v) w <= i; assign o = i;",
        "assign o = n; always @(posedge clk) begin n <= n + 1; memory[n] <= 41; end",
        "assign v = 41; inner part (.a(i), .b(v), .x(o), .y(w));",
        "if (1) begin : g for (genvar n = 0; n < 2; n++) assign v[n] = $signed(41); end",
    ],
)
def test_an_assignment_that_reaches_no_port_goes(body):
    assert "41" not in left_of(body)


@pytest.mark.parametrize(
    "body",
    [
        "assign v = 41; always @(posedge clk) if (v) o <= i;",
        "assign v = 41; always @(posedge v) o <= i;",
        "assign v = 41; assign o[v] = i;",
        "assign {w, o} = 41;",
        "assign w = 1, o = 41;",
        "wire v = 41, w = v; assign o = w;",
        "always @* begin v = 41; v += 1; o = v; end",
        "assign v = 41; inner part (.a(v), .b(i), .x(o), .y(w));",
        "assign v = 41; inner part (v, i, o, w);",
        "assign a = 41; inner part (.a, .b(i), .x(o), .y(w));",
        "assign a = 41; inner part (.*); assign o = x;",
        "assign v = 41; inner part (.a(v), .b(i), .x(), .y()); assign o = part.x;",
        "assign v = 41; case (1) 1: inner part (.a(v), .x(o)); endcase",
        "assign v = 41; elsewhere part (.a(v), .x(o));",
        "assign v = 41; and gate (o, v, i);",
        "assign v = 41; always @(posedge clk) if (v) $display(1);",
        "assign v = 41; function f(input n); return v; endfunction assign o = f(i);",
        "function f(input n); o = n; endfunction always @* v = f(41);",
        "always @(posedge clk) v = 41 + o++;",
        "always @(posedge clk) v = (o = 41);",
        "always @* for (o = 0; o < 41; o = o + 1) v = 0;",
        "assign \\v[0] = 41; assign o = \\v[0] ;",
        "assign \\+ [v] = 41; assign o = \\+ ;",
        "assign v = 41; always @(posedge clk) o <= #1v;",
        "assign top.o = 41;",
    ],
)
def test_an_assignment_that_may_reach_a_port_stays(body):
    assert "41" in left_of(body)


@pytest.mark.parametrize(
    ("others", "body"),
    [
        ("module m (.a(v)); output v; assign v = 41; endmodule", "m part (.a(o));"),
        ("module m (inout a, b); assign b = a; endmodule", "assign v = 41; m p (.a(v), .b(o));"),
        ("module m (bus b); assign b.valid = 41; endmodule", "m part (.b(b)); assign o = b.valid;"),
        ("logic v; module m; assign v = 41; endmodule", "m part (); assign o = v;"),
        (
            "module m (input a, output b); assign b = a; endmodule bind top m p (v, o);",
            "wire v = 41;",
        ),
    ],
)
def test_so_does_one_that_reaches_it_through_another_module(others, body):
    assert "41" in left_of(body, f"{others}\n")


def test_an_attribute_does_not_keep_a_port_alive():
    marked = 'module m (v); (* kind = "data" *) output v; assign v = 41; endmodule\n'
    assert "41" not in left_of("m part (.v(w)); assign o = i;", marked)


def test_offsets_are_those_of_bytes():
    assert 'P = "größe"; ; assign o = i;' in left_of(
        'localparam P = "größe"; assign v = 41; assign o = i;'
    )
