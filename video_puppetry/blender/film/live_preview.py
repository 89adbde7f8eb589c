"""The film, a frame at a time, with the puppets on the table laid over its takes."""

from collections.abc import Mapping
from dataclasses import replace

import bpy
import numpy as np

from ....common.arrays import Size
from ....vision.records import PaperPose
from ...film.film import Film
from ...film.keying import flattened
from ...film.player import Fix, Player
from ...film.scene_data import Role
from ...film.stage_space import STAGE_SIZE
from ...film.take_mixing import StageTrack, mix, with_live_pose
from ...takes.plan import Plan
from ..core.actions import turn_about_y
from ..core.live_override import take_over
from ..puppets import stage
from ..puppets.cast import puppets_of
from ..puppets.effect_objects import effect_objects_of
from ..puppets.rest_transforms import has_baked_motion
from . import read_scene, timeline
from .fixes import read_fixes


class PuppetPreview:
    """Make it just after a bake. It keeps no Blender data."""

    def __init__(self, scene: bpy.types.Scene, plan: Plan) -> None:
        self.span = span = timeline.span_of(scene, plan.scene)
        self._channels = {puppet: frozenset(channels) for puppet, channels in plan.channels.items()}
        self._scene_data = read_scene.read_scene_data(scene, span, read_scene.read_cast(scene), [])
        self._effects = read_scene.read_effects(scene, span, {})
        self._fixes = read_fixes(scene, span)
        # Their keys are not fixes, and the take will override them.
        self._keyed_by_hand = {
            puppet for puppet, obj in puppets_of(scene).items() if not has_baked_motion(obj)
        }
        self._times = np.arange(span.frames) / self._scene_data.rate
        self._tracks = mix(self._scene_data, self._times)
        self.cue(0, is_silent=True)

    def cue(self, time: float, is_silent: bool) -> None:
        """Bring the effects to the state that they are in at some seconds into the scene."""
        self._player = Player(
            replace(self._scene_data, voices=()) if is_silent else self._scene_data, self._effects
        )
        self._met: set[str] = set()
        if count := int(np.searchsorted(self._times, time)):
            self._player.play(self._times[:count], *self._recorded(slice(count)))

    def play(
        self,
        time: float,
        clock: float,
        poses: Mapping[str, PaperPose],
        size: Size,
        voices: Mapping[str, float],
    ) -> Film:
        """Earlier takes are as at `time`. Effects go by `clock`, which runs on in rehearsal."""
        index = min(max(round(time * self._scene_data.rate), 0), len(self._times) - 1)
        tracks, fixes = self._recorded(slice(index, index + 1))
        for puppet, character in self._scene_data.cast.items():
            if channels := self._channels.get(puppet):
                pose = poses.get(puppet)
                has_left = puppet in self._met and "LOCATION" in channels and not character.parent
                # It plays its earlier part until it turns up on the table.
                track = tracks.get(puppet) if pose or not has_left else None
                if track is not None or pose is not None or character.role != Role.SCENERY:
                    tracks[puppet] = with_live_pose(track, character, pose, size, channels)
        self._met |= poses.keys()
        for puppet in self._met & self._keyed_by_hand:
            fixes.pop(puppet, None)
        return self._player.play(np.array([clock]), tracks, fixes, voices)

    def _recorded(self, frames: slice) -> tuple[dict[str, StageTrack], dict[str, Fix]]:
        fixes = {puppet: Fix(*(values[frames] for values in fix)) for puppet, fix in self._fixes.items()}
        return {puppet: track[frames] for puppet, track in self._tracks.items()}, fixes


def show_film(scene: bpy.types.Scene, film: Film) -> None:
    parts = flattened(film)
    for key, obj in (puppets_of(scene) | effect_objects_of(scene)).items():
        part = parts.get(key)
        hidden = part is None or not (part.visible[0] and part.bare[0])
        if obj.library:
            continue
        take_over(obj)
        if obj.hide_viewport != hidden:  # setting it rebuilds the dependency graph
            obj.hide_viewport = hidden
        if part is not None and part.visible[0]:
            place = complex(part.place[0])
            obj.location = (place.real, part.depth[0], place.imag)
            obj.scale = (part.scale_x[0], obj.scale.y, part.scale_z[0])
            for (path, index), values in turn_about_y(obj, -part.turn).items():
                getattr(obj, path)[index] = values[0]
    camera = stage.find_stage_object(scene, "camera")
    share = film.camera.scale_x[0]
    if camera is not None and (share != 1 or camera.animation_data or camera.data.ortho_scale != STAGE_SIZE):
        take_over(camera)
        take_over(camera.data)
        camera.location.x = film.camera.place[0].real
        camera.location.z = film.camera.place[0].imag
        camera.data.ortho_scale = STAGE_SIZE * share
