"""The cocotb bench of every module in rtl/lib. It runs inside the simulator.

It sends the words of plan.json through the module several times: flat out, and with the sources,
the sinks or both stalling. Each pass follows a reset in mid-stream. What came out, and when, goes
to passes.json.
"""

import itertools
import json
import random
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource

STALLS = {"none": (0, 0), "sources": (0.6, 0), "sinks": (0, 0.8), "both": (0.4, 0.4)}
QUIET_CYCLES = 100


def stalls(chance, seed):
    draw = random.Random(seed)
    return (draw.random() < chance for _ in itertools.count())


async def record(dut, buses, outputs):
    """Return each port's (valid, ready) in every cycle, until nothing has moved for a while."""
    trace = {port: [] for port in buses}
    offered, quiet = {}, 0
    while quiet < QUIET_CYCLES:
        await RisingEdge(dut.clk)
        quiet += 1
        for port, bus in buses.items():
            valid, ready = bool(bus.tvalid.value), bool(bus.tready.value)
            trace[port].append((valid, ready))
            if port in offered:
                assert valid, f"{port} dropped valid while stalled"
                assert bus.tdata.value == offered.pop(port), f"{port} changed data while stalled"
            if valid and ready:
                quiet = 0
            elif valid and port in outputs:
                offered[port] = bus.tdata.value
    return trace


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def stream(dut):
    plan = json.loads(Path("plan.json").read_text())
    ports = [*plan["inputs"], *plan["outputs"]]
    buses = {port: AxiStreamBus.from_prefix(dut, port, case_insensitive=False) for port in ports}
    sources = {p: AxiStreamSource(buses[p], dut.clk, dut.rst, byte_lanes=1) for p in plan["inputs"]}
    sinks = {p: AxiStreamSink(buses[p], dut.clk, dut.rst, byte_lanes=1) for p in plan["outputs"]}
    Clock(dut.clk, 10, "ns").start()

    async def restart():
        dut.rst.value = 1
        await ClockCycles(dut.clk, 3)
        for end in (*sources.values(), *sinks.values()):
            end.clear()
        dut.rst.value = 0
        for port, source in sources.items():
            source.send_nowait(plan["inputs"][port])

    passes = {}
    for name, chances in STALLS.items():
        for ends, chance in zip((sources, sinks), chances, strict=True):
            for port, end in ends.items():
                end.set_pause_generator(stalls(chance, port))
        await restart()
        await ClockCycles(dut.clk, 14)
        await restart()
        trace = await record(dut, buses, sinks)
        passes[name] = {"words": {p: s.read_nowait() for p, s in sinks.items()}, "trace": trace}
    Path("passes.json").write_text(json.dumps(passes))
