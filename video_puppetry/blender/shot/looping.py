"""Closing all that a character plays into a cycle that repeats without end."""

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....common.progress import Work, scaled_progress
from ...curves.combining import kind_of
from ...curves.rotation_modes import rotations_in, values_near
from ...shot.timeline import ShotEntry
from ..core import nla_stack
from ..core.actions import new_action, write_keys
from ..core.frame_rate import rate_of
from ..core.nla_stack import Layer
from ..rigs.channel_values import keys_of, owner_of, rotation_path
from ..rigs.skeletons import humanoid_or_none
from .baking import repeat_without_end, replace_motion, whole_motion
from .building import warn_user
from .joined_values import joined_values

_SHORTEST = 0.4  # seconds
_NOTICEABLE_TURN = np.radians(45)


def make_loop(
    scene: bpy.types.Scene, obj: bpy.types.Object, blend: float, search: float, in_place: bool
) -> Work[str]:
    """Play one cycling action in place of a rig's motion, and return what to tell the user.

    The motion is joined to itself, with a clip's `blend` and `search`, and one whole repeat is kept.
    """
    with nla_stack.editing(scene, obj, Layer.WHOLE):
        frames, values = yield from scaled_progress(whole_motion(scene, obj), 0, 0.2)
        if len(frames) < _SHORTEST * rate_of(scene):
            raise PuppetryError(f'"{obj.name}" moves for under {_SHORTEST} s, which is too short to loop')
        entry = ShotEntry(range(len(frames)), 3, blend, search, is_loop=True)
        joining = joined_values(scene, obj, humanoid_or_none(obj), [values], [entry])
        result = yield from scaled_progress(joining, 0.2, 1)
        first, second = result.timeline.joins
        cycle = {
            path: _closed(obj, path, columns, first.frame, second.frame, first.entering, in_place)
            for path, columns in result.values.items()
        }
        length = second.frame - first.frame
        action = new_action(f"{obj.name} Loop", obj)
        write_keys(action, keys_of(obj, cycle, frames[0] + np.arange(length + 1)))
        repeat_without_end(action)
        replace_motion(scene, obj, action)
    if abs(result.turn) > _NOTICEABLE_TURN:
        degrees = np.degrees(abs(result.turn))
        warn_user(f"The motion ends facing {degrees:.0f} degrees away, so the loop turns back as it closes")
    return f'"{action.name}" repeats every {length} frames'


def _closed(
    obj: bpy.types.Object, path: str, columns: Array, first: int, last: int, own_first: int, in_place: bool
) -> Array:
    """Return one property's values from frame `first` to `last`, which end exactly as they begin.

    A location may end further on. It is moved back by one cycle, to begin near frame `own_first`.
    """
    cycle = columns[first : last + 1]
    shares = np.linspace(0, 1, len(cycle))[:, None]
    owner = owner_of(obj, path)
    if owner and kind_of(path) == "location":
        travel = cycle[-1] - cycle[0]
        return cycle - travel * (1 + in_place * (shares + own_first / (last - first)))
    end = cycle[:1]
    if owner and path == rotation_path(owner):  # after a whole turn, the same rotation has other values
        end = values_near(owner.rotation_mode, rotations_in(owner.rotation_mode, end), cycle[-1:])
    return cycle + shares * (end - cycle[-1])
