"""Strict ports, packets, idle ports, clocks and memory, on the designs with known answers."""

import pytest

import fifofit
from fifofit import SettingValue
from support.written import expected, written_case


def cosim(case, folder, below=0, **options):
    known = expected(case)
    given = [SettingValue(parameter=known["parameter"], value=known["value"] - below)]
    return fifofit.cosim(written_case(case, folder), given, **{"driver": "cpp"} | options)


@pytest.mark.parametrize(
    "case", ["camera", "sum_first", "idle_ports", "two_clocks", "memory_reader", "vhdl_fifo"]
)
def test_a_design_passes_at_its_known_value(tmp_path, case):
    report = cosim(case, tmp_path, stalls=20, driver="cocotb" if case == "two_clocks" else "cpp")

    assert report.failures == []
    assert report.interval_cycles == expected(case)["interval_cycles"]
    assert report.latency_cycles == report.predicted_latency_cycles
    assert report.data_checked_against == {"m_axis": "large-fifos"}


@pytest.mark.parametrize(
    ("case", "verdict", "place"),
    [
        ("camera", "overflow", "s_axis"),
        ("display", "underflow", "m_axis"),
        ("no_ready", "overflow", "s_axis"),
        ("two_clocks", "overflow", "s_axis"),
    ],
)
def test_a_port_that_cannot_wait_is_failed_one_below_that_value(tmp_path, case, verdict, place):
    report = cosim(case, tmp_path, below=1)

    assert (report.verdict, report.predicted_verdict) == (verdict, verdict)
    assert report.failures[0].place == place
    assert "mispredicted" not in [failure.kind for failure in report.failures]


def test_a_sink_stalls_at_random_as_it_does_in_sizing(tmp_path):
    sink = {"m_axis": {"stall_cycles": 30, "stall_words": 20}}

    report = cosim("idle_ports", tmp_path, pace=sink)

    assert report.latency_cycles == report.predicted_latency_cycles > 400


def test_a_range_of_packets_is_run_with_its_worst_mix(tmp_path):
    report = cosim("sum_first", tmp_path, below=100, packets={"s_axis": {"min": 8, "max": 190}})

    assert (report.verdict, report.predicted_verdict) == ("deadlock", "deadlock")
