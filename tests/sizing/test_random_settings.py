"""A quick subset of what benchmarks/random_graphs.py runs as `settings` and as `traffic`."""

import pytest

from support.random_designs import RandomDesign
from support.random_traffic import TrafficDesign
from support.settings_oracle import size_and_confirm_settings


@pytest.mark.parametrize("seed", [0])
def test_icarus_confirms_the_values_of_a_random_design(tmp_path, seed):
    assert size_and_confirm_settings(RandomDesign(seed), tmp_path).verdict == "proven"


@pytest.mark.parametrize(("seed", "verdict"), [(3, "underflow"), (4, "overflow")])
def test_icarus_confirms_the_verdict_under_random_traffic(tmp_path, seed, verdict):
    assert size_and_confirm_settings(TrafficDesign(seed), tmp_path).verdict == verdict


def test_values_hold_at_every_phase_of_two_clocks(tmp_path):
    """At 100 and 75 MHz, its sink starves only where edges meet, and not those after reset."""
    assert size_and_confirm_settings(TrafficDesign(24), tmp_path).verdict == "proven"


def test_the_random_traffic_is_of_every_kind():
    seen = set().union(*(TrafficDesign(seed).features for seed in range(40)))

    assert seen >= {"strict source", "strict sink", "both strict", "no ready", "patient"}
    assert seen >= {"packets", "gaps", "crossing_queue"}
