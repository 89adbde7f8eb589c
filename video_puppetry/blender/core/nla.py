"""The one place that arranges the NLA.

Baked keys are a strip. The active action combines with it, so whatever the user keys is a fix on top.
"""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import bpy

from ...curves.keys import Keys
from .actions import (
    Channel,
    assign_action,
    curves_of_strip,
    cycles,
    ensure_slot,
    fingerprint,
    new_action,
    set_action,
    slot_of,
    write_keys,
)

# tracks. The second holds a rig's action while it is performed
BAKED = "Performance"
OWN = "Own Motion"
_SOURCE = "video_puppetry_source"
_WRITTEN = "video_puppetry_written"


def baked_strip(block: bpy.types.ID) -> tuple[bpy.types.NlaTrack, bpy.types.NlaStrip] | tuple[None, None]:
    for track in block.animation_data.nla_tracks if block.animation_data else ():
        for strip in track.strips:
            if strip.action and _WRITTEN in strip.action:
                return track, strip
    return None, None


def active_action_combines(block: bpy.types.ID) -> bool:
    """Its active action, if any, is an offset from its strips and not a motion of its own."""
    return bool(block.animation_data and block.animation_data.action_blend_type == "COMBINE")


def refresh(block: bpy.types.ID) -> None:
    """Have Blender play its animation again."""
    block.update_tag(refresh={"OBJECT", "TIME"} if isinstance(block, bpy.types.Object) else set())


def leave_tweak_mode(block: bpy.types.ID) -> None:
    if block.animation_data and block.animation_data.use_tweak_mode:
        block.animation_data.use_tweak_mode = False


def set_baked(block: bpy.types.ID, channels: Mapping[Channel, Keys], blend_type: str = "REPLACE") -> str:
    """Replace the baked keys, or with no channels remove them.

    Keys that were edited in place are put aside, and the name of their action is returned.
    """
    track, strip = baked_strip(block)
    source = _checksum(channels)
    action = None
    put_aside = ""
    if strip is not None and track is not None:
        action = strip.action
        if action.get(_SOURCE) == source:
            if strip.blend_type != blend_type:
                strip.blend_type = blend_type
            return ""
        track.strips.remove(strip)
        if action[_WRITTEN] != fingerprint(action):
            edited = action.copy()
            del edited[_WRITTEN]
            edited.name = f"{block.name} Edited"
            edited.use_fake_user = True
            put_aside = edited.name
        if action.users:  # a duplicate of the object still plays it
            action = None
    if channels:
        action = action or new_action(f"{block.name} Performance", block)
        write_keys(action, channels)
        action[_SOURCE] = source
        action[_WRITTEN] = fingerprint(action)
        _add_strip(block, action, track, BAKED).blend_type = blend_type
        block.animation_data.action_blend_type = "COMBINE"
    elif track is not None:
        if not track.strips:
            block.animation_data.nla_tracks.remove(track)
        block.animation_data.action_blend_type = "REPLACE"
        if action is not None:
            bpy.data.actions.remove(action)
    refresh(block)
    return put_aside


def push_down(block: bpy.types.ID, name: str = "Your Keys") -> Any:
    """Make the active action a strip. Baked keys go, to be set above it. Returns any new strip."""
    data = block.animation_data
    if not (data and data.action):
        return None
    set_baked(block, {})
    action = data.action
    slot = slot_of(data)
    data.action = None
    strip = _add_strip(block, action, None, name)
    strip.blend_type = data.action_blend_type
    data.action_blend_type = "REPLACE"
    strip.extrapolation = data.action_extrapolation
    data.action_extrapolation = "HOLD"
    if slot is not None:
        set_action(strip, action, slot)
    return strip


def keep_cycling(strip: bpy.types.NlaStrip | None, scene: bpy.types.Scene) -> None:
    """A strip ends with its keys, where a cycled action went on. This one lasts as long as the scene."""
    if strip and cycles(curves_of_strip(strip)):
        play_between(strip, min(strip.frame_start, scene.frame_start), max(strip.frame_end, scene.frame_end))


def is_on_top(block: bpy.types.ID, name: str) -> bool:
    """Only such a track can be lifted without hiding others."""
    return bool(strip_named(block, name)) and block.animation_data.nla_tracks[-1].name == name


