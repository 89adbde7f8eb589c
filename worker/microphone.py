"""The microphone, in the worker. A WAV file can stand in for it."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Self

import numpy as np

from ..common.arrays import Array
from ..common.errors import PuppetryError
from ..video_puppetry.live.jobs import is_sound_file
from ..video_puppetry.sound import loudness
from ..video_puppetry.sound.wav import WavWriter, read_wav

_PERMISSION = "check that Blender may use the microphone"
_BLOCKS_A_SECOND = 50  # that a file delivers
_KEPT_LEVELS = 600  # the latest, against which loudness is judged
_LONGEST_WAIT = 3  # seconds for the next block


def _sounddevice() -> Any:
    """Import the sounddevice library, which fails where PortAudio is missing."""
    try:
        import sounddevice
    except OSError as error:
        raise PuppetryError(
            "Recording sound needs the PortAudio library. On Linux, install the libportaudio2 package"
        ) from error
    return sounddevice


def list_microphones() -> dict[str, int]:
    """Return each microphone's device index by its name. Of two with one name, the first is kept."""
    library = _sounddevice()
    inputs = [device for device in library.query_devices() if device["max_input_channels"]]
    if not inputs:
        raise PuppetryError(f"No microphone was found. Plug one in, and {_PERMISSION}")
    return {device["name"]: device["index"] for device in reversed(inputs)}


def _open_device(name: str, callback: Callable[..., None]) -> Any:
    """Start a mono stream from the named microphone, or from the system's own choice if `name` is ""."""
    library = _sounddevice()
    microphones = list_microphones()
    if name and name not in microphones:
        raise PuppetryError(f'The microphone "{name}" is not connected. Plug it in, or choose another')
    try:
        stream = library.InputStream(
            device=microphones.get(name), channels=1, dtype="float32", callback=callback
        )
        stream.start()
    except library.PortAudioError as error:
        raise PuppetryError(f"The microphone would not open ({error}). Please {_PERMISSION}") from error
    return stream


class _FileStream:
    """Delivers a WAV file in blocks as a device does: silence at first, and the file from `plays_at` on."""

    latency = 0.0

    def __init__(self, path: Path, callback: Callable[..., None]) -> None:
        try:
            samples, self.samplerate = read_wav(path)
        except (OSError, ValueError) as error:
            raise PuppetryError(f"Cannot play {path.name} in place of a microphone: {error}") from error
        voices = list(loudness.voice_levels(samples, self.samplerate))
        self._samples = samples[:, voices].mean(1, keepdims=True)
        self.plays_at = math.inf  # by time.perf_counter
        self.has_ended = False
        self._closed = threading.Event()
        threading.Thread(target=self._run, args=(callback,), daemon=True).start()

    def close(self) -> None:
        """Stop delivering blocks."""
        self._closed.set()

    def _run(self, callback: Callable[..., None]) -> None:
        """Deliver each block when its last sample is due, until the stream is closed."""
        block_size = self.samplerate // _BLOCKS_A_SECOND
        due = time.perf_counter()
        while True:
            due += block_size / self.samplerate
            if self._closed.wait(max(due - time.perf_counter(), 0)):
                return
            seconds_played = max(due - self.plays_at, -1)  # kept finite while it waits to play
            indices = round(seconds_played * self.samplerate) + np.arange(-block_size, 0)
            inside = (indices >= 0) & (indices < len(self._samples))
            callback(self._samples[np.where(inside, indices, 0)] * inside[:, None])
            self.has_ended = bool(indices[0] >= len(self._samples))


class Microphone:
    """An open microphone, which measures loudness and can record. A name that ends in .wav is a file."""

    def __init__(self, name: str) -> None:
        self._blocks: SimpleQueue[tuple[float, Array]] = SimpleQueue()  # each with when it came
        self._levels: deque[float] = deque(maxlen=_KEPT_LEVELS)
        self._files = ExitStack()
        self._heard_at = time.perf_counter()
        self._wav: WavWriter | None = None
        self._starts: float | None = None  # when the recording begins, until its first block is written
        is_file = is_sound_file(name)
        self._stream = _FileStream(Path(name), self._hear) if is_file else _open_device(name, self._hear)
        self._rate = round(self._stream.samplerate)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stream.close()
        self._files.close()

    @property
    def has_ended(self) -> bool:
        """Whether a file that stands in for the microphone has been heard to its end."""
        return isinstance(self._stream, _FileStream) and self._stream.has_ended and self._blocks.empty()

    def record(self, path: Path, starts: float) -> None:
        """Write what is heard into a WAV file, from the moment `starts` by time.perf_counter."""
        self._wav = self._files.enter_context(WavWriter(path, self._rate))
        self._starts = starts
        if isinstance(self._stream, _FileStream):
            self._stream.plays_at = starts

    def listen(self) -> float:
        """Take in what has been heard, and return how far it opens a mouth now, from 0 to 1."""
        heard = []
        while not self._blocks.empty():
            self._heard_at, block = self._blocks.get()
            heard.append(block)
            began = self._heard_at - self._stream.latency - len(block) / self._rate
            self._write(block, began)
        if time.perf_counter() - self._heard_at > _LONGEST_WAIT:
            raise PuppetryError("The microphone stopped sending sound. Check its cable")
        if heard:
            levels = loudness.levels(np.concatenate(heard), self._rate)
            self._levels.append(float(levels.max()))
        if not self._levels:
            return 0.0
        return float(loudness.openness(np.array(self._levels))[-1])

    def _hear(self, block: Array, *_: object) -> None:
        """Queue a (samples, 1) block. This runs on the stream's own thread."""
        self._blocks.put((time.perf_counter(), block[:, 0].copy()))

    def _write(self, block: Array, began: float) -> None:
        """Record a block whose sound `began` at a moment. The first is cut or padded to start on time."""
        if self._wav is None:
            return
        if self._starts is not None:
            early = round((self._starts - began) * self._rate)  # samples; negative if the block is late
            if early >= len(block):
                return
            silence = np.zeros(max(-early, 0))
            block = np.r_[silence, block[max(early, 0) :]]
            self._starts = None
        self._wav.add(block)
