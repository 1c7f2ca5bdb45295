"""Users keep the names of edges in pins and depth files, so those must not change."""

import json
from pathlib import Path

import pytest

import fifofit
from fifofit.examples import write_example

RELEASED = json.loads((Path(__file__).parents[1] / "cases/edge_names.json").read_text())


@pytest.mark.parametrize("example", RELEASED)
def test_edges_keep_their_released_names_and_order(example, tmp_path):
    assert fifofit.inspect(write_example(example, tmp_path / example)).edges == RELEASED[example]
