"""The arithmetic of the stream modules in numpy and scipy, and their memory files.

Arrays are integers. The first axis counts frames and the last channels.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.signal import correlate

Array = NDArray[np.int64]
CODE_BITS = 4
WEIGHT_BITS = 4
SUM_BITS = 24


class Scale(NamedTuple):
    """A code c stands for the real number `scale * (c - zero)`."""

    scale: float
    zero: int


def write_memory(path: Path, lines: Iterable[Array], element_bits: int) -> None:
    """Write a file for `$readmemh`, with the first element of each line at its low end."""
    mask = (1 << element_bits) - 1
    words = (
        sum((int(value) & mask) << (i * element_bits) for i, value in enumerate(line))
        for line in lines
    )
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{word:x}\n" for word in words))


def fold_weights(matrix: Array, simd: int, pe: int) -> Array:
    """Return the lines of stream_matvec's memory for an outputs-by-inputs matrix."""
    tiles = matrix.reshape(len(matrix) // pe, pe, -1, simd)
    return tiles.transpose(0, 2, 1, 3).reshape(-1, pe * simd)


def pad(images: Array, border: int, code: int = 0) -> Array:
    return np.pad(images, [(0, 0), (border,) * 2, (border,) * 2, (0, 0)], constant_values=code)


def threshold(sums: Array, thresholds: Array) -> Array:
    """Count the thresholds, of shape (channels, steps), that each element reaches."""
    return np.asarray((sums[..., None] >= thresholds).sum(axis=-1))


def maxpool(images: Array, pool: int) -> Array:
    frames, rows, cols, channels = images.shape
    tiles = images.reshape(frames, rows // pool, pool, cols // pool, pool, channels)
    return np.asarray(tiles.max(axis=(2, 4)))


def add(a: Array, b: Array, scales: tuple[Scale, Scale, Scale], bits: int = CODE_BITS) -> Array:
    """Add in fixed point as stream_add does. `scales` are those of `a`, `b` and the result."""
    *given, result = scales
    one = 1 << (bits + 4)
    total = sum(
        int(term.scale / result.scale * one + 0.5) * (codes - term.zero)
        for codes, term in zip((a, b), given, strict=True)
    )
    return np.clip((total + one // 2) // one + result.zero, 0, 2**bits - 1)


class Network:
    """Layers that draw their constants from a seed and write them to `weights/` as they run."""

    def __init__(self, folder: Path, seed: int) -> None:
        self.folder = folder
        self.random = np.random.default_rng(seed)

    @classmethod
    def from_command_line(cls) -> "Network":
        parser = argparse.ArgumentParser(description="Write the weights, inputs and outputs.")
        parser.add_argument("seed", type=int, nargs="?", default=0)
        return cls(Path(__file__).parent, parser.parse_args().seed)

    def frames(self, port: str, shape: tuple[int, ...], bits: int = CODE_BITS) -> Array:
        """Draw the frames of an input port."""
        frames = self.random.integers(0, 2**bits, shape)
        self.save(port, frames)
        return frames

    def save(self, port: str, frames: Array) -> None:
        (self.folder / "data").mkdir(exist_ok=True)
        np.save(self.folder / "data" / f"{port}.npy", frames.astype(np.int32))

    def dense(self, name: str, vectors: Array, outputs: int, *, simd: int, pe: int) -> Array:
        flat = vectors.reshape(len(vectors), -1)
        return flat @ self._weights(name, (outputs, flat.shape[1]), simd, pe).T

    def conv(
        self,
        name: str,
        images: Array,
        outputs: int,
        *,
        simd: int,
        pe: int,
        kernel: int = 3,
        stride: int = 1,
    ) -> Array:
        """Convolve directly, without the sliding window and matrix that the RTL uses."""
        filters = self._weights(name, (outputs, kernel, kernel, images.shape[-1]), simd, pe)
        maps = [correlate(images, one[None], mode="valid", method="direct") for one in filters]
        return np.concatenate(maps, axis=-1)[:, ::stride, ::stride]

    def activate(self, name: str, sums: Array, *, pe: int) -> Array:
        """Quantise with thresholds spread round each channel's mean, so that every code occurs."""
        samples = sums.reshape(-1, sums.shape[-1])
        spread = (samples - samples.mean(axis=0)).std() * np.linspace(-1, 2, 2**CODE_BITS - 1)
        thresholds = np.rint(samples.mean(axis=0)[:, None] + spread).astype(np.int64)
        lines = thresholds.reshape(-1, pe * spread.size)
        write_memory(self.folder / "weights" / f"{name}.mem", lines, SUM_BITS)
        return threshold(sums, thresholds)

    def _weights(self, name: str, shape: tuple[int, ...], simd: int, pe: int) -> Array:
        weights = self.random.integers(-(2 ** (WEIGHT_BITS - 1)), 2 ** (WEIGHT_BITS - 1), shape)
        lines = fold_weights(weights.reshape(len(weights), -1), simd, pe)
        write_memory(self.folder / "weights" / f"{name}.mem", lines, WEIGHT_BITS)
        return weights
