"""The strip that holds a block's baked keys. It is known by a mark on its action, and so may be renamed."""

import zlib
from collections.abc import Mapping

import bpy

from ...curves.keys import Keys
from . import nla
from .actions import Channel, fingerprint, new_action, rewrite_keys, write_keys

TRACK = "Performance"
_SOURCE = "video_puppetry_source"  # a checksum of the keys that were asked for
_WRITTEN = "video_puppetry_written"  # the action's fingerprint just after they were written


def baked_strip(block: bpy.types.ID) -> tuple[bpy.types.NlaTrack, bpy.types.NlaStrip] | tuple[None, None]:
    """Return the track and the strip of a block's baked keys, or two Nones.

    Keys that were baked in a library file belong to that file's film, and here are the block's own motion.
    """
    for track in nla.tracks_of(block):
        for strip in track.strips:
            if strip.action and _WRITTEN in strip.action and not strip.action.library:
                return track, strip
    return None, None


def is_baked(block: bpy.types.ID) -> bool:
    """Return whether a block has baked keys."""
    return baked_strip(block)[1] is not None


def set_baked(block: bpy.types.ID, channels: Mapping[Channel, Keys], blend_type: str = "REPLACE") -> str:
    """Replace a block's baked keys, or with no channels remove them. The same keys again change nothing.

    Keys that the user edited in place are kept in another action, whose name is returned.
    """
    track, strip = baked_strip(block)
    source = _checksum(channels)
    action = None
    edited_name = ""
    if strip is not None and track is not None:
        action = strip.action
        if action.get(_SOURCE) == source:
            if strip.blend_type != blend_type:
                strip.blend_type = blend_type
            return ""
        track.strips.remove(strip)
        edited_name = _keep_if_edited(block, action)
        if action.users:  # a duplicate of the object still plays it
            action = None
    if channels:
        action = action or new_action(f"{block.name} Performance", block)
        write = write_keys if edited_name else rewrite_keys
        write(action, channels)
        action[_SOURCE] = source
        action[_WRITTEN] = fingerprint(action, is_fresh=True)
        nla.add_strip(block, action, TRACK, track).blend_type = blend_type
        block.animation_data.action_blend_type = "COMBINE"
    elif track is not None:
        if not track.strips:
            block.animation_data.nla_tracks.remove(track)
        block.animation_data.action_blend_type = "REPLACE"
        if action is not None:
            bpy.data.actions.remove(action)
    nla.refresh(block)
    return edited_name


def unmark(strip: bpy.types.NlaStrip) -> None:
    """Make a strip of baked keys an ordinary one."""
    if strip.action.users > 1:  # the original of a duplicate still plays it
        strip.action = strip.action.copy()
    del strip.action[_WRITTEN]


def _keep_if_edited(block: bpy.types.ID, action: bpy.types.Action) -> str:
    if action[_WRITTEN] == fingerprint(action):
        return ""
    edited = action.copy()
    del edited[_WRITTEN]
    edited.name = f"{block.name} Edited"
    edited.use_fake_user = True
    return str(edited.name)


def _checksum(channels: Mapping[Channel, Keys]) -> str:
    checksum = zlib.crc32(repr([(channel, keys.stepped) for channel, keys in channels.items()]).encode())
    for keys in channels.values():
        checksum = zlib.crc32(keys.frames.tobytes() + keys.values.astype("f4").tobytes(), checksum)
    return str(checksum)
