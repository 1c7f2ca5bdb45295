"""Seeded random designs as people write them: glue, and FIFOs of many kinds at several levels.

A design is a chain of *pieces*, each from one stream to another. Some pieces hold further chains:
a fork and its join, or a module of its own. Traffic is described by each `Port` alone.
"""

import json
import random
import re
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import Template

from support.plain_bench import Port

HERE = Path(__file__).parent
_SECTIONS = re.split(r"^//: (.+)\n", (HERE / "random_glue.txt").read_text(), flags=re.M)
GLUE = {name: Template(text) for name, text in zip(_SECTIONS[1::2], _SECTIONS[2::2], strict=True)}
ROLES = ("data", "valid", "ready")
DEEPEST_LEVEL = 3
# By module, the parameter that sizes it. Each has one plain stream in, and one like it out.
QUEUES = {
    "shift_queue": "DEPTH",
    "pointer_queue": "DEPTH",
    "log2_queue": "ADDRESS_BITS",
    "byte_queue": "BYTES",
    "ram_queue": "DEPTH",
    "bypass_queue": "DEPTH",
    "half_rate_queue": "DEPTH",
    "wrapping_queue": "DEPTH",
}


@dataclass(frozen=True)
class Stream:
    name: str
    width: int
    words: int  # per frame
    last: str = ""  # the wire that ends its packets, if it has one
    # Whether its valid follows a ready within the cycle. Such a stream must not reach a join.
    follows_ready: bool = False


@dataclass(eq=False)
class Module:
    """A module that is being written. It has one instance."""

    name: str
    parent: "Module | None" = None
    instance: str = ""
    parameters: dict = field(default_factory=dict)  # with their defaults
    overrides: dict = field(default_factory=dict)  # at its instance
    depths: list = field(default_factory=list)  # its own settings that count words
    lines: list = field(default_factory=list)

    def lineage(self):
        """Return this module, then those around it."""
        return [self, *(self.parent.lineage() if self.parent else [])]

    def path(self, name):
        return ".".join([*(m.instance for m in self.lineage()[-2::-1]), name])

    def text(self, ports, clocks=("clk",), unready=()):
        """The ready of an input that `unready` names stays inside."""
        pins = [", ".join(f"input {name}" for name in (*clocks, "rst_n"))]
        for stream, is_input in ports:
            along, back = ("input", "output") if is_input else ("output", "input")
            name, last = stream.name, f", {along} {stream.last}" if stream.last else ""
            data = f"{along} [{stream.width - 1}:0] {name}_tdata{last}"
            ready = "" if name in unready else f", {back} {name}_tready"
            pins.append(f"{data}, {along} {name}_tvalid{ready}")
        declared = ", ".join(f"parameter {n} = {value}" for n, value in self.parameters.items())
        head = f"module {self.name} {f'#({declared}) ' if declared else ''}("
        texts = [*(f"wire {name}_tready;" for name in unready), *self.lines]
        body = [f"  {line}" for text in texts for line in text.strip().splitlines()]
        return "\n".join([head, "  " + ",\n  ".join(pins), ");", *body, "endmodule\n"])


