"""Making a character's strip of its list of clips. The clips' own actions are never changed."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....common.progress import Work, scaled_progress
from ...shot.timeline import ShotEntry, Timeline
from ..core import nla, nla_stack
from ..core.actions import curves_in, curves_of_strip, fingerprint, new_action, write_keys
from ..core.activity import Activity
from ..core.frame_rate import rate_of
from ..core.warning import warn
from ..rigs.channel_values import keys_of, put_at_rest
from ..rigs.flat_rig import is_flat
from ..rigs.skeletons import humanoid_or_none
from ..texture.layers import update_layer
from .clip_values import read_values
from .curve_path import path_of
from .joined_values import JoinedValues, joined_values
from .properties import ClipRecord

_LONGEST = 20 * 60  # seconds
_OUT_OF_DATE = "The clips under it have changed"  # as what a texture layer was made with


class ClipPiece(NamedTuple):
    """Where one repeat of a clip plays."""

    first: int  # frames of the scene, without any hold after it
    last: int
    action_first: int  # the frame of the action that plays first


def warn_user(text: str) -> None:
    """Have the running activity report a warning."""
    if Activity.running:
        warn(Activity.running, text)


def pieces_of(clip: Any) -> list[ClipPiece]:
    """Return where a stored clip played when the strip was last made."""
    return [ClipPiece(*piece) for piece in json.loads(clip.pieces or "[]")]


def build(scene: bpy.types.Scene, obj: bpy.types.Object, records: list[ClipRecord], start: int) -> Work[None]:
    """Give a character a list of clips, and make its strip and any texture over that anew.

    Use it inside `nla_stack.editing`. If it fails or is closed, the list and the strip are as they were.
    """
    shot = obj.video_puppetry_shot
    entries = _entries(scene, records, start)
    if shot.path and is_flat(obj):
        raise PuppetryError("A drawing stays on its stage, so it cannot be steered. Clear Steer Along")
    path = path_of(shot.path) if shot.path else None
    human = humanoid_or_none(obj)
    clips = yield from scaled_progress(read_values(scene, obj, human, records), 0, 0.1)
    layers = _layers_above(obj)
    joining = joined_values(
        scene, obj, human, clips, entries, path, [is_flat(obj) and one.mirror for one in records]
    )
    result = yield from scaled_progress(joining, 0.1, 0.5 if layers else 1)
    frames = start + np.arange(len(result.timeline.sources))
    action = new_action(f"{obj.name} Clips", obj)
    write_keys(action, keys_of(obj, result.values, frames))
    old_action = shot.joined if shot.track else None
    if not shot.is_playing and shot.track:  # other tracks may lie over it by now
        nla_stack.remove_clips(obj, shot.track)
    old_strip = nla_stack.clips_strip_of(shot.track)
    first = _first_changed(records, result, start) if not path else None
    strip = nla_stack.ClipsStrip(action, start if first is None else first, int(frames[-1]), first is None)
    track = nla_stack.set_clips(obj, shot.track, strip)
    try:
        yield from scaled_progress(_update_layers(scene, obj, layers, action), 0.5, 1)
    except BaseException:
        if old_strip:
            nla_stack.set_clips(obj, track, old_strip)
        raise
    _store(shot, records, start, entries, result.timeline)
    shot.joined = action
    _discard(obj, old_action, action)
    action.name = f"{obj.name} Clips"
    shot.written = fingerprint(action)
    if path:
        _check_length(shot.path.name, path.distances[-1], path.is_closed, result)
    scene.frame_end = max(scene.frame_end, int(frames[-1]))
    scene.frame_set(scene.frame_current)


def remove_strip(obj: bpy.types.Object) -> None:
    """Stop playing a character's clips. The list stays."""
    shot = obj.video_puppetry_shot
    if track := shot.track:
        action = shot.joined
        shot.joined = None
        nla_stack.remove_clips(obj, track)
        _discard(obj, action, None)


def _entries(scene: bpy.types.Scene, records: Sequence[ClipRecord], start: int) -> list[ShotEntry]:
    """Return the clips as entries of a timeline, or raise if they are too long."""
    lengths = [max(record.last - record.first + 1, 0) for record in records]
    ends = np.cumsum(lengths).tolist()
    entries = [
        ShotEntry(
            range(end - length, end), one.repeat, one.blend, one.search, (one.start - start) * one.waits
        )
        for one, length, end in zip(records, lengths, ends, strict=True)
    ]
    frames = sum(len(one.frames) * one.repeat for one in entries) + max(one.earliest for one in entries)
    if frames > _LONGEST * rate_of(scene):
        raise PuppetryError(
            f"The clips would last over {_LONGEST // 60} minutes. Check Last, Repeat and Wait Until"
        )
    return entries


