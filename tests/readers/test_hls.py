"""Dataflow designs from Vitis HLS and Vivado HLS."""

import re

import pytest

import fifofit
from fifofit.model.design import Edge, End, Fifo
from fifofit.model.options import parse_options
from fifofit.readers.hls_channels import as_hls_channels
from fifofit.sizing.choices import as_built
from fifofit.sizing.inputs import FifoRules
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
        "ap_sync_start>pad_U0.ap_start": 0,
        "done_sync.call>ap_sync_end": 0,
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
    built = as_built(branches, FifoRules.of(parse_options({})))[branches.edges.index(edge)]
    assert built.resources.bram18 == 2  # one for each channel, where 32 bits would fit in one
    assert [bit.pin for bit in branches.stream(edge.source).twins] == ["wide_V_data_1_V_full_n"]
    assert (branches.profile, edge.fifos[0].profile) == ("vivado-hls", "vivado-hls-ram")


def test_streams_and_arguments_have_their_names_from_the_cpp(branches):
    assert {edge.variable for edge in branches.edges} == {"", "wide", "side", "late"}
    assert branches.words == {"ap_sync_start": 1, "in_a_V_V": 8, "in_b_V_V": 8}


def test_the_logic_that_starts_and_ends_processes_stays_as_it_is(branches):
    assert branches.node("net").is_glue
    assert all(edge.is_fixed for edge in branches.edges if not edge.fifos)


@pytest.mark.parametrize(
    ("fifo", "writer", "reader", "is_scalar"),
    [
        ("img_1_rows_V_c", "img_1_rows_V_out", "img_rows_V", True),
        ("img_0_rows_V_c13", "img_rows_V_out", "p_src_rows_V", True),
        ("height_val4_c12", "height_val4_c12", "height", True),
        ("rows_c_i", "rows_out", "rows", True),
        ("p_cols_assign_cast_lo", "p_cols_assign_cast_out_out", "p_cols_assign_cast_loc", True),
        ("a_long_name_of_a_stream", "data_out", "data", False),
        ("fifo_c", "fifo_c", "fifo_c", False),
        ("fifo_c", "fifo_c4", "fifo_c4", False),
        ("data_c_V", "out_V", "in_V", False),
    ],
)
def test_a_scalar_is_told_from_a_stream_of_a_like_name(fifo, writer, reader, is_scalar):
    own = Fifo(name=f"{fifo}_U", module="", profile="hls-srl", depth=2)
    edge = Edge(source=End("a", writer), target=End("b", reader), width_bits=8, fifos=(own,))

    assert as_hls_channels([edge], {})[0].is_control == is_scalar


def test_a_kernel_inside_another_top_is_kept_running(tmp_path):
    top = """module top (input clk, input rst_n, input [15:0] s_tdata, input s_tvalid,
      output s_tready, output [15:0] m_tdata, output m_tvalid, input m_tready);
      outer kernel (clk, rst_n, 1'b0, s_tdata, s_tvalid, s_tready, m_tdata, m_tvalid, m_tready);
    endmodule"""
    write(tmp_path, hls.wrapped() | {"top.v": top})

    assumptions = read(tmp_path, top="top", words={"s": 8}).assumptions
    assert any("takes n over AXI-Lite" in each.text for each in assumptions)
    assert fifofit.check(tmp_path, top="top", words={"s": 8}, tie={"n": 1}).verdict == "proven"


def test_an_argument_s_flag_is_set_and_an_array_is_told_of(tmp_path):
    files = hls.wrapped()
    pins = "output n_ap_vld, output [7:0] taps_q0, output [7:0] taps_q1, input wire ACLK"
    files["control.v"] = files["control.v"].replace("input wire ACLK", pins)
    top = files["wrapper.v"].replace(".n(n),", ".n(n), .n_ap_vld(set), .taps_q0(a), .taps_q1(b),")
    top = top.replace("wire [7:0] n;", "wire [7:0] n, a, b; wire set;")
    write(tmp_path, files | {"wrapper.v": top.replace("0 && ap_start", "0 && set && ap_start")})

    report = fifofit.size(tmp_path, top="outer", tie={"n": 1})

    assert report.verdict == "proven"
    assert any("outer takes the array taps over AXI-Lite" in a.text for a in report.assumptions)


