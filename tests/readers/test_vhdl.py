"""VHDL and mixed designs."""

import gc
import shutil
import subprocess
from pathlib import Path

import pytest

import fifofit
from fifofit.export import export
from fifofit.hdl.syntax import Definition
from fifofit.hdl.vhdl.ghdl import synthesise
from fifofit.hdl.vhdl.library import Library
from fifofit.model.design import Variant
from fifofit.model.options import Options, for_parser
from fifofit.readers.parse import Parser
from fifofit.toolchain.launch import Host
from fifofit.toolchain.sandbox import Sandbox, choose_mechanism
from support.reading import STAGE, edges, read, refusal, stream, top, wires, write
from support.written import CASES, expected, written_case

OPERATORS = Path(__file__).with_name("operators.vhd")
RING = (CASES / "vhdl_fifo/ring_buffer.vhd").read_text()
BENCH = """
module bench;
  reg clk = 0; reg [15:0] given = 0; wire [199:0] made;
  operators dut (clk, given, made);
  initial for (int i = 1; i <= 500; i++) begin
    given = i * 40503; #1 $display("%h", made); clk = 1; #1 clk = 0;
  end
endmodule"""
# A ring buffer and then a stage in Verilog.
VHDL_TOP = """\ufeff-- Größe; entity old is
LIBRARY ieee, Parts; use ieee.std_logic_1164.all;
entity Chain is
  generic (Slots : positive := 2 ** 3;  -- (a comment
           Fast : boolean := false; Style : string := "a;b");
  port (Clk, Rst_N, In_Valid, Out_Ready : in std_logic; In_Ready, Out_Valid : out std_logic;
        In_Data : in std_logic_vector(7 downto 0); Out_Data : out std_logic_vector(7 downto 0));
end;
architecture rtl of Chain is
  component stage generic (W : natural);
    port (clk, rst_n, s_tvalid, m_tready : in std_logic; s_tready, m_tvalid : out std_logic;
          s_tdata : in std_logic_vector(7 downto 0); m_tdata : out std_logic_vector(7 downto 0));
  end component;
  signal valid, ready : std_logic;
  signal data : std_logic_vector(7 downto 0);
begin
  assert Slots >= 4 report "too few slots" severity failure;
  q : entity parts.ring_buffer generic map (8, Slots)
    port map (Clk, Rst_N, In_Valid, ready, In_Ready, valid, In_Data, data);
  slow : if not Fast or Style /= "wire" generate
    s : stage generic map (8)
      port map (Clk, Rst_N, valid, Out_Ready, ready, Out_Valid, data, Out_Data);
  else generate
    Out_Valid <= valid; ready <= Out_Ready; Out_Data <= data;
  end generate;
end;
"""
CHAIN = {"chain.vhd": VHDL_TOP, "lib/ring.vhd": RING, "stage.v": STAGE}
OPTIONS = {"top": "chain", "words": {"In": 10}}


def ring(name, values, source, target):
    pins = f"{stream('s_axis', source)}, {stream('m_axis', target)}"
    return f"ring_buffer {values} {name} (.CLK(clk), .rst_n, {pins});"


def printed(*argv, cwd):
    return subprocess.run(argv, cwd=cwd, check=True, capture_output=True, text=True).stdout


def test_translation_computes_what_ghdl_simulates(tmp_path):
    library = Library({OPERATORS: OPERATORS.read_text()})
    verilog = synthesise(library.texts, library.entities["operators"][0], {}, tmp_path)
    write(tmp_path, {"all.sv": verilog + BENCH})
    printed("iverilog", "-g2012", "all.sv", cwd=tmp_path)

    flags = ("--std=08", OPERATORS, "-r", "bench", "--ieee-asserts=disable")
    wanted = printed("ghdl", "-c", *flags, cwd=tmp_path).lower().split()

    assert len(set(wanted)) == 500
    assert printed("vvp", "a.out", cwd=tmp_path).split() == wanted


def test_generic_is_found_sized_and_patched_in_the_verilog_above_it(tmp_path):
    settings = "words = { s_axis = 200 }\nlatency_slack = 100\ninsert = false"
    write(written_case("vhdl_fifo", tmp_path), {"fifofit.toml": settings})

    report, wanted = fifofit.size(tmp_path), expected("vhdl_fifo")

    assert [(s.parameter, s.value) for s in report.settings] == [("skip.DEPTH", wanted["value"])]
    assert report.interval_cycles == wanted["interval_cycles"]
    assert b"+  ring_buffer #(.W(32), .DEPTH(60))" in export(report, "patch", tmp_path).content


