"""The phase shift between a producer's and a consumer's characteristic functions."""

import numpy as np

from fifofit.curves import Curve


def least_shift_cycles(writes: Curve, reads: Curve, period_cycles: int) -> int:
    """Return the least delay of the consumer at which its reads never pass the writes.

    Only reads that the delay leaves within the period count, and the delay is below the period.
    Each word needs a delay of its own, so one pass over the words finds the largest.
    """
    shift = 0
    for words, read_cycles in reads.chunks():
        write_cycles = np.full_like(words, period_cycles)  # for a word that is never written
        written = words < writes.words
        if written.any():
            write_cycles[written] = writes.cycle_of(words[written])
        shift = max(shift, int((write_cycles - read_cycles).max()))
    return min(shift, period_cycles - 1)


def depth_at_shift(writes: Curve, reads: Curve, period_cycles: int, shift_cycles: int) -> int:
    """Return the most words written and not yet read, over one period of the delayed consumer.

    That is at the period's start or at a write, and the period holds each word's write once.
    """
    most = int(writes.words_by(shift_cycles, period_cycles) - reads.words_by(0))
    for _, write_cycles in writes.chunks():
        since = (write_cycles - shift_cycles) % period_cycles
        backlog = writes.words_by(since + shift_cycles, period_cycles) - reads.words_by(since)
        most = max(most, int(backlog.max()))
    return most
