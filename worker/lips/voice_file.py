"""Reading a voice from any sound or video file through PyAV, a stretch at a time."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import av
import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from ...common.progress import Work
from ...video_puppetry.sound.loudness import LEVEL_RATE, levels
from ...video_puppetry.sound.utterances import sounding

SAMPLE_RATE = 16_000  # hertz, as the speech model was trained
LONGEST_VOICE = 3600  # seconds
_BLOCK = 10 * SAMPLE_RATE  # samples
_SAMPLES_A_LEVEL = SAMPLE_RATE // LEVEL_RATE


class VoiceFile:
    """A file that is read twice, so that it is never all in memory: by `measure`, and then by `stretches`."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise PuppetryError(f"There is no sound file {path}")
        self._path = path
        self._mix = np.ones(1)  # each channel's weight
        self._share_read = 0.0
        self.seconds = 0.0
        self.is_damaged = False  # in places

    def measure(self) -> Work[Array]:
        """Find the length and the channels that may hold a voice, and return the levels of those."""
        block_levels = []
        products = np.zeros(1)  # of every two channels
        for block in self._blocks():
            self.seconds += len(block) / SAMPLE_RATE
            if self.seconds > LONGEST_VOICE:
                raise PuppetryError(
                    f"{self._path.name} is too long for lip sync: it is over {LONGEST_VOICE // 60} minutes. "
                    "Divide it into shorter files"
                )
            block_levels.append(np.array([levels(channel, SAMPLE_RATE) for channel in block.T], np.float32))
            products = products + block.T @ block
            yield self._share_read
        if not block_levels:
            cause = "it is damaged" if self.is_damaged else "it is empty"
            raise PuppetryError(f"Cannot read {self._path.name}: {cause}")
        by_channel = np.hstack(block_levels)
        # A steady channel, such as timecode or hiss, would drown the voice, and an inverted one cancel it.
        varies = np.array([sounding(decibels).any() for decibels in by_channel])
        loudest = (products.diagonal() * varies).argmax()
        self._mix = varies * np.where(products[loudest] < 0, -1.0, 1.0)
        return by_channel[varies].max(0) if varies.any() else by_channel[0]

    def stretches(self, spans: Iterable[tuple[int, int]]) -> Iterator[Array]:
        """Yield the mono samples of each span. Spans count in levels, and are in order without overlap."""
        blocks = self._blocks()
        samples = np.zeros(0)
        first = 0  # the place in the file of the first of those samples
        for span in spans:
            start, end = (level * _SAMPLES_A_LEVEL for level in span)
            while first + len(samples) < end and (block := next(blocks, None)) is not None:
                passed = min(start - first, len(samples))
                samples = np.concatenate([samples[passed:], block @ self._mix])
                first += passed
            yield samples[start - first : end - first]

    def _blocks(self) -> Iterator[Array]:
        """Yield the sound as (N, channels) samples at SAMPLE_RATE. All but the last are _BLOCK long."""
        waiting = av.AudioFifo()
        try:
            for frame in _resampled(self._frames()):
                frame.pts = None
                waiting.write(frame)
                while block := waiting.read(_BLOCK):
                    yield _samples_of(block)
            if block := waiting.read():
                yield _samples_of(block)
        except (av.FFmpegError, ValueError) as error:
            raise PuppetryError(f"Cannot read {self._path.name}: it is damaged, or holds no sound") from error

    def _frames(self) -> Iterator[av.AudioFrame]:
        """Yield the frames of the first sound track, and note how much of the file has been read."""
        size = self._path.stat().st_size
        # A playlist must not lead FFmpeg to the network.
        options = {"protocol_whitelist": "file"}
        with av.open(
            self._path.absolute(), metadata_errors="replace", container_options=options
        ) as container:
            if not container.streams.audio or container.streams.audio[0].codec_context is None:
                raise PuppetryError(f"Cannot read {self._path.name}: it holds no sound")
            for packet in container.demux(container.streams.audio[0]):
                self._share_read = max(self._share_read, min((packet.pos or 0) / size, 1))
                try:
                    yield from packet.decode()
                except av.InvalidDataError:  # a player skips it too
                    self.is_damaged = True


def _resampled(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Yield frames as floats at SAMPLE_RATE with the first one's channels. Their format may change."""
    layout = None
    for _, alike in groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.sample_rate)):
        resampler = None
        for frame in alike:
            layout = layout or frame.layout
            resampler = resampler or av.AudioResampler("flt", layout, SAMPLE_RATE)
            yield from resampler.resample(frame)
        assert resampler is not None
        yield from resampler.resample(None)


def _samples_of(frame: av.AudioFrame) -> Array:
    samples = frame.to_ndarray().reshape(frame.samples, -1)
    return np.nan_to_num(samples, posinf=0, neginf=0).astype(float)