def test_instances_have_their_own_generics(tmp_path):
    text = top(wires("x"), ring("a", "#(8, 2)", "in", "x"), ring("b", "#(.w(4))", "x", "out"))
    write(tmp_path, {"top.sv": text, "ring.vhd": RING})

    widths = [width for width, _ in edges(read(tmp_path, words={"in": 4})).values()]

    assert widths[1:] == [8, 4]
    assert fifofit.check(tmp_path, words={"in": 4}).interval_cycles == 8  # `a` holds one word


def test_vhdl_top_takes_generics_and_holds_verilog_in_a_sandbox(tmp_path):
    design = write(tmp_path / "design", CHAIN)
    fast = {"Fast": 1, "Style": '"wire"'}

    with Host(sandbox=Sandbox(choose_mechanism(None, tmp_path, []), tmp_path)).active():
        assert fifofit.check(design, **OPTIONS).interval_cycles == 20
    assert fifofit.check(design, **OPTIONS, parameters=fast).interval_cycles == 10


def test_tops_generic_is_sized_as_low_as_it_may_go_and_patched(tmp_path):
    write(tmp_path, CHAIN)

    report = fifofit.size(tmp_path, **OPTIONS, vary={"Slots": {"max": 8}}, latency_slack=100)

    assert [(s.value, s.current_value, s.bits) for s in report.settings] == [(4, 8, 32)]
    patch = export(report, "patch", tmp_path, **OPTIONS).content
    assert b"+  generic (Slots : positive := 4;  -- (a comment\n" in patch


def latched(line):
    return f"process (all) begin if rst_n = '1' then {line}; end if; end process"


@pytest.mark.parametrize(
    "data",
    [
        latched("m_axis_tdata <= slots(tail)"),
        latched("held <= slots(tail)") + "; m_axis_tdata <= held",
    ],
    ids=["port", "signal"],
)
def test_a_latch_that_holds_data_changes_no_timing(tmp_path, data):
    text = RING.replace("m_axis_tdata <= slots(tail)", data)
    text = text.replace(
        "  signal slots", "  signal held : std_logic_vector(W - 1 downto 0);\n  signal slots"
    )
    write(tmp_path, CHAIN | {"lib/ring.vhd": text})

    assert fifofit.check(tmp_path, **OPTIONS).interval_cycles == 20


def test_a_latch_that_ghdl_loses_is_named_where_timing_depends_on_it(tmp_path):
    line = "behind <= 0 when head = DEPTH - 1 else head + 1"
    write(tmp_path, CHAIN | {"lib/ring.vhd": RING.replace(line, latched(line))})

    if printed("ghdl", "--version", cwd=tmp_path).startswith("GHDL 2"):
        with pytest.raises(fifofit.DesignError, match=r"on a latch.*: behind"):
            fifofit.check(tmp_path, **OPTIONS)
    else:
        assert fifofit.check(tmp_path, **OPTIONS).interval_cycles == 20


def test_a_latch_that_ghdl_keeps_holds_its_value(tmp_path):
    line = "m_axis_tvalid <= '1' when head /= tail else '0'"
    write(tmp_path, CHAIN | {"lib/ring.vhd": RING.replace(line, latched(line))})

    assert fifofit.check(tmp_path, **OPTIONS).interval_cycles == 20


def test_folder_of_vhdl_alone_has_its_top_found(tmp_path):
    write(tmp_path, {"chain.vhd": VHDL_TOP, "ring.vhd": RING})

    design = read(tmp_path, words={"In": 4}, parameters={"Fast": 1, "Style": '"wire"'})

    assert design.top == "Chain"


@pytest.mark.parametrize(
    ("change", "parameters", "place", "said"),
    [
        ({}, {"Slots": 2}, "chain.vhd:17", "too few slots"),
        ({"lib/ring.vhd": RING.replace("head + 1", "hed + 1")}, {}, "lib/ring.vhd:18", '"hed"'),
    ],
)
def test_ghdls_refusal_names_its_line(change, parameters, place, said, tmp_path):
    error = refusal(write(tmp_path, CHAIN | change), **OPTIONS, parameters=parameters)

    assert (error.code, error.place) == ("vhdl-error", place)
    assert said in error.cause


def test_generics_that_the_top_lacks_are_named(tmp_path):
    text = """entity lone is generic (Width, Depth : positive; Fast : boolean := true);
      port (a : in bit_vector(Width - 1 downto 0)); end;
    architecture rtl of lone is begin end;"""

    error = refusal(write(tmp_path, {"lone.vhd": text}), top="lone", parameters={"Width": 8})

    assert error.cause == "These generics of lone have no value: Depth."


