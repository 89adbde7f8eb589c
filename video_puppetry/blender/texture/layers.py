"""A rig's texture layers: making them above its keys, removing them and baking them down."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ....common.errors import PuppetryError
from ....common.progress import Work, scaled_progress
from ...curves.combining import DEFAULTS, kind_of
from ...curves.keys import Keys
from ...mocap.clip import Clip
from ...mocap.humanoid import MAIN_ROLES, Humanoid, lineage
from ...texture.texturing import TextureSettings, texture
from ...texture.timing import runs_of
from ..core import nla
from ..core.actions import Channel, assign_action, bone_in, curves_in, new_action, replace_keys
from ..core.frame_rate import rate_of
from ..rigs import skeletons
from ..rigs.controls import controls_of
from ..rigs.difference_keys import difference_keys
from ..rigs.sampling import read_motion, sample
from .properties import GAINS, choices_of, show_amount
from .sources import read_sources
from .user_keys import Blocking, blocking_of

_KEYS = "Textured Keys"
_STILL = "Unkeyed Pose"
_TRIAL = "Texturing"
_FADE = 0.25  # seconds, outside a layer's range


def add_layer(scene: bpy.types.Scene, obj: bpy.types.Object) -> Any:
    """It has no strip until it is updated."""
    settings = obj.video_puppetry_texture
    body = skeletons.humanoid_or_none(obj)
    rest = skeletons.rest_clip(obj)
    blocking = _blocking(scene, obj)
    taken = {one.track for one in settings.layers}
    layer = settings.layers.add()
    settings.active_layer = len(settings.layers) - 1
    layer.name = layer.track = next(
        name for at in range(1, len(taken) + 2) if (name := f"Texture {at}") not in taken
    )
    roles = {body.roles[role]: role for role in MAIN_ROLES if role in body.roles} if body else {}
    listed = roles.keys() | {control.joint for control in controls_of(obj, body, range(len(rest.joints)))}
    for joint in sorted(listed):
        row = layer.joints.add()
        row.name = rest.joints[joint].name
        row.label = roles.get(joint, row.name.removeprefix("ORG-")) if skeletons.is_rigify(obj) else row.name
    if blocking.has_mocap and len(blocking.keys) > 1:  # only what was blocked by hand lacks detail
        layer.use_range = True
        layer.first = min(blocking.keys)
        layer.last = max(blocking.keys)
    _note_keyed(obj, layer, body, blocking)
    return layer


def _tracks_above(obj: bpy.types.Object, layer: Any) -> list[bpy.types.NlaTrack]:
    tracks = list(obj.animation_data.nla_tracks) if obj.animation_data else []
    names = [track.name for track in tracks]
    return tracks[names.index(layer.track) + 1 :] if layer.track in names else []


def _blocking_under(scene: bpy.types.Scene, obj: bpy.types.Object, layer: Any) -> Blocking:
    ignored = _added_tracks(obj) | {track.name for track in _tracks_above(obj, layer)}
    if not layer.use_range:
        return blocking_of(scene, obj, _KEYS, ignored)
    if layer.last <= layer.first:
        raise PuppetryError("Under Only Frames, set Last to a later frame than First")
    return blocking_of(scene, obj, _KEYS, ignored, (layer.first, layer.last))


def _added_tracks(obj: bpy.types.Object) -> set[str]:
    return {_STILL, *(one.track for one in obj.video_puppetry_texture.layers)}


def _blocking(scene: bpy.types.Scene, obj: bpy.types.Object) -> Blocking:
    return blocking_of(scene, obj, _KEYS, _added_tracks(obj))


def _note_keyed(obj: bpy.types.Object, layer: Any, body: Humanoid | None, blocking: Blocking) -> None:
    rest = skeletons.rest_clip(obj)
    keyed = [one for one in controls_of(obj, body, range(len(rest.joints))) if one.bone in blocking.moved]
    joints = {control.joint for control in keyed} | {body.hips if body else 0}  # a root is never made up
    for limb in (*body.legs, *body.arms) if body else ():
        if any(control.anchor and control.joint == limb.end for control in keyed):
            joints.update(limb)
    if body and skeletons.is_rigify(obj) and body.hips in {one.joint for one in keyed}:
        joints.update(joint for leg in body.legs for joint in leg)  # still IK feet are meant to be
    names = {rest.joints[joint].name for joint in joints} | blocking.moved
    for row in layer.joints:
        row.is_keyed = row.name in names


def update_layer(scene: bpy.types.Scene, obj: bpy.types.Object, layer: Any) -> Work[None]:
    """If it fails or is closed, nothing has changed."""
    nla.leave_tweak_mode(obj)
    if layer.made_with and not nla.strip_named(obj, layer.track):
        raise PuppetryError(
            f'The NLA track "{layer.track}" was renamed or deleted. Put it back, or remove this layer'
        )
    blocking = _blocking_under(scene, obj, layer)
    body = skeletons.humanoid_or_none(obj)
    frames = blocking.frames
    still = dict[Channel, Keys]()

    def show(channels: dict[Channel, Keys]) -> None:
        still.update(_unkeyed_pose(channels.keys() - blocking.channels - still.keys(), pose))
        nla.set_layer(obj, f"{_TRIAL} Pose", still).blend_type = "REPLACE"
        nla.set_layer(obj, _TRIAL, channels)

    with _only_under(scene, obj, layer):
        pose = _pose_of(obj)
        played = yield from scaled_progress(read_motion(scene, obj, frames), 0, 0.15)
        sized = skeletons.at_human_size(played, body) if body else played
        sources = yield from scaled_progress(
            read_sources(scene, layer, keyed := sized.in_world(), body), 0.15, 0.4
        )
        settings = _settings(layer, keyed, blocking)
        result = texture(keyed, body, sources, settings)
        clips = played, sized.with_motion_of(result.clip)
        channels = yield from scaled_progress(
            difference_keys(scene, obj, body, frames, clips, settings.synthesized, show), 0.4, 1
        )
    if layer.use_range:
        channels = {
            channel: _faded(channel, keys, math.ceil(_FADE * rate_of(scene)))
            for channel, keys in channels.items()
        }
    _install(scene, obj, layer, channels, _unkeyed_pose(channels.keys() - blocking.channels, pose))
    _note_keyed(obj, layer, body, blocking)
    layer.pieces.clear()
    for first, last in ((run[0], run[-1]) for run in runs_of(result.path)):
        row = layer.pieces.add()
        row.first, row.last = (
            int(frames[0] + round(second * rate_of(scene))) for second in (first.start, last.end)
        )
        start, end = (
            layer.sources[first.source].start + second for second in (first.source_start, last.source_end)
        )
        row.name = f"{sources[first.source].name}, {start:.1f}-{end:.1f} s"
    layer.made_with = choices_of(layer)
    scene.frame_set(scene.frame_current)


def _faded(channel: Channel, keys: Keys, frames: float) -> Keys:
    """It changes nothing from that many frames before its first key and after its last."""
    nothing = DEFAULTS[kind_of(channel[0])][channel[1]]
    return Keys(
        np.r_[keys.frames[0] - frames, keys.frames, keys.frames[-1] + frames],
        np.r_[nothing, keys.values, nothing],
    )


def _settings(layer: Any, keyed: Clip, blocking: Blocking) -> TextureSettings:
    rows = {
        at: layer.joints[joint.name] for at, joint in enumerate(keyed.joints) if joint.name in layer.joints
    }
    uses = {joint: row.use for joint, row in rows.items()}
    for joint, row in rows.items():  # a bone that is not listed goes with the first below it that is
        uses = dict.fromkeys(lineage(keyed.parents, joint), row.use) | uses
    keys = {"ALL": blocking.keys, "EXTREME": blocking.extremes, "NONE": set()}[layer.protect]
    return TextureSettings(
        matching=[joint for joint, row in rows.items() if row.match],
        synthesized={joint for joint, use in uses.items() if use == "SYNTHESIZE"},
        untouched={joint for joint, use in uses.items() if use == "LEAVE"},
        keys=[
            key - int(blocking.frames[0]) for key in keys if blocking.frames[0] <= key <= blocking.frames[-1]
        ],
        band=int(layer.band),
        neighbours=layer.neighbours,
        seed=layer.variation,
        gains=[getattr(layer, name) for name in GAINS],
        plant_feet=layer.plant_feet,
    )


def _tracks_of(obj: bpy.types.Object) -> list[str]:
    return [one.track for one in obj.video_puppetry_texture.layers if nla.strip_named(obj, one.track)]


def _is_first(obj: bpy.types.Object) -> bool:
    """Otherwise the active action holds fixes, and the animator's keys are a strip already."""
    return not (_tracks_of(obj) or nla.strip_named(obj, _KEYS))


