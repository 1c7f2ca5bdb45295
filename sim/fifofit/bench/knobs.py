"""Chooses what is sized by a bench, and makes each of its FIFOs one that can be watched."""

import contextlib
import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from fifofit.bench.outcome import Outcome, Use, plain
from fifofit.bench.runner import Runner
from fifofit.bench.sources import BenchSources
from fifofit.discovery.behaviour import NoFifo, find_roles
from fifofit.discovery.fifos import Finder, not_named
from fifofit.hdl import spellings
from fifofit.hdl.identifiers import written
from fifofit.model.design import Candidate, Drive, Store
from fifofit.model.options import MAX_DEPTH, Options, Span
from fifofit.model.report import UnsizedStorage
from fifofit.model.runs import Engine, Flag
from fifofit.sizing.settings import Setting, SettingKnob

_NO_FIFO = "In the bench, its words are not read in the order in which they are written."


def uses_of(setting: Setting, outcome: Outcome) -> list[Use | None]:
    """Return the fullest watch of each FIFO that a setting sizes, or None where it has none."""
    arrays = set(map(plain, setting.arrays(setting.current)))

    def fullest(owner: str) -> Use | None:
        own = [u for u in outcome.fifos if u.is_in(owner) and plain(u.name) in arrays]
        own = own or [
            u for u in outcome.fifos if u.is_in(owner) and plain(u.owner) != owner and u.array
        ]
        own = own or [u for u in outcome.fifos if not u.array and plain(u.owner) == instance]
        return max(own, key=lambda use: use.peak_words, default=None)

    instance = plain(setting.found.instance) if setting.found else None
    owners = {path.rpartition(".")[0] for path in arrays}
    found = [fullest(each) for each in sorted(owners)]
    is_one_fifo = instance is not None and any(found)  # whose other arrays are in step
    return [each for each in found if each or not is_one_fifo]


def _worth_trying(stores: Sequence[Store], outcome: Outcome) -> list[Store]:
    """Running an instance alone is slow. The bench has shown of some that they are no one FIFO."""
    fifos = set(outcome.distinct)
    paths = sorted((store.path for store in stores), key=len, reverse=True)
    homes = {u: next((p for p in paths if u.is_in(p)), "") for u in outcome.uses.values()}

    def pruned(candidate: Candidate) -> Candidate:
        inside = {home for u, home in homes.items() if u in fifos and u.is_in(candidate.instance)}
        return replace(candidate, has_flags=False) if len(inside) > 1 else candidate

    def chains(store: Store) -> tuple[tuple[Candidate, ...], ...]:
        own = [use for use, home in homes.items() if home == store.path]
        is_ram = own and fifos.isdisjoint(own) and not spellings.FIFO.search(store.module)
        return () if is_ram else tuple(tuple(map(pruned, chain)) for chain in store.chains)

    return [replace(store, chains=chains(store)) for store in stores]