def test_without_ghdl_the_user_is_told_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda _: None)

    assert "apt install ghdl" in refusal(write(tmp_path, CHAIN), **OPTIONS).remedy


RECORDS = """library ieee; use ieee.std_logic_1164.all;
package links is
  type m2s is record valid : std_logic; data : std_logic_vector(7 downto 0); end record;
  type s2m is record ready : std_logic; end record;
end;
library ieee; use ieee.std_logic_1164.all; use work.links.all;
entity pair is
  generic (First : positive := 6);
  port (clk, rst_n : in std_logic; s_m2s : in m2s; s_s2m : out s2m;
        m_m2s : out m2s; m_s2m : in s2m);
end;
architecture rtl of pair is
  component ring_buffer generic (W : positive := 8; DEPTH : positive := 16);
    port (clk, rst_n, s_axis_tvalid, m_axis_tready : in std_logic;
          s_axis_tready, m_axis_tvalid : out std_logic;
          s_axis_tdata : in std_logic_vector(7 downto 0);
          m_axis_tdata : out std_logic_vector(7 downto 0));
  end component;
  signal x, y : m2s; signal a, b : std_logic;
begin
  one : entity work.ring_buffer(rtl) generic map (depth => First, w => 8)
    port map (clk, rst_n, s_m2s.valid, a, s_s2m.ready, x.valid, s_m2s.data, x.data);
  two : ring_buffer generic map (8, 2 * 4) port map (
    clk, rst_n, x.valid, b, a, y.valid, x.data, y.data);
  last : for i in 0 to 0 generate
    three : ring_buffer port map (
      clk, rst_n, y.valid, m_s2m.ready, b, m_m2s.valid, y.data, m_m2s.data);
  end generate;
end;
"""


def test_generic_maps_are_settings_and_records_are_streams(tmp_path):
    write(tmp_path, {"pair.vhd": RECORDS, "ring.vhd": RING})

    report = fifofit.size(tmp_path, words={"s": 8})

    names = ["First", "two.DEPTH", "last_n1_three.DEPTH"]
    assert {s.parameter: (s.current_value, s.value) for s in report.settings} == {
        name: (present, 3) for name, present in zip(names, (6, 8, 16), strict=True)
    }
    patch = export(report, "patch", tmp_path).content.decode()
    for new in ("positive := 3);", "generic map (8, 3) port", "generic map (DEPTH => 3) port"):
        assert new in patch


def test_a_generic_that_is_only_handed_on_is_the_setting_of_each_instance(tmp_path):
    ends = [("a", 4, "in", "x"), ("b", 5, "x", "out")]
    lines = [
        f"pair #({n}) {name} (clk, rst_n, {s}_tvalid, {s}_tdata, {s}_tready,"
        f" {m}_tvalid, {m}_tdata, {m}_tready);"
        for name, n, s, m in ends
    ]
    write(tmp_path, {"pair.vhd": RECORDS, "ring.vhd": RING, "top.v": top(wires("x"), *lines)})

    stores = read(tmp_path, words={"in": 4}).stores

    settings = {store.path: store.chains[0][0].setting for store in stores if store.chains}
    assert (settings["a.vhdl.one"], settings["b.vhdl.one"]) == ("a.First", "b.First")


@pytest.mark.parametrize("truth", [True, "true", "TRUE"])
def test_a_boolean_generic_is_given_as_vhdl_spells_it(truth, tmp_path):
    given = {"Fast": truth, "Style": '"wire"'}
    design = read(write(tmp_path, CHAIN), **OPTIONS, parameters=given)

    assert "stage" not in {node.module for node in design.nodes}
    assert "stage" in {node.module for node in read(tmp_path, **OPTIONS).nodes}


def test_text_without_quotes_is_no_value_for_a_parameter(tmp_path):
    error = refusal(write(tmp_path, CHAIN), **OPTIONS, parameters={"Style": "wire"})

    assert (error.code, error.place) == ("bad-option", "parameters.Style")


def test_nothing_is_kept_of_the_translations_for_earlier_generics(tmp_path):
    """A node that outlives its tree makes pyslang abort, but only now and then."""
    write(tmp_path, {"pair.vhd": RECORDS, "ring.vhd": RING})
    (work := tmp_path / "work").mkdir()
    parser = Parser(tmp_path, for_parser(Options(words={"s": 8})), work)

    def definitions_after(depth):
        parser.design(Variant(values={"two.DEPTH": depth}))
        gc.collect()
        return sum(type(each) is Definition for each in gc.get_objects())

    assert definitions_after(3) == definitions_after(4) == definitions_after(5)
