"""The payloads that top-level inputs play, where a node's timing depends on them."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fifofit.design import Design, PinBit
from fifofit.errors import DesignError
from fifofit.frames import random_frames, read_frames
from fifofit.slices.plan import FRAMING

MAX_SAMPLE_FRAMES = 4096


@dataclass(frozen=True, kw_only=True)
class Samples:
    """The data for the top's inputs, by port. One without a file gets seeded random data."""

    files: Mapping[str, Path]
    element_bits: Mapping[str, int]
    seed: int


@dataclass(frozen=True, kw_only=True)
class Tapes:
    prefix: str  # of their files
    played: dict[str, dict[PinBit, int]]  # by input: the place of each bit in a word of its tape
    sample_frames: int  # after which they all repeat
    origin: str  # of the data, for a warning; empty where only framing is played

    def of_port(self, port: str) -> tuple[str, int]:
        """Return the file, if the port has one, and the bits of each word."""
        if port not in self.played:
            return "", 0
        return _file_name(self.prefix, list(self.played).index(port)), len(self.played[port])

    def of_edge(self, edge: int) -> str:
        """Return the file in which a run may record an edge."""
        return f"{self.prefix}.edge{edge}.tape"


def _file_name(prefix: str, number: int) -> str:
    return f"{prefix}.port{number}.tape"


def write_tapes(
    design: Design, read: Collection[PinBit], samples: Samples, folder: Path, prefix: str
) -> Tapes:
    """Write the bits that nodes `read` of each word of each top-level input, padded to 64."""
    sample_frames, origins = 1, set()
    played: dict[str, dict[PinBit, int]] = {}
    random_count = min(max(4096 // max(design.words.values()), 4), 32)
    for stream in (port for port in design.ports if port.is_input):
        places = {bit: index for index, bit in enumerate(stream.payload) if bit in read}
        if not places:
            continue
        words, bits, kinds = design.words[stream.name], np.array([*places.values()]), stream.kinds
        if all(kinds[bit] in FRAMING for bit in bits):
            frames = random_frames(stream, words, 1, samples.seed)
        elif path := samples.files.get(stream.name):
            frames = read_frames(path, stream, words, samples.element_bits.get(stream.name))
            origins.add("the sample frames")
        elif all(kinds[bit] != "data" for bit in bits):
            frames = random_frames(stream, words, 1, samples.seed)
            origins.add("side bands of zero")
        else:
            frames = random_frames(stream, words, random_count, samples.seed)
            origins.add("seeded random data")
        payload = frames.payload()
        sample_frames = math.lcm(sample_frames, len(payload) // words)
        packed = np.packbits(payload[:, bits // 8] >> bits % 8 & 1, axis=1, bitorder="little")
        padded = np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8)))
        padded.tofile(folder / _file_name(prefix, len(played)))
        played[stream.name] = {bit: place for place, bit in enumerate(places)}
    if sample_frames > MAX_SAMPLE_FRAMES:
        raise DesignError(
            code="too-many-samples",
            place="samples",
            cause=f"The samples repeat only after {sample_frames} frames; "
            f"the limit is {MAX_SAMPLE_FRAMES}.",
            remedy="Give fewer frames, and the same number for every input.",
        )
    origin = " and ".join(sorted(origins))
    return Tapes(prefix=prefix, played=played, sample_frames=sample_frames, origin=origin)
