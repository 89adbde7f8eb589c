"""From takes to weight curves, and from those to ordinary keys on the characters' bones and shape keys."""

from collections.abc import Sequence

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ...curves.keys import Keys
from ...film.scene_data import PlacedTake
from ...pads.take_mixing import mixed_weights
from ..core import nla, nla_stack
from ..core.frame_rate import rate_of
from ..core.performance_strip import is_baked, set_baked
from ..core.pose_values import owners_of, set_values, shape_keys_of
from ..film.timeline import Span
from .base_motion import added, bases_of, last_frame, own_channels
from .characters import characters_of, idle_of, lost_bones, pose_set_of
from .weight_curves import read_weights, write_weights


def bake_characters(
    scene: bpy.types.Scene, scenes: Sequence[tuple[Span, Sequence[PlacedTake]]], notes: list[str]
) -> None:
    final, last_takes = scenes[-1]
    rigs = characters_of(scene).values()
    # A take that ends before a character's own motion does must let go of it.
    lasts = max([final.frames, *(last_frame(scene, rig) - final.first + 1 for rig in rigs)])
    scenes = [*scenes[:-1], (final._replace(frames=lasts), last_takes)]
    frames = np.arange(scenes[0][0].first, final.first + lasts)
    has_takes = any(placed_take.take.weights for _, placed_takes in scenes for placed_take in placed_takes)
    for key, rig in characters_of(scene).items():
        weights: dict[str, Array] = {}
        for span, placed_takes in scenes:
            for name, values in mixed_weights(
                placed_takes, key, np.arange(span.frames) / rate_of(scene)
            ).items():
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
    weights = read_weights(rig, frames)
    keys = shape_keys_of(rig)
    values: dict[bpy.types.ID, dict[str, Array]] = {block: {} for block in (rig, *keys)}
    if has_takes or weights:
        pose_set = pose_set_of(rig)
        if lost := lost_bones(rig):
            notes.append(
                f'"{rig.name}" has no bone "{lost[0]}" now. Give it that name again, or replace its poses'
            )
        table = pose_set.values(weights, frames / rate_of(scene))
        for path, columns in pose_set.columns.items():
            for block, _ in owners_of(rig, keys, path):
                values[block][path] = table[:, columns]
    elif is_baked(rig):
        set_values(rig, idle_of(rig))
    for block, moved in values.items():
        nla.leave_tweak_mode(block)
        if (
            put_aside := _key_block(scene, rig, block, frames, moved)
            if moved
            else nla_stack.remove_performance(block)
        ):
            notes.append(f'Baked keys that you edited are kept in the action "{put_aside}"')


def _key_block(
    scene: bpy.types.Scene, rig: bpy.types.Object, block: bpy.types.ID, frames: Array, moved: dict[str, Array]
) -> str:
    nla_stack.prepare_for_performance(scene, block)
    own = own_channels(rig, block)
    channels = added(own, bases_of(own, idle_of(rig)) if own else {}, moved)
    baked = {channel: Keys(frames, column) for channel, column in channels.items()}
    return set_baked(block, baked, "COMBINE" if own else "REPLACE")
