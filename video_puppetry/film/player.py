"""Playing a scene: tracks go through the joints, the puppets' settings and the effects.

A bake plays all of a scene's frames in one call, and a performance plays one in each.
"""

import logging
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from ..curves.rotation_modes import wrapped
from .effect import Effect, Stage
from .film import Film
from .memory import Memory
from .part import MOTION, Part
from .scene_data import Puppet, Role, SceneData
from .sprites import Backdrop
from .stage_space import LAYER_GAP, STAGE_Y
from .take_mixing import StageTrack

LOST_AFTER = 0.3  # seconds for which paper that is out of sight still counts as shown
RELAXING = 0.05  # the half-life with which a limb goes to and from its rest angle

_log = logging.getLogger(__name__)


class Fix(NamedTuple):
    """The user's own keys, which combine with the baked ones."""

    place: Array
    depth: Array
    turn: Array
    scale_x: Array
    scale_z: Array


class Player:
    def __init__(self, scene_data: SceneData, effects: Mapping[str, Effect]) -> None:
        self.scene_data = scene_data
        self.problems: dict[str, str] = {}  # by effect
        self._effects = sorted(effects.items(), key=lambda item: item[1].stage)
        self._memory = Memory()
        self._memories: dict[str, Memory] = defaultdict(Memory)

    def play(
        self,
        times: Array,
        tracks: Mapping[str, StageTrack],
        fixes: Mapping[str, Fix],
        live_voices: Mapping[str, float] | None = None,
    ) -> Film:
        """The result includes the fixes."""
        memory = self._memory
        memory.times = times
        memory.steps = np.maximum(memory.change("time", times), 0)
        shown = {puppet: memory.lately(f"{puppet} shown", t.seen, LOST_AFTER) for puppet, t in tracks.items()}
        film = Film(self.scene_data, times, shown)
        film.live_voices = dict(live_voices or {})
        self._pose(film, tracks)
        # Effects follow a character to where it was moved by hand. They come before a limb's fix,
        # since they may set its angle outright.
        of_roots = {puppet: fix for puppet, fix in fixes.items() if not film[puppet].parent}
        combine(film, of_roots, 1)
        self._apply(film, range(Stage.DRESS))
        combine(film, of_roots, -1)
        self._hold_poses(film)
        _stack(film)
        combine(film, fixes, 1)
        self._apply(film, range(Stage.DRESS, len(Stage)))
        film.author = "backdrop"
        for picture in sorted(film.backdrops):
            film.add(picture, Backdrop(picture), depth=STAGE_Y - 0.2 * LAYER_GAP).visible = (
                film.backdrop == picture
            )
        return film

    def _pose(self, film: Film, tracks: Mapping[str, StageTrack]) -> None:
        turns: dict[str, Array] = {}  # of the paper, before any adjustment
        for puppet, character in self.scene_data.cast.items():
            part = film.parts[puppet] = Part.at(character.rest, len(film.times), character.parent)
            part.outline = character.outline
            part.mesh = character.mesh
            track = tracks.get(puppet)
            if character.parent:
                if track is not None:
                    bend = self._bend(film, puppet, track, track.turn - turns[character.parent] - part.turn)
                    turns[puppet] = turns[character.parent] + part.turn + bend
                    part.turn = part.turn + character.adjustments.turn_gain * bend
                turns.setdefault(puppet, turns[character.parent] + part.turn)
            else:
                turns[puppet] = part.turn if track is None else track.turn
                self._place(part, puppet, character, track)
            film.presence[puppet] = part.visible
            if character.role == Role.HIDDEN:
                part.visible = np.zeros_like(part.visible)
        for puppet, character in self.scene_data.cast.items():
            if character.adjustments.ground is not None and not character.parent:
                film[puppet].place = film[puppet].place + 1j * (
                    character.adjustments.ground - film.bottom(puppet)
                )

    def _bend(self, film: Film, puppet: str, track: StageTrack, from_rest: Array) -> Array:
        held = self._memory.hold(f"{puppet} bend", wrapped(from_rest), track.seen, 0.0)
        return held * self._memory.ease(f"{puppet} grip", film.shown(puppet), RELAXING)

    def _place(self, part: Part, puppet: str, character: Puppet, track: StageTrack | None) -> None:
        adjustments = character.adjustments
        if adjustments.layer is not None:
            part.layer = np.full_like(part.layer, adjustments.layer + 0.75)
        if track is None:
            part.visible = part.visible & (character.role == Role.SCENERY or not character.was_called)
            return
        part.place = adjustments.gain * track.place + adjustments.offset
        part.turn = track.turn
        if adjustments.turn_gain != 1:
            spin = self._memory.total(
                f"{puppet} spin", wrapped(track.turn - self._memory.before(f"{puppet} turn", track.turn, 0.0))
            )
            part.turn = adjustments.turn_gain * spin
        size = track.size if adjustments.locked_size is None else adjustments.locked_size
        part.grow(adjustments.size * size / (abs(character.rest.scale_z) or 1))
        part.visible = track.present | (character.role == Role.SCENERY)
        if adjustments.layer is None:
            part.layer = track.layer

    def _apply(self, film: Film, stages: range) -> None:
        for name, one in self._effects:
            if one.stage in stages and name not in self.problems:
                film.author = name
                memory = self._memories[name]
                memory.times = film.times
                memory.steps = self._memory.steps
                try:
                    one.apply(film, memory)
                except PuppetryError as error:
                    self.problems[name] = str(error)
                except Exception as error:  # a plug-in's bug must not cost the take that is being recorded
                    _log.exception("The effect %s failed", type(one).__name__)
                    self.problems[name] = f"It failed with {type(error).__name__}: {error}"

    def _hold_poses(self, film: Film) -> None:
        for puppet in self.scene_data.cast:
            if (step := self.scene_data.cast[film.lineage(puppet)[0]].adjustments.step) > 1:
                beat = np.floor(film.times * self.scene_data.rate / step + 1e-6)
                entering = self._memory.onsets(f"{puppet} enters", film.on_stage(puppet))
                fresh = entering | (self._memory.change(f"{puppet} beat", beat) != 0)
                for name in MOTION:
                    setattr(
                        film[puppet],
                        name,
                        self._memory.hold(f"{puppet} held {name}", getattr(film[puppet], name), fresh),
                    )


def combine(film: Film, fixes: Mapping[str, Fix], sign: int) -> None:
    """Add the fixes as Blender's Combine mode does, or with a sign of -1 take them out."""
    for puppet, fix in fixes.items():
        part = film[puppet]
        part.place = part.place + sign * fix.place
        part.depth = part.depth + sign * fix.depth
        part.turn = part.turn + sign * fix.turn
        part.scale_x = part.scale_x * fix.scale_x**sign
        part.scale_z = part.scale_z * fix.scale_z**sign


def _stack(film: Film) -> None:
    """Give each character a slice of depth to itself, so that its limbs never weave with another's."""
    stacked = [part for part in film.parts.values() if not part.parent]
    if stacked:
        layers = np.array([part.layer for part in stacked])
        ranks = layers.argsort(0, kind="stable").argsort(0)  # those without a layer come last
        depths = np.where(
            np.isnan(layers), [part.depth for part in stacked], STAGE_Y - LAYER_GAP * (2 + ranks)
        )
        for part, depth in zip(stacked, depths, strict=True):
            part.depth = depth
