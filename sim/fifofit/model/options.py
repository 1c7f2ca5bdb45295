"""One schema for options, whether they come from Python, flags, HTTP or `fifofit.toml`."""

import difflib
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from fifofit.errors import DesignError
from fifofit.model.documented import Documented
from fifofit.model.parser_options import MAX_PACKETS as MAX_PACKETS
from fifofit.model.parser_options import MAX_WORDS as MAX_WORDS
from fifofit.model.parser_options import ParserOptions
from fifofit.model.parser_options import StreamPins as _Pins
from fifofit.model.validation import cause_of, closest_fault, place_of

MAX_DEPTH = 2**31
MAX_MEMORY_CYCLES = 4096
MAX_CLOCKS = 7


def _not_bool(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("expected a number, not true or false")
    return value


def _truth_as_bit(value: Any) -> Any:
    return {"true": 1, "false": 0}.get(str(value).lower(), value)


_Whole = Annotated[int, BeforeValidator(_not_bool)]
_Positive = Annotated[float, BeforeValidator(_not_bool), Field(gt=0, le=1e15)]
_Megahertz = Annotated[float, BeforeValidator(_not_bool), Field(ge=0.001, le=10**5)]
_Percent = Annotated[float, BeforeValidator(_not_bool), Field(ge=0, le=1e9)]
Depth = Annotated[_Whole, Field(ge=0, le=MAX_DEPTH)]
_Parameter = Annotated[str, Field(pattern=r"^([A-Za-z_][A-Za-z0-9_$]*\.)?[A-Za-z_][A-Za-z0-9_$]*$")]
Identifier = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_$]*$")]
_Path = Annotated[str, Field(pattern=r"^[^;=`\"\n]+$", max_length=1000)]


class _Strict(Documented):
    model_config = ConfigDict(extra="forbid")


_Words = Annotated[_Whole, Field(ge=1, le=MAX_WORDS)]
_Cycles = Annotated[_Whole, Field(ge=0, le=10**9)]
_Short = Annotated[_Whole, Field(ge=1, le=1 << 17)]
_Pixels = Annotated[_Whole, Field(ge=1, le=1 << 15)]


class Pace(_Strict):
    """A top-level port that rests for `idle_cycles` after every `burst_words` words."""

    burst_words: _Words = 1
    idle_cycles: _Cycles = 0
    gap_cycles: _Cycles = 0
    """An input rests for so long after each packet instead."""
    start_cycle: _Cycles = 0
    """It rests until this cycle."""
    strict: bool = False
    """It cannot wait: it moves a word in every cycle in which it does not rest."""
    gapless: bool = False
    """It can wait between packets, and never inside one."""
    anywhere: bool = False
    """The words may lie anywhere in each period of `burst_words` + `idle_cycles`."""
    ready_latency: Annotated[_Whole, Field(ge=0, le=MAX_MEMORY_CYCLES)] = 0
    """An input heeds ready so many cycles late, and a word that it gives counts as taken."""
    stall_cycles: _Cycles = 0
    """It also stalls at random, for up to so long."""
    stall_words: _Words = 1
    """Such a stall comes about once in so many words."""

    @model_validator(mode="after")
    def _one_kind_of_rest(self) -> Self:
        if self.gap_cycles and self.idle_cycles:
            raise ValueError("give idle_cycles or gap_cycles, not both")
        if self.burst_words > 1 and "idle_cycles" not in self.model_fields_set:
            raise ValueError("burst_words needs idle_cycles")
        if self.anywhere and not self.idle_cycles:
            raise ValueError("anywhere needs idle_cycles, or the words have only one place")
        return self


class PacketRange(_Strict):
    """Packets of any length between two, in words."""

    min: _Words
    max: _Words

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min > self.max:
            raise ValueError("min is above max")
        return self


