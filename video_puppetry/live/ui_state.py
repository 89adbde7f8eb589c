"""What is going on right now, for the panels and the viewport to draw. None of it is saved."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from ...common.arrays import Array, Point
from ...common.errors import PuppetryError, explained_failures
from ...common.names import readable
from ...vision.records import TrackState
from ..pads.pad_map import Pad, PadMap, Point3
from ..pads.weights import Weights
from .runtime_state import StatePart, state_part

_log = logging.getLogger(__name__)


class Request(Enum):
    """What a key or a button asks of the running activity."""

    STOP = auto()
    RECORD = auto()  # a take, or a photo
    TABLE = auto()  # a photo of the empty table
    BACK = auto()  # undo the last step
    SWAP = auto()  # the real doll's left and right
    MERGE = auto()  # the ticked drawings
    DELETE = auto()  # the chosen joint


class Drag(Enum):
    """What the mouse draws on a large picture."""

    BOX = auto()
    LOOP = auto()
    JOINT = auto()  # the activity shows this drag in its own picture


class PadView(NamedTuple):
    """What the viewport draws of the pose pads."""

    pad_map: PadMap
    column: int  # that is performed, or -1 for none
    pad: Pad | None = None  # that the hand is over
    vector: Point3 | None = None  # the hand's steps from the centre of that pad's bin
    point: Point3 | None = None  # the hand, on the pad map
    weights: Mapping[str, Weights] = {}  # by character id


@dataclass
class ActivityView:
    """What the sidebar and the viewport show of the running activity."""

    title: str
    hint: str = "Esc: cancel"
    offers: dict[Request, str] = field(default_factory=lambda: {Request.STOP: "Cancel"})  # button labels
    progress: float | None = None  # from 0 to 1
    picture: Array | None = None  # BGR, top row first
    large: bool = False  # show the picture in the middle of the viewport, and take clicks on it
    drag: Drag | None = None  # take drags on the large picture too
    dragged: list[Point] = field(default_factory=list)  # the drag so far, in fractions of the picture
    marks: list[Point] = field(default_factory=list)  # fractions of the picture, joined by a line
    puppets: dict[str, TrackState] = field(default_factory=dict)  # by name
    recording: bool = False
    voice: float | None = None  # the microphone's level
    banner: str = ""  # large text over the viewport
    exclusive: bool = False  # Blender takes no other input, so nothing can change under the activity
    in_background: bool = False  # it takes no key but Esc, so that the user can work on
    pins: list[tuple[complex, bool]] = field(default_factory=list)  # stage point, and if it is a root
    joint_lines: list[tuple[complex, complex]] = field(default_factory=list)  # lines between stage points
    labels: list[tuple[complex, str]] = field(default_factory=list)  # words beside stage points
    keys: list[tuple[str, bool]] = field(default_factory=list)  # each effect's key, and whether it is on
    pads: PadView | None = None

    def __post_init__(self) -> None:
        self.title = readable(self.title)  # it may name a file


@dataclass(frozen=True)
class UnsavedTake:
    """A journal whose take is not in the open file."""

    id: str
    label: str


@dataclass(frozen=True)
class ExportReport:
    """The film that was exported last."""

    path: Path
    obstacle: str  # why Blender had to render it, or ""


@dataclass
class UiState(StatePart):
    """What the top of the sidebar and the viewport show."""

    activity: ActivityView | None = None
    problem: str = ""  # why the last activity ended badly
    export: ExportReport | None = None
    passphrase: str = field(default="", repr=False)  # of the link
    unsaved: list[UnsavedTake] = field(default_factory=list)

    def for_next_file(self) -> "UiState":
        return UiState(passphrase=self.passphrase, unsaved=self.unsaved)


def ui_state() -> UiState:
    """Return what the panels show of the open file."""
    return state_part(UiState)


@contextmanager
def problem_in_sidebar() -> Iterator[None]:
    """Show a failure at the top of the sidebar. It is for a property's update, which cannot report."""
    try:
        with explained_failures():
            yield
    except PuppetryError as error:
        _log.warning("A change of setting failed", exc_info=True)
        ui_state().problem = str(error)
