import numpy as np
import pytest

import fifofit
from support.graphs import chain

# Its data is the low bits of what `dwell` waits for, and comes from a memory file.
LOOKUP = """
module lookup #(parameter S0 = 8, M0 = 8) (input clk, rst, `IN(s0, S0), `OUT(m0, M0));
  reg [7:0] entries [0:3];
  initial $readmemh("/elsewhere/run/entries.hex", entries);
  assign {m0_tvalid, s0_tready} = {s0_tvalid, m0_tready};
  assign m0_tdata = entries[s0_tdata[5:4]];
endmodule
"""
PACKETS = """
module packets (input clk, rst, `IN(s, 8), input s_tlast, `OUT(m, 8), output m_tlast);
  reg [2:0] rest;
  assign {m_tvalid, s_tready} = {s_tvalid, m_tready} & {2{rest == 0}};
  assign {m_tlast, m_tdata} = {s_tlast, s_tdata};
  always @(posedge clk) rest <= rst ? 0 : m_tvalid && m_tready && s_tlast ? 5 : rest - (rest != 0);
endmodule
module top (input clk, rst, `IN(s, 8), input s_tlast, `OUT(m, 8), output m_tlast);
  wire [7:0] d; wire v, r, l;
  packets a (clk, rst, s_tdata, s_tvalid, s_tready, s_tlast, d, v, r, l);
  packets b (clk, rst, d, v, r, l, m_tdata, m_tvalid, m_tready, m_tlast);
endmodule
"""


def with_samples(folder, frames, **options):
    np.save(folder / "frames.npy", np.array(frames, dtype=np.uint8))
    return fifofit.size(folder, samples={"in": "frames.npy"}, **options)


@pytest.mark.parametrize("min_depth", [None, 2])
def test_samples_reach_the_node_through_its_producers_and_the_fifos(tmp_path, min_depth):
    chain(4, ("pipe", {}), ("burst", {}), ("dwell", {}), ("pipe", {})).write(tmp_path)
    # `dwell` takes two cycles a word, and as many more as the word's low bits say.
    report = with_samples(tmp_path, [[0, 1, 2, 3], [7, 7, 7, 6]], min_depth=min_depth)
    assert (report.verdict, report.interval_cycles) == ("simulated", (8 + 6 + 8 + 11) / 2)
    assert [node.data_dependent for node in report.nodes] == [False, False, True, False]
    assert "n2 depends on data" in report.warnings[0]
    assert "the sample frames" in report.warnings[0]


def test_without_samples_the_data_is_random_and_seeded(tmp_path):
    chain(64, ("pipe", {}), ("dwell", {})).write(tmp_path)
    first, again, other = (fifofit.size(tmp_path, seed=seed) for seed in (1, 1, 2))
    assert first.model_dump() == again.model_dump()
    assert first.interval_cycles != other.interval_cycles
    assert first.verdict == "simulated"
    assert first.interval_cycles == pytest.approx(64 * 3.5, rel=0.05)


def test_a_memory_that_timing_depends_on_is_loaded_or_else_missed(tmp_path):
    chain(4, ("lookup", {}), ("dwell", {})).write(tmp_path, LOOKUP)
    with pytest.raises(fifofit.DesignError) as caught:
        fifofit.size(tmp_path)
    assert (caught.value.code, caught.value.place) == ("missing-memory", "n0.entries")
    assert "/elsewhere/run/entries.hex" in caught.value.cause
    for entries, waits in (("3 0 1 0", 3 + 0 + 1 + 1), ("2 2 3 2", 2 + 2 + 3 + 3)):
        (tmp_path / "entries.hex").write_text(entries)
        assert with_samples(tmp_path, [[0x00, 0x10, 0x20, 0x20]]).interval_cycles == 8 + waits


def test_a_load_that_a_parameter_turns_off_needs_no_file(tmp_path):
    fill = "initial if (S0 == 8) for (int i = 0; i < 4; i++) entries[i] = 2; else $readmemh"
    text = LOOKUP.replace("initial $readmemh", fill)
    chain(4, ("lookup", {}), ("dwell", {})).write(tmp_path, text)
    assert with_samples(tmp_path, [[0x00, 0x10, 0x20, 0x20]]).interval_cycles == 8 + 4 * 2


def test_timing_that_depends_only_on_tlast_is_proven(tmp_path):
    chain(1, ("pipe", {})).write(tmp_path)
    (tmp_path / "top.sv").write_text(PACKETS)
    (tmp_path / "fifofit.toml").write_text('top = "top"\nwords = {s = 7}')
    report = fifofit.size(tmp_path, min_depth=2)
    assert (report.verdict, report.interval_cycles) == ("proven", 7 + 5)
    assert not any(node.data_dependent for node in report.nodes)


def test_an_unsliced_node_may_give_as_many_words_as_its_data_says(tmp_path):
    sieve = """
    module sieve #(parameter S0 = 8, M0 = 8) (input clk, rst, `IN(s0, S0), `OUT(m0, M0));
      reg awake = 0; always @(negedge clk) awake <= 1;
      assign {m0_tvalid, s0_tready} = {s0_tvalid && s0_tdata[0], m0_tready} & {2{awake}};
      assign m0_tdata = s0_tdata;
    endmodule"""
    chain(64, ("sieve", {})).write(tmp_path, sieve)

    report = fifofit.check(tmp_path, sign_off=False)

    assert (report.verdict, report.nodes[0].sliced) == ("simulated", False)
    assert report.interval_cycles == pytest.approx(64, rel=0.05)
