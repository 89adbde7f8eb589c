"""Keying the shape keys of 3D characters from their voices, in an NLA track that adds to their other keys."""

from collections.abc import Mapping

import bpy
import numpy as np

from ....common.arrays import Array
from ...curves.keys import Keys
from ...sound.mouth_shapes import letters_by_loudness
from ...sound.visemes import key_values, speaking_keys
from ..core import nla, nla_stack
from ..core.actions import Channel, curves_of_strip, fcurves_of
from ..core.frame_rate import rate_of
from ..core.linked_data import locked_reason, override_data
from ..film.evaluation import EvaluatedFilm
from ..film.speakers import face_meshes, speaker_id


def write_lips(scene: bpy.types.Scene, evaluated: EvaluatedFilm, notes: list[str]) -> None:
    """Key the mouth of each 3D character that speaks, and take the keys off any that no longer does."""
    letters_by_block: dict[bpy.types.Key, Array] = {}
    for speaker in _speakers(scene):
        meshes = [obj for obj in face_meshes(speaker) if speaking_keys(obj.data.shape_keys.key_blocks.keys())]
        if not meshes:
            notes.append(
                f'"{speaker.name}" has no shape keys to speak with. It needs those of ARKit, such as '
                "jawOpen, of VRM, such as A, I and U, or of Oculus, such as viseme_aa"
            )
        letters = _letters(evaluated, speaker_id(speaker))
        for obj in meshes:
            if obj.library:
                notes.append(locked_reason(obj))
                continue
            override_data(obj)
            block = obj.data.shape_keys
            letters_by_block[block] = np.where(letters == "X", letters_by_block.get(block, "X"), letters)
    for block, letters in letters_by_block.items():
        channels = _channels(block, letters, evaluated.frames, rate_of(scene), notes)
        _write(scene, block, channels)
    blocks = {getattr(obj.data, "shape_keys", None) for obj in scene.objects} - {None, *letters_by_block}
    for block in blocks:
        if _has_own_lips(block):
            nla.remove_track(block, nla.LIP_SYNC)
            nla_stack.undo_preparation(block)
            _shut_mouth(block)


def has_lost_lips(scene: bpy.types.Scene) -> bool:
    """Return whether an override speaks with shape keys that are linked, and so hold none of its keys."""
    meshes = (obj for speaker in _speakers(scene) for obj in face_meshes(speaker))
    return any(
        obj.data.library and not obj.library and speaking_keys(obj.data.shape_keys.key_blocks.keys())
        for obj in meshes
    )


def _speakers(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    characters = (stored.character for stored in scene.video_puppetry.sounds if not stored.mute)
    return [obj for obj in dict.fromkeys(characters) if obj and not obj.video_puppetry.id]


def _letters(evaluated: EvaluatedFilm, speaker: str) -> Array:
    """Return a speaker's mouth shape on each frame of the film."""
    runs = []
    for _, film in evaluated.scenes:
        rate = film.scene_data.rate
        letters = np.full(len(film.times), "X")
        for voice in film.scene_data.voices:
            if voice.puppet_id == speaker:
                own = voice.shapes_at(film.times, rate)
                own = np.where(own == "", letters_by_loudness(voice.openness_at(film.times, rate)), own)
                letters = np.where(own == "X", letters, own)
        runs.append(letters)
    return np.concatenate(runs)


def _channels(
    block: bpy.types.Key, letters: Array, frames: Array, rate: float, notes: list[str]
) -> dict[Channel, Keys]:
    """Return the values of a block's speaking shape keys. One that a driver sets is noted and left out."""
    channels = {}
    for name, weights in speaking_keys(block.key_blocks.keys()).items():
        path = block.key_blocks[name].path_from_id("value")
        if block.animation_data and block.animation_data.drivers.find(path):
            notes.append(f'The shape key "{name}" has a driver, so the voice cannot move it')
        else:
            # The mouth shuts after the film's last frame, where the character may move on.
            values = key_values(weights, np.append(letters, "X"), rate)
            channels[path, 0] = Keys(np.append(frames, frames[-1] + 1), np.append(values[:-1], 0))
    return channels


def _write(scene: bpy.types.Scene, block: bpy.types.Key, channels: Mapping[Channel, Keys]) -> None:
    """Put keys in the top track of a block of shape keys, where they add to all that is beneath."""
    nla.leave_tweak_mode(block)
    if any((curve.data_path, 0) in channels for curve in fcurves_of(block)):
        nla_stack.prepare_for_performance(scene, block)
    if _has_own_lips(block):
        nla.remove_track(block, nla.LIP_SYNC)
    if not channels:
        return
    strips = [strip for track in nla.tracks_of(block) if not track.mute for strip in track.strips]
    keyed = {
        curve.data_path
        for strip in strips
        if strip.action and not strip.mute
        for curve in curves_of_strip(strip)
    }
    # With nothing beneath it, a strip adds to the property's default, which is not 0 in every Blender.
    default = bpy.types.ShapeKey.bl_rna.properties["value"].default
    added = {
        channel: Keys(keys.frames, keys.values - default * (channel[0] not in keyed))
        for channel, keys in channels.items()
    }
    nla_stack.set_lip_sync(block, added)


def _has_own_lips(block: bpy.types.Key) -> bool:
    """Return whether a block has a track of lip sync that was baked in this file."""
    strip = nla.strip_named(block, nla.LIP_SYNC)
    return bool(strip and strip.action and not strip.action.library)


def _shut_mouth(block: bpy.types.Key) -> None:
    """Zero the speaking shape keys, which would stay as the last frame left them."""
    for name in speaking_keys(block.key_blocks.keys()):
        block.key_blocks[name].value = 0