class Video(_Strict):
    """Frames of lines: a mode such as `1080p60`, or a size and its blanking."""

    mode: str | None = None
    """480p60, 600p60, 768p60, 720p50, 720p60, 1080p24, 1080p25, 1080p30, 1080p50, 1080p60, 2160p30
    or 2160p60."""
    width: _Pixels | None = None
    height: _Pixels | None = None
    blank_pixels: _Cycles = 0
    """After each line."""
    blank_lines: Annotated[_Whole, Field(ge=0, le=1 << 15)] = 0
    """After each frame."""
    pixels_per_word: _Pixels = 1
    strict: bool | None = None
    """The port cannot wait. Default: if there is blanking."""

    @model_validator(mode="before")
    @classmethod
    def _by_name(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        width, by, height = given.lower().partition("x")
        return {"width": width, "height": height} if by else {"mode": given}

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        own = (self.width, self.height, self.blank_pixels, self.blank_lines)
        if any(own) if self.mode else not (self.width and self.height):
            raise ValueError("give a mode, or else width and height")
        return self


_Lengths = Annotated[list[_Words], Field(min_length=1, max_length=MAX_PACKETS)]


class Memory(_Strict):
    """The memory behind an AXI master. It answers in order."""

    latency_cycles: Annotated[_Whole, Field(ge=1, le=MAX_MEMORY_CYCLES)] = 64
    """From an address to its first beat, and from the end of a write to its acknowledgement."""
    beat_cycles: Annotated[_Whole, Field(ge=1, le=MAX_MEMORY_CYCLES)] = 1
    """From one beat to the next, in each direction."""
    refresh_cycles: _Cycles = 0
    """No beat moves for so long, once in every `refresh_period_cycles`."""
    refresh_period_cycles: Annotated[_Whole, Field(ge=0, le=10**7)] = 0
    preset: Literal["ddr4", "hbm"] | None = None
    """The refresh of that kind of memory instead. Needs the clock's frequency."""
    open_bursts: Annotated[_Whole, Field(ge=1, le=MAX_MEMORY_CYCLES)] | None = None
    """At most so many bursts are open, reads and writes together."""
    contents: Annotated[str, Field(pattern=r"^[\w./ +-]+$", max_length=1000)] | None = None
    """A hex file of one beat a line, from address 0, relative to the design, and of at most
    1,048,576 lines. Addresses wrap at the next power of two, and writes change nothing. It is
    needed only if loaded data reaches a handshake."""

    @model_validator(mode="before")
    @classmethod
    def _by_name(cls, given: Any) -> Any:
        return {"preset": given.lower()} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _one_refresh(self) -> Self:
        if self.refresh_cycles or self.refresh_period_cycles:
            if self.preset:
                raise ValueError("give a preset or the cycles of a refresh, not both")
            if not 0 < self.refresh_cycles < self.refresh_period_cycles:
                raise ValueError("give refresh_cycles, and a longer refresh_period_cycles")
        return self


class StreamPins(_Strict):
    """The pins of one stream, for a module whose names do not tell."""

    valid: str
    ready: str = ""
    """Only a stream of the top may have none."""
    data: list[str] = []
    gated: bool = False
    """Of the top: the one that is an input may be high only with the other, as a `pop` may."""

    @property
    def is_gated(self) -> bool:
        """A pin that is written `!full` is active low, and implies `gated`."""
        return _Pins(**dict(self)).is_gated


class RegisterWrite(_Strict):
    """One write over a bus of the top, before the traffic starts."""

    port: str
    """The bus, by what its pins' names start with."""
    address: Annotated[_Whole, Field(ge=0)]
    value: Annotated[_Whole, Field(ge=0)]
    cycles: Annotated[_Whole, Field(ge=4, le=10**6)] = 32
    """From its start to that of the next write, or of the traffic. It must be answered by then."""


class Answer(_Strict):
    """An input that gives one word for each that leaves by an output, in order."""

    to: str
    """That output."""
    latency_cycles: Annotated[_Whole, Field(ge=0, le=MAX_MEMORY_CYCLES)] = 1
    """From the cycle of a request to that in which its answer is valid."""


class FifoModule(_Strict):
    """A module that is a FIFO, and so part of an edge instead of a node."""

    depth: str | Depth
    """The parameter that holds its depth, or the depth itself."""
    profile: str = "generic"
    """The FIFO profile that describes its timing."""


class BlackBox(_Strict):
    """A module with no source, as a pipeline. What is left out is taken from its `.xci`."""

    latency_cycles: _Short | None = None
    """From the last of `words_in` words in to the first word out."""
    words_in: _Short | None = None
    """It takes so many words from every input stream. Default: 1."""
    words_out: _Short | None = None
    """For those, it gives so many on every output stream. Default: 1."""
    interval_cycles: Annotated[_Whole, Field(ge=1, le=10**9)] | None = None
    """The least time from one group of `words_in` words to the next. Default: 1."""
    can_stall: bool = True
    """If not, it is always ready, and a word that its reader does not take is lost."""


class Span(_Strict):
    """The values that a parameter may be given."""

    min: Depth | None = None
    """Default: the least that elaborates."""
    max: Depth | None = None
    """Default: where more stops helping."""
    prefer: Literal["least", "largest"] = "least"
    """Which of the safe values to take. `largest` needs `max`."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max")
        if self.prefer == "largest" and self.max is None:
            raise ValueError("to prefer the largest, give max")
        return self


class DepthClass(_Strict):
    """A range of depths of a user's FIFO that share their timing."""

    min_depth: Annotated[Depth, Field(ge=1)] = 2
    max_depth: Annotated[Depth, Field(ge=1)] = MAX_DEPTH
    power_of_two: bool = False
    """Only powers of two are legal."""
    extra_words: Annotated[_Whole, Field(ge=-1, le=1024)] = 0
    """Words held beyond the depth."""
    latency_cycles: Annotated[_Whole, Field(ge=1, le=16)] = 1
    """From a write to the first cycle in which the word can be read."""
    ready_cycles: Annotated[_Whole, Field(ge=1, le=16)] = 1
    """From a read to the first cycle in which its slot can be written."""
    memory: Literal["lut", "bram", "uram"] = "lut"


class Options(_Strict):
    """Everything that a job can be told. An edge is named `source>target`, or by either end."""

    top: str | None = None
    """The stitched top module. Default: the one module that nothing instantiates."""
    words: dict[str, Annotated[_Whole, Field(ge=0, le=MAX_WORDS)]] = {}
    """Words per frame of each top-level input; 0 is idle. Without inputs, those of an output.
    Default: the design's own frame, if it has one."""
    packets: dict[str, _Lengths | PacketRange | str] = {}
    """By input, packet lengths in words: a list that is one frame, a range, or a pcap file."""
    video: dict[str, Video] = {}
    """By port, a video format: a mode such as `1080p60`, or a size such as `640x480`."""
    fifo: str | None = None
    """The FIFO profile. Default: the family that the design uses, else `generic`."""
    min_depth: Depth | None = None
    """The least depth of every edge; 0 lets any be a wire. Default: wires may stay wires, and FIFOs
    stay FIFOs."""
    vary: dict[_Path, Span] = {}
    """Parameters to size, named as `defparam` would from the top. Nothing else is then changed."""
    insert: bool = True
    """Whether a wire may be given a FIFO."""
    method: Literal["search", "phase-shift", "peak"] = "search"
    """How to find the depths."""
    engine: Literal["fast", "pyverilator", "reference"] = "fast"
    """The last two are checks: `pyverilator` takes the curves from unsliced nodes, and `reference`
    uses no pruning, counters, tables, leaps or machine code."""
    objective: Literal["bits", "device"] = "bits"
    """What the search makes small: depth times width, or LUTs, BRAM and URAM. Where `bits` takes
    500 LUTs more than `device` would, or than the RAM that it frees, a warning gives both."""

    target_interval: _Positive | None = None
    """Cycles per frame to reach. Default: the best interval."""
    target_fps: _Positive | None = None
    """Frames per second to reach. Needs `clock_mhz`."""
    clock_mhz: _Megahertz | None = None
    """The clock frequency. Alone, it adds frames per second and nanoseconds to the report."""
    latency_slack: _Percent | None = None
    """Percent by which latency may pass the best. Default: 1; any with a target or `prefer`."""
    pace: dict[str, Pace] = {}
    """Top-level inputs and outputs that do not run flat out."""
    memory: dict[str, Memory] = {}
    """By AXI master, the memory behind it. `m_axi` stands for every port named `m_axi_*`."""
    answers: dict[str, Answer] = {}
    """By input, the output that it answers, as a memory or a pipeline outside the top does."""
    setup: Annotated[list[RegisterWrite], Field(max_length=1024)] | None = None
    """The registers that are written first. An empty list says that reset values are meant."""
    bench: Annotated[str, Field(min_length=1, max_length=1000)] | None = None
    """A cocotb module or a SystemVerilog test bench, which is then the traffic and the judge."""
    bench_tests: list[str] = []
    """The tests of a cocotb bench to run, by name. Default: all."""
    bench_python: str | None = None
    """The Python in which cocotb and the bench's packages are installed. Default: fifofit's."""
    pin: dict[str, Depth] = {}
    """Edges whose depth is fixed, and settings, each named by its parameter or its FIFO."""
    margin: Annotated[_Percent, Field(le=1000)] = 0
    """Percent to add to every FIFO that is deeper than the minimum."""
    frontier: bool = False
    """Also report up to nine sizings, from the best interval to the cheapest depths that do not
    deadlock."""
    explain: bool = False
    """Also report what happens to each FIFO above the minimum with one step less."""
    any_stalls: bool | None = None
    """Decide whether any stalls at the ports can hang the design. Default: prove it if cheap."""
    sign_off: bool | None = None
    """Run the whole RTL with data, as it is and as changed. Default: unless structure will do."""

    samples: dict[str, str] = {}
    """For each top-level input, a `.npy` or hex file of frames, relative to the design. Default:
    random data."""
    seed: Annotated[_Whole, Field(ge=0, lt=2**32)] = 0
    """Seeds random data and stalls."""
    period: Annotated[_Whole, Field(ge=1, le=10**15)] | None = None
    """Cycles between repeats of the curves. Default: the slowest node's frame plus 10."""
    max_cycles: Annotated[_Whole, Field(ge=1, le=10**15)] | None = None
    """The budget of one run, after which its verdict is `simulated` or `inconclusive`."""
    effort: Annotated[_Percent, Field(le=1000)] = 1
    """Scales the work spent on trading depth between edges and on the lower bound. 0 skips both,
    and 1 takes a second or so, or more while trades pay."""
    time_limit: _Positive | None = None
    """Seconds after which the search stops, and its best result so far is proven and returned."""

    expected: dict[str, str] = {}
    """Cosimulation: for each top-level output, a `.npy` file of the frames that `samples` give.
    Default: those of a run on large FIFOs."""
    element_bits: dict[str, Annotated[_Whole, Field(ge=1, le=64)]] = {}
    """By top-level port, the width of one array element. Default: an equal share of a word."""
    tolerance: Annotated[_Whole, Field(ge=0)] = 0
    """Cosimulation: by how much an output element may differ from the expected one."""
    frames: Annotated[_Whole, Field(ge=1, le=10**6)] | None = None
    """Cosimulation: the frames to run. Default: every sample, at least 4, and until the interval
    settles."""
    stalls: Annotated[_Percent, Field(le=95)] = 0
    """Cosimulation: percent of cycles in which each top-level port stalls, in a second run."""
    handshake_rules: bool = True
    """Cosimulation: fail if a node drops valid or changes data before its word is taken."""
    driver: Literal["auto", "cocotb", "cpp"] = "auto"
    """Cosimulation: what drives the ports. `auto` takes cocotb for up to 100,000 cycles, else
    C++."""

    sources: list[str] = []
    """Source files, globs or `.f` lists, relative to the design. Default: all that it holds."""
    include_dirs: list[str] = []
    """Folders to search for included files, relative to the design."""
    defines: dict[Identifier, str | int] = {}
    """Preprocessor macros."""
    parameters: dict[_Parameter, Annotated[str | int, BeforeValidator(_truth_as_bit)]] = {}
    """Values for the top module's parameters, and as `port.NAME` for those of its interfaces."""
    clock: str | None = None
    """The top's clock input."""
    clocks: Annotated[dict[str, _Megahertz], Field(max_length=MAX_CLOCKS)] = {}
    """MHz of each clock input, for a design with several."""
    clock_ppm: Annotated[_Percent, Field(le=10**5)] = 0
    """Each of several clocks may be off by so many parts in a million, either way."""
    port_clocks: dict[str, str] = {}
    """By top-level port, its clock, where the RTL does not tell."""
    reset: str | None = None
    """The top's reset input."""
    reset_active: Literal["low", "high"] | None = None
    """The level at which `reset` resets."""
    tie: dict[str, Annotated[_Whole, Field(ge=0)]] = {}
    """Constant values for the top's other inputs."""
    streams: dict[str, dict[str, StreamPins]] = {}
    """By module and stream name, streams that cannot be found from their pin names."""
    fifo_modules: dict[str, FifoModule] = {}
    """By module name, FIFOs that fifofit does not know."""
    black_boxes: dict[str, BlackBox] = {}
    """By module, or by cell of a block design, the latency and the rates of IP with no source."""
    profiles: dict[str, Annotated[list[DepthClass], Field(min_length=1)]] = {}
    """By name, FIFO profiles of your own."""

    @field_validator("vary", mode="before")
    @classmethod
    def _whole_paths(cls, given: Any) -> Any:
        """Take a list of names, and the nested tables that TOML makes of a name without quotes."""
        if isinstance(given, list) and all(isinstance(name, str) for name in given):
            return {name: {} for name in given}
        if not isinstance(given, dict):
            return given
        spans: dict[str, Any] = {}
        for name, value in given.items():
            if (
                value
                and isinstance(value, dict)
                and all(isinstance(v, dict) for v in value.values())
            ):
                spans |= {f"{name}.{path}": span for path, span in cls._whole_paths(value).items()}
            else:
                spans[name] = value
        return spans

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        if self.target_interval and self.target_fps:
            raise ValueError("give target_interval or target_fps, not both")
        return self


def parse_options(values: Mapping[str, Any], place: str = "options") -> Options:
    """Validate `values`, in which None means "not given". Raises DesignError."""
    try:
        return Options.model_validate({k: v for k, v in values.items() if v is not None})
    except ValidationError as error:
        first = closest_fault(error)
        key = place_of(first, values)
        cause, remedy = cause_of(first), "Correct the value; docs/options.md lists the options."
        if first["type"] == "extra_forbidden":
            close = difflib.get_close_matches(str(first["loc"][-1]), Options.model_fields, n=1)
            cause = "There is no such option here."
            remedy = f"Did you mean the top-level option {close[0]}?" if close else "Remove it."
        raise DesignError(
            code="bad-option", place=f"{place}: {key}" if key else place, cause=cause, remedy=remedy
        ) from None


def for_parser(options: Options) -> ParserOptions:
    return ParserOptions.of(options.model_dump())


def overlay(base: Options, over: Options) -> Options:
    """Return `base` with what was given in `over` laid on it. Tables merge key by key."""
    merged = base.model_dump(exclude_unset=True)
    given = over.model_dump(exclude_unset=True)
    if given.keys() & {"target_interval", "target_fps"}:
        merged |= {"target_interval": None, "target_fps": None}
    for key, value in given.items():
        merged[key] = merged.get(key, {}) | value if isinstance(value, dict) else value
    return parse_options(merged)