def test_video_gives_its_size_to_the_arguments_that_are_named_for_it(tmp_path):
    files = {name: re.sub(r"\bn\b", "rows", text) for name, text in hls.wrapped().items()}
    options = {"top": "outer", "video": {"in_image": "8x3"}}

    report = fifofit.size(write(tmp_path, files), **options)

    assert [edge.words_per_frame for edge in report.edges if edge.target == "ap_sync_end"] == [1]
    assert (report.verdict, "rows is held at 3." in str(report.assumptions)) == ("proven", True)
    assert "held" not in str(read(tmp_path, tie={"rows": 1}, **options).assumptions)


def test_an_argument_that_does_not_fit_is_refused(tmp_path):
    error = refusal(write(tmp_path, hls.wrapped()), top="outer", tie={"n": 256})

    assert (error.place, error.cause) == ("tie.n", "256 does not fit in 8 bits.")


def test_where_only_arrays_pass_there_is_nothing_to_size(tmp_path):
    error = refusal(write(tmp_path, hls.case("ping_pong.v")))

    assert error.code == "unsupported-hls"
    assert "nothing to size" in error.cause and "io_stream" in error.remedy


def test_a_ram_fifo_that_counts_its_output_register_in_its_depth(tmp_path):
    """As Vitis HLS 2024.2 writes it. The counter is checked against the RTL."""
    module = hls.fifo("net_fifo_w16_d82_A", 82, in_ram=True).replace("!= DEPTH", "!= MEM_DEPTH")
    module = module.replace("wire pop;", "wire pop;\nlocalparam MEM_DEPTH = DEPTH - 1;")
    files = {"net_fifos.v": module + hls.fifo("net_fifo_w16_d8_S", 8)}

    report = fifofit.check(write(tmp_path, hls.chain() | files))

    (edge,) = (edge for edge in report.edges if edge.variable == "layer2_out")
    assert (edge.depth, edge.capacity_words) == (82, 82)
    assert {each.simulated_as for each in report.fifos} == {"checked-counter"}


def test_an_argument_on_a_pin_is_no_payload_of_the_call(tmp_path):
    files = hls.chain()
    files["net_pad.v"] = files["net_pad.v"].replace("(input ap_clk", "(input [7:0] n, input ap_clk")
    top = files["net.v"].replace("pad_U0(", "pad_U0(.n(n),").replace("(\nap_clk", "(\nn, ap_clk")
    files["net.v"] = top.replace("input ap_clk;", "input ap_clk; input [7:0] n;")

    design = read(write(tmp_path, files))

    assert {pin.name: pin.drive for pin in design.node("pad_U0").pins}["n"] == "?" * 8


def test_a_kernel_that_is_never_called_has_no_calls_to_count(tmp_path):
    files = hls.chain()
    top = files["net.v"].replace("input ap_start;", "wire ap_start = 1;")
    write(tmp_path, files | {"net.v": top.replace(" ap_start,", "", 1)})

    assert read(tmp_path).calls == () and read(tmp_path).unknown_words == tuple(WORDS)
    assert edges(read(tmp_path, words=WORDS)) == CHAIN_EDGES


def test_many_channels_are_one_stream_unless_the_node_at_their_far_end_is_missing(tmp_path):
    channels = [f"wide_V_data_{n}_V" for n in range(70)]
    processes = {"conv": (["in_a_V_V"], channels, 0), "relu": (channels, ["out_x_V_V"], 1)}
    fifos = dict.fromkeys(channels, "fifo_w16_d4_A")
    files = hls.region("net", processes, fifos, banner=hls.VIVADO)
    files["fifo.v"] = hls.VIVADO + hls.fifo("fifo_w16_d4_A", 4)
    words = {"in_a_V_V": hls.WORDS}

    assert (70 * 16, 4) in edges(read(write(tmp_path, files), words=words)).values()
    (tmp_path / "net_conv.v").unlink()
    assert "net_conv" in refusal(tmp_path, words=words).remedy
