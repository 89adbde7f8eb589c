"""Writing a WAV file that is whole after every block, so that a crash loses none of it."""

import wave
from pathlib import Path
from typing import Self

import numpy as np

from ...common.arrays import Array


class WavWriter:
    """Writes 16-bit sound a block at a time. Use it in a `with` block."""

    def __init__(self, path: Path, rate: int, channels: int = 1) -> None:
        self._file = path.open("wb", buffering=0)
        self._wav = wave.open(self._file, "wb")  # noqa: SIM115
        self._wav.setparams((channels, 2, rate, 0, "NONE", ""))

    def add(self, samples: Array) -> None:
        """Append (N,) or (N, channels) samples, which are clipped to between -1 and 1."""
        integers = (np.clip(samples, -1, 1) * 32767).round().astype("<i2")
        self._wav.writeframes(integers.tobytes())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._wav.close()
        self._file.close()
