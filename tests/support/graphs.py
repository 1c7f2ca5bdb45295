"""Stitches the nodes of nodes.sv into designs, and runs them in Icarus Verilog for reference."""

import itertools
import random
import shutil
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from support.programs import conda_program

HERE = Path(__file__).parent
ROLES = ("data", "valid", "ready")


@dataclass
class Graph:
    """`add` takes the ends that feed a node, and returns its output ends, such as `n0.m0`."""

    words: dict = field(default_factory=dict)
    nodes: dict = field(default_factory=dict)
    edges: list = field(default_factory=list)  # source, target
    widths: dict = field(default_factory=dict)  # by source

    def input(self, words, name="in", width=8):
        self.words[name], self.widths[name] = words, width
        return name

    def output(self, end, name="out"):
        self.edges.append((end, name))
        return self

    def add(self, module, *inputs, name=None, width=8, ways=2, **parameters):
        name = name or f"n{len(self.nodes)}"
        self.nodes[name] = (module, parameters)
        self.edges += [(end, f"{name}.s{i}") for i, end in enumerate(inputs) if end]
        outputs = [f"{name}.m{i}" for i in range(ways if "fork" in module else 1)]
        self.widths |= zip(
            outputs, width if isinstance(width, tuple) else [width] * ways, strict=False
        )
        return outputs[0] if len(outputs) == 1 else outputs

    def _instances(self, wire_of):
        """Yield the nodes, given the wire at each end."""
        width_of = {end: self.widths[edge[0]] for edge in self.edges for end in edge}
        ends = defaultdict(list)
        for end in width_of:
            ends[end.partition(".")[0]].append(end)
        for name, (module, parameters) in self.nodes.items():
            ports = {end.partition(".")[2]: end for end in ends[name]}
            values = parameters | {port.upper(): width_of[end] for port, end in ports.items()}
            settings = ", ".join(f".{key}({value})" for key, value in values.items())
            pins = ", ".join(_pins(port, wire_of[end]) for port, end in ports.items())
            yield f"{module} #({settings}) {name} (.clk(clk), .rst(rst), {pins});"

    def write(self, folder, extra=""):
        """Write the design with wires for edges. `extra` is more RTL, which may use the macros."""
        ports, lines, wire_of = ["input clk", "input rst"], [], {}
        for index, (source, target) in enumerate(self.edges):
            outer = next((end for end in (source, target) if "." not in end), None)
            wire = wire_of[source] = wire_of[target] = outer or f"e{index}"
            if outer:
                ports.append(
                    f"`{'IN' if outer == source else 'OUT'}({wire}, {self.widths[source]})"
                )
            else:
                lines.append(_wires(wire, self.widths[source]))
        top = [f"module top ({', '.join(ports)});", *lines, *self._instances(wire_of), "endmodule"]
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(HERE / "nodes.sv", folder / "nodes.sv")
        (folder / "top.sv").write_text("\n".join([extra, *top, ""]))
        words = "".join(f"{name} = {count}\n" for name, count in self.words.items())
        (folder / "fifofit.toml").write_text(f'top = "top"\n[words]\n{words}')
        return folder

    def reference(self, folder, depths, output_words, cycles):
        """Return for each output the cycles after which its frames had ended, in Icarus."""
        lines = ["module bench; wire clk, rst;", f"reference_clock #({cycles}) clock (clk, rst);"]
        wire_of = {}
        for index, (source, target) in enumerate(self.edges):
            width, (a, b) = self.widths[source], (f"a{index}", f"b{index}")
            wire_of |= {source: a, target: b}
            lines += [_wires(a, width), _wires(b, width)]
            lines.append(
                f"reference_fifo #({width}, {depths[source]}) fifo{index} "
                f"(.clk(clk), .rst(rst), {_pins('s', a)}, {_pins('m', b)});"
            )
            if "." not in source:
                lines.append(f"assign {a}_tvalid = !rst, {a}_tdata = 0;")
            if "." not in target:
                lines.append(f"assign {b}_tready = !rst;")
                settings = f'"{target}", {output_words[target]}'
                lines.append(f"reference_sink #({settings}) sink{index} (clk, rst, {b}_tvalid);")
        (folder / "bench.txt").write_text(
            "\n".join([*lines, *self._instances(wire_of), "endmodule"])
        )
        iverilog = conda_program("iverilog", "iverilog")
        sources = [HERE / "nodes.sv", HERE / "reference.sv", "bench.txt"]
        subprocess.run([iverilog, "-g2012", "-s", "bench", *sources], cwd=folder, check=True)
        printed = subprocess.check_output([iverilog.with_name("vvp"), "-n", "a.out"], cwd=folder)
        ends = {name: [] for name in output_words}
        for name, cycle in map(str.split, printed.decode().splitlines()):
            ends[name].append(int(cycle))
        return ends

    def measure(self, folder, report, changes=(), frames=60):
        """Return the interval and latency in Icarus at a report's depths; None where it hangs."""
        depths = {edge.source: edge.depth for edge in report.edges} | dict(changes)
        words = {e.target: e.words_per_frame for e in report.edges if "." not in e.target}
        cycles = int(2 * report.best_latency_cycles + frames * report.best_interval_cycles)
        ends = self.reference(folder, depths, words, cycles)
        if any(len(each) < 4 or each[-1] < cycles / 2 for each in ends.values()):
            return None, None
        return max(map(_steady_interval, ends.values())), max(each[0] for each in ends.values())