def _play_whole(scene: bpy.types.Scene, obj: bpy.types.Object) -> None:
    """The animator's keys may have grown since they became a strip."""
    if strip := nla.strip_named(obj, _KEYS):
        nla.play_between(strip, *strip.action.frame_range)
        nla.keep_cycling(strip, scene)


@contextmanager
def _only_under(scene: bpy.types.Scene, obj: bpy.types.Object, layer: Any) -> Iterator[None]:
    """The rig plays what is under the layer, and whatever strips are added on top meanwhile."""
    data = obj.animation_data
    layers = list(obj.video_puppetry_texture.layers)
    is_first = _is_first(obj) and data.action is not None
    if is_first:
        nla.push_down(obj, _KEYS)
    above = [strip for one in layers[layers.index(layer) :] if (strip := nla.strip_named(obj, one.track))]
    above += [strip for track in _tracks_above(obj, layer) for strip in track.strips]
    before = data.action_influence, data.use_nla, [strip.mute for strip in above]
    data.action_influence = 0
    data.use_nla = True
    for strip in above:
        strip.mute = True
    _play_whole(scene, obj)
    try:
        yield
    finally:
        for name in (_TRIAL, f"{_TRIAL} Pose"):
            nla.remove_layer(obj, name)
        data.action_influence, data.use_nla, mutes = before
        for strip, mute in zip(above, mutes, strict=True):
            strip.mute = mute
        if is_first:
            nla.lift(obj, _KEYS)


