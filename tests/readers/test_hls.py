"""Dataflow designs from Vitis HLS and Vivado HLS."""

import pytest

from support import hls_folder as hls
from support.reading import edges, read, refusal, write

CHAIN_EDGES = {
    "in_image>pad_U0.in_image": (16, 0),
    "pad_U0.layer2_out>conv_U0.layer2_out": (16, 82),
    "conv_U0.layer3_out>relu_U0.layer3_out": (16, 8),
    "relu_U0.out_result>out_result": (16, 0),
}
WORDS = {"in_image": hls.WORDS}


def control_edges(design):
    return {edge.name: edge.current_depth for edge in design.edges if edge.is_control}


def test_a_vitis_design(tmp_path):
    design = read(write(tmp_path, hls.chain()), words=WORDS)

    assert design.profile == "hls"
    assert edges(design) == CHAIN_EDGES
    assert control_edges(design) == {
        "pad_U0.start>conv_U0.ap_start": 2,
        "conv_U0.start>relu_U0.ap_start": 2,
    }
    kinds = {fifo.name: fifo.profile for edge in design.edges for fifo in edge.fifos}
    assert (kinds["layer2_out_U"], kinds["layer3_out_U"]) == ("hls-ram", "hls-srl")


def test_a_whole_project_is_read_from_its_synthesised_copy(tmp_path):
    write(tmp_path / "net_prj/solution1/syn/verilog", hls.chain())
    write(tmp_path / "net_prj/solution1/impl/verilog", hls.chain("exported"))
    write(tmp_path / "net_prj/solution1/sim/verilog", {"net.v": "module net; endmodule"})
    write(tmp_path, {"firmware/net.cpp": "", "net_prj/solution1/syn/vhdl/net.vhd": ""})

    assert edges(read(tmp_path, words=WORDS)) == CHAIN_EDGES


@pytest.fixture
def branches(tmp_path):
    unused = hls.VIVADO + "module regslice(input valid_in); net_left inner(); endmodule"
    write(tmp_path, hls.branches() | {"regslice_core.v": unused})
    return read(tmp_path, words={"in_a": hls.WORDS, "in_b_V_V": hls.WORDS})


def test_a_fifo_per_channel_is_one_edge(branches):
    (edge,) = (edge for edge in branches.edges if "wide" in edge.name)

    assert (edge.width_bits, edge.current_depth) == (32, 64)
    assert edge.payload_map == tuple(range(32))
    assert [bit.pin for bit in branches.stream(edge.source).twins] == ["wide_V_data_1_V_full_n"]
    assert (branches.profile, edge.fifos[0].profile) == ("vivado-hls", "vivado-hls-ram")


def test_the_logic_that_starts_and_ends_processes_becomes_nodes(branches):
    assert branches.words == {"ap_sync_start": 1, "in_a_V_V": 8, "in_b_V_V": 8}
    assert control_edges(branches) == {
        "ap_sync_start>start_sync.call": 0,
        "start_sync.start[0]>split_U0.ap_start": 0,
        "start_sync.start[1]>other_U0.ap_start": 0,
        "split_U0.start>split_U0_starts.call": 0,
        "split_U0_starts.start[0]>left_U0.ap_start": 2,
        "split_U0_starts.start[1]>right_U0.ap_start": 2,
        "left_U0.ap_done>done_sync.done[0]": 0,
        "right_U0.ap_done>done_sync.done[1]": 0,
        "done_sync.call>ap_sync_end": 0,
    }


def test_a_kernel_that_the_host_starts_is_kept_running(tmp_path):
    files = hls.chain()
    block = "wire [31:0] n;\nnet_control_s_axi #(\n    .W( 4 ))\ncontrol_s_axi_U(\n"
    block += "    .n(n),\n    .ap_start(ap_start)\n);\nendmodule"
    top = files["net.v"].replace("input ap_start;", "wire ap_start;").replace(" ap_start,", "", 1)
    files["net.v"] = top.replace("endmodule", block)
    files["control.v"] = """module net_control_s_axi #(parameter W = 1)
      (output wire [31:0] n, output wire ap_start); endmodule"""
    write(tmp_path, files)

    design = read(tmp_path, words=WORDS)

    assert {pin.name: pin.drive for pin in design.node("pad_U0").pins}["ap_start"] == "1"
    assert "takes n over AXI-Lite" in design.warnings[0]
    assert not read(tmp_path, words=WORDS, tie={"n": 8}).warnings


@pytest.mark.parametrize(
    ("extra", "mention"),
    [
        ("wire ap_channel_done_layer9_out;", "io_stream"),
        ("output   m_axi_gmem_ARVALID;", "memory over AXI"),
        ("reg [3:0] ap_CS_fsm;", "DATAFLOW"),
    ],
)
def test_what_cannot_be_modelled_is_refused(tmp_path, extra, mention):
    files = hls.chain()
    files["net.v"] = files["net.v"].replace("endmodule", f"{extra}\nendmodule")

    error = refusal(write(tmp_path, files), words=WORDS)

    assert error.code == "unsupported-hls" and mention in str(error)
