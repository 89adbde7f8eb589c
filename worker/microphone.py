"""The microphone, in the capture process. A WAV file can stand in for it."""

import math
import threading
import time
import wave
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Self

import numpy as np

from ..common.arrays import Array
from ..common.errors import PuppetryError
from ..video_puppetry.sound import loudness
from ..video_puppetry.sound.wav import WavWriter

_PERMISSION = "check that Blender may use the microphone"


def _sounddevice() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise PuppetryError(
            "Recording sound needs the PortAudio library. On Linux, install the libportaudio2 package"
        ) from error
    return sounddevice


def list_microphones() -> dict[str, int]:
    """Each one's index by its name."""
    library = _sounddevice()
    inputs = [one for one in library.query_devices() if one["max_input_channels"]]
    if not inputs:
        raise PuppetryError(f"No microphone was found. Plug one in, and {_PERMISSION}")
    return {one["name"]: one["index"] for one in reversed(inputs)}


def _open_device(name: str, callback: Callable[..., None]) -> Any:
    library = _sounddevice()
    known = list_microphones()
    if name and name not in known:
        raise PuppetryError(f'The microphone "{name}" is not connected. Plug it in, or choose another')
    try:
        stream = library.InputStream(device=known.get(name), channels=1, dtype="float32", callback=callback)
        stream.start()
    except library.PortAudioError as error:
        raise PuppetryError(f"The microphone would not open ({error}). Please {_PERMISSION}") from error
    return stream


class _FileStream:
    """It delivers blocks as a device does: silence, and the file from the moment that it is cued."""

    latency = 0.0

    def __init__(self, path: Path, callback: Callable[..., None]) -> None:
        try:
            with wave.open(str(path)) as wav:
                if wav.getsampwidth() != 2:
                    raise wave.Error("it is not 16-bit")
                data = np.frombuffer(wav.readframes(wav.getnframes()), "<i2")
                self.samplerate = wav.getframerate()
                self._samples = data[:: wav.getnchannels(), None] / 32768
        except (OSError, EOFError, wave.Error) as error:
            raise PuppetryError(f"Cannot play {path.name} in place of a microphone: {error}") from error
        self.cued = math.inf
        self.has_ended = False
        self._closed = threading.Event()
        threading.Thread(target=self._run, args=(callback,), daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _run(self, callback: Callable[..., None]) -> None:
        size = self.samplerate // 50
        due = time.perf_counter()
        while not self._closed.wait(max((due := due + size / self.samplerate) - time.perf_counter(), 0)):
            index = round(max(due - self.cued, -1) * self.samplerate) + np.arange(-size, 0)
            inside = (index >= 0) & (index < len(self._samples))
            callback(self._samples[np.where(inside, index, 0)] * inside[:, None])
            self.has_ended = bool(index[0] >= len(self._samples))


class Microphone:
    def __init__(self, name: str) -> None:
        self._blocks: SimpleQueue[tuple[float, Array]] = SimpleQueue()
        self._levels: deque[float] = deque(maxlen=600)
        self._files = ExitStack()
        self._heard_at = time.perf_counter()
        self._wav: WavWriter | None = None
        self._starts: float | None = None
        is_file = name.lower().endswith(".wav")
        self._stream = _FileStream(Path(name), self._hear) if is_file else _open_device(name, self._hear)
        self._rate = round(self._stream.samplerate)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stream.close()
        self._files.close()

    @property
    def has_ended(self) -> bool:
        return isinstance(self._stream, _FileStream) and self._stream.has_ended and self._blocks.empty()

    def record(self, path: Path, starts: float) -> None:
        """From a moment by time.perf_counter."""
        self._wav = self._files.enter_context(WavWriter(path, self._rate))
        self._starts = starts
        if isinstance(self._stream, _FileStream):
            self._stream.cued = starts

    def listen(self) -> float:
        """Take in what has been heard. Returns how far it opens a mouth now."""
        heard = []
        while not self._blocks.empty():
            self._heard_at, block = self._blocks.get()
            heard.append(block)
            self._write(block, self._heard_at - self._stream.latency - len(block) / self._rate)
        if time.perf_counter() - self._heard_at > 3:
            raise PuppetryError("The microphone stopped sending sound. Check its cable")
        if heard:
            self._levels.append(float(loudness.levels(np.concatenate(heard), self._rate).max()))
        return float(loudness.openness(np.array(self._levels))[-1]) if self._levels else 0.0

    def _hear(self, block: Array, *_: object) -> None:
        self._blocks.put((time.perf_counter(), block[:, 0].copy()))

    def _write(self, block: Array, began: float) -> None:
        if self._wav is None:
            return
        if self._starts is not None:
            early = round((self._starts - began) * self._rate)
            if early >= len(block):
                return
            block = np.r_[np.zeros(max(-early, 0)), block[max(early, 0) :]]
            self._starts = None
        self._wav.add(block)
