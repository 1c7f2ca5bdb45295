"""The values that each setting may take, and the storage that it then builds."""

import functools
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from fifofit.errors import DesignError
from fifofit.model.design import Array, Node, Storage, outside_models
from fifofit.model.options import MAX_DEPTH, Span
from fifofit.model.profiles import Timing
from fifofit.model.resources import Resources, array_resources, device_cost
from fifofit.sizing.knobs import OPEN, Knob

Probe = Callable[[Sequence[str], Mapping[str, int]], Storage]
_LARGEST_LOGARITHM = 31
_MOST_REGISTERS = 1024  # the value at which a setting that builds no array stops growing


def bits_of(arrays: Iterable[Array]) -> int:
    return sum(rows * width_bits for rows, width_bits in arrays)


def resources_of(arrays: Iterable[Array]) -> Resources:
    return sum((array_resources(*array) for array in arrays), Resources())


class FoundFifo(NamedTuple):
    """The one FIFO that a setting sizes, where that was shown to be one."""

    instance: str
    alone: Callable[[int], Node]  # at a value of the setting


class Setting:
    """One parameter, with all others as the design has them. Raises DesignError.

    It is known by its depths, which are its values unless the largest value is preferred.
    """

    def __init__(
        self,
        parameter: str,
        span: Span,
        probe: Probe,
        found: FoundFifo | None = None,
        keeps_words: Callable[[int], bool] = lambda _: True,
        *,
        is_named: bool = True,  # by the user
    ) -> None:
        self.parameter, self.found, self.is_named = parameter, found, is_named
        self._keeps_words = keeps_words
        self._garbling: set[int] = set()
        present = probe([parameter], {})
        value, low = present.values[parameter], span.min
        low = min(1, value) if low is None else low
        self._pivot = max(span.max or 0, value) + low if span.prefer == "largest" else None
        if self._pivot is not None:
            span = Span(min=self._pivot - (span.max or 0), max=self._pivot - low)
        self.span, self.current = span, self.value(value)
        self.floor = low if span.min is None else span.min
        self._storage = functools.cache(lambda n: probe([parameter], {parameter: self.value(n)}))

        # What it sizes is what differs between two of its values.
        above = 1 << max(self.current, 1).bit_length()
        trials = (self.current + 1, above, self.current // 2, 2 * above, 4 * above)
        small = (value for value in trials if value <= self.current + 1 or self._may_double())
        legal = (self._storage(value) for value in small if value > 0 and self.is_legal(value))
        others = []
        for storage in legal:
            others.append(storage)
            if storage.arrays != present.arrays:
                break
        self.has_arrays = any(other.arrays != present.arrays for other in others)
        self._fixed_rows = set.intersection(  # of arrays of which at most the width follows it
            *({(path, a.rows) for path, a in each.arrays.items()} for each in (present, *others))
        )
        self._unchanged = set.intersection(
            *({*each.arrays.items(), *each.registers.items()} for each in (present, *others))
        )

    @property
    def is_plain(self) -> bool:
        """Whether a greater value builds more rows."""
        return self.has_arrays and self._pivot is None

    def value(self, depth: int) -> int:
        """Return the value at a depth, or the other way round."""
        return depth if self._pivot is None else self._pivot - depth

    def limit(self, floor: int | None, ceiling: int | None) -> None:
        """Narrow the range of depths."""
        self.floor = max(self.floor, floor or 0)
        if ceiling is not None:
            self.span = self.span.model_copy(update={"max": min(ceiling, self.span.max or ceiling)})
            self.floor = min(self.floor, ceiling)

    def _may_double(self) -> bool:
        """A small value may be a logarithm, which must not be doubled more than once."""
        return self.current <= 3 or self.current > _LARGEST_LOGARITHM or not self._is_logarithm()

    def _is_logarithm(self) -> bool:
        sizes = [bits_of(self._storage(self.current + step).arrays.values()) for step in range(3)]
        return 0 < 3 * (sizes[1] - sizes[0]) < 2 * (sizes[2] - sizes[1])

    def refusal(self, value: int) -> str:
        if value in self._garbling or (
            any(self._is_uneven(each) for each in self._garbling) and self._is_uneven(value)
        ):
            return "The FIFO then does not give out the words that it took."
        return "It is negative." if self.value(value) < 0 else self._storage(value).refusal

    def _is_uneven(self, value: int) -> bool:
        return value.bit_count() != 1 and self.rows(value).bit_count() != 1

    def confirm(self, value: int) -> bool:
        """Try a value with data. If it fails it is not legal, nor any other that is as uneven."""
        if not self._keeps_words(value):
            self._garbling.add(value)
        return value not in self._garbling

    def is_legal(self, value: int) -> bool:
        return not self.refusal(value)

    def arrays(self, value: int) -> dict[str, Array]:
        """Return the storage that it builds, by path. Without arrays, that is its registers."""
        if arrays := self._own(self._storage(value).arrays):
            return arrays
        registers = self._own(self._storage(value).registers)
        levels = zip(*(path.split(".")[:-1] for path in registers), strict=False)
        owner = [each[0] for each in itertools.takewhile(lambda each: len({*each}) == 1, levels)]
        path = ".".join([*owner, "registers"])
        return {path: Array(1, bits_of(registers.values()))} if registers else {}

    def _own(self, storage: Mapping[str, Array]) -> dict[str, Array]:
        return dict(sorted(storage.items() - self._unchanged))

    def rows(self, value: int) -> int:
        """Return about how many words it then holds."""
        if not self.has_arrays:
            return value
        own = self._own(self._storage(value).arrays)
        following = [a.rows for path, a in own.items() if (path, a.rows) not in self._fixed_rows]
        return max(following or [array.rows for array in own.values()], default=0)

    def owners(self, value: int) -> list[str]:
        """Return the instances whose storage it sets."""
        paths = self.arrays(value)
        return list(dict.fromkeys(outside_models(p.rpartition(".")[0] or p) for p in paths))

    def greatest(self, rows: int) -> int | None:
        """Return the greatest legal value of a span that has an end, or one that holds `rows`."""
        if (most := self.span.max) is None:
            return None
        if self.has_arrays:
            enough = self.holding(rows, min(self.current, most), most)
            if enough < most and self.is_legal(enough) and self.rows(enough) >= rows:
                return enough
        found = self.knob(most, by_device=False).below(most + 1)
        if found is None:
            raise DesignError(
                code="bad-option",
                place=f"vary.{self.parameter}",
                cause=f"No value from {self.floor} to {most} was found legal. {self.refusal(most)}",
                remedy="Give a range that the RTL takes.",
            )
        return found

    def holding(self, rows: int, start: int, most: int = MAX_DEPTH // 2) -> int:
        """Return a value from `start` up that builds so many rows, or else the greatest found."""
        value = max(start, self.floor)
        rows = rows if self.has_arrays else min(rows, _MOST_REGISTERS)
        while self.rows(value) < rows and value < min(64 * rows, most):
            now, double = self.rows(value), 1 << value.bit_length()
            if self.is_legal(double) and now <= self.rows(double) <= 4 * now + 32:
                value = double
            elif value < _LARGEST_LOGARITHM and self.is_legal(value + 1):
                value += 1
            else:
                break
        return value

    def knob(self, highest: int, *, by_device: bool) -> "SettingKnob":
        bits = bits_of(self.arrays(self.current).values())
        return SettingKnob(
            name=self.parameter,
            current=self.current,
            width_bits=max(bits // max(self.current, 1), 1),
            by_device=by_device,
            spans=[(min(self.floor, highest), highest)],
            is_parameter=True,
            setting=self,
        )


@dataclass(frozen=True, kw_only=True)
class SettingKnob(Knob):
    """A trial of another depth needs other RTL, and only the RTL tells which are legal."""

    setting: Setting
    why_kept: str = ""  # if it may not shrink
    unkept: "SettingKnob | None" = None  # as it was before that

    @functools.cached_property
    def floor(self) -> int:
        """It rises once `confirm` has refused it."""
        low, high = self.spans[0]
        return low if low == high else self._first_legal(low, high)

    @property
    def roomy(self) -> int:
        return self.spans[-1][1]

    @property
    def is_threshold(self) -> bool:
        return not self.setting.has_arrays

    def _first_legal(self, depth: int, high: int) -> int:
        """Some RTL takes only multiples, or only powers of two."""
        rounder = (-(-depth >> bits) << bits for bits in range(1, high.bit_length()))
        depths = sorted({*range(depth, depth + 3), *rounder})
        return next((n for n in depths if n < high and self.setting.is_legal(n)), high)

    def timing(self, depth: int) -> Timing:
        return Timing(self.roomy if depth == OPEN else depth, 1, 1)

    def at_best(self, low: int, high: int) -> Timing:
        return self.timing(high)

    def cost(self, depth: int) -> int:
        if depth == OPEN:
            return OPEN
        arrays = self.setting.arrays(depth).values()
        return device_cost(resources_of(arrays)) if self.by_device else bits_of(arrays)

    def at_least(self, depth: int) -> int:
        return self.floor if depth <= self.floor else self._first_legal(depth, self.roomy)

    def below(self, depth: int) -> int | None:
        return next(self.legal_between(self.spans[0][0] - 1, depth, depth - 1), None)

    def is_legal(self, depth: int) -> bool:
        span = self.setting.span
        is_allowed = self.setting.floor <= depth <= (MAX_DEPTH if span.max is None else span.max)
        return is_allowed and self.setting.is_legal(depth)

    def holds(self, place: str) -> bool:
        return place in self.setting.owners(self.current)

    def words(self, depth: int) -> int:
        return self.setting.rows(depth)

    def holding(self, words: int, start: int) -> int:
        most = MAX_DEPTH // 2 if self.setting.span.max is None else self.setting.span.max
        return max(min(self.setting.holding(words, start, most), most), start)

    def landmarks(self, low: int, high: int) -> list[int]:
        """Some FIFOs work only at powers of two."""
        powers = (1 << bits for bits in range(high.bit_length()))
        return [n for n in powers if low < n < high and self.setting.is_legal(n)]

    def is_likely_low(self, low: int, high: int) -> bool:
        """Where the RTL rounds up, all between builds what `high` does, and the first is enough."""
        setting = self.setting
        return setting.has_arrays and setting.arrays(self.at_least(low + 1)) == setting.arrays(high)

    def confirm(self, depth: int) -> bool:
        if not (keeps_words := self.setting.confirm(depth)):
            vars(self).pop("floor", None)
        return keeps_words

    def builds_as_now(self, depth: int) -> bool:
        setting, (low, high) = self.setting, self.spans[0]
        is_choice = low < high and self.current >= low and self.is_legal(self.current)
        return (
            is_choice
            and setting.has_arrays
            and setting.arrays(depth) == setting.arrays(self.current)
        )

    def from_depth(self, depth: int) -> Self:
        return replace(self, spans=[(depth, max(depth, self.roomy))])

    def kept(self, why: str) -> Self:
        """Return the knob with no depth below its present one."""
        is_free = self.floor < self.current <= (self.setting.span.max or self.current)
        return (
            replace(self.from_depth(self.current), why_kept=why, unkept=self) if is_free else self
        )
