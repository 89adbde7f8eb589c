"""From takes to weight curves, and from those to ordinary keys on the characters' bones and shape keys."""

from collections.abc import Sequence

import bpy
import numpy as np

from ...vision.records import Array, PuppetryError
from ..curves.keys import Keys
from ..pads.passes import mixed_weights
from ..theater.script import Layer
from . import nla
from .characters import characters_of, idle_of, repertoire_of
from .own_motion import added, bases_of, own_channels
from .pose_values import owners_of, set_values, shape_keys_of
from .timeline import Span, rate_of
from .weight_curves import read_weights, write_weights


def bake_characters(
    scene: bpy.types.Scene, scenes: Sequence[tuple[Span, Sequence[Layer]]], notes: list[str]
) -> None:
    frames = np.arange(scenes[0][0].first, scenes[-1][0].first + scenes[-1][0].frames)
    has_takes = any(layer.take.weights for _, layers in scenes for layer in layers)
    for key, rig in characters_of(scene).items():
        weights: dict[str, Array] = {}
        for span, layers in scenes:
            for name, values in mixed_weights(layers, key, np.arange(span.frames) / rate_of(scene)).items():
                weights.setdefault(name, np.zeros(len(frames)))[span.first - frames[0] :][: span.frames] = (
                    values
                )
        if put_aside := write_weights(rig, weights, frames):
            notes.append(
                f'A take has replaced weights that you edited. Yours are kept in the action "{put_aside}"'
            )
        try:
            _key_rig(scene, rig, frames, has_takes, notes)
        except PuppetryError as error:
            notes.append(str(error))


def _key_rig(
    scene: bpy.types.Scene, rig: bpy.types.Object, frames: Array, has_takes: bool, notes: list[str]
) -> None:
    """Once anyone has been performed, the others idle and blink too."""
    weights, keys = read_weights(rig, frames), shape_keys_of(rig)
    values: dict[bpy.types.ID, dict[str, Array]] = {block: {} for block in (rig, *keys)}
    if has_takes or weights:
        repertoire = repertoire_of(rig)
        table = repertoire.values(weights, frames / rate_of(scene))
        for path, columns in repertoire.columns.items():
            for block, _ in owners_of(rig, keys, path):
                values[block][path] = table[:, columns]
    elif nla.baked_strip(rig)[1]:
        set_values(rig, idle_of(rig))
    for block, moved in values.items():
        nla.leave_tweak_mode(block)
        if moved and not nla.has_fixes(block):
            nla.push_down(block)
        own = own_channels(rig) if moved and block == rig else set()
        channels = added(own, bases_of(own, idle_of(rig)) if own else {}, moved)
        baked = {channel: Keys(frames, column) for channel, column in channels.items()}
        if put_aside := nla.set_baked(block, baked, "COMBINE" if own else "REPLACE"):
            notes.append(f'Baked keys that you edited are kept in the action "{put_aside}"')
