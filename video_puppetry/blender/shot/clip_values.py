"""Reading the keyed values of a shot's clips, so that each has every property that any of them keys."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....common.progress import Work, scaled_progress
from ...curves.combining import kind_of
from ...mocap.humanoid import Humanoid
from ..core import nla, nla_stack
from ..core.actions import curves_in, slots_in
from ..rigs import skeletons
from ..rigs.channel_values import (
    ChannelValues,
    curve_values,
    owner_of,
    played_values,
    present_value,
    rest_value,
)
from ..rigs.flat_rig import is_flat
from .mirroring import mirrored_values
from .properties import ClipRecord


def slot_name(slot: Any) -> str:
    """Return the text by which a clip stores an action's slot."""
    return str(slot.identifier) if slot else ""


def slot_for(obj: bpy.types.Object, action: bpy.types.Action, name: str = "") -> Any:
    """Return the slot of an action that has a stored name, or else the one that keys most of a rig."""

    def fit(slot: Any) -> tuple[bool, int]:
        keyed = sum(present_value(obj, curve.data_path) is not None for curve in curves_in(action, slot))
        return slot_name(slot) == name, keyed

    slots = slots_in(action)
    return max(slots, key=fit) if len(slots) > 1 else next(iter(slots), None)


def read_values(
    scene: bpy.types.Scene, obj: bpy.types.Object, human: Humanoid | None, records: Sequence[ClipRecord]
) -> Work[list[ChannelValues]]:
    """Return each clip's values on its trimmed frames.

    Where a clip does not key the body, that is at rest. Fingers, the face and switches go on as before.
    """
    clips = []
    for done, record in enumerate(records):
        share = done / len(records), (done + 1) / len(records)
        clips.append(
            (yield from scaled_progress(_values_of(scene, obj, human, record, _frames_of(record)), *share))
        )
    paths = list(dict.fromkeys(path for values in clips for path in values))
    resting = body_paths(obj, human, paths)
    filled: list[ChannelValues] = []
    for index, values in enumerate(clips):
        count = len(_frames_of(records[index]))
        lacking = [path for path in paths if path not in values and path not in resting]
        carried: ChannelValues = {}
        if index and any(path in clips[index - 1] for path in lacking):
            earlier = records[index - 1]
            frames = earlier.last + np.arange(count)
            share = index / len(records), index / len(records)
            carried = yield from scaled_progress(_values_of(scene, obj, human, earlier, frames), *share)
        whole = {}
        for path in paths:
            if path in values or (path in lacking and path in carried):
                whole[path] = values[path] if path in values else carried[path]
            elif path in resting:
                whole[path] = np.tile(rest_value(obj, path), (count, 1))
            else:
                held = filled[-1][path][-1] if filled else next(one[path][0] for one in clips if path in one)
                whole[path] = np.tile(held, (count, 1))
        filled.append(whole)
    return filled


def body_paths(obj: bpy.types.Object, human: Humanoid | None, paths: Sequence[str]) -> set[str]:
    """Return those paths that move or turn the body, and not its root, its fingers or its face."""
    joints = skeletons.rest_clip(obj).joints
    ends = (
        {joints[end].name for end in (human.head, *(arm.end for arm in human.arms)) if end} if human else ()
    )
    hips = joints[human.carrier([joint.parent for joint in joints])].name if human else ""
    bones = {path: owner_of(obj, path) for path in paths if kind_of(path) != "scale"}
    return {
        path
        for path, bone in bones.items()
        if bone not in (None, obj)
        and (bone.parent or bone.name == hips)
        and not any(parent.name in ends for parent in bone.parent_recursive)
    }


def _frames_of(record: ClipRecord) -> Array:
    if record.last < record.first:
        raise PuppetryError(f'The clip "{record.name}" has no frames. Set its Last to First or later')
    return np.arange(record.first, record.last + 1)


def _values_of(
    scene: bpy.types.Scene, obj: bpy.types.Object, human: Humanoid | None, record: ClipRecord, frames: Array
) -> Work[ChannelValues]:
    """Return the values that one clip keys, on some frames of its action."""
    if record.is_below:
        tracks = nla.tracks_of(obj)
        own = obj.video_puppetry_shot.track
        above = (
            [strip for track in tracks[tracks.index(own) :] for strip in track.strips]
            if own and not own.mute
            else []
        )
        with nla_stack.strips_only(obj, muted=above):
            values = yield from played_values(scene, obj, frames)
    elif record.action is None:
        raise PuppetryError(f'The action of the clip "{record.name}" is gone. Choose one, or remove the clip')
    else:
        values = curve_values(
            obj, curves_in(record.action, slot_for(obj, record.action, record.slot)), frames
        )
    if not values:
        raise PuppetryError(f'The clip "{record.name}" has no keys for "{obj.name}". Retarget it first')
    yield 1
    if record.mirror and not is_flat(obj):
        return mirrored_values(obj, human, values)
    return values
