"""Chooses the parameters that are sized unasked, and says why each other store is left alone."""

import contextlib
import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fifofit.discovery.behaviour import NoFifo, Roles, conduct, data_inputs, find_roles
from fifofit.discovery.followers import Followed, Specimens
from fifofit.errors import DesignError
from fifofit.hdl import spellings
from fifofit.model.design import Array, Candidate, Drive, Node, Storage, Store
from fifofit.model.options import Span
from fifofit.model.report import UnsizedStorage
from fifofit.model.runs import Engine, PinModel
from fifofit.sizing.settings import FoundFifo, Setting, bits_of

_LOGARITHMS, _DEPTHS = (4, 5), (16, 32)  # the values that are tried first
_LARGEST_LOGARITHM = 20
_MOST_ROWS = 1 << 15  # that are run word by word
_GRAY = re.compile(r"gr[ae]y|\^[^;]*>>\s*1\b|>>\s*1\b[^;]*\^", re.I)
_CODED = re.compile(r"(\w+)\s*\^\s*\(?\s*\1\s*>>\s*1\b")
_COUNTS = re.compile(r"\d*'?[bdh]?0|([A-Za-z_]\w*)(?:\s*\+\s*(?:\d+'[bdh])?1)?")
_TRUSTED_ROWS = 256  # a power of two above this works as the smaller ones did


@dataclass(frozen=True, kw_only=True)
class Discovery:
    fifos: dict[str, Candidate]  # by setting
    unsized: list[UnsizedStorage]
    shared: dict[str, list[Candidate]]  # by a setting that several FIFOs follow, or logic too


def left_alone(store: Store, reason: str, setting: str | None = None) -> UnsizedStorage:
    return UnsizedStorage(
        name=store.path or store.module,
        module=store.module,
        place=store.place,
        bits=store.bits,
        reason=reason,
        parameter=setting or next((each.setting for each in store.own_candidates), None),
    )


def not_named(stores: Sequence[Store], settings: Sequence[Setting]) -> list[UnsizedStorage]:
    """Return what a job that was given its parameters leaves alone."""
    paths = {path for each in settings for path in each.arrays(each.current)}
    names = {each.parameter for each in settings}
    return [
        left_alone(store, "Only the parameters that were named are sized.")
        for store in stores
        if store.is_notable
        and (store.bits or store.is_generated)
        and not any(path.rpartition(".")[0] == store.path for path in paths)
        and not any({c.setting, c.parameter} & names for chain in store.chains for c in chain)
    ]


def _is_within(path: str, instance: str) -> bool:
    return not instance or f"{path}.".startswith(f"{instance}.")


def _shared(stores: Sequence[Store], fifos: Mapping[str, Candidate]) -> dict[str, list[Store]]:
    """Return the stores that follow each outer parameter which is named as their size."""
    shared: dict[str, list[Store]] = {}
    for store in stores:
        for chain in store.chains:
            names = list(dict.fromkeys(each.setting for each in chain))
            if len(names) > 1 and names[-1] not in fifos:
                shared.setdefault(names[-1], []).append(store)
    return {
        name: each
        for name, each in shared.items()
        if spellings.SHARED_DEPTH.search(name.rpartition(".")[2])
    }


def _whole(candidate: Candidate) -> Candidate:
    """Credits or a twin make a FIFO's flags needless, and so they may be unconnected."""
    return replace(candidate, kind=f"{candidate.kind} whole", all_outputs=True)


def _dropping(candidate: Candidate) -> Candidate:
    return replace(candidate, kind=f"{candidate.kind} dropping", drops=True)


