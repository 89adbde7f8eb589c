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


class _CharacterPlayer:
    """It keeps no Blender data, only names. Blocks go by their shape keys' name, and the rig by none."""

    def __init__(self, rig: bpy.types.Object, frames: Array) -> None:
        self.pose_set = pose_set_of(rig)
        self.recorded = read_weights(rig, frames)
        keys = shape_keys_of(rig)
        self._bones = len(rig.pose.bones)
        self._paths: dict[str, dict[str, slice]] = {}  # by block
        for path, columns in self.pose_set.columns.items():
            for block, _ in owners_of(rig, keys, path):
                self._paths.setdefault(block.name * (block != rig), {})[path] = columns
        own = {block.name * (block != rig): base_channels(rig, block) for block in (rig, *keys)}
        self._under = {name: (one, bases_of(one, idle_of(rig))) for name, one in own.items() if one}
        arrays: dict[str, tuple[list[int], list[int]]] = {}  # by property: where to, and which values
        for path, columns in list(self._paths.get("", {}).items()) if "" not in self._under else ():
            if (kind := kind_of(path)) in DEFAULTS:  # these are set in bulk
                targets, sources = arrays.setdefault(kind, ([], []))
                first = rig.pose.bones.find(bone_in(path)) * len(DEFAULTS[kind])
                targets += range(first, first + len(DEFAULTS[kind]))
                sources += range(columns.start, columns.stop)
                del self._paths[""][path]
        self._indices = {kind: np.array(pair) for kind, pair in arrays.items()}

    def show(self, scene: bpy.types.Scene, rig: bpy.types.Object, values: Array) -> None:
        if len(rig.pose.bones) != self._bones:
            return
        for name, paths in self._paths.items():
            if (block := bpy.data.shape_keys.get(name) if name else rig) is None:
                continue
            if name in self._under:
                channels = added(*self._under[name], {path: values[None, at] for path, at in paths.items()})
                play_on_top(scene, block, {channel: float(column[0]) for channel, column in channels.items()})
                continue
            take_over_pose(block, self.pose_set.columns)
            for path, columns in paths.items():
                with suppress(ValueError):  # it has been renamed meanwhile
                    set_value(block, path, values[columns])
        for kind, (targets, sources) in self._indices.items():
            every = np.empty(self._bones * len(DEFAULTS[kind]), np.float32)
            rig.pose.bones.foreach_get(kind, every)
            every[targets] = values[sources]
            rig.pose.bones.foreach_set(kind, every)
        rig.update_tag(refresh={"DATA"})


class CharacterPreview:
    """Make it just after a bake."""

    def __init__(self, scene: bpy.types.Scene, span: Span) -> None:
        self._frames = span.first + np.arange(span.frames)
        self._members = {
            key: _CharacterPlayer(rig, self._frames) for key, rig in characters_of(scene).items()
        }

    def playing(self, frame: int) -> dict[str, Weights]:
        """The earlier takes' weights. After their end, all are idle."""
        at = max(frame - self._frames[0], 0)
        return {
            key: {
                name: float(values[at])
                for name, values in member.recorded.items()
                if at < len(values) and values[at]
            }
            for key, member in self._members.items()
        }

    def show(self, scene: bpy.types.Scene, frame: int, seconds: float, live: Mapping[str, Weights]) -> None:
        """Blinks and noise go by the seconds, which run on in rehearsal."""
        playing = self.playing(frame)
        times = np.array([seconds])
        for key, rig in characters_of(scene).items():
            if member := self._members.get(key):
                weights = laid_over(playing[key], live.get(key, {}))
                at_once = {name: np.array([one]) for name, one in weights.items()}
                member.show(scene, rig, member.pose_set.values(at_once, times)[0])
