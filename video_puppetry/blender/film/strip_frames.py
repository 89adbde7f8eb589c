"""Where a sequencer strip lies in the timeline. Blender 5.1 renamed these, and 6.0 drops the old names."""

from typing import Any

import bpy

_IS_RENAMED = bpy.app.version >= (5, 1)
_BEGINNING = "content_start" if _IS_RENAMED else "frame_start"
_FIRST = "left_handle" if _IS_RENAMED else "frame_final_start"
_END = "right_handle" if _IS_RENAMED else "frame_final_end"


def beginning_of(strip: Any) -> float:
    """Return the frame on which the strip would start if it were not trimmed."""
    return float(getattr(strip, _BEGINNING))


def first_of(strip: Any) -> int:
    """Return the first frame on which the strip plays."""
    return int(getattr(strip, _FIRST))


def end_of(strip: Any) -> int:
    """Return the frame after the last on which the strip plays."""
    return int(getattr(strip, _END))


def trim_start(strip: Any, frame: int) -> None:
    """Make the strip play from `frame`, without moving its content."""
    setattr(strip, _FIRST, frame)


def trim_end(strip: Any, frame: int) -> None:
    """Make the strip stop just before `frame`."""
    setattr(strip, _END, frame)