def _first_changed(records: Sequence[ClipRecord], result: JoinedValues, start: int) -> int | None:
    """Return the frame up to which the tracks below can go on showing, if the shot begins with them."""
    opening = records[0]
    joins = result.timeline.joins
    if not (opening.is_below and opening.first == start and not opening.mirror and joins):
        return None
    return start + max(joins[0].frame - 2 * joins[0].before - 1, 0)


def _layers_above(obj: bpy.types.Object) -> list[Any]:
    """Return the texture layers that lie over the clips' strip."""
    own = obj.video_puppetry_shot.track
    tracks = nla.tracks_of(obj)
    above = [track.name for track in tracks[tracks.index(own) :]] if own and not own.mute else []
    return [layer for layer in obj.video_puppetry_texture.layers if layer.track in above]


def _update_layers(
    scene: bpy.types.Scene, obj: bpy.types.Object, layers: list[Any], action: bpy.types.Action
) -> Work[None]:
    """Texture the new keys. A layer that cannot be made again is left out of date, with a warning."""
    if not layers:
        return
    keyed = {curve.data_path for curve in curves_in(action)}
    if pose := nla.strip_named(obj, nla_stack.UNKEYED_POSE):  # it would hide what a new clip keys
        curves = curves_of_strip(pose)
        for curve in [curve for curve in curves if curve.data_path in keyed]:
            curves.remove(curve)
    try:
        for done, layer in enumerate(layers):
            layer.made_with = _OUT_OF_DATE
            try:
                share = done / len(layers), (done + 1) / len(layers)
                yield from scaled_progress(update_layer(scene, obj, layer), *share)
            except PuppetryError as error:
                warn_user(f"{layer.name} does not fit the clips now. {error}")
    except BaseException:
        for layer in layers:
            layer.made_with = _OUT_OF_DATE
        raise


def _store(
    shot: Any, records: list[ClipRecord], start: int, entries: list[ShotEntry], timeline: Timeline
) -> None:
    """Store the list, with where each clip plays."""
    for record in (*shot.records, *records):
        if record.action and not record.action.library:
            record.action.use_fake_user = True  # it stays in the file when it leaves the list
    shot.store(records)
    shot.start = start
    firsts = [0, *(join.frame for join in timeline.joins)]
    played: list[tuple[int, Array]] = list(zip(firsts, timeline.pieces, strict=True))
    for clip, entry in zip(shot.own_clips, entries, strict=True):
        pieces = [
            ClipPiece(
                start + first, start + first + int(np.ptp(own)), clip.first + int(own[0]) - entry.frames[0]
            )
            for first, own in played
            if len(own) and entry.frames.start <= own[0] < entry.frames.stop
        ]
        clip.pieces = json.dumps(pieces)
        clip.plays_from = pieces[0].first if pieces else start
    shot.made_with = shot.choices


def _discard(obj: bpy.types.Object, old: bpy.types.Action | None, new: bpy.types.Action | None) -> None:
    """Delete keys that were made of the clips, unless they were edited. Bones that only they moved rest."""
    if old is None:
        return
    kept = {curve.data_path for curve in curves_in(new)} if new else set()
    put_at_rest(obj, {curve.data_path for curve in curves_in(old)} - kept)
    if old.users:  # a duplicate of the character still plays it
        return
    if fingerprint(old) == obj.video_puppetry_shot.written:
        bpy.data.actions.remove(old)
        return
    old.name = f"{obj.name} Edited Clips"
    old.use_fake_user = True
    warn_user(f'The strip of the clips had been edited. Those keys are kept in the action "{old.name}"')


def _check_length(name: str, length: float, is_closed: bool, result: JoinedValues) -> None:
    """Warn if a steered shot does not travel, or runs off the end of its curve."""
    if result.distance < result.size / 4:
        warn_user(f'The clips stay in one place, so they only stand at the start of "{name}"')
    elif not is_closed and result.distance > length + result.size / 4:
        warn_user(f'The clips go {result.distance - length:.1f} m past the end of "{name}", straight on')