class Chooser:
    def __init__(
        self,
        sources: BenchSources,
        engine: Engine,
        runner: Runner,
        as_it_is: Outcome,
        options: Options,
    ) -> None:
        self._as_it_is, self._stores = as_it_is, _worth_trying(sources.outline.stores, as_it_is)
        self._runner = runner
        self._sources, self._engine, self._options = sources, engine, options
        self._outline, self.finder = sources.outline, Finder(sources, engine)

    def choose(self, given: Mapping[str, int]) -> tuple[list[SettingKnob], list[UnsizedStorage]]:
        """`given` are values that are to be checked."""
        options = self._options
        settings = {name: self._named(name, span) for name, span in options.vary.items()}
        settings, unsized = (settings, None) if settings else self._discovered()
        fifos = {each.found.instance for each in settings.values() if each.found}
        following = self.finder.sources.following({n: v for n, v in given.items() if n in settings})
        for name in (*options.pin, *given):
            if name not in {*settings, *fifos, *following}:
                settings[name] = self._named(name, Span())
        by_device, own = options.objective == "device", list(settings.values())
        knobs = [each.knob(each.span.max or MAX_DEPTH // 2, by_device=by_device) for each in own]
        return knobs, not_named(self._stores, own) if unsized is None else unsized

    def _discovered(self) -> tuple[dict[str, Setting], list[UnsizedStorage]]:
        found, macro_of = self.finder.discover(self._stores, {}), self._outline.macro_of
        own = self.finder.settings(found, self._options.min_depth)
        settings = {each.parameter: each for each in own if each.parameter not in macro_of}
        names = [macro_of[each.parameter] for each in own if each.parameter in macro_of]
        left = {each.name for each in found.unsized}
        names += self._shown_by_run([s for s in self._stores if (s.path or s.module) in left])
        for name in (each for each in dict.fromkeys(names) if each not in settings):
            setting = self._unproven(name, Span(), is_named=False)
            if name in self._outline.macros or any(uses_of(setting, self._as_it_is)):
                settings[name] = setting
        sized = {owner for each in settings.values() for owner in each.owners(each.current)}
        pairs = zip(self._outline.stores, self._stores, strict=True)
        tables = {was.path for was, now in pairs if was.chains and not now.chains}
        return settings, [
            each.model_copy(update={"reason": _NO_FIFO}) if each.name in tables else each
            for each in found.unsized
            if macro_of.get(each.parameter or "", each.parameter) not in settings
            if not any(f"{owner}.".startswith(f"{each.name}.") for owner in sized)
        ]

    def _shown_by_run(self, stores: Sequence[Store]) -> Iterator[str]:
        """A FIFO that is written inside other logic cannot be run alone, but it can be watched."""
        for store in stores:
            for chain in store.chains:
                names = [each.setting for each in chain if each in store.own_candidates]
                own = [name.rpartition(".")[2] for name in names]
                if any(map(spellings.FIFO.search, own)) and spellings.ANY_SIZE.search(own[-1]):
                    yield self._outline.macro_of.get(names[-1], names[-1])
                elif (
                    own
                    and spellings.FIFO.search(store.module)
                    and spellings.ANY_SIZE.search(own[0])
                ):
                    yield self._outline.macro_of.get(names[0], names[0])

    def _named(self, name: str, span: Span) -> Setting:
        if name not in self._outline.macros:
            own = self.finder.named(name, span, self._stores)
            if own.found or not own.has_arrays:
                return own
        return self._unproven(name, span, is_named=True)

    def _unproven(self, name: str, span: Span, *, is_named: bool) -> Setting:
        """A bench may be too short to show that a FIFO works only at powers of two, or that a
        counter elsewhere has become too narrow. Clean files must stay clean, as builds may ask."""

        def is_even(value: int) -> bool:
            return own.rows(value).bit_count() == 1

        @functools.cache
        def keeps_words(value: int) -> bool:
            if not own.has_arrays or value == own.current:
                return True
            misfits = self._runner.files_with_misfits
            is_like = is_even(value) or not is_even(own.current)
            return is_like and misfits({name: own.value(value)}) <= self._misfits

        own = Setting(name, span, self._sources.storage, None, keeps_words, is_named=is_named)
        return own

    @functools.cached_property
    def _misfits(self) -> set[str]:
        return self._runner.files_with_misfits({})

    def pin_watches(self, knobs: Sequence[SettingKnob]) -> dict[str, str]:
        """Return by module a watch for each FIFO that has no addresses, as a shift register."""
        added = {}
        for setting in (knob.setting for knob in knobs):
            if not setting.found or any(uses_of(setting, self._as_it_is)):
                continue
            node = setting.found.alone(setting.current)
            drives = {pin.drive: written(pin.name) for pin in node.pins}
            clocks = [pin for pin in node.pins if pin.drive == Drive.CLOCK]
            if len(clocks) != 1 or isinstance(model := self._engine.alone(node), str):
                continue
            with contextlib.suppress(NoFifo):
                roles, _ = find_roles(node, model, setting.rows(setting.current), drops=False)
                assert roles.room
                push, pop = (Flag(p, 1 - roles.resting.get(p, 0)) for p in (roles.push, roles.pop))
                reset = drives.get(Drive.RESET_HIGH) or f"!{drives.get(Drive.RESET_LOW, 1)}"
                wires = [
                    *(drives[Drive.CLOCK], reset, _all_set(push, roles.room)),
                    *(_all_set(pop, roles.has_word), f"!{_all_set(roles.room)}"),
                ]
                added[node.module] = f" fifofit_pins fifofit_pins ({', '.join(wires)});"
        return added


def _all_set(*flags: Flag) -> str:
    pins = (each.pin if "." in each.pin else written(each.pin) for each in flags)
    tests = (f"{pin} == {each.level}" for pin, each in zip(pins, flags, strict=True))
    return f"({' && '.join(tests)})"
