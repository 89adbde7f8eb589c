"""Plain records that cross from vision to animation. Importing them does not load OpenCV."""

from dataclasses import dataclass, field
from enum import IntEnum, StrEnum

import numpy as np

from ..common.arrays import Array, Point, Size

NO_CAMERA = "No camera was found"  # how that error's message starts


class TrackState(IntEnum):
    """What is known of a puppet in one frame. The values are stored in takes."""

    ABSENT = 0  # not seen yet, or withdrawn at the edge of the picture
    TRACKED = 1
    HELD = 2  # lost, and kept where it was last seen
    FILLED = 3  # lost for a moment, and moved smoothly to where it was found again


@dataclass(frozen=True)
class PaperPose:
    """A puppet's pose in one frame: frame pixel = gain * photo pixel + shift, with pixels as x + iy."""

    state: TrackState
    gain: complex  # scale and turn
    shift: complex  # pixels
    layer: int = 0  # higher is in front


@dataclass(frozen=True)
class TrackedFrame:
    """The poses of the puppets on the table in one frame, by id. Absent puppets are left out."""

    time: float  # seconds, by the source's own clock
    poses: dict[str, PaperPose]
    weights: dict[str, dict[str, float]] = field(default_factory=dict)  # of the pose pads' characters
    controls: dict[str, dict[str, float]] = field(default_factory=dict)  # of the mouse and the keyboard


@dataclass(frozen=True)
class View:
    """The settings that turn a source's picture into an upright view of the table from above."""

    quarter_turns: int = 0  # clockwise
    mirror: bool = False
    # The table's corners, clockwise from top left, as fractions of the turned and mirrored picture.
    corners: tuple[Point, ...] | None = None
    aspect: float = 0.0  # the marked area's width over its height; 0 works it out from the corners


class SourceKind(StrEnum):
    """The kinds of place that pictures come from."""

    CAMERA = "CAMERA"
    VIDEO = "VIDEO"
    SEQUENCE = "SEQUENCE"
    KEPT_FOOTAGE = "KEPT_FOOTAGE"  # the kept footage of a live take


@dataclass(frozen=True)
class Source:
    """The settings of one camera, video, image sequence or file of kept footage."""

    kind: SourceKind
    name: str  # a camera's name (empty for the first one), or a path
    rate: float = 24.0  # frames a second of an image sequence
    size: Size = (1280, 720)  # asked of a camera, which may answer with another
    view: View = View()


@dataclass(frozen=True)
class Cutout:
    """A puppet's photo, with masks of its paper and of its drawing. All have the same size."""

    photo: Array  # BGR
    paper: Array  # 255 on the piece of paper
    matte: Array  # 255 on the drawing, soft at its edge
    original: Array | None = None  # BGRA, of a picture that has transparency of its own

    def cropped(self) -> tuple["Cutout", tuple[int, int]]:
        """Return a copy of only the drawing and the paper near it, and that copy's left and top."""
        is_drawn = self.matte > 0
        spans = []
        size = max(np.ptp(np.flatnonzero(is_drawn.any(axis))) for axis in (0, 1)) + 1
        for axis in (1, 0):
            drawn = np.flatnonzero(is_drawn.any(axis))
            near = np.clip(np.flatnonzero(self.paper.any(axis)), drawn[0] - size // 2, drawn[-1] + size // 2)
            both = np.r_[drawn, near]
            margin = size // 12 + 2
            spans.append(slice(max(int(both.min() - margin), 0), int(both.max() + margin) + 1))
        rows, columns = spans
        original = None if self.original is None else self.original[rows, columns].copy()
        photo, paper, matte = (one[rows, columns].copy() for one in (self.photo, self.paper, self.matte))
        return Cutout(photo, paper, matte, original), (columns.start, rows.start)
