"""The formats that a film is exported in. The command reads this before NumPy may load."""

from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from pathlib import Path

from ...common.errors import PuppetryError

LONGEST_SIDE = 8192  # pixels
SOUND_FILE = "sound.wav"  # in the job's folder, if the film has sound


class FilmFormat(Enum):
    """A kind of file, whose value is the ending of its name."""

    MP4 = ".mp4"
    WEBM = ".webm"
    PRORES = ".mov"
    GIF = ".gif"
    PNG = "/"  # a folder of numbered pictures

    @property
    def has_sound(self) -> bool:
        """Whether it holds the film's sound."""
        return self not in (FilmFormat.GIF, FilmFormat.PNG)

    @property
    def has_alpha(self) -> bool:
        """Whether it can be transparent."""
        return self not in (FilmFormat.MP4, FilmFormat.GIF)

    @property
    def is_for_overlays(self) -> bool:
        """Whether it is transparent unless the user says otherwise."""
        return self in (FilmFormat.WEBM, FilmFormat.PRORES)

    def fitted(self, size: tuple[int, int]) -> tuple[int, int]:
        """Return the nearest size that it takes. Where color has half the resolution, sides must be even."""
        if max(size) > LONGEST_SIDE:
            raise PuppetryError(f"{size[0]} x {size[1]} is too large. A side may have {LONGEST_SIDE} pixels")
        step = 2 if self in (FilmFormat.MP4, FilmFormat.WEBM) else 1
        width, height = (max(side + side % step, 2) for side in size)
        return width, height


def format_of(name: str) -> FilmFormat | None:
    """Return the format that a path's ending asks for, if any."""
    ending = name.lower().replace("\\", "/")
    return next((film_format for film_format in FilmFormat if ending.endswith(film_format.value)), None)


def frame_name(frame: int) -> str:
    """Return the name of a frame's file in a folder of PNGs."""
    return f"{frame:04d}.png"


@dataclass(frozen=True)
class Output:
    """A film's file as the worker is to write it."""

    path: Path
    format: FilmFormat
    size: tuple[int, int]  # width and height
    rate: Fraction  # frames a second
    frames: range  # of Blender's timeline
    is_transparent: bool = False
    is_draft: bool = False
