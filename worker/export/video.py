"""Writes an MP4, a WebM or a ProRes film, with its sound."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter

from ...common.arrays import Array
from ...video_puppetry.export.formats import FilmFormat, Output
from .writer import FilmWriter, with_spread_colors

_SOUND_RATE = 48_000
_SOUND_BITS = 160_000  # a second
_SOUND_OPTIONS = {"aac": {"aac_coder": "fast"}}  # at this rate it is also nearer to the source
_MOST_THREADS = 6  # each holds several frames


class _Codecs(NamedTuple):
    """FFmpeg's names and options for a format."""

    container: str
    video: str
    sound: str
    opaque_pixels: str
    transparent_pixels: str
    options: Mapping[str, str]
    draft_options: Mapping[str, str]  # which override those
    transfer: ColorTrc = ColorTrc.IEC61966_2_1  # sRGB's curve


_CODECS = {
    FilmFormat.MP4: _Codecs(
        "mp4",
        "libx264",
        "aac",
        "yuv420p",
        "",
        {"preset": "superfast", "crf": "19"},
        {"preset": "ultrafast", "crf": "24"},
    ),
    FilmFormat.WEBM: _Codecs(
        "webm",
        "libvpx-vp9",
        "libopus",
        "yuv420p",
        "yuva420p",
        {"crf": "22", "b": "0", "deadline": "realtime", "cpu-used": "6", "row-mt": "1", "lag-in-frames": "0"},
        {"crf": "36", "cpu-used": "8"},
    ),
    FilmFormat.PRORES: _Codecs(
        "mov",
        "prores_aw",
        "pcm_s16le",
        "yuv444p10le",
        "yuva444p10le",
        {"profile": "4", "vendor": "apl0"},
        {},
        ColorTrc.BT709,  # it has no tag for sRGB's
    ),
}


class VideoWriter(FilmWriter):
    """Encodes with the matrix of HD video, and tags the colors as the sRGB that they are."""

    def __init__(self, output: Output, sound: Path | None) -> None:
        self._output = output
        self._sound = sound
        self._codecs = _CODECS[output.format]
        self._pixels = (
            self._codecs.transparent_pixels if output.is_transparent else self._codecs.opaque_pixels
        )

    def prepare(self, pixels: Array) -> av.VideoFrame:
        frame = av.VideoFrame.from_numpy_buffer(
            with_spread_colors(pixels) if self._output.is_transparent else pixels, "rgba"
        )
        frame = VideoReformatter().reformat(
            frame,
            format=self._pixels,
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        # ProRes takes these from each frame.
        frame.color_primaries = ColorPrimaries.BT709
        frame.color_trc = self._codecs.transfer
        return frame

    def write(self, frames: Iterable[av.VideoFrame]) -> Iterator[float]:
        output = self._output
        options = {"movflags": "+faststart"} if output.format == FilmFormat.MP4 else {}
        with ExitStack() as stack:
            container = stack.enter_context(
                av.open(output.path, "w", self._codecs.container, container_options=options)
            )
            video = self._add_video(container)
            sound = None
            if self._sound:
                mix = stack.enter_context(av.open(self._sound))
                sound = _SoundTrack(container, self._codecs.sound, mix.decode(audio=0))
            for index, frame in enumerate(frames):
                frame.pts = index
                frame.time_base = 1 / output.rate
                container.mux(video.encode(frame))
                if sound:
                    sound.write_until((index + 1) / output.rate)
                yield (index + 1) / len(output.frames)
            container.mux(video.encode(None))
            if sound:
                sound.finish()

    def _add_video(self, container: Any) -> Any:
        options = {**self._codecs.options, **(self._codecs.draft_options if self._output.is_draft else {})}
        stream = container.add_stream(self._codecs.video, self._output.rate, options)
        stream.width, stream.height = self._output.size
        stream.pix_fmt = self._pixels
        codec = stream.codec_context
        codec.colorspace = Colorspace.ITU709
        codec.color_range = ColorRange.MPEG
        codec.color_primaries = ColorPrimaries.BT709
        codec.color_trc = self._codecs.transfer
        codec.thread_type = "AUTO"
        codec.thread_count = min(os.cpu_count() or 1, _MOST_THREADS)
        return stream


class _SoundTrack:
    """Encodes the mixed sound in step with the picture, so that neither waits in memory."""

    def __init__(self, container: Any, codec: str, blocks: Iterator[av.AudioFrame]) -> None:
        self._container = container
        self._blocks = blocks
        self._stream = container.add_stream(codec, _SOUND_RATE, _SOUND_OPTIONS.get(codec), layout="stereo")
        self._stream.bit_rate = _SOUND_BITS
        self._seconds = Fraction(0)  # that have been written

    def write_until(self, seconds: Fraction) -> None:
        """Write the sound up to a time in the film, or a little past it."""
        while self._seconds < seconds and (block := next(self._blocks, None)):
            self._seconds += Fraction(block.samples, block.sample_rate)
            self._container.mux(self._stream.encode(block))

    def finish(self) -> None:
        """Write what the encoder still holds."""
        self._container.mux(self._stream.encode(None))
