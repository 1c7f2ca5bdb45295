"""The cocotb driver. It runs inside the simulator, and uses the same files as driver.cpp."""

import itertools
import json
import signal
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import FallingEdge, RisingEdge, Timer
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource

CYCLE_NS = 20
WATCHDOG_CYCLES = 64
CHUNK_WORDS = 1024


def _attach(model: type, dut: Any, port: str) -> Any:
    return model(AxiStreamBus.from_prefix(dut, port, case_insensitive=False), dut.clk, byte_lanes=1)


async def _feed(source: Any, data: bytes, word_bytes: int) -> None:
    """Keep the source's queue from running dry, for ever."""
    starts = itertools.cycle(range(0, len(data), word_bytes))
    source.queue_occupancy_limit_frames = 1
    while True:
        chunk = itertools.islice(starts, CHUNK_WORDS)
        await source.send([int.from_bytes(data[at : at + word_bytes], "little") for at in chunk])


async def _watch(seconds: int) -> None:
    """SIGVTALRM ends the process if a few cycles compute for this long."""
    while True:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        await Timer(WATCHDOG_CYCLES * CYCLE_NS, "ns")


@cocotb.test()
async def stream_frames(dut: Any) -> None:
    plan = json.loads(Path("plan.json").read_text())
    cocotb.start_soon(_watch(plan["watchdog_seconds"]))
    for port, word_bytes in plan["inputs"].items():
        source = _attach(AxiStreamSource, dut, port)
        cocotb.start_soon(_feed(source, Path(port).read_bytes(), word_bytes))
    sinks = {port: _attach(AxiStreamSink, dut, port) for port in plan["outputs"]}
    Clock(dut.clk, CYCLE_NS, "ns").start(start_high=False)
    if plan["double_clock"]:
        Clock(dut.clk2x, CYCLE_NS // 2, "ns").start()
    await RisingEdge(dut.done)
    await FallingEdge(dut.clk)
    for port, word_bytes in plan["outputs"].items():
        words = sinks[port].read_nowait()
        Path(port).write_bytes(b"".join(word.to_bytes(word_bytes, "little") for word in words))
