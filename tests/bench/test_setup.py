"""Register writes before the traffic, over each kind of bus."""

import re
from pathlib import Path

import pytest

import fifofit

CASE = Path(__file__).parents[1] / "cases/bench/mode_register"
# For each bus: its pins, and a slave that has wait states and sets `deep` on a write to address 4.
SLAVES = {
    "s_apb": (
        "input s_apb_psel, s_apb_penable, s_apb_pwrite, input [3:0] s_apb_paddr,"
        "input [31:0] s_apb_pwdata, output reg s_apb_pready,",
        """wire access = s_apb_psel && s_apb_penable;
        always @(posedge clk) s_apb_pready <= access && !s_apb_pready;
        always @(posedge clk) if (rst) deep <= 0;
          else if (access && s_apb_pready && s_apb_pwrite && s_apb_paddr == 4)
            deep <= s_apb_pwdata[0];""",
    ),
    "wb": (
        "input wb_cyc_i, wb_stb_i, wb_we_i, input [3:0] wb_adr_i, wb_sel_i,"
        "input [31:0] wb_dat_i, output [31:0] wb_dat_o, output reg wb_ack_o,",
        """assign wb_dat_o = deep;
        always @(posedge clk) wb_ack_o <= wb_cyc_i && wb_stb_i && !wb_ack_o;
        always @(posedge clk) if (rst) deep <= 0;
          else if (wb_ack_o && wb_stb_i && wb_we_i && wb_sel_i[0] && wb_adr_i == 4)
            deep <= wb_dat_i[0];""",
    ),
    "bus": (  # pipelined, so a strobe that is held would toggle it again
        "input i_bus_cyc, i_bus_stb, i_bus_we, input [3:0] i_bus_addr, input [31:0] i_bus_data,"
        "output reg o_bus_stall, o_bus_ack,",
        """wire taken = i_bus_stb && !o_bus_stall; reg [1:0] late;
        always @(posedge clk) o_bus_stall <= !i_bus_cyc;
        always @(posedge clk) {o_bus_ack, late} <= {late, taken};
        always @(posedge clk) if (rst) deep <= 0;
          else if (taken && i_bus_we && i_bus_addr == 4) deep <= deep ^ i_bus_data[0];""",
    ),
}


def with_slave(folder, pins, logic):
    text = (CASE / "rtl/top.v").read_text()
    text = re.sub(r"input \[3:0\] s_axil_awaddr.*?s_axil_bready,", pins, text, flags=re.S)
    text = re.sub(r"wire write =.*?(?=fork2 fan)", logic, text, flags=re.S)
    (folder / "top.v").write_text(text)
    return folder


def depth(folder, **options):
    report = fifofit.size(folder, words={"s_axis": 64}, **options)
    assert report.met
    return {each.parameter: each.value for each in report.settings}["skip.DEPTH"]


def write(port, address=0, value=1):
    return {"port": port, "address": address, "value": value}


def test_a_write_over_axi_lite_selects_the_long_path(signed_off):
    report = fifofit.size(CASE, words={"s_axis": 512}, setup=[write("s_axil")])

    assert [(each.parameter, each.value) for each in report.settings] == [("skip.DEPTH", 15)]
    assert report.sign_off == "passed"
    assert [each.basis for each in report.assumptions if each.kind == "registers"] == ["given"]


def test_writes_are_made_in_their_order():
    assert depth(CASE, setup=[write("s_axil"), write("s_axil", value=0)]) < 15


@pytest.mark.parametrize("port", SLAVES)
def test_other_buses_are_written(tmp_path, port):
    folder = with_slave(tmp_path, *SLAVES[port])

    assert depth(folder, setup=[write(port, 8, 0), write(port, 4)]) == 15


def test_an_idle_apb_slave_keeps_the_fifo_from_shrinking(tmp_path):
    assert depth(with_slave(tmp_path, *SLAVES["s_apb"])) == 32


def test_so_does_one_in_a_node_that_cannot_be_sliced(tmp_path):
    pins, logic = SLAVES["s_apb"]
    folder = with_slave(tmp_path, pins, logic.replace("posedge clk) if", "negedge clk) if"))

    assert depth(folder) == 32


def test_a_write_that_is_not_answered_in_time_is_named(tmp_path):
    folder = with_slave(tmp_path, *SLAVES["bus"])

    with pytest.raises(fifofit.DesignError, match="write of setup was not answered"):
        depth(folder, setup=[write("bus", 4) | {"cycles": 4}])


@pytest.mark.parametrize(
    ("given", "words"),
    [(write("regs"), "regs.*Its slaves are s_axil"), (write("s_axil", 16), "0x10 does not fit")],
)
def test_a_bad_write_is_refused(given, words):
    with pytest.raises(fifofit.DesignError, match=f"(?s){words}"):
        depth(CASE, setup=[given])