class Finder:
    """Tries each kind of instance once, however many there are of it."""

    def __init__(self, sources: Specimens, engine: Engine) -> None:
        self.sources, self._engine = Followed(sources), engine
        self._kinds: dict[str, Roles | NoFifo] = {}
        self._specimens: dict[tuple[str, int], Node] = {}
        self._built: dict[tuple[object, ...], tuple[str, Storage]] = {}  # each with its instance
        self._works: dict[tuple[str, int], bool] = {}

    def discover(self, stores: Sequence[Store], refused: Mapping[str, str]) -> Discovery:
        """`refused` are settings that the whole design has spoken against, each with why."""
        fifos, unsized = dict[str, Candidate](), list[UnsizedStorage]()

        def is_sized(name: str) -> bool:
            return any(_is_within(name, each.instance) for each in fifos.values())

        for store in (each for each in stores if not is_sized(each.path)):
            try:
                candidate = self._choose(store)
                if reason := refused.get(candidate.setting):
                    unsized.append(left_alone(store, reason, candidate.setting))
                else:
                    fifos[candidate.setting] = candidate
            except NoFifo as fault:
                unsized += [left_alone(store, str(fault))] * store.is_notable
        # Of a wrapper and what it holds, list the arrays, or else the innermost with a parameter.
        telling = [each.name for each in unsized if each.bits or each.parameter]
        inner = [*telling, *(each.instance for each in fifos.values())]

        def is_told(each: UnsizedStorage) -> bool:
            if any(n != each.name and _is_within(n, paths[each.name]) for n in inner):
                return False
            wrappers = (u.name for u in unsized if u.parameter and not u.bits and u is not each)
            return bool(each.parameter) or not any(
                _is_within(each.name, paths[n]) for n in wrappers
            )

        def explained(each: UnsizedStorage) -> UnsizedStorage:
            """A RAM with no parameter of its own is left alone for the sake of its FIFO."""
            around = (
                u for u in tried if not each.parameter and _is_within(each.name, paths[u.name])
            )
            told = next(around, each).model_dump(include={"reason", "parameter"})
            return each.model_copy(update=told)

        paths = {store.path or store.module: store.path for store in stores}
        tried = [each for each in reversed(unsized) if each.parameter and not each.bits]
        unsized = [
            explained(u) for u in unsized if not is_sized(paths[u.name]) and (u.bits or is_told(u))
        ]
        shared = {}
        for name, each in _shared(stores, fifos).items():
            if name not in refused and self._adds_storage(name) and (cores := self._cores(each)):
                shared[name], inside = cores, [store.path for store in each]
                fifos = {
                    n: f
                    for n, f in fifos.items()
                    if not any(_is_within(p, f.instance) for p in inside)
                }
                unsized = [u for u in unsized if not any(_is_within(u.name, p) for p in inside)]
        return Discovery(fifos=fifos, unsized=unsized, shared=shared)

    def _adds_storage(self, parameter: str) -> bool:
        """Whether more is built at a greater value, as is not so for a switch."""

        def bits(storage: Storage) -> int:
            return bits_of([*storage.arrays.values(), *storage.registers.values()])

        present = self.sources.storage([parameter], {})
        value = present.values[parameter]
        for other in (value + 1, value - 1, 2 * value, value // 2):
            storage = self.sources.storage([parameter], {parameter: other})
            if not storage.refusal and bits(storage) != bits(present):
                return (bits(storage) > bits(present)) == (other > value)
        return False

    def _cores(self, stores: Sequence[Store]) -> list[Candidate]:
        """Return the innermost FIFO of each store, if all are FIFOs that need no other change."""
        firsts = [next((c for c in each.chains[0] if c.has_flags), None) for each in stores]
        cores = [_whole(each) for each in firsts if each and not each.followers]
        is_shown = len(cores) == len(stores) and all(
            isinstance(self._verdict(c), Roles) for c in cores
        )
        return cores if is_shown else []

    def settings(self, found: Discovery, least_words: int | None) -> list[Setting]:
        settings = [self._setting(c, Span(), is_named=False) for c in found.fifos.values()]
        for name, cores in found.shared.items():
            works = functools.partial(self._all_keep_words, name, cores)
            settings.append(
                Setting(name, Span(), self.sources.storage, None, works, is_named=False)
            )
        for each in settings if least_words else ():
            each.floor = each.holding(least_words or 0, each.floor)
        return settings

    def named(self, parameter: str, span: Span, stores: Sequence[Store]) -> Setting:
        """Return a setting that the user names, with its FIFO if it sizes just one."""
        for store in stores:
            for candidate in (c for chain in store.chains for c in chain if c.has_flags):
                is_own = parameter in (candidate.setting, candidate.parameter)
                if (
                    is_own
                    and not candidate.followers
                    and isinstance(self._verdict(candidate), Roles)
                ):
                    return self._setting(replace(candidate, setting=parameter), span, is_named=True)
        return Setting(parameter, span, self.sources.storage)

    def _setting(self, candidate: Candidate, span: Span, *, is_named: bool) -> Setting:
        fifo = FoundFifo(candidate.instance, functools.partial(self._specimen, candidate))
        works = functools.partial(self._keeps_words, candidate)
        probe = functools.partial(self._storage, candidate)
        return Setting(candidate.setting, span, probe, fifo, works, is_named=is_named)

    def _all_keep_words(self, parameter: str, cores: Sequence[Candidate], value: int) -> bool:
        own = self.sources.storage([each.parameter for each in cores], {parameter: value})
        return all(self._keeps_words(each, own.values[each.parameter]) for each in cores)

    def _storage(
        self, candidate: Candidate, paths: Sequence[str], values: Mapping[str, int]
    ) -> Storage:
        """A setting that was found sets only its FIFO, so FIFOs of a kind build the same."""
        key = (candidate.kind, *values.values()) if values else (*paths,)
        if key not in self._built:
            self._built[key] = candidate.instance, self.sources.storage(paths, values)
        first, storage = self._built[key]

        def moved(table: Mapping[str, Array]) -> dict[str, Array]:
            own = ((path, each) for path, each in table.items() if _is_within(path, first))
            return {
                f"{candidate.instance}.{path[len(first) :].lstrip('.')}".lstrip("."): each
                for path, each in own
            }

        return replace(
            storage,
            values=dict(values) or storage.values,
            arrays=moved(storage.arrays),
            registers=moved(storage.registers),
        )

    def covers(self, found: Discovery, values: Mapping[str, int]) -> set[str]:
        """Return those of some given values that set what was found, with any followers in step."""
        own = {
            name: value for name, value in values.items() if name in {*found.fifos, *found.shared}
        }
        following = self.sources.following(own)
        is_in_step = all(values.get(name) == value for name, value in following.items())
        return {*own, *following} if is_in_step else set()

    def _choose(self, store: Store) -> Candidate:
        """Return the outermost FIFO of the innermost that there are. Raises NoFifo.

        A core may work only with what its wrapper does to its pins, such as enabling a register.
        """
        if store.is_generated:
            raise NoFifo("In what FINN or HLS wrote, only the FIFOs on the top's edges are sized.")
        if not store.chains:
            raise NoFifo("No parameter was found that sets only its depth.")
        faults: list[NoFifo] = []
        for chain in store.chains:
            chosen: Candidate | None = None
            has_failed = False
            for candidate in (each for each in chain if each.has_flags):
                adds_streams = chosen and candidate.is_on_stream and not chosen.is_on_stream
                if chosen and chosen.setting == candidate.setting and not adds_streams:
                    continue
                if has_failed and not candidate.is_named_fifo:
                    break
                if isinstance(verdict := self._verdict(candidate), Roles):
                    chosen = candidate
                    continue
                others = [_whole(candidate)] * candidate.has_open_flags * (not chosen)
                others += [_dropping(candidate)] * (not chosen or chosen.drops)
                if other := next((c for c in others if isinstance(self._verdict(c), Roles)), None):
                    chosen = other
                    continue
                faults.append(verdict)
                has_failed = True
                if chosen:
                    break
            if chosen:
                return chosen
        why = faults[0] if faults else "it has no pins that say that it is full and empty"
        raise NoFifo(f"It was not shown to be a FIFO: {why}.")

    def _verdict(self, candidate: Candidate) -> Roles | NoFifo:
        self.sources.add(candidate)
        if candidate.kind not in self._kinds:
            try:
                self._kinds[candidate.kind] = self._examine(candidate)
            except NoFifo as fault:
                self._kinds[candidate.kind] = fault
        return self._kinds[candidate.kind]

    def _examine(self, candidate: Candidate) -> Roles:
        """A FIFO is one at two values, of which the larger holds more and does nothing else."""
        name = candidate.parameter.rpartition(".")[2]
        fault = NoFifo(f"no other value of {name} is legal, unless another parameter changes too")
        for low, high in self._pairs(candidate):
            with contextlib.suppress(DesignError):  # which `_alone` tells
                pins = [data_inputs(self._specimen(candidate, each)) for each in (low, high)]
                if pins[0] != pins[1]:
                    raise NoFifo(f"{name} sets the width of its words")
            try:
                small, small_model, less_rows = self._alone(candidate, low)
            except NoFifo as unrunnable:  # other values may be built of other parts
                fault = unrunnable
                continue
            roles, less = find_roles(small, small_model, less_rows, drops=candidate.drops)
            large, model, rows = self._alone(candidate, high)
            more = conduct(large, model, roles, rows)
            if model.unwritten_memories:
                raise NoFifo("it has a memory that the words do not pass through")
            if more.capacity_words <= less.capacity_words:  # it may count packets, and not words
                packet_words = max(less_rows * 3 // 4, 1)
                less = conduct(small, small_model, roles, less_rows, packet_words)
                more = conduct(large, model, roles, rows, packet_words)
            gained = more.capacity_words - less.capacity_words
            if gained <= 0:
                fault = NoFifo(f"it holds no more with a larger {name}")
            elif 2 * (more.latency_cycles - less.latency_cycles) >= gained:
                raise NoFifo(f"{name} sets a delay")
            else:
                return roles
        raise fault

    def _pairs(self, candidate: Candidate) -> Iterator[tuple[int, int]]:
        """Yield two legal values at a time: small ones, which are quick, and then the design's."""
        present = self.sources.storage([candidate.parameter], {})
        value, rows = present.values[candidate.parameter], _longest(present)
        if value <= _LARGEST_LOGARITHM and (rows >= 1 << max(value, 0) or not rows):
            pairs = [_LOGARITHMS, (value, value + 1), (value - 1, value)]
            pairs += [] if rows else [(value + 1, value + 2)]
        else:
            scale = 1 << max(value // (rows or value) - 1, 0).bit_length()  # as for bytes
            low, high = (scale * each for each in _DEPTHS)
            pairs = [(low, high), (value, 2 * value), (value // 2, value)]
        for pair in dict.fromkeys(pairs):
            counts = (self._rows(candidate, each) if each > 0 else None for each in pair)
            if all(each is not None and each <= _MOST_ROWS for each in counts):
                yield pair

    def _rows(self, candidate: Candidate, value: int) -> int | None:
        """Return about how many words a value builds, or None if it is not legal."""
        storage = self._storage(candidate, [candidate.parameter], {candidate.parameter: value})
        return None if storage.refusal else _longest(storage) or max(value, _DEPTHS[1])

    def _specimen(self, candidate: Candidate, value: int) -> Node:
        if (key := (candidate.kind, value)) not in self._specimens:
            values = {candidate.parameter: value}
            self._specimens[key] = self.sources.specimen(
                candidate.instance, values, candidate.all_outputs
            )
        return self._specimens[key]

    def _alone(self, candidate: Candidate, value: int) -> tuple[Node, PinModel, int]:
        rows = self._rows(candidate, value) or value
        try:
            node = self._specimen(candidate, value)
        except DesignError as error:
            raise NoFifo(f"it cannot be run alone ({error.cause})") from None
        if isinstance(model := self._engine.alone(node), str):
            raise NoFifo(f"it cannot be run alone ({model})")
        return node, model, rows

    def _keeps_words(self, candidate: Candidate, value: int) -> bool:
        """Whether a FIFO that was found is one at this value too.

        Many work only at powers of two, and garble words at other depths with no other sign.
        """
        if (key := (candidate.kind, value)) not in self._works:
            rows, roles = self._rows(candidate, value) or 0, self._kinds[candidate.kind]
            self._works[key] = rows > _TRUSTED_ROWS and rows.bit_count() == 1
            if rows.bit_count() != 1 and self._crosses_in_gray_code(candidate):
                return False
            if not self._works[key] and rows > _MOST_ROWS:
                self._works[key] = self._keeps_words(candidate, _scaled_down(value, rows))
            elif not self._works[key] and isinstance(roles, Roles):
                with contextlib.suppress(NoFifo):
                    node, model, rows = self._alone(candidate, value)
                    self._works[key] = bool(conduct(node, model, roles, rows))
        return self._works[key]

    def _crosses_in_gray_code(self, candidate: Candidate) -> bool:
        """At other depths than a power of two, such a pointer changes several bits as it wraps.

        No simulation shows that. One that has another depth now is taken to allow for it.
        """
        node = next((n for (kind, _), n in self._specimens.items() if kind == candidate.kind), None)
        if not node or sum(pin.drive == Drive.CLOCK for pin in node.pins) < 2:
            return False
        texts = (Path(name).read_text(encoding="utf-8") for name in node.files)
        present = self.sources.storage([candidate.parameter], {})
        return _longest(present).bit_count() == 1 and any(map(_may_jump, texts))


def _may_jump(text: str) -> bool:
    """Whether a text has Gray code, but for that of counters which only overflow."""
    names = _CODED.findall(text)
    for name in names:
        values = re.findall(rf"\b{name}\s*(?:\[[^;=]*\]\s*)?<?=(?!=)\s*([^;,]*?)\s*[;,]", text)
        counts = list(filter(None, map(_COUNTS.fullmatch, values)))
        if not values or len(counts) < len(values):
            return True
        names += {each[1] for each in counts if each[1]}.difference(names)
    return not names and bool(_GRAY.search(text))


def _scaled_down(value: int, rows: int) -> int:
    """Return a value that builds some hundreds of rows, as unevenly: it keeps the low bits."""
    if value <= 2 * _LARGEST_LOGARITHM:
        return value - (rows // _TRUSTED_ROWS).bit_length()
    unit = 1 << (value * _TRUSTED_ROWS // rows // 4).bit_length()
    return 3 * unit + value % unit


def _longest(storage: Storage) -> int:
    return max((array.rows for array in storage.arrays.values()), default=0)
