"""The bundled examples of real traffic, held against a plain bench in Icarus."""

import subprocess
from pathlib import Path

import pytest

import fifofit
from fifofit.examples import write_example
from support.programs import conda_program

BENCH = Path(__file__).with_name("recipes_bench.sv")


def refuses_a_word(folder, **parameters):
    iverilog = conda_program("iverilog", "iverilog")
    flags = [f"-D{folder.name}", *(f"-Pbench.{name}={n}" for name, n in parameters.items())]
    sources = [BENCH, folder / "lib/stream_fifo.sv", *folder.glob("*.sv")]
    subprocess.run([iverilog, "-g2012", "-s", "bench", *flags, *sources], cwd=folder, check=True)
    printed = subprocess.check_output([iverilog.with_name("vvp"), "-n", "a.out"], cwd=folder)
    return b"refused" in printed


@pytest.mark.parametrize(
    ("name", "verdict", "value", "words", "rest_cycles"),
    [
        ("camera", "proven", 65, 640, 160),
        ("ethernet", "simulated", 190, 190, 2),
        ("crossing", "proven", 3, 190, 2),
    ],
)
def test_an_example_gets_the_least_value_at_which_no_word_waits(
    tmp_path, name, verdict, value, words, rest_cycles
):
    folder = write_example(name, tmp_path / name)

    report = fifofit.size(folder)

    found = [each.value for each in report.settings] + [e.depth for e in report.edges if e.depth]
    assert (report.verdict, found) == (verdict, [value])
    assert not refuses_a_word(folder, VALUE=value, WORDS=words, REST_CYCLES=rest_cycles)
    assert refuses_a_word(folder, VALUE=value - 1, WORDS=words, REST_CYCLES=rest_cycles)
