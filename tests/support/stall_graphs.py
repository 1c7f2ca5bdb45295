"""Tiny graphs with arbiters, time-outs and polling nodes, and two judges of their RTL.

ABC checks a graph under every stall, and Icarus Verilog replays a report's stalls.
"""

import importlib.util
import random
import subprocess
import sys
from pathlib import Path

import fifofit
from support.programs import conda_program

PARTS, HARNESS = (Path(__file__).with_name(f"stall_{name}.v") for name in ("parts", "harness"))
PORTS = ("s0_axis", "s1_axis", "m0_axis", "m1_axis")  # in the harness's order
FRAME_WORDS = 4
_ABC = Path(importlib.util.find_spec("pyosys").origin).with_name("yosys-abc")
_YOSYS = "import sys; from pyosys import libyosys as y; y.run_pass(sys.argv[1], y.Design())"
_ROLES = ("tdata", "tvalid", "tready")
_STAGES = (
    "burst #(1, 1)",
    "burst #(2, 2)",
    "pipe #(2)",
    "pipe #(3)",
    "poll #(2, 0)",
    "poll #(3, 0)",
    "poll #(2, 1)",
    "batch #(2, 3)",
    "batch #(3, 1)",
    "dozer #(3, 4)",
    "dozer #(3, 4)",
    "watchdog #(3, 0)",
    "watchdog #(7, 1)",
    "watchdog #(7, 2)",
)


class StallGraph:
    """A top that is built up from its inputs. A stream is known by the prefix of its nets."""

    def __init__(self, inputs=1, words=FRAME_WORDS):
        self.inputs, self.outputs = list(PORTS[:inputs]), []
        self.frame_words, self._lines = words, []

    def node(self, module, *streams, outputs=1):
        """Add an instance, and return its output or outputs."""
        name = f"{module.split()[0]}{len(self._lines)}"
        made = [f"{name}_{index}" for index in range(outputs)]
        pins = [".clk(clk), .rst(rst)"]
        for side, nets in (("s", streams), ("m", made)):
            for index, net in enumerate(nets):
                port = f"{side}{index}" if len(nets) > 1 else side
                pins += [f".{port}_{role}({net}_{role})" for role in _ROLES]
        wires = ", ".join(f"{net}_{role}" for net in made for role in _ROLES)
        self._lines.append(f"wire {wires};\n  {module} {name} ({', '.join(pins)});")
        return made if outputs > 1 else made[0]

    def fifo(self, stream, depth):
        return self.node(f"plain_fifo #(.DEPTH({depth}))", stream) if depth else stream

    def write(self, folder, *outputs):
        self.outputs, self.folder = list(PORTS[2 : 2 + len(outputs)]), folder
        pins = [f"input {s}_tdata, {s}_tvalid, output {s}_tready" for s in self.inputs]
        pins += [f"output {m}_tdata, {m}_tvalid, input {m}_tready" for m in self.outputs]
        ties = [
            f"assign {m}_tdata = {net}_tdata, {m}_tvalid = {net}_tvalid, {net}_tready = {m}_tready;"
            for m, net in zip(self.outputs, outputs, strict=True)
        ]
        lines = [f"module top (input clk, rst, {', '.join(pins)});", *self._lines, *ties]
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "top.sv").write_text("\n  ".join(lines) + "\nendmodule\n")
        (folder / "parts.sv").write_text(PARTS.read_text())
        words = ", ".join(f"{port} = {self.frame_words}" for port in self.inputs)
        (folder / "fifofit.toml").write_text(
            f'top = "top"\nwords = {{ {words} }}\nfifo_modules.plain_fifo.depth = "DEPTH"\n'
        )
        return self

    def can_hang(self, report):
        """Return ABC's answer, for inputs that never stop or that stop after up to 3 frames.

        They do not stop where the report says that a node holds words for the next frame.
        """
        sizes = " ".join(f"-chparam W{i} {n}" for i, n in enumerate(self._words(report)))
        holds_words = any("holds words for the next" in each for each in report.warnings)
        sizes += f" -chparam MAY_STOP {int(not holds_words)}"
        script = (
            f"read_verilog -sv {' '.join(self._defines)} parts.sv top.sv {HARNESS}; "
            f"hierarchy -top stall_harness {sizes}; proc; flatten; opt_expr; wreduce; opt_clean; "
            "simplemap; setundef -zero -undriven -init; aigmap; opt_clean; "
            "write_aiger -zinit graph.aig"
        )
        self._run(sys.executable, "-c", _YOSYS, script)
        said = self._run(_ABC, "-c", "read graph.aig; scleanup; dc2; reach -B 9999999 -F 9999")
        answers = {"proved unreachable": False, "was asserted": True}
        (answer,) = (can for words, can in answers.items() if words in said)
        return answer

    def hangs_in_icarus(self, report, stalls, frames, patience=1000):
        """Return whether some port stays still after the stalls, though it has words to move."""
        resumed = max((sum(stall) for each in stalls.values() for stall in each), default=0)
        stalled = (
            " || ".join(
                ["1'b0", *(f"cycle >= {a} && cycle < {a + n}" for a, n in stalls.get(p, ()))]
            )
            for p in reversed(PORTS)
        )
        sizes = ", ".join(map(str, [*self._words(report), 16, patience]))
        (self.folder / "replay.txt").write_text(
            f"""module replay;
              reg clk = 0; integer cycle = -1; wire [3:0] hung;
              always #1 clk = !clk;
              always @(posedge clk) cycle <= cycle + 1;
              wire [3:0] stall = {{{", ".join(stalled)}}};
              for (genvar i = 0; i < 4; i = i + 1)
                stall_harness #({sizes}) each (
                  clk, cycle >= {resumed}, stall, 16'd{frames or 0}, i[1:0], hung[i]);
              initial #{2 * resumed + 4 * patience} begin $display("hung=%b", |hung); $finish; end
            endmodule"""
        )
        iverilog = conda_program("iverilog", "iverilog")
        sources = ("parts.sv", "top.sv", HARNESS, "replay.txt")
        self._run(iverilog, "-g2012", "-s", "replay", *self._defines, *sources)
        said = self._run(iverilog.with_name("vvp"), "-n", "a.out")
        return {"hung=0": False, "hung=1": True}[said.split()[0]]

    @property
    def _defines(self):
        return ["-DS1"] * (len(self.inputs) > 1) + ["-DM1"] * (len(self.outputs) > 1)

    @staticmethod
    def _words(report):
        ends = {end: e.words_per_frame for e in report.edges for end in (e.source, e.target)}
        return [ends.get(port, 0) for port in PORTS]

    def _run(self, *argv):
        done = subprocess.run(argv, cwd=self.folder, capture_output=True, text=True)
        assert not done.returncode, done.stdout[-2000:] + done.stderr
        return done.stdout


