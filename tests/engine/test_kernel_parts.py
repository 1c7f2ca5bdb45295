"""Parts of the kernel that no design is sure to reach, called from C++."""

import platform
import subprocess
from pathlib import Path

import pytest

from fifofit.engine import messages
from fifofit.progress import Monitor
from fifofit.toolchain.tools import find_toolchain


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    folder, tools = tmp_path_factory.mktemp("parts"), find_toolchain(Monitor())
    (folder / "messages.h").write_text(messages.header())
    includes = [f"-I{each}" for each in (folder, Path(messages.__file__).with_name("kernel"))]
    source, program = Path(__file__).with_name("kernel_parts.cpp"), folder / "parts"
    subprocess.run(
        [tools.compiler, "-std=gnu++17", "-w", *includes, source, "-o", program, "-pthread"],
        env=tools.env,
        check=True,
    )

    def numbers(name):
        return list(map(int, subprocess.check_output([program, name], timeout=120).split()))

    return numbers


def test_native_code_leaves_every_slot_as_the_interpreter_does(check):
    natives, differing = check("native")
    assert differing == 0
    # One program in ten has operations that are left to the interpreter.
    assert natives == (1800 if platform.machine() == "x86_64" else 0)


def test_no_input_changes_the_next_state_of_a_node_that_is_deaf(check):
    deaf, mistaken = check("influence")
    assert 100 < deaf < 3900 and mistaken == 0


def test_a_table_of_one_leaf_serves_all_that_are_alike_and_no_other(check):
    folded_percent, wrong = check("folds")
    assert folded_percent > 30 and wrong == 0


def test_a_look_ahead_between_islands_ends_though_it_has_no_cycle_to_look_at(check):
    """The reader takes its words in cycles 8, 12 and 16, so the last sure burst ends before 13."""
    assert check("rhythm") == [7, 8, 10, 13]