def _pose_of(obj: bpy.types.Object) -> dict[Channel, float]:
    """As it was before any layer keyed it."""
    pose = {
        (bone.path_from_id(kind), index): value
        for bone in obj.pose.bones
        for kind in DEFAULTS
        for index, value in enumerate(getattr(bone, kind))
    }
    return pose | _still_values(obj)


def _still_values(obj: bpy.types.Object) -> dict[Channel, float]:
    strip = nla.strip_named(obj, _STILL)
    return (
        {(one.data_path, one.array_index): one.evaluate(0) for one in curves_in(strip.action)}
        if strip
        else {}
    )


def _unkeyed_pose(channels: set[Channel], pose: dict[Channel, float]) -> dict[Channel, Keys]:
    """Under a Combine strip, a channel with no keys would be taken as at rest, so it is given one."""
    return {channel: Keys(np.zeros(1), np.array([pose[channel]])) for channel in sorted(channels)}


def _install(
    scene: bpy.types.Scene,
    obj: bpy.types.Object,
    layer: Any,
    channels: dict[Channel, Keys],
    still: dict[Channel, Keys],
) -> None:
    data = obj.animation_data
    kept = _still_values(obj)
    is_first = _is_first(obj)
    nla.set_layer(obj, _STILL, _unkeyed_pose(set(kept), kept) | still).blend_type = "REPLACE"
    if is_first and nla.push_down(obj, _KEYS):
        _play_whole(scene, obj)
    nla.set_layer(obj, layer.track, channels)
    show_amount(layer)
    # so that a new key is a fix, and hides nothing
    data.use_nla = True
    data.action_blend_type = "COMBINE"


def remove_layer(scene: bpy.types.Scene, obj: bpy.types.Object, index: int) -> None:
    """After the last one, the rig's action is as it was."""
    settings = obj.video_puppetry_texture
    nla.remove_layer(obj, settings.layers[index].track)
    settings.layers.remove(index)
    settings.active_layer = max(min(index, len(settings.layers) - 1), 0)
    if not _tracks_of(obj) and nla.strip_named(obj, _STILL):
        for (path, at), value in _still_values(obj).items():
            if bone_in(path) in obj.pose.bones:
                obj.path_resolve(path)[at] = value
        nla.remove_layer(obj, _STILL)
        if obj.animation_data.action is None and (
            nla.is_on_top(obj, _KEYS) or not obj.animation_data.nla_tracks
        ):
            obj.animation_data.action_blend_type = "REPLACE"
            nla.lift(obj, _KEYS)
    scene.frame_set(scene.frame_current)


def bake_layers(scene: bpy.types.Scene, obj: bpy.types.Object) -> Work[None]:
    """Into a copy of the action, which stays in the file."""
    nla.leave_tweak_mode(obj)
    data = obj.animation_data
    frames = _blocking(scene, obj).frames
    strips = [nla.strip_named(obj, name) for name in _tracks_of(obj)]
    paths = sorted({curve.data_path for strip in strips for curve in curves_in(strip.action)})
    paths = [path for path in paths if bone_in(path) in obj.pose.bones]
    influence = data.action_influence
    data.action_influence = 0
    try:
        samples = yield from sample(scene, obj, [bone_in(path) for path in paths], frames, keyed=True)
    finally:
        obj.animation_data.action_influence = influence
    fixes = data.action
    data.action = None
    for index in reversed(range(len(obj.video_puppetry_texture.layers))):
        remove_layer(scene, obj, index)
    if original := data.action:
        data.action = original.copy()
        original.use_fake_user = True
    else:
        assign_action(obj, new_action(obj.name, obj))
        data.action_blend_type = "REPLACE"
    data.action.name = f"{(original or obj).name} Textured"
    for at, path in enumerate(paths):
        columns = samples.keyed[kind_of(path)][:, at].T
        replace_keys(obj, {(path, index): Keys(frames, column) for index, column in enumerate(columns)})
    nla.put_on_top(obj, fixes, "COMBINE")


def edit_keys(obj: bpy.types.Object) -> bool:
    return nla.tweak(obj, _KEYS)
