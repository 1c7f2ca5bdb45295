"""Puts the model of axi_memory.sv behind a module's AXI masters, as one more instance in it."""

import itertools
import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from fifofit.errors import DesignError
from fifofit.graph.buses import idle_master_advice, master_prefixes
from fifofit.graph.controls import top_drives
from fifofit.graph.nets import Nets
from fifofit.hdl.marks import WRITTEN
from fifofit.hdl.rewiring import OBSERVED, UNKNOWN_CONTENTS, Rewiring
from fifofit.hdl.source_set import read_text
from fifofit.model.assumption import Assumption
from fifofit.model.design import DOMAIN_CLOCKS, Design, Drive
from fifofit.model.parser_options import Memory, ParserOptions
from fifofit.model.placements import primes_from
from fifofit.readers.hls_names import CONVENTIONS
from fifofit.readers.pipelines import streams_of

MAX_ROWS = 1 << 20
DEFAULT = Memory()
MODEL = Path(__file__).with_name("axi_memory.sv")
# What the model is told where a master has no such pin, as one of AXI-Lite has not.
_ASKED = {"arvalid": "1'b0", "araddr": "'0", "arlen": "'0", "arsize": "'0", "arid": "'0"}
_ASKED |= {"rready": "1'b1", "awvalid": "1'b0", "awid": "'0", "wvalid": "1'b0", "wlast": "1'b1"}
_ASKED |= {"bready": "1'b1"}
_ANSWERS = ("arready", "rvalid", "rlast", "rid", "awready", "wready", "bvalid", "bid")
_WRITES = {"wdata", "wvalid", "wready"}
_WIDTHS = {"araddr": 64, "arlen": 8}
# Nanoseconds of a refresh of all banks (tRFC), and from one to the next (tREFI), at up to 85
# degrees. They are those of DRAMsim3 (Li et al., 2020) for DDR4_8Gb_x8_2400 and HBM2_8Gb_x128.
_REFRESH_NS = {"ddr4": (350, 7800), "hbm": (260, 3900)}
_LEAST_SLIP_PERIODS = 8
_ROW = re.compile(r"[0-9a-fA-F][0-9a-fA-F_]*")


@dataclass(frozen=True)
class Master:
    name: str
    pins: dict[str, str]  # by role, such as `arvalid`


def masters_of(rewiring: Rewiring, module: str) -> list[Master]:
    directions = rewiring.directions(module)
    outputs = (pin for pin, direction in directions.items() if direction == "output")
    masters = []
    for name, prefix in master_prefixes(outputs).items():
        own = (pin for pin in directions if pin.startswith(prefix))
        pins = {re.sub(r"_[io]$|_", "", pin[len(prefix) :].lower()): pin for pin in own}
        masters.append(Master(name, pins))
    return masters


def _names(port: str) -> list[str]:
    """Return what `memory` may call a port, the most telling first."""
    return [port, port.removeprefix("m_axi_"), *["m_axi"] * port.startswith("m_axi_")]


def check_named(given: Iterable[str], ports: Collection[str]) -> None:
    known = {name for port in ports for name in _names(port)}
    for name in sorted(set(given) - known):
        raise DesignError(
            code="unknown-port",
            place=f"memory.{name}",
            cause="The design has no AXI master of that name.",
            remedy="Name a master by what stands before `_araddr` or `_awaddr` in its pins' names.",
        )


def attach(
    rewiring: Rewiring, module: str, options: ParserOptions, default: Memory | None = None
) -> dict[str, Memory]:
    """Return the memory of each master that got one: that of the options, or else `default`."""
    attached, nets = {}, None
    for master in masters_of(rewiring, module):
        given = [options.memory[name] for name in _names(master.name) if name in options.memory]
        if (memory := given[0] if given else default) is None:
            continue
        attached[master.name] = memory = _with_refresh(memory, master.name, options)
        sources = rewiring.sources
        read = sources.elaborate if sources.vhdl.entity(module) else sources.outline
        nets = nets or Nets(read(module, options.parameters))
        rewiring.use(MODEL)
        controls = controls_of(module, nets, options, master.name)
        widths = {port.pin.name: port.pin.width_bits for port in nets.ports}
        _instantiate(rewiring, module, master, memory, controls, widths, options.with_data)
        if (
            default is None
            and master.pins.keys() >= _WRITES
            and not _gives_words(module, nets, options)
        ):
            _expose_writes(rewiring, module, master, widths, f"{master.name}{WRITTEN}_{{}}")
    return attached


