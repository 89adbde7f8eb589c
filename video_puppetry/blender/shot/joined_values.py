"""Working out the values that a rig's channels get when clips are joined."""

from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.progress import Work, scaled_progress
from ....vision.skeleton_records import HIPS
from ...curves.combining import kind_of
from ...curves.rotation_modes import rotations_in, values_in, wrapped
from ...mocap.humanoid import Humanoid
from ...shot.blending import blended_rotations, blended_values, spread_of
from ...shot.body import PELVIS, yaw_of
from ...shot.joining import joined
from ...shot.steering import Path
from ...shot.timeline import ShotEntry, Timeline
from ..core import nla_stack
from ..core.actions import bone_in, replace_keys, write_keys
from ..rigs.channel_values import ChannelValues, is_stepped, keys_of, owner_of, rest_value, rotation_path
from ..rigs.flat_rig import ROOT, is_flat
from .shot_rig import ShotRig, read_clip, shot_rig, solved_values

_STILL = 1e-5  # the range of a channel that does not move


class JoinedValues(NamedTuple):
    """A shot's values, and where they came from."""

    values: ChannelValues
    timeline: Timeline
    distance: float  # how far it gets along its path, if it has one
    size: float  # the length of a leg
    turn: float = 0  # radians between the ways that the two sides of its first join face


def joined_values(
    scene: bpy.types.Scene,
    obj: bpy.types.Object,
    human: Humanoid | None,
    clips: Sequence[ChannelValues],
    entries: Sequence[ShotEntry],
    path: Path | None = None,
    turned: Sequence[bool] = (),
) -> Work[JoinedValues]:
    """Join clips that all key the same properties. Use it inside `nla_stack.editing`.

    `turned` says which of the clips a drawing turns round for.
    """
    values = {key: np.concatenate([clip[key] for clip in clips]) for key in clips[0]}
    count = entries[-1].frames.stop
    moving = [key for key in values if any(np.ptp(clip[key], axis=0).max() > _STILL for clip in clips)]
    travelling = {bone_in(key) for key in moving if kind_of(key) == "location"}
    rig = shot_rig(obj, human, set(map(bone_in, moving)), travelling)
    if len(entries) == 1 and entries[0].repeat == 1 and not (path or any(turned)):
        return JoinedValues(values, Timeline(np.arange(count), [], [0]), 0, rig.size)
    solved = _control_paths(rig)
    values |= {key: np.tile(rest_value(obj, key), (count, 1)) for key in solved if key not in values}
    with nla_stack.keying_alone(obj, f"{obj.name} Trial", keeps_keys=False) as (trial, _):
        write_keys(trial, keys_of(obj, values, np.arange(count)))
        clip = yield from scaled_progress(read_clip(scene, rig, np.arange(count)), 0, 0.3)
        shot = joined(clip, entries, rig.body, path)
        timeline = shot.timeline
        frames = np.arange(len(timeline.sources))
        result = {
            key: columns[timeline.sources] if key in solved else _blended(obj, key, columns, timeline)
            for key, columns in values.items()
        }
        write_keys(trial, keys_of(obj, result, frames))

        def show(changed: ChannelValues) -> None:
            replace_keys(obj, keys_of(obj, changed, frames))

        result |= yield from scaled_progress(solved_values(scene, rig, shot.clip, frames, show), 0.3, 1)
    bpy.data.actions.remove(trial)
    if is_flat(obj):
        result |= _root_of_drawing(obj, values, result, timeline, turned)
    yaws = yaw_of(clip.rotations[:, PELVIS])
    turns = (float(wrapped(yaws[join.leaving] - yaws[join.entering])) for join in timeline.joins)
    return JoinedValues(result, timeline, shot.distance, rig.size, next(turns, 0))


def _control_paths(rig: ShotRig) -> list[str]:
    """Return the data paths of the rotations, and the locations that matter, of a shot's controls."""
    bones = [rig.obj.pose.bones[control.bone] for control in rig.controls]
    locations = (bone.path_from_id("location") for bone in bones if bone.name in rig.moved)
    return [*map(rotation_path, bones), *locations]


def _blended(obj: bpy.types.Object, path: str, columns: Array, timeline: Timeline) -> Array:
    """Return the clips' values of one property as the shot plays them."""
    owner = owner_of(obj, path)
    if is_stepped(obj, path) or not np.ptp(columns, axis=0).any():
        return columns[timeline.sources]
    if owner and path == rotation_path(owner):
        rotations = blended_rotations(rotations_in(owner.rotation_mode, columns), timeline)
        return values_in(owner.rotation_mode, rotations)
    return blended_values(columns, timeline, keeps_speed=False)


def _root_of_drawing(
    obj: bpy.types.Object,
    values: ChannelValues,
    result: ChannelValues,
    timeline: Timeline,
    turned: Sequence[bool],
) -> ChannelValues:
    """Return the scale and location with which a drawing's root turns it round without making it jump.

    Each clip sets off the way that the drawing then faces, or if it is `turned`, the other way.
    """
    bones = obj.pose.bones
    paths = [bones[ROOT].path_from_id(name) for name in ("scale", "location")]
    hips_path = bones[HIPS].path_from_id("location")
    scales, shifts = (
        values.get(key, np.tile(rest_value(obj, key), (len(values[hips_path]), 1)))[timeline.sources]
        for key in paths
    )
    # The hips' way from the root before the flip, as in the clips and as joined, and their way after it.
    offset = bones[HIPS].bone.head_local.x - bones[ROOT].bone.head_local.x
    own = values[hips_path][timeline.sources, 0] + offset
    placed = result[hips_path][:, 0] + offset
    shown = shifts[:, 0] + scales[:, 0] * own
    cuts = [join.frame for join in timeline.joins]
    turning = {start for start, is_turned in zip(timeline.starts, turned, strict=False) if is_turned}
    signs = np.full(len(own), -1.0 if 0 in turning else 1.0)
    for cut in cuts:
        agrees = signs[cut - 1] * scales[cut - 1, 0] * scales[cut, 0] >= 0
        signs[cut:] = 1 if agrees != (cut in turning) else -1
    flips = signs * scales[:, 0]
    for join in timeline.joins:
        spread = spread_of(join._replace(before=join.before // 2, after=join.after // 2))
        flips[spread.frames] += spread.of_value * (flips[join.frame] - flips[join.frame - 1])
    steps = signs[1:] * (np.diff(shown) - scales[1:, 0] * np.diff(own))
    steps[np.array(cuts, int) - 1] = 0
    steps += flips[1:] * np.diff(placed)
    scales[:, 0] = flips
    shifts[:, 0] = (shown[0] + np.r_[0, np.cumsum(steps)] - flips * placed).round(6)
    return dict(zip(paths, (scales, shifts), strict=True))
