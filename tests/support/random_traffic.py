"""Seeded random designs under traffic: bursts, strict ports, packets, no ready, and two clocks."""

import itertools
import json
from dataclasses import asdict, replace

from support.plain_bench import Clock, Pace, Port
from support.random_designs import RandomDesign, Stream

_CYCLES_PER_WORD = (2.5, 4, 5, 6, 7, 8)  # of a paced port; most designs need 1 to 4
_SECOND_MHZ = (50, 75, 80, 100, 125, 156.25, 200)


class TrafficDesign(RandomDesign):
    """A short chain from one input to one output, with a FIFO at each port that cannot wait."""

    def _draw(self, top):
        rng = self._rng
        kind = rng.choice(
            ["strict source"] * 3 + ["strict sink", "no ready"] * 2 + ["both strict", "patient"]
        )
        self.features.add(kind)
        first = end = Stream("s_axis", rng.choice([8, 16]), rng.choice([6, 12]), "s_axis_tlast")
        packets = self._packets(first.words) if rng.random() < 0.35 else ()
        if packets or kind != "strict sink":
            end = self._fifo(top, first, "packet_queue" if packets else None)
        end = self._chain(top, end, rng.randint(1, 3), keep_words=False)
        clock = Clock()
        if rng.random() < 0.25:
            clock = Clock("m_clk", rng.choice(_SECOND_MHZ))
            end = self._module(top, self._crossing(top, end), 1, clk=clock.name)
        elif kind in ("strict sink", "both strict") or not self.vary:
            end = self._fifo(top, end)
        last = self._leave(top, end, "m_axis")
        source = Port(first.name, first.words, True, True, packets, has_ready=kind != "no ready")
        self.ports = self._paced(kind, source, Port(last.name, last.words, False, clock=clock))
        self.files["top.v"] = top.text(
            [(first, True), (last, False)],
            clocks=dict.fromkeys(port.clock.name for port in self.ports),
            unready=[port.name for port in self.ports if not port.has_ready],
        )

    def _traffic_lines(self):
        lines = super()._traffic_lines()
        lines += ["", "[packets]", *(f"{p.name} = {[*p.packets]}" for p in self.ports if p.packets)]
        if len(clocks := dict.fromkeys(port.clock for port in self.ports)) > 1:
            lines += ["", "[clocks]", *(f"{clock.name} = {clock.mhz}" for clock in clocks)]
        for port in (port for port in self.ports if port.pace != Pace()):
            given = (f"{k} = {json.dumps(v)}" for k, v in asdict(port.pace).items() if v)
            lines += ["", f"[pace.{port.name}]", *given]
        return lines

    def _packets(self, words):
        self.features.add("packets")
        cuts = sorted(self._rng.sample(range(1, words), self._rng.randint(1, 3)))
        return tuple(b - a for a, b in itertools.pairwise([0, *cuts, words]))

    def _crossing(self, module, stream):
        name = self._name("bridge")
        bits = {"ADDRESS_BITS": self._setting(module, stream, "ADDRESS_BITS", name)}
        return self._part(module, "crossing_queue", stream, bits, name, {"m_clk": "m_clk"})

    def _paced(self, kind, source, sink):
        rng = self._rng
        giving, taking = self._bursts(source), self._bursts(sink)
        if rng.random() < 0.3:
            self.features.add("gaps")
            giving = Pace(gap_cycles=rng.choice([1, 2, 4]) * source.words)
        giving = replace(giving, start_cycle=rng.choice([0, 5, 20]))
        if kind == "both strict":  # at one rate, if the clocks allow
            words = giving.burst_words if giving.idle_cycles else source.words
            rest = giving.idle_cycles or giving.gap_cycles * (len(source.packets) or 1)
            cycles = source.words * (words + rest) * sink.clock.mhz / (words * source.clock.mhz)
            taking = Pace(sink.words, max(int(cycles) - sink.words, 1))
        elif kind == "strict sink":
            giving = rng.choice([Pace(), Pace(), Pace(source.words, 2)])
        elif kind != "patient":
            taking = rng.choice([Pace(), Pace(start_cycle=30), Pace(1, 1), Pace(5, 3)])
        if kind in ("strict sink", "both strict"):
            taking = replace(taking, strict=True, start_cycle=rng.choice([40, 70, 100, 130]))
        giving = replace(giving, strict=kind in ("strict source", "both strict"))
        return [replace(source, pace=giving), replace(sink, pace=taking)]

    def _bursts(self, port):
        words = self._rng.choice([2, 5, port.words, port.words, 2 * port.words])
        return Pace(words, int(words * (self._rng.choice(_CYCLES_PER_WORD) - 1)))
