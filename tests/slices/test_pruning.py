"""What is taken out of a node's text before Yosys reads it."""

import pytest

import fifofit
from fifofit.hdl.pruning import pruned
from fifofit.hdl.pruning.one_hot import numbered

INNER = """
module inner (input a, b, output x, y);
  assign x = a;
  assign y = b;
endmodule
"""
PAIR = "struct packed { logic valid, data; } v;"


def left_of(body, others=INNER):
    text = f"{others}module top (input clk, i, output o);\n{body}\nendmodule\n"
    return pruned([text.encode()], "top", ["o"]).decode()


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
        "reg [41:0] v; localparam P = 41; wire [P:0] w; assign o = i;",
        "assign v = 41; inner part (.a(v), .b(i), .x(w), .y()); assign o = i;",
        "always @* begin automatic int v = 41; w = v; end",
        "assign v = 41; always @(posedge clk) begin assert (v) else $display(1); o <= i; end",
        "for (genvar n = 0; n < 2; n++) begin end if (1) begin wire n = 41; end",
        f"{PAIR} always @* begin v.data = 41; v.valid = i; end assign o = v.valid;",
        f"{PAIR} always @* v = '{{valid: i, data: 41}}; assign o = v.valid;",
        f"{PAIR} if (1) begin wire v; assign v = 41; end assign o = v.valid;",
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
        "localparam P = 41; wire [P:0] v = i; assign o = v;",
        "enum {A = 41, B} v; assign o = B;",
        "always @* begin automatic int v = 41; o = v; end",
        "genvar n; if (1) begin : g wire v = 41; end assign o = g.v;",
        "genvar n; wire v = 41; if (1) begin assign o = v; wire v = 0; end",
        "genvar n; wire v = 41; if (1) begin wire v = 0; end assign o = v;",
        f"{PAIR} always @* v.data = 41; assign o = v;",
        f"{PAIR} always @* v = 41; assign o = v.valid;",
        f"{PAIR} always @* v = '{{valid: 41, data: 0}}; assign o = v.valid;",
        f"{PAIR} always @* begin v.data = 41; v += 1; end assign o = v.valid;",
        f"{PAIR.replace('struct', 'union')} always @* v.data = 41; assign o = v.valid;",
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
        ("interface bus (input a); endinterface", "wire v = 41; bus b (.a(v)); assign o = b.a;"),
        ("module m #(P = 0) (output [P:0] x); endmodule", "m #(.P(41)) part (.x(o));"),
        ("module m (output x); parameter P = 0; assign x = P; endmodule", "m #(41) p (.x(o));"),
        ("module m (input [41:0] a, b, output x); assign x = b; endmodule", "m p (.x(o));"),
        ("module m; always @* f(41); endmodule", "task f(input n); o = n; endtask m part ();"),
        (
            'module m (input a); always @* if (a) $display("fifofit_stop"); endmodule '
            "module n (input a); m part (.a(a)); endmodule",
            "wire v = 41; n part (.a(v));",
        ),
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
    assert 'P = "größe"; ; assign o = P;' in left_of(
        'localparam P = "größe"; assign v = 41; assign o = P;'
    )


def test_modules_that_differ_only_in_name_and_dead_logic_come_out_equal():
    def text(name, bits):
        inner = f"""(* made = "{name}" *) module {name} #(W = 1) (input a, input [W:0] d, output x);
            reg [{bits}:0] word; always @* word = d; assign x = a; endmodule : {name}\n"""
        return left_of(f"{name} #(.W({bits})) part (.a(i), .d({bits}), .x(o));", inner)

    assert text("narrow", 8) == text("wide", 64)


def one_hot_machine(states, more=""):
    """As HLS writes one: it takes a word in its first state, and gives it in its last."""
    codes = (f"parameter ap_ST_fsm_state{n} = {states}'d{1 << n};" for n in range(states))
    waits = {0: "s_tvalid", states - 1: "m_tready"}
    arms = (
        f"""ap_ST_fsm_state{n} : begin
          if ({waits.get(n, 1)}) ap_NS_fsm = ap_ST_fsm_state{(n + 1) % states};
          else ap_NS_fsm = ap_ST_fsm_state{n};
        end """
        for n in range(states)
    )
    return f"""module machine (input clk, rst, s_tvalid, m_tready, output s_tready, m_tvalid,
                               input [7:0] s_tdata, output reg [7:0] m_tdata);
      {"".join(codes)}
      reg [{states - 1}:0] ap_CS_fsm; reg [{states - 1}:0] ap_NS_fsm;
      assign s_tready = ap_CS_fsm[32'd0], m_tvalid = ap_CS_fsm[32'd{states - 1}]{more};
      wire ap_ST_fsm_state1_blk; assign ap_ST_fsm_state1_blk = 1'b0;
      always @(posedge clk) if (rst) ap_CS_fsm <= ap_ST_fsm_state0; else ap_CS_fsm <= ap_NS_fsm;
      always @(posedge clk) if (s_tready) m_tdata <= s_tdata;
      always @(*) case (ap_CS_fsm) {"".join(arms)} default: ap_NS_fsm = 'bx; endcase
    endmodule"""


@pytest.mark.parametrize(
    ("states", "more", "is_numbered"),
    [(8, "", False), (64, "", True), (300, "", True), (64, " && |ap_CS_fsm[63:9]", False)],
)
def test_a_one_hot_machine_keeps_its_timing(tmp_path, monkeypatch, states, more, is_numbered):
    text = one_hot_machine(states, more)
    (tmp_path / "machine.v").write_text(text)
    monkeypatch.setattr("fifofit.slices.slicer._PRUNED_BYTES", 0)

    assert (numbered(text.encode()) != text.encode()) == is_numbered
    assert fifofit.check(tmp_path, words={"s": 3}).interval_cycles == 3 * states


def test_so_do_those_that_name_other_modules_in_a_branch_that_is_not_taken():
    text = "module top (input a, output out); assign out = a; if (0) {} u (.a(a)); endmodule"
    one, other = (pruned([text.format(name).encode()], "top", ["out"]) for name in ("x0", "x1"))

    assert one == other
