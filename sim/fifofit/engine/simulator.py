"""One job's slicer and kernel, which make a simulator of each variant of its design."""

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from fifofit.engine.circuit import Circuit
from fifofit.engine.messages import CounterQuery, CounterReply, ModelSpec
from fifofit.engine.pins import Pins
from fifofit.engine.process import Kernel, start_kernel
from fifofit.engine.resets import misread_resets
from fifofit.engine.tapes import Samples, TapeWriter
from fifofit.engine.unsliced import build_unsliced, input_bits
from fifofit.errors import DesignError
from fifofit.hdl.shell import other_bits
from fifofit.model.design import Design, Doubt, Drive, End, Node, PinBit
from fifofit.model.profiles import Timing
from fifofit.model.report import Stats
from fifofit.model.runs import CounterFinding
from fifofit.slices.domains import port_clocks
from fifofit.slices.facts import combinational_paths
from fifofit.slices.plan import NodePlan, Plan, make_plan
from fifofit.slices.slice import Slice
from fifofit.slices.slicer import Slicer, Wanted
from fifofit.slices.swaps import swapped_plan
from fifofit.toolchain.launch import Launcher

TABLE_BYTES = 512 << 20
_NO_SHORTCUTS = -1  # as the kernel's bytes of tables
_MOST_COUNTER_STATES = 1 << 20
_Paths = dict[End, list[End]]


class Engine:
    """A `runs.Engine`."""

    def __init__(
        self,
        launcher: Launcher,
        slicer: Slicer,
        kernel: Kernel,
        folder: Path,
        samples: Samples,
        stats: Stats,
    ) -> None:
        self._launcher, self._slicer, self._kernel = launcher, slicer, kernel
        self._folder, self._samples, self._stats = folder, samples, stats
        self._tapes = TapeWriter(samples, folder)
        self._open: dict[object, tuple[Design, Plan, _Paths]] = {}  # of the simulators in use
        self._last: tuple[Design, tuple[Plan, _Paths] | Doubt] | None = None  # that was planned
        self._lasting = contextlib.ExitStack()  # of models that end with the kernel
        self.heeds_stops = True  # else a slice runs on past its `$finish`

    def doubt(self, design: Design) -> Doubt | None:
        self._last = design, (planned := self._planned(design))
        return planned if isinstance(planned, Doubt) else None

    def unsliced_nodes(self, design: Design) -> list[str]:
        planned = self._planned(design)
        nodes = {} if isinstance(planned, Doubt) else planned[0].nodes
        return [name for name, each in nodes.items() if not each.is_sliced]

    @contextlib.contextmanager
    def simulator(self, design: Design, *, unsliced: bool = False) -> Iterator[Circuit]:
        """`unsliced` has Verilator run every node, to check the slices."""
        if isinstance(planned := self._planned(design, unsliced=unsliced), Doubt):
            raise DesignError(
                code="illegal-value",
                place=planned.as_written[0],
                cause="At these values, other logic reads or drives this than does now.",
                remedy="Make the change in the RTL, and check that.",
            )
        plan, paths = planned
        tapes = self._tapes.tapes(design, plan.port_bits)
        clocks = port_clocks(design, plan, self._samples.port_clocks) if design.has_domains else {}
        with contextlib.ExitStack() as stack:
            self._open[key := object()] = design, plan, paths
            stack.callback(self._open.pop, key)
            models = {
                name: stack.enter_context(self._kernel.model(self._spec(each), each.slice.program))
                for name, each in plan.nodes.items()
            }
            self._kernel.drop_unused_models()
            yield Circuit(design, plan, models, tapes, clocks, self._kernel, paths)

    def _planned(self, design: Design, *, unsliced: bool = False) -> tuple[Plan, _Paths] | Doubt:
        if self._last and self._last[0] is design and not unsliced:
            return self._last[1]
        for like, plan, paths in () if unsliced else self._open.values():
            if swapped := swapped_plan(design, like, plan, self._slicer):
                was, now = ([n.slice.follows for n in p.nodes.values()] for p in (plan, swapped))
                return swapped, paths if was == now else combinational_paths(design, swapped)
        if wrong := misread_resets(design, self._slicer, self._pins):
            return Doubt(as_written=tuple(wrong))
        made = make_plan(design, self._slicer, unsliced=unsliced)
        return made if isinstance(made, Doubt) else (made, combinational_paths(design, made))

    def _spec(self, plan: NodePlan) -> ModelSpec:
        if plan.is_sliced:
            return _slice_spec(plan.slice, len(plan.node.streams), heeds_stops=self.heeds_stops)
        self._kernel.unsliced[plan.node.name] = plan
        return ModelSpec(
            number=0,
            ports=len(plan.node.streams),
            input_bits=input_bits(plan),
            output_bits=len(plan.node.streams) + len(plan.dout),
            stop_bit=-1,
            double_clock=any(Drive.DOUBLE_CLOCK in pin.drive for pin in plan.node.pins),
            library=build_unsliced(plan, self._launcher, self._folder, self._stats),
        )

    def alone(self, node: Node) -> Pins | str:
        pins = (pin for pin in node.pins if not pin.is_input)
        outputs = [PinBit(pin.name, bit) for pin in pins for bit in range(pin.width_bits)]
        try:
            (made,) = self._slicer.slice_all([Wanted(node, outputs, handshakes=False)])
        except DesignError as error:
            return error.cause.removesuffix(".")
        free = other_bits(node)
        return made.unreadable or self._pins(made, [free[i] for i in made.other], outputs)

    def _pins(self, made: Slice, inputs: Sequence[PinBit], outputs: Sequence[PinBit]) -> Pins:
        spec = _slice_spec(made, 0)._replace(double_clock=False)
        model = self._lasting.enter_context(self._kernel.model(spec, made.program))
        return Pins(self._kernel, model, inputs, outputs)

    def as_counters(self, fifos: Sequence[Node], *, prove: bool = True) -> list[CounterFinding]:
        try:
            slices = self._slicer.slice_all([Wanted(node) for node in fifos])
        except DesignError:  # which running it as written will explain
            return [CounterFinding("differs")] * len(fifos)
        tickets: dict[str, int] = {}
        with contextlib.ExitStack() as stack:
            for made in slices:
                if made.program and made.program not in tickets:
                    model = self._kernel.model(_slice_spec(made, 2), made.program)
                    ticket = tickets[made.program] = next(self._kernel.tickets)
                    query = CounterQuery(
                        ticket, stack.enter_context(model), prove * _MOST_COUNTER_STATES
                    )
                    self._kernel.send(query)
            findings = {text: _finding(self._kernel.reply(each)) for text, each in tickets.items()}
        return [findings.get(made.program, CounterFinding("unknown")) for made in slices]


