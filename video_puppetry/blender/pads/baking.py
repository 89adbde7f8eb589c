"""From takes to weight curves, and from those to ordinary keys on the characters' bones and shape keys."""

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ...curves.keys import Keys
from ...pads.take_mixing import mixed_weights
from ..core import nla, nla_stack
from ..core.frame_rate import rate_of
from ..core.performance_strip import is_baked, set_baked
from ..core.pose_values import owners_of, set_values, shape_keys_of
from ..film.evaluation import EvaluatedFilm
from .base_motion import added, base_channels, bases_of, last_frame
from .characters import characters_of, idle_of, lost_bones, pose_set_of
from .weight_curves import read_weights, write_weights


def write_characters(scene: bpy.types.Scene, evaluated: EvaluatedFilm, notes: list[str]) -> None:
    """Write each character's weight curves from the takes, and key its rig from those curves."""
    rigs = characters_of(scene)
    # A take that ends before a character's own motion does must let go of it.
    last = max([evaluated.frames[-1], *(last_frame(scene, rig) for rig in rigs.values())])
    frames = np.arange(evaluated.frames[0], last + 1)
    placed_takes = (placed for _, film in evaluated.scenes for placed in film.scene_data.takes)
    has_takes = any(placed.take.weights for placed in placed_takes)
    for character_id, rig in rigs.items():
        if edited_name := write_weights(rig, _weights_of(evaluated, character_id, frames), frames):
            notes.append(
                f'A take has replaced weights that you edited. Yours are kept in the action "{edited_name}"'
            )
        try:
            _key_rig(scene, rig, frames, has_takes, notes)
        except PuppetryError as error:
            notes.append(str(error))


def _weights_of(evaluated: EvaluatedFilm, character_id: str, frames: Array) -> dict[str, Array]:
    """Return a character's (frames,) weights by name. The last scene runs on to the last of the frames."""
    starts = [span.first - frames[0] for span, _ in evaluated.scenes]
    ends = [*starts[1:], len(frames)]
    weights: dict[str, Array] = {}
    for (_, film), start, end in zip(evaluated.scenes, starts, ends, strict=True):
        times = np.arange(end - start) / film.scene_data.rate
        for name, values in mixed_weights(film.scene_data.takes, character_id, times).items():
            weights.setdefault(name, np.zeros(len(frames)))[start:end] = values
    return weights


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
    own = base_channels(rig, block)
    channels = added(own, bases_of(own, idle_of(rig)) if own else {}, moved)
    baked = {channel: Keys(frames, column) for channel, column in channels.items()}
    return set_baked(block, baked, "COMBINE" if own else "REPLACE")