def _with_refresh(memory: Memory, port: str, options: ParserOptions) -> Memory:
    if not memory.preset:
        return memory
    clocks = sorted(options.clocks, key=lambda pin: not pin.startswith(port))
    if not (mhz := options.clocks[clocks[0]] if clocks else options.clock_mhz):
        raise DesignError(
            code="bad-traffic",
            place=f"memory.{port}",
            cause=f"The refresh of {memory.preset} is known in nanoseconds, and the clock is not.",
            remedy="Give clock_mhz, or refresh_cycles and refresh_period_cycles.",
        )
    lasts, period = (ns * mhz / 1000 for ns in _REFRESH_NS[memory.preset])
    return memory._replace(
        refresh_cycles=math.ceil(lasts), refresh_period_cycles=max(math.floor(period), 2)
    )


def _slip_periods(period_cycles: int) -> int:
    """Return after how many periods a cycle more makes a prime number of cycles."""
    counts = itertools.count(_LEAST_SLIP_PERIODS)
    return next(n for n in counts if next(primes_from(cycles := n * period_cycles + 1)) == cycles)


def controls_of(module: str, nets: Nets, options: ParserOptions, port: str) -> str:
    """Connect a model's clock and reset, preferring those that are named after its port."""
    tie = {p.pin.name: 0 for p in nets.ports if p.pin.is_input and p.pin.name in options.tie}
    drives = top_drives(module, nets, (), replace(options, tie=tie), CONVENTIONS)
    pins = sorted(drives, key=lambda pin: not pin.startswith(port))
    clocks = [pin for pin in pins if drives[pin] in (Drive.CLOCK, *DOMAIN_CLOCKS)]
    if options.port_clocks.get(port) in clocks:
        clocks = [options.port_clocks[port]]
    if len(clocks) > 1 and not clocks[0].startswith(port):
        raise DesignError(
            code="second-clock",
            place=port,
            cause=f"It is not known which of {', '.join(clocks)} clocks this port.",
            remedy=f"Wrap the top in a module that names that clock {port}_aclk.",
        )
    signs: dict[str, str] = {Drive.RESET_HIGH: "", Drive.RESET_LOW: "~"}
    resets = (signs[drives[pin]] + pin for pin in pins if drives[pin] in signs)
    return f".clk({clocks[0]}), .rst({next(resets, '0')})"


def _instantiate(
    rewiring: Rewiring,
    module: str,
    master: Master,
    memory: Memory,
    controls: str,
    widths: Mapping[str, int],
    with_data: bool,
) -> None:
    pins = master.pins
    values: dict[str, object] = {
        "LATENCY_CYCLES": memory.latency_cycles,
        "BEAT_CYCLES": memory.beat_cycles,
        "OPEN_BURSTS": memory.open_bursts or 0,
    }
    if memory.refresh_cycles:
        values["REFRESH_CYCLES"] = memory.refresh_cycles
        values["PERIOD_CYCLES"] = memory.refresh_period_cycles
        values["SLIP_PERIODS"] = _slip_periods(memory.refresh_period_cycles)
    if ids := [pins[role] for role in ("arid", "awid") if role in pins]:
        values["ID_BITS"] = f"$bits({ids[0]})"
    wires = {role: pins.get(role, absent) for role, absent in _ASKED.items()}
    wires |= {role: f"{n}'({pins[role]})" for role, n in _WIDTHS.items() if role in pins}
    wires |= {role: pins.get(role, "") for role in (*_ANSWERS, "rdata")}
    for role in (role for role in _ANSWERS if role in pins):
        rewiring.take_over(module, pins[role])
    if with_data and pins.keys() >= _WRITES:
        _expose_writes(rewiring, module, master, widths, f"{OBSERVED}{{}}_{master.name}")
    if (data := pins.get("rdata")) and (memory.contents or with_data):
        rewiring.take_over(module, data)
        values |= {"DATA_BITS": f"$bits({data})", "IS_HASHED": int(not memory.contents)}
        if memory.contents:
            rows = _rows(rewiring.sources.root, memory.contents, master.name, widths[data])
            values |= {"ROWS": rows, "CONTENTS": f'"{memory.contents}"'}
        wires["arsize"] = pins.get("arsize", f"3'($clog2($bits({data}) / 8))")
    elif data:
        rewiring.take_over(module, data, UNKNOWN_CONTENTS + master.name)
        rewiring.append(module, f"assign {data} = {UNKNOWN_CONTENTS}{master.name};")
        wires["rdata"] = ""

    def listed(named: Mapping[str, object]) -> str:
        return ", ".join(f".{name}({value})" for name, value in named.items())

    instance = f"{master.name}_memory ({controls}, {listed(wires)})"
    rewiring.append(module, f"fifofit_axi_memory #({listed(values)}) {instance};")


