"""HLS designs, linked kernels and plain RTL, sized and then run whole at those depths."""

import re
import shutil
from pathlib import Path

import numpy as np

import fifofit
from support import hls_folder as hls
from support.fifo_bench import run_chains
from support.reading import write

CASES = Path(__file__).parents[1] / "cases"


def test_an_hls_design_keeps_its_interval_in_its_own_rtl_at_the_new_depths(tmp_path):
    """With channels, a fork of starts and ap_sync logic."""
    files = hls.branches()
    report = fifofit.size(write(tmp_path / "old", files), words={"in_a": 8, "in_b": 8})
    directives = fifofit.export(report, "hls-tcl").content.decode()

    top = files["net.v"]
    for depth, variable in re.findall(r"-depth (\d+) net (\w+)", directives):
        files[f"{variable}.v"] = hls.fifo(f"{variable}_fifo", depth)
        top = re.sub(rf"fifo_w16_d64_A (?={variable}_V)", f"{variable}_fifo ", top)
    write(tmp_path / "new", files | {"net.v": top})
    whole = """net $name (.ap_clk(clk), .ap_rst_n(!rst), .ap_start(1), .in_a_V_V_TVALID(1),
        .in_b_V_V_TVALID(1), .out_x_V_V_TREADY(1), .out_y_V_V_TREADY(1),
        .out_y_V_V_TVALID($out_valid));"""
    sources = sorted((tmp_path / "new").iterdir())
    (trace,) = run_chains([[whole]], sources, tmp_path, cycles=2000, stalls=False)

    assert report.verdict == "proven" and "d64" not in top
    assert all(edge.depth == edge.current_depth for edge in report.edges if not edge.width_bits)
    frame_ends = np.flatnonzero(trace.out_valid)[hls.WORDS - 1 :: hls.WORDS]
    assert set(np.diff(frame_ends[5:])) == {report.interval_cycles}


def test_linked_kernels_pass_check_with_the_exported_config(tmp_path):
    config = "nk=net:2\nstream_connect=net_1.out_result:net_2.in_image:4096\n"
    write(tmp_path, hls.chain() | {"link.cfg": config})
    options = {"words": {"net_1_in_image": hls.WORDS}}
    report = fifofit.size(tmp_path, **options)

    made = fifofit.export(report, "vitis-link", tmp_path)
    checked = fifofit.check(write(tmp_path, {made.file_name: made.content}), **options)

    assert made.content.decode() == config.replace("4096", "16")
    assert (checked.verdict, checked.interval_cycles) == ("proven", report.interval_cycles)


def test_patched_rtl_passes_check(tmp_path):
    design = shutil.copytree(CASES / "residual", tmp_path / "residual")
    options = {"words": {"s_axis": 120}}
    report = fifofit.size(design, **options)
    assert fifofit.check(design, **options).verdict == "deadlock"

    made = fifofit.export(report, "rtl", design, **options)
    checked = fifofit.check(write(design, {made.file_name: made.content}), **options)

    assert (checked.verdict, checked.interval_cycles) == ("proven", report.interval_cycles)
    assert [edge.current_depth for edge in checked.edges] == [edge.depth for edge in report.edges]
