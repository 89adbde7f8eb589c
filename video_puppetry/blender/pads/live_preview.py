"""The characters, a tick at a time, with live weights laid over their takes."""

from collections.abc import Mapping
from contextlib import suppress

import bpy
import numpy as np

from ....common.arrays import Array
from ...curves.combining import DEFAULTS, kind_of
from ...pads.weights import Weights, laid_over
from ..core.actions import bone_in
from ..core.live_override import play_on_top, take_over_pose
from ..core.pose_values import owners_of, set_value, shape_keys_of
from ..film.timeline import Span
from .base_motion import added, base_channels, bases_of
from .characters import characters_of, idle_of, pose_set_of
from .weight_curves import read_weights

_RIG = ""  # stands for the rig among the names of its shape keys' data-blocks


def _block_name(rig: bpy.types.Object, block: bpy.types.ID) -> str:
    return _RIG if block == rig else str(block.name)


class _CharacterPlayer:
    """Poses one character's rig and shape keys. It holds no Blender data, only names."""

    def __init__(self, rig: bpy.types.Object, frames: Array) -> None:
        self.pose_set = pose_set_of(rig)
        self.recorded = read_weights(rig, frames)
        shape_keys = shape_keys_of(rig)
        self._bone_count = len(rig.pose.bones)
        self._columns: dict[str, dict[str, slice]] = {}  # of the pose set, by block's name and data path
        for path, columns in self.pose_set.columns.items():
            for block, _ in owners_of(rig, shape_keys, path):
                self._columns.setdefault(_block_name(rig, block), {})[path] = columns
        self._base_motion = {}  # keyed channels and their bases, by the name of each block that moves already
        for block in (rig, *shape_keys):
            if keyed_channels := base_channels(rig, block):
                bases = bases_of(keyed_channels, idle_of(rig))
                self._base_motion[_block_name(rig, block)] = (keyed_channels, bases)
        self._bulk_indices = {} if _RIG in self._base_motion else self._take_bulk_indices(rig)

    def _take_bulk_indices(self, rig: bpy.types.Object) -> dict[str, Array]:
        """Take the bones' transforms out of `_columns`, so that they can be set in bulk.

        Return (2, N) indices by property: into all the bones' values of it, and into the pose set's row.
        """
        indices: dict[str, tuple[list[int], list[int]]] = {}
        for path, columns in list(self._columns.get(_RIG, {}).items()):
            kind = kind_of(path)
            if kind not in DEFAULTS:
                continue
            targets, sources = indices.setdefault(kind, ([], []))
            width = len(DEFAULTS[kind])
            first = rig.pose.bones.find(bone_in(path)) * width
            targets += range(first, first + width)
            sources += range(columns.start, columns.stop)
            del self._columns[_RIG][path]
        return {kind: np.array(pair) for kind, pair in indices.items()}

    def show(self, scene: bpy.types.Scene, rig: bpy.types.Object, values: Array) -> None:
        """Pose the character with a (channels,) row of its pose set, unless its bone count has changed."""
        if len(rig.pose.bones) != self._bone_count:
            return
        for name, columns_by_path in self._columns.items():
            block = rig if name == _RIG else bpy.data.shape_keys.get(name)
            if block is None:
                continue
            if name in self._base_motion:
                keyed_channels, bases = self._base_motion[name]
                posed = {path: values[None, columns] for path, columns in columns_by_path.items()}
                channels = added(keyed_channels, bases, posed)
                play_on_top(scene, block, {channel: float(column[0]) for channel, column in channels.items()})
                continue
            take_over_pose(block, self.pose_set.columns)
            for path, columns in columns_by_path.items():
                with suppress(ValueError):  # it has been renamed meanwhile
                    set_value(block, path, values[columns])
        for kind, (targets, sources) in self._bulk_indices.items():
            bone_values = np.empty(self._bone_count * len(DEFAULTS[kind]), np.float32)
            rig.pose.bones.foreach_get(kind, bone_values)
            bone_values[targets] = values[sources]
            rig.pose.bones.foreach_set(kind, bone_values)
        rig.update_tag(refresh={"DATA"})


class CharacterPreview:
    """Plays the characters of one of the film's scenes with live weights. Make it just after a bake."""

    def __init__(self, scene: bpy.types.Scene, span: Span) -> None:
        self._frames = span.first + np.arange(span.frames)
        self._players = {
            character_id: _CharacterPlayer(rig, self._frames)
            for character_id, rig in characters_of(scene).items()
        }

    def playing(self, frame: int) -> dict[str, Weights]:
        """Return the earlier takes' weights on a frame, by character's id. Past the scene's end, all idle."""
        index = max(frame - self._frames[0], 0)
        return {
            character_id: {
                name: float(values[index])
                for name, values in player.recorded.items()
                if index < len(values) and values[index]
            }
            for character_id, player in self._players.items()
        }

    def show(self, scene: bpy.types.Scene, frame: int, seconds: float, live: Mapping[str, Weights]) -> None:
        """Pose each character with its `live` weights laid over those of the earlier takes on `frame`.

        Blinks and noise go by `seconds`, which run on in rehearsal.
        """
        playing = self.playing(frame)
        times = np.array([seconds])
        for character_id, rig in characters_of(scene).items():
            if player := self._players.get(character_id):
                weights = laid_over(playing[character_id], live.get(character_id, {}))
                weight_arrays = {name: np.array([weight]) for name, weight in weights.items()}
                player.show(scene, rig, player.pose_set.values(weight_arrays, times)[0])
