"""From takes to weight curves, and from those to ordinary keys on the characters' bones and shape keys."""

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ...curves.keys import Keys
from ...pads.take_mixing import mixed_weights
from ...pads.weights import BODY, FACE, pass_of
from ..core import nla, nla_stack
from ..core.frame_rate import rate_of
from ..core.linked_data import locked_reason
from ..core.performance_strip import is_baked, set_baked
from ..core.pose_values import owners_of, set_values, shape_keys_of
from ..film.evaluation import EvaluatedFilm
from ..film.timeline import baked_spans
from .base_motion import added, base_channels, bases_of, last_frame
from .characters import characters_of, idle_of, lost_bones, make_performable, pose_set_of, poses_of
from .weight_curves import read_weights, write_weights


def write_characters(scene: bpy.types.Scene, evaluated: EvaluatedFilm, notes: list[str]) -> None:
    """Write each character's weight curves from the takes, and key its rig from those curves."""
    rigs = characters_of(scene)
    # A take that ends before a character's own motion does must let go of it.
    last = max([evaluated.frames[-1], *(last_frame(scene, rig) for rig in rigs.values())])
    frames = np.arange(evaluated.frames[0], last + 1)
    placed_takes = (placed for _, film in evaluated.scenes for placed in film.scene_data.takes)
    has_takes = any(placed.take.weights for placed in placed_takes)
    old_spans = baked_spans(scene)
    shift = int(frames[0]) - old_spans[0].first if has_takes and old_spans else 0
    for character_id, rig in rigs.items():
        if reason := locked_reason(rig):
            notes.append(reason)
            continue
        make_performable(rig)
        weights = _weights_of(evaluated, character_id, frames)
        if edited_name := write_weights(rig, weights, frames, shift):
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
    """Key a rig and its shape keys from its weights. Once any character has a take, all idle and blink."""
    weights = read_weights(rig, frames)
    shape_keys = shape_keys_of(rig)
    values_by_block: dict[bpy.types.ID, dict[str, Array]] = {block: {} for block in (rig, *shape_keys)}
    if has_takes or weights:
        pose_set = pose_set_of(rig)
        if lost := lost_bones(rig):
            notes.append(
                f'"{rig.name}" has no bone "{lost[0]}" now. Give it that name again, or replace its poses'
            )
        unknown = {name for name in weights if pass_of(name) in (BODY, FACE)} - {
            pose.weight for pose in poses_of(rig)
        }
        if unknown and rig.override_library:
            notes.append(
                f'A take of "{rig.name}" uses "{min(unknown)}", which is not one of its poses any more'
            )
        table = np.asfortranarray(pose_set.values(weights, frames / rate_of(scene)))  # it is read by channel
        for path, columns in pose_set.columns.items():
            for block, _ in owners_of(rig, shape_keys, path):
                values_by_block[block][path] = table[:, columns]
    elif is_baked(rig):
        set_values(rig, idle_of(rig))
    for block, values in values_by_block.items():
        nla.leave_tweak_mode(block)
        if values:
            edited_name = _key_block(scene, rig, block, frames, values)
        else:
            edited_name = nla_stack.remove_performance(block)
        if edited_name:
            notes.append(f'Baked keys that you edited are kept in the action "{edited_name}"')


def _key_block(
    scene: bpy.types.Scene,
    rig: bpy.types.Object,
    block: bpy.types.ID,
    frames: Array,
    values: dict[str, Array],
) -> str:
    """Bake (frames, channels) values, by data path, on a rig or its shape keys.

    Return the name of the action that keeps any baked keys that the user had edited, or "".
    """
    nla_stack.prepare_for_performance(scene, block)
    keyed_channels = base_channels(rig, block)
    bases = bases_of(keyed_channels, idle_of(rig)) if keyed_channels else {}
    channels = added(keyed_channels, bases, values)
    baked = {channel: Keys(frames, column) for channel, column in channels.items()}
    return set_baked(block, baked, "COMBINE" if keyed_channels else "REPLACE")
