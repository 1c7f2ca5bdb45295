"""AXI masters on a VHDL top, memory as the only sink, and the file lists that Vivado exports."""

import re
import shutil
from pathlib import Path

import pytest

import fifofit
from support.reading import STAGE, TWO_STAGE_EDGES, TWO_STAGES, edges, read, write

SYSTEMS = Path(__file__).parents[1] / "cases/systems"
EXPORTED = """-makelib xcelium_lib/xpm -sv \\
  "C:/Xilinx/Vivado/2022.1/data/ip/xpm/xpm_fifo/hdl/xpm_fifo.sv" \\
-endlib
-makelib xcelium_lib/xil_defaultlib \\
  "../../../rtl/stage.v" \\
  "../../../rtl/top.v" \\
-endlib
-makelib xcelium_lib/xil_defaultlib \\
  glbl.v
-endlib
"""


def test_a_vhdl_top_reads_from_memory():
    report = fifofit.check(SYSTEMS / "vhdl_master")

    assert (report.verdict, report.latency_cycles) == ("proven", 16 + 10)


def test_what_is_written_to_memory_is_the_output_where_there_is_no_other():
    (setting,) = fifofit.size(SYSTEMS / "stream_to_memory", sign_off=False).settings

    assert (setting.parameter, setting.value) == ("f.DEPTH", 24)  # as found in Icarus Verilog


def test_what_is_written_is_the_output_too_where_the_others_are_idle(tmp_path):
    """A DMA that can be built for either has a stream's pins and a flag beside its master."""
    case = SYSTEMS / "stream_to_memory"
    unused = "output out_valid, input out_ready, output [7:0] out_data, output done_valid, "
    text = (case / "top.v").read_text().replace("module top(", f"module top({unused}")
    text = (
        text.rpartition("endmodule")[0] + "assign {out_valid, out_data, done_valid} = 0; endmodule"
    )
    options = (case / "fifofit.toml").read_text().replace("s = 32 }", "s = 32, out = 0 }")

    (setting,) = fifofit.size(write(tmp_path, {"top.v": text, "fifofit.toml": options})).settings

    assert (setting.parameter, setting.value) == ("f.DEPTH", 24)


def test_a_list_that_vivado_exports_is_read_if_it_is_named(tmp_path):
    listing = "sim_scripts/top/xcelium/run.f"
    write(tmp_path, {"rtl/top.v": TWO_STAGES, "rtl/stage.v": STAGE, listing: EXPORTED})
    assert edges(read(tmp_path / listing, words={"in": 4})) == TWO_STAGE_EDGES

    write(tmp_path, {listing: EXPORTED.replace("stage.v", "gone.v")})
    assert edges(read(tmp_path, words={"in": 4})) == TWO_STAGE_EDGES


def test_a_master_without_a_memory_is_named_as_what_may_be_missing(tmp_path):
    case = SYSTEMS / "vhdl_master"
    options = re.sub(r"(?ms)^(memory.*?$|\[memory.*)", "", (case / "fifofit.toml").read_text())
    write(shutil.copytree(case, tmp_path, dirs_exist_ok=True), {"fifofit.toml": options})

    with pytest.raises(fifofit.DesignError, match="--memory m_axi=LATENCY"):
        fifofit.check(tmp_path)
    found = fifofit.inspect(tmp_path)
    assert found.masters == found.idle_masters == ["m_axi"]
    assert "# memory = { m_axi = { latency_cycles = N } }" in found.toml
    assert not fifofit.inspect(case).idle_masters