def random_graph(seed, folder):
    chance = random.Random(seed)
    shape = chance.choice(["chain", "skip", "skip", "skip", "race", "deal", "merge", "zip", "tee"])
    graph = StallGraph(inputs=2 if shape in ("merge", "zip") else 1)

    def path(stream, stages, depths=(0, 0, 0, 2)):
        for _ in range(stages):
            stream = graph.node(chance.choice(_STAGES), graph.fifo(stream, chance.choice(depths)))
        return stream

    def branch(stream, stages):
        return graph.fifo(path(stream, stages), chance.choice((0, 0, 2, 2, 3)))

    if shape == "chain":
        return graph.write(folder, path(graph.inputs[0], chance.randint(2, 3)))
    streams = graph.inputs
    if len(streams) == 1:
        fork = "dealer" if shape == "deal" else "split"
        streams = graph.node(fork, path(streams[0], chance.random() < 0.3), outputs=2)
    ends = [branch(streams[0], 1), branch(streams[1], chance.random() < 0.3)]
    if shape == "tee":
        return graph.write(folder, *ends)
    join = "pair" if shape in ("skip", "zip") else f"arbiter #({chance.choice((1, 2, 4))})"
    return graph.write(folder, graph.node(join, *ends))


def decide_and_confirm(seed, folder):
    """Return `any_stalls` for a seeded graph, or None if that does not even run flat out.

    Raises AssertionError where ABC or Icarus contradicts the answer.
    """
    graph = random_graph(seed, folder)
    try:
        report = fifofit.check(folder, any_stalls=True, target_interval=1000, effort=0.2)
    except fifofit.DesignError as error:
        if error.code not in ("uneven-frames", "node-never-answers"):
            raise
        return None
    if report.verdict != "proven":
        return None
    if report.any_stalls == "refuted":
        assert graph.hangs_in_icarus(report, report.hang.stalls, report.hang.frames)
    if report.any_stalls == "proven":
        assert not graph.can_hang(report)
    return report.any_stalls