@contextmanager
def baked_aside(block: bpy.types.ID, scene: bpy.types.Scene) -> Iterator[None]:
    """The block is as it was before it had baked keys. They go back on top of whatever it has afterwards."""
    track, strip = baked_strip(block)
    if track is None or strip is None:
        yield
        return
    leave_tweak_mode(block)
    data = block.animation_data
    baked = strip.action
    blend_type = strip.blend_type
    is_muted = track.mute
    fixes = data.action if active_action_combines(block) else None
    track.strips.remove(strip)
    if not track.strips:
        data.nla_tracks.remove(track)
    if fixes:
        data.action = None
    if data.action is None and is_on_top(block, OWN):
        lift(block, OWN)
    try:
        yield
    finally:
        keep_cycling(push_down(block, OWN), scene)
        _add_strip(block, baked, None, BAKED).blend_type = blend_type
        block.animation_data.nla_tracks[-1].mute = is_muted
        if fixes:
            assign_action(block, fixes)
        block.animation_data.action_blend_type = "COMBINE"


def put_on_top(obj: bpy.types.Object, action: bpy.types.Action | None, blend_type: str) -> None:
    """Make an action, if there is one, the active one. The one that was goes under it."""
    if action:
        push_down(obj)
        assign_action(obj, action)
        obj.animation_data.action_blend_type = blend_type


def strip_named(block: bpy.types.ID, name: str) -> Any:
    """The first strip of the track that has the name."""
    track = block.animation_data.nla_tracks.get(name) if block.animation_data else None
    return track.strips[0] if track and track.strips else None


def set_layer(block: bpy.types.ID, name: str, channels: Mapping[Channel, Keys]) -> bpy.types.NlaStrip:
    """Give these keys to a strip that combines with what is under it. A new one goes on top."""
    strip = strip_named(block, name)
    action = strip.action if strip and strip.action.users == 1 else new_action(f"{block.name} {name}", block)
    write_keys(action, channels)
    track = block.animation_data.nla_tracks.get(name)
    if strip is not None:  # a new strip takes the new keys' length
        track.strips.remove(strip)
    strip = _add_strip(block, action, track, name)
    strip.blend_type = "COMBINE"
    block.update_tag()
    return strip


def play_between(strip: bpy.types.NlaStrip, first: float, last: float) -> None:
    """Those frames of its action, on those frames. A cycle goes on past its keys."""
    for _ in range(2):  # each end is held back by the other
        strip.action_frame_end = last
        strip.action_frame_start = first
        strip.frame_start = first
        strip.frame_end = last
    strip.scale = 1


@contextmanager
def playing(obj: bpy.types.Object, action: bpy.types.Action, slot: Any = None) -> Iterator[None]:
    """With that action as the active one, and no NLA."""
    data = obj.animation_data_create()
    before = (data.action, data.use_nla)
    was_slot = slot_of(data)
    data.action = action
    data.use_nla = False
    if slot:
        set_action(data, action, slot)
    ensure_slot(data)
    try:
        yield
    finally:
        data = obj.animation_data  # which raises if a script has deleted it meanwhile
        data.action, data.use_nla = before
        if was_slot:
            set_action(data, data.action, was_slot)


def tweak(block: bpy.types.ID, name: str) -> bool:
    """Make a strip's action the one that is edited and keyed. Returns whether there is such a strip."""
    if (wanted := strip_named(block, name)) is None:
        return False
    leave_tweak_mode(block)
    data = block.animation_data
    for track in data.nla_tracks:
        track.select = track.name == name
        for strip in track.strips:
            strip.select = strip == wanted
    data.nla_tracks.active = data.nla_tracks[name]
    data.use_tweak_mode = True
    return True


def remove_layer(block: bpy.types.ID, name: str) -> None:
    if strip := strip_named(block, name):
        leave_tweak_mode(block)
        action = strip.action
        tracks = block.animation_data.nla_tracks
        tracks.remove(tracks[name])
        if action and not action.users:
            bpy.data.actions.remove(action)


def lift(block: bpy.types.ID, name: str) -> None:
    """Undo push_down. An action that has been made since is kept in the file."""
    if strip := strip_named(block, name):
        leave_tweak_mode(block)
        data = block.animation_data
        if data.action:
            data.action.use_fake_user = True
        data.action = strip.action
        data.action_blend_type = strip.blend_type
        data.action_extrapolation = strip.extrapolation
        set_action(data, strip.action, slot_of(strip))
        data.nla_tracks.remove(data.nla_tracks[name])


def _add_strip(
    block: bpy.types.ID, action: bpy.types.Action, track: bpy.types.NlaTrack | None, name: str
) -> bpy.types.NlaStrip:
    if track is None or track.strips:
        track = block.animation_data_create().nla_tracks.new()
        track.name = name
    strip = track.strips.new(name, int(action.frame_range[0]), action)
    ensure_slot(strip)
    return strip


def _checksum(channels: Mapping[Channel, Keys]) -> str:
    checksum = zlib.crc32(repr([(channel, keys.stepped) for channel, keys in channels.items()]).encode())
    for keys in channels.values():
        checksum = zlib.crc32(keys.frames.tobytes() + keys.values.astype("f4").tobytes(), checksum)
    return str(checksum)
