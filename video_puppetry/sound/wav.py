"""Reading a WAV file, and writing one that is whole after every block so that a crash loses none of it."""

import struct
import wave
from pathlib import Path
from typing import Self

import numpy as np

from ...common.arrays import Array

_LOWEST_RATE = 1000  # hertz


def read_wav(path: Path) -> tuple[Array, int]:
    """Return a WAV file's (N, channels) samples from -1 to 1, and their rate in Hz, or raise ValueError."""
    from scipy.io import wavfile  # it loads slowly. Python's own reader refuses most files of many channels

    try:
        rate, data = wavfile.read(path)
    except (EOFError, ZeroDivisionError, UnboundLocalError, struct.error) as error:
        raise ValueError("it is damaged") from error
    if len(data) == 0 or rate < _LOWEST_RATE:
        raise ValueError("it holds no sound")
    samples = data.reshape(len(data), -1).astype(np.float32)
    if data.dtype.kind == "u":  # 8 bits, whose silence is 128
        return samples / 128 - 1, rate
    if data.dtype.kind == "i":
        return samples / -float(np.iinfo(data.dtype).min), rate
    return np.nan_to_num(samples), rate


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
