"""The few options that each stage of sizing takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from fifofit.errors import DesignError
from fifofit.options import DepthClass, Options, Pace
from fifofit.profiles import Profile, find_profile

_DEFAULT_LATENCY_SLACK = 1


@dataclass(frozen=True, kw_only=True)
class FifoRules:
    """What FIFOs may be built, and what they cost."""

    family: str | None  # None is the design's own
    own_profiles: Mapping[str, Sequence[DepthClass]]
    min_depth: int | None
    by_device: bool

    @classmethod
    def of(cls, options: Options) -> Self:
        return cls(
            family=options.fifo,
            own_profiles=options.profiles,
            min_depth=options.min_depth,
            by_device=options.objective == "device",
        )

    def profile(self, name: str) -> Profile:
        return find_profile(name, self.own_profiles)


@dataclass(frozen=True, kw_only=True)
class Traffic:
    """What the outside does at the ports, and for how long a run may go on."""

    pace: Mapping[str, Pace]
    seed: int
    max_cycles: int | None

    @classmethod
    def of(cls, options: Options) -> Self:
        return cls(pace=options.pace, seed=options.seed, max_cycles=options.max_cycles)


@dataclass(frozen=True, kw_only=True)
class Aim:
    """The target, before the best that the design can do is known."""

    interval_cycles: Fraction | None  # None is the best
    latency_factor: Fraction | None  # of the best; None is any

    @classmethod
    def of(cls, options: Options) -> Self:
        interval = Fraction(str(options.target_interval)) if options.target_interval else None
        if options.target_fps and not options.clock_mhz:
            raise DesignError(
                code="bad-option",
                place="target_fps",
                cause="Frames per second mean nothing without the clock's frequency.",
                remedy="Give --clock-mhz too.",
            )
        if options.target_fps:
            interval = Fraction(str(options.clock_mhz)) * 10**6 / Fraction(str(options.target_fps))
        slack = options.latency_slack
        slack = _DEFAULT_LATENCY_SLACK if slack is None and interval is None else slack
        factor = None if slack is None else factor_of(slack)
        return cls(interval_cycles=interval, latency_factor=factor)


def factor_of(percent: float) -> Fraction:
    return 1 + Fraction(str(percent)) / 100