def _gives_words(module: str, nets: Nets, options: ParserOptions) -> bool:
    """Beside a whole stream, a lone valid is none unless it is named."""
    pins, named = {p.pin.name: p.pin for p in nets.ports}, options.streams.get(module, {})
    outputs = [each for each in streams_of(module, pins.values(), named) if not each.is_input]
    whole = [s for s in outputs if s.ready.pin in pins or s.name in (*named, *options.words)]
    return any(options.words.get(each.name) != 0 for each in whole or outputs)


def _expose_writes(
    rewiring: Rewiring, module: str, master: Master, widths: Mapping[str, int], names: str
) -> None:
    """Give the beats that a master writes to new outputs. `names` has a place for their roles."""
    width_bits = widths[master.pins["wdata"]]
    valid, ready, data = (
        rewiring.net(module, master.pins[f"w{role}"]) for role in ("valid", "ready", "data")
    )
    for role, bits, value in (("valid", 1, f"{valid} & {ready}"), ("data", width_bits, data)):
        name = names.format(role)
        rewiring.add_port(module, "output", name, f"[{bits - 1}:0] ")
        rewiring.append(module, f"assign {name} = {value};")


def _rows(root: Path, name: str, port: str, beat_bits: int) -> int:
    """Return the rows of the least memory that holds a file's words."""
    path = (root / name).resolve()
    cause = "The design's folder has no such file."
    if path.is_relative_to(root) and path.is_file():
        words = re.sub(r"//.*", "", read_text(path)).split()
        if bad := [word for word in words if not _ROW.fullmatch(word)]:
            cause = f"{bad[0][:20]!r} is not a number in hex."
        elif wide := [word for word in words if int(word.replace("_", ""), 16) >> beat_bits]:
            cause = f"{wide[0][:20]!r} does not fit in a beat of {beat_bits} bits."
        elif 0 < len(words) <= MAX_ROWS:
            return max(2, 1 << (len(words) - 1).bit_length())
        else:
            cause = f"It holds {len(words):,} words; the limit is from 1 to {MAX_ROWS:,}."
    raise DesignError(
        code="bad-option",
        place=f"memory.{port}.contents: {name}",
        cause=cause,
        remedy="Give a file with one beat a line, in hex without 0x, from address 0.",
    )


def described(design: Design, memories: Mapping[str, Memory]) -> Design:
    """Say in a design what its verdict takes memory to be."""
    design = replace(design, advice=design.advice + idle_master_advice(design.pins, memories))
    if not memories:
        return design

    def assumed(port: str, each: Memory) -> Assumption:
        rate = "a beat a cycle" if each.beat_cycles == 1 else f"a beat in {each.beat_cycles} cycles"
        contents = f", and holds {each.contents}" if each.contents else ""
        text = f"The memory behind {port} answers after {each.latency_cycles} cycles, {rate}"
        text += f"{contents}."
        if each.refresh_cycles:
            text += f" It stops for {each.refresh_cycles:,} cycles in every "
            text += f"{each.refresh_period_cycles:,}, in one phase after another."
        if each.open_bursts:
            text += f" It keeps at most {each.open_bursts:,} of its bursts open."
        if each is DEFAULT:
            text += " `memory` sets another."
        basis: Literal["guessed", "given"] = "guessed" if each is DEFAULT else "given"
        return Assumption(kind="memory", subject=port, basis=basis, text=text)

    advice = {
        UNKNOWN_CONTENTS + port: "Give a hex file of what that memory holds, as `contents` under "
        f"`memory.{port}` in fifofit.toml."
        for port in memories
    }
    return replace(
        design,
        untied_advice=advice,
        default_memories=tuple(port for port, each in memories.items() if each is DEFAULT),
        assumptions=(*design.assumptions, *itertools.starmap(assumed, memories.items())),
        memory_ports=tuple(memories),
        has_refresh=any(each.refresh_cycles for each in memories.values()),
    )
