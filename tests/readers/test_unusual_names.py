"""Names and words that the reader does not expect."""

import pytest

import fifofit
from support.reading import (
    STAGE,
    TWO_STAGE_EDGES,
    TWO_STAGES,
    edges,
    read,
    stage,
    stream,
    top,
    wires,
    write,
)

WORDS = {"in": 4}
ODD_PINS = (STAGE + TWO_STAGES).replace("s_tdata", "pixel").replace("m_tdata", "result")


@pytest.mark.parametrize("given", [None, "my.top", "\\my.top", "\\my.top "])
def test_a_top_with_an_escaped_name(tmp_path, given):
    write(tmp_path, {"a.v": STAGE + TWO_STAGES.replace("module top", "module \\my.top ")})

    design = read(tmp_path, words=WORDS, top=given)

    assert (design.top, edges(design)) == ("my.top", TWO_STAGE_EDGES)


def test_a_top_with_an_escaped_name_is_sized(tmp_path):
    write(tmp_path, {"a.v": STAGE + TWO_STAGES.replace("module top", "module \\lib.top/0 ")})

    report = fifofit.size(tmp_path, words=WORDS)

    assert (report.top, report.verdict, report.interval_cycles) == ("lib.top/0", "proven", 8)


def test_data_of_any_name_is_found_through_logic(tmp_path):
    write(tmp_path, {"a.v": ODD_PINS.replace(".pixel(x_tdata)", ".pixel(x_tdata + 8'd1)")})

    design = read(tmp_path, words=WORDS)

    assert edges(design) == TWO_STAGE_EDGES and not design.warnings


def test_an_edge_without_data_is_warned_of_and_is_not_free(tmp_path):
    write(tmp_path, {"a.v": ODD_PINS.replace(".pixel(x_tdata)", ".pixel(8'd0)")})

    design = read(tmp_path, words=WORDS)

    assert edges(design) == TWO_STAGE_EDGES | {"a.m>b.s": (1, 0)}
    assert design.warnings[0].startswith("No data pin was found on a.m>b.s:")


@pytest.mark.parametrize(
    ("settings", "is_plain"),
    [
        ('.CLOCKING_MODE("COMMON_CLOCK")', True),
        ('.PACKET_FIFO("FALSE")', True),
        (".CLOCKING_MODE(MODE)", True),
        ('.CLOCKING_MODE("INDEPENDENT_CLOCK")', False),
        ('.PACKET_FIFO("TRUE")', False),
    ],
)
def test_the_vendors_words_in_either_case(tmp_path, settings, is_plain):
    fifo = (
        f"xpm_fifo_axis #({settings}, .FIFO_DEPTH(16), .TDATA_WIDTH(8)) q (.s_aclk(clk), "
        f".s_aresetn(rst_n), {stream('s_axis', 'x')}, {stream('m_axis', 'out')});"
    )
    text = top('localparam string MODE = "Common_Clock";', wires("x"), stage("a", "in", "x"), fifo)
    write(tmp_path, {"a.sv": STAGE + text})

    assert edges(read(tmp_path, words=WORDS)).get("a.m>out") == ((8, 16) if is_plain else None)