def _steady_interval(ends):
    gaps = [b - a for a, b in itertools.pairwise(ends)][len(ends) // 2 :]
    period = next(n for n in range(1, len(gaps) + 1) if gaps[n:] == gaps[:-n])
    return Fraction(sum(gaps[:period]), period)


def _pins(port, wire):
    return ", ".join(f".{port}_t{role}({wire}_t{role})" for role in ROLES)


def _wires(name, width):
    return f"wire [{width - 1}:0] {name}_tdata; wire {name}_tvalid, {name}_tready;"


def skip(words=24, lag=10, main="window", **parameters):
    """Return a fork and a join, with one node on one path and none on the other."""
    graph = Graph()
    long, short = graph.add("fork2", graph.input(words), name="fan")
    long = graph.add(main, long, name="main", **(parameters or {"LAG": lag, "FRAME": words}))
    return graph.output(graph.add("join2", long, short, name="sum"))


def star(words, ways):
    """Return one fork to so many windows of unlike lags and one join, and the RTL of those two."""
    graph = Graph()
    ends = graph.add("fork_all", graph.input(words), ways=ways)
    arms = (graph.add("window", e, LAG=2 + 7 * n % 40, FRAME=words) for n, e in enumerate(ends))
    graph.output(graph.add("join_all", *arms))

    def module(name, inputs, outputs):
        ports = [f"`{'IN' if p in inputs else 'OUT'}({p}, {p.upper()})" for p in inputs + outputs]
        widths = ", ".join(f"{port.upper()} = 8" for port in inputs + outputs)
        offers = [f"{p}_tvalid" for p in inputs] + [f"{p}_tready" for p in outputs]
        pins = [f"{p}_tready = moves" for p in inputs]
        pins += [f"{p}_tvalid = moves, {p}_tdata = {inputs[0]}_tdata" for p in outputs]
        return (
            f"module {name} #(parameter {widths}) (input clk, rst, {', '.join(ports)});\n"
            f"  wire moves = {' && '.join(offers)};\n  assign {', '.join(pins)};\nendmodule\n"
        )

    readers, writers = ([f"{side}{n}" for n in range(ways)] for side in "sm")
    return graph, module("fork_all", ["s0"], writers) + module("join_all", readers, ["m0"])


def chain(words, *nodes):
    """Return nodes in a row, each given as a module and its parameters."""
    graph = Graph()
    end = graph.input(words)
    for module, parameters in nodes:
        end = graph.add(module, end, **parameters)
    return graph.output(end)


def random_graph(seed, size, words=12):
    """Return a fork/join graph of about `size` nodes, from so few kinds that they compile once."""
    rng, graph = random.Random(seed), Graph()

    def width():
        return rng.choice([1, 4, 8, 8, 16, 32])

    def burst(end, reads, idle, writes):
        return graph.add("burst", end, width=width(), READS=reads, IDLE=idle, WRITES=writes)

    def single(end):
        kind = rng.randrange(6)
        if kind == 0:
            return graph.add("pipe", end, width=width())
        if kind == 1:
            return graph.add("window", end, width=width(), LAG=rng.choice([2, 5]), FRAME=words)
        if kind == 2:
            return burst(burst(end, 4, 1, 2), 3, rng.choice([0, 3]), 6)
        count = rng.choice([1, 3, 6])
        return burst(end, count, rng.choice([0, 3]) * (count > 1), count)

    def path(end, size):
        while size > 0:
            if size >= 3 and rng.random() < 0.6:
                inner = rng.randint(1, size - 2)
                left = rng.randint(0, inner)
                a, b = graph.add("fork2", end, width=(width(), width()))
                arms = [path(a, left), path(b, inner - left)]
                rng.shuffle(arms)
                end, size = graph.add("join2", *arms, width=width()), size - inner - 2
            else:
                end, size = single(end), size - 1
        return end

    return graph.output(path(graph.input(words, width=width()), size))