class RandomDesign:
    """`vary` has each setting's range, and `features` names what the design is made of."""

    def __init__(self, seed):
        self._rng = rng = random.Random(seed)
        self._names = 0
        self._most_words = 4 if rng.random() < 0.1 else 64  # the first is often too few
        self.files, self.vary, self.features, self.ports = {}, {}, set(), []
        self.latency_slack = rng.choice([1, 100])
        self._draw(Module("top"))

    def _draw(self, top):
        rng = self._rng
        first = Stream("s_axis", rng.choice([8, 16, 32]), rng.choice([6, 12]), "s_axis_tlast")
        inputs, end = [first], self._chain(top, first, rng.randint(3, 6), keep_words=False)
        if rng.random() < 0.15:
            self.features.add("second input")
            inputs.append(Stream("s_side", end.width, end.words))
            end = self._join(top, end, self._fifo(top, inputs[1]))
        if not self.vary:
            end = self._node(top, self._fifo(top, end))
        ends = [end]
        if rng.random() < 0.15:
            self.features.add("second output")
            near, far = self._fork(top, end)
            ends = [self._node(top, near), self._node(top, self._fifo(top, far))]
        names = ("m_axis", "m_side")
        outputs = [self._leave(top, end, name) for end, name in zip(ends, names, strict=False)]
        sides = [(each, True) for each in inputs] + [(each, False) for each in outputs]
        self.files["top.v"] = top.text(sides)
        self.ports = [Port(s.name, s.words, is_input, bool(s.last)) for s, is_input in sides]

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(HERE / "random_parts.v", folder / "parts.v")
        for name, text in self.files.items():
            (folder / name).write_text(text)
        lines = ['top = "top"', f"latency_slack = {self.latency_slack}", *self._traffic_lines()]
        lines += ["", "[vary]"]
        for name, values in self.vary.items():
            lines.append(f"{json.dumps(name)} = {{ min = {values[0]}, max = {values[-1]} }}")
        (folder / "fifofit.toml").write_text("\n".join([*lines, ""]))
        return folder

    # Writing

    def _traffic_lines(self):
        return ["", "[words]", *(f"{p.name} = {p.words}" for p in self.ports if p.is_input)]

    def _name(self, stem):
        self._names += 1
        return f"{stem}{self._names}"

    def _wire(self, module, like, **changes):
        stream = replace(like, name=self._name("w"), last="", **changes)
        name = stream.name
        module.lines.append(
            f"wire [{stream.width - 1}:0] {name}_tdata; wire {name}_tvalid, {name}_tready;"
        )
        return stream

    def _glue(self, module, piece, **values):
        self.features.add(piece)
        names = {k: v.name if isinstance(v, Stream) else v for k, v in values.items()}
        module.lines.append(GLUE[piece].substitute(names))

    def _instance(self, module, kind, name, parameters, streams, **pins):
        settings = ", ".join(f".{key}({value})" for key, value in parameters.items())
        plain = {"clk": "clk", "rst_n": "rst_n"} | pins
        groups = [", ".join(f".{pin}({wire})" for pin, wire in plain.items())]
        for port, stream in streams.items():
            groups.append(", ".join(f".{port}_t{r}({stream.name}_t{r})" for r in ROLES))
        head = f"{kind} #({settings})" if settings else kind
        module.lines.append(f"{head} {name} (" + ",\n  ".join(groups) + ");")

    def _part(self, module, kind, stream, parameters, name="", pins=(), **changes):
        """Add a part with one stream in and one out, and return that one."""
        self.features.add(kind)
        is_wire = kind in ("bypass_queue", "warming_node", "started_node")
        out = self._wire(module, stream, follows_ready=is_wire and stream.follows_ready, **changes)
        name, parameters = name or self._name("node"), {"W": stream.width} | parameters
        self._instance(module, kind, name, parameters, {"s": stream, "m": out}, **dict(pins))
        return out

    def _leave(self, module, stream, name):
        port = Stream(name, stream.width, stream.words)
        self._glue(module, "resize", s=stream, m=port)
        return port

    # Settings

    def _setting(self, module, stream, parameter, instance=""):
        """Return what to give a FIFO's parameter. Without `instance`, it is a parameter too."""
        rng, most = self._rng, self._most_words
        values, now = {
            "DEPTH": (range(2, most + 1), 4),
            "ADDRESS_BITS": (range(1, most.bit_length()), 2),
            "BYTES": (range(1, most * stream.width // 8 + 1), stream.width // 2),
        }[parameter]
        self.features.add(f"level {len(module.lineage()) - 1}")
        shared = [(m, name) for m in module.lineage() for name in m.depths if parameter == "DEPTH"]
        if shared and rng.random() < 0.5:
            self.features.add("one parameter for several")
            owner, name = rng.choice(shared)
        elif instance and rng.random() < 0.5:
            self.features.add("set at the instance")
            self.vary[module.path(f"{instance}.{parameter}")] = values
            return now
        else:
            owner, name = rng.choice(module.lineage()), self._name(f"{parameter}_")
            self.vary[owner.path(name)] = values
            owner.parameters[name] = now
            owner.depths += [name] * (parameter == "DEPTH")
            if owner.parent and rng.random() < 0.5:
                owner.overrides[name], owner.parameters[name] = now, 2 * now
        for inner in module.lineage()[: module.lineage().index(owner)]:
            self.features.add("passed down")
            inner.parameters[name], inner.overrides[name] = 2 * now, name
        return name

    # Pieces

    def _chain(self, module, stream, size, keep_words=True):
        rng = self._rng
        while size > 0:
            inner, chance = rng.randint(1, size), rng.random()
            if chance < 0.3 and len(module.lineage()) <= DEEPEST_LEVEL:
                stream, size = self._module(module, stream, inner), size - inner
            elif chance < 0.65 and size >= 2:
                stream, size = self._branches(module, stream, max(inner, 2)), size - max(inner, 2)
            elif chance < 0.75 and not keep_words:
                reads, writes = (3, 6) if stream.words == 6 else (2, 1)
                stream, size = self._batch(module, stream, reads, writes), size - 1
            else:
                piece = rng.choice([self._fifo, self._fifo, self._node, self._wired])
                stream, size = piece(module, stream), size - 1
        return stream

    def _module(self, parent, stream, size, piece=None, **pins):
        module = Module(self._name("block"), parent, self._name("u"))
        into = replace(stream, name="s", last="")
        end = piece(module, into) if piece else self._chain(module, into, size)
        port = self._leave(module, end, "m")
        self.files[f"{module.name}.v"] = module.text([(into, True), (port, False)])
        out = self._wire(parent, end)
        streams = {"s": stream, "m": out}
        self._instance(parent, module.name, module.instance, module.overrides, streams, **pins)
        return out

    def _fork(self, module, stream):
        by_hand = self._rng.random() < 0.5
        a, b = (self._wire(module, stream, follows_ready=by_hand) for _ in range(2))
        if by_hand:
            self._glue(module, "fork", s=stream, a=a, b=b)
        else:
            streams = {"s": stream, "m0": a, "m1": b}
            self._instance(module, "fork_node", self._name("fan"), {"W": stream.width}, streams)
        return a, b

    def _join(self, module, *arms):
        a, b = (self._part(module, "pipe_stage", s, {}) if s.follows_ready else s for s in arms)
        if b.width != a.width:
            b, other = self._wire(module, b, width=a.width), b
            self._glue(module, "resize", s=other, m=b)
        out = self._wire(module, a)
        if self._rng.random() < 0.5:
            self._glue(module, "join", a=a, b=b, m=out)
        else:
            streams = {"s0": a, "s1": b, "m": out}
            self._instance(module, "join_node", self._name("sum"), {"W": a.width}, streams)
        return out

    def _branches(self, module, stream, size):
        """One arm lags, and the other starts with a FIFO."""
        slow, skip = self._fork(module, stream)
        more = self._rng.randint(0, size - 2)
        slow = self._chain(module, self._node(module, slow), more)
        skip = self._chain(module, self._fifo(module, skip), size - 2 - more)
        return self._join(module, *self._rng.sample([slow, skip], 2))

    def _batch(self, module, stream, reads, writes):
        parameters = {"READS": reads, "IDLE": self._rng.choice([0, 3]), "WRITES": writes}
        words = stream.words * writes // reads
        return self._part(module, "batch_node", stream, parameters, words=words)

    def _node(self, module, stream):
        rng = self._rng
        match rng.randrange(4):
            case 0:
                return self._batch(module, self._batch(module, stream, 2, 1), 3, 6)
            case 1:
                count = rng.choice([3, 6])
                return self._batch(module, stream, count, count)
        lag = rng.choice([2, stream.words - 2])
        return self._part(module, "lag_node", stream, {"LAG": lag, "FRAME": stream.words})

    def _wired(self, module, stream):
        """A piece that stores nothing, and is worked by the module's own logic."""
        rng, name = self._rng, self._name("logic")
        kind = rng.choice(["gate", "resize", "warming_node", "started_node"])
        if kind == "resize":
            out = self._wire(module, stream, width=rng.choice([8, 16, 32]))
            self._glue(module, kind, s=stream, m=out)
            return out
        self._glue(module, "timer", n=name, period=rng.choice([3, 4] if kind == "gate" else [8]))
        if kind == "warming_node":
            pins = {"rst_n": f"rst_n && {name}_phase >= 2"}
            return self._part(module, kind, stream, {"WARM_CYCLES": 1}, pins=pins)
        if kind == "started_node":
            pins = {"start": f"{name}_phase == 0", "idle": ""}
            return self._part(module, kind, stream, {"WORDS": 6}, pins=pins)
        out = self._wire(module, stream)
        self._glue(module, kind, n=name, s=stream, m=out)
        return out

    def _fifo(self, module, stream, kind=None):
        rng, name = self._rng, self._name("fifo")
        if not kind and len(module.lineage()) <= DEEPEST_LEVEL and rng.random() < 0.2:
            return self._module(module, stream, 1, self._fifo)
        others = ["packet_queue", "widening_queue", "loop", "push and pop", "level", "almost full"]
        kind = kind or rng.choice([*QUEUES, *others, "credits"])
        queue = rng.choice(list(QUEUES)) if kind == "loop" else kind
        parameter = QUEUES.get(queue, "DEPTH")
        depth = self._setting(
            module, stream, parameter, "" if kind in ("loop", "credits") else name
        )
        if kind in QUEUES:
            latency = {"LATENCY": rng.choice([2, 3])} if kind == "ram_queue" else {}
            return self._part(module, kind, stream, {parameter: depth} | latency, name)
        if kind == "packet_queue":
            if not stream.last:
                self._glue(module, "packet ends", n=name, s=stream, words=rng.choice([3, 6]))
            pins = {"s_tlast": stream.last or f"{name}_last", "m_tlast": ""}
            return self._part(module, kind, stream, {"DEPTH": depth}, name, pins)
        if kind == "widening_queue":
            wide = {"width": 2 * stream.width, "words": stream.words // 2}
            pairs = self._part(module, kind, stream, {"DEPTH": depth}, name, **wide)
            return self._batch(module, pairs, 1, 2)
        out = self._wire(module, stream, follows_ready=False)
        self._glue(
            module,
            "push and pop" if kind == "level" else kind,
            **{"n": name, "s": stream, "m": out, "W": stream.width, "depth": depth},
            **{"stages": rng.choice([2, 3]), "count": 2, "queue": queue, "parameter": parameter},
        )
        if kind == "level":  # a reader that starts once a whole burst is there
            self.features.add(kind)
            burst = rng.choice([3, 6])
            pins = {"start": f"{name}_level >= {burst}", "idle": ""}
            return self._part(module, "started_node", out, {"WORDS": burst}, pins=pins)
        return out