def _finding(reply: CounterReply) -> CounterFinding:
    timing = Timing(reply.capacity, reply.latency, reply.ready)
    return CounterFinding(reply.answer, timing, reply.start_cycles)  # type: ignore[arg-type]


def _slice_spec(made: Slice, ports: int, *, heeds_stops: bool = True) -> ModelSpec:
    return ModelSpec(
        number=0,
        ports=ports,
        input_bits=ports + len(made.din) + len(made.other) + len(made.clocks),
        output_bits=len(made.follows),
        stop_bit=len(made.follows) - 1 if made.stops and heeds_stops else -1,
        double_clock=made.double_clock,
        library="",
    )


@contextlib.contextmanager
def open_engine(
    launcher: Launcher,
    sources: Path,
    samples: Samples,
    stats: Stats,
    *,
    top: str = "",
    table_bytes: int = TABLE_BYTES,
    is_reference: bool = False,
) -> Iterator[Engine]:
    """`sources` is the folder of the nodes' files. The engine works beside it.

    A reference prunes no text, and its kernel has no tables, leaps or machine code.
    """
    table_bytes = _NO_SHORTCUTS if is_reference else table_bytes
    with tempfile.TemporaryDirectory(dir=sources.parent) as scratch:
        (folder := Path(scratch, "kernel")).mkdir()
        with (
            start_kernel(launcher, folder, table_bytes, top) as kernel,
            contextlib.closing(Slicer(launcher, Path(scratch), sources, stats)) as slicer,
        ):
            slicer.may_prune = not is_reference
            yield Engine(launcher, slicer, kernel, folder, samples, stats)
