"""The payloads that top-level inputs play, where a node's timing depends on them."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fifofit.design import Design
from fifofit.errors import DesignError
from fifofit.frames import random_frames, read_frames
from fifofit.model.plan import FRAMING, Plan
from fifofit.options import Options
from fifofit.toolchain.launch import Launcher

MAX_SAMPLE_FRAMES = 4096


@dataclass(frozen=True)
class Tapes:
    sample_frames: int  # after which they all repeat
    origin: str  # of the data, for a warning; empty where only framing is played


def tape_name(edge: int) -> str:
    return f"edge{edge}.tape"


def write_tapes(
    design: Design, plan: Plan, options: Options, root: Path, folder: Path, launcher: Launcher
) -> Tapes:
    """Write the carried bits of each word of each top-level input, padded to 32."""
    sample_frames, origins = 1, set()
    random_count = min(max(4096 // max(design.words.values()), 4), 32)
    for index, carried in plan.carried.items():
        end = design.edges[index].source
        if end.node is not None:
            continue
        stream, words = design.stream(end), design.words[end.stream]
        bits = np.array([bit for bit, _ in carried])
        kinds = stream.kinds
        if all(kinds[bit] in FRAMING for bit in bits):
            frames = random_frames(stream, words, 1, options.seed)
        elif name := options.samples.get(end.stream):
            path = launcher.permitted(root / name, root)
            frames = read_frames(path, stream, words, options.element_bits.get(end.stream))
            origins.add("the sample frames")
        else:
            frames = random_frames(stream, words, random_count, options.seed)
            origins.add("seeded random data")
        payload = frames.payload()
        sample_frames = math.lcm(sample_frames, len(payload) // words)
        packed = np.packbits(payload[:, bits // 8] >> bits % 8 & 1, axis=1, bitorder="little")
        np.pad(packed, ((0, 0), (0, -packed.shape[1] % 4))).tofile(folder / tape_name(index))
    if sample_frames > MAX_SAMPLE_FRAMES:
        raise DesignError(
            code="too-many-samples",
            place="samples",
            cause=f"The samples repeat only after {sample_frames} frames; "
            f"the limit is {MAX_SAMPLE_FRAMES}.",
            remedy="Give fewer frames, and the same number for every input.",
        )
    return Tapes(sample_frames, " and ".join(sorted(origins)))
