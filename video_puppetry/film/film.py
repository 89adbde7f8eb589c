"""A stretch of the film, as effects see it and change it."""

from collections.abc import Mapping

import numpy as np

from ...common.arrays import Array
from ..sound.voice import Voice
from .part import Part, RestTransform, Transform
from .scene_data import SceneData
from .sprites import Drawing, Sprite


class Film:
    def __init__(self, scene_data: SceneData, times: Array, shown: Mapping[str, Array]) -> None:
        self.scene_data = scene_data
        self.times = times  # seconds from the scene's start
        self.view = scene_data.view
        self.parts: dict[str, Part] = {}  # parents come first
        self.camera = Part.at(RestTransform(), len(times))  # its scale is the share of the stage that it sees
        self.backdrop = np.full(len(times), scene_data.backdrop, object)
        self.backdrops = {scene_data.backdrop} - {""}  # all that may show
        self.sounds: list[tuple[float, str, float]] = []  # seconds, name and volume
        self.live_voices: dict[str, float] = {}
        self.author = ""  # the effect at work
        self.presence: dict[str, Array] = {}
        self._shown = shown
        self._backdrop_since = np.full(len(times), -np.inf)

    def __getitem__(self, key: str) -> Part:
        return self.parts[key]

    def shown(self, puppet: str) -> Array:
        """Whether the camera sees its paper. A hand that passes over it does not count."""
        return self._shown.get(puppet, np.zeros(len(self.times), bool))

    def present(self, puppet: str) -> Array:
        """Whether it is in the scene, even as a card that the audience does not see."""
        return self.presence[self.lineage(puppet)[0]]

    def lineage(self, key: str) -> list[str]:
        """From its root down to the part itself."""
        return [*self.lineage(self[key].parent), key] if key else []

    def family(self, key: str) -> list[str]:
        """The part and all that is pinned to it, parents first."""
        found = [key]
        for other, part in self.parts.items():
            if part.parent in found:
                found.append(other)
        return found

    def world(self, key: str) -> Transform:
        """From a part's own space to the stage. With no key, from the stage to itself."""
        if not key:
            zero = np.zeros(len(self.times), complex)
            return Transform(zero + 1, zero, zero)
        part = self[key]
        return self.world(part.parent) @ part.transform if part.parent else part.transform

    def on_stage(self, key: str) -> Array:
        return np.logical_and.reduce([self[step].visible for step in self.lineage(key)])

    def outline(self, key: str) -> Array:
        """(K, frames) points on the stage round a puppet and its limbs."""
        pieces = [piece for piece in self.family(key) if self[piece].sprite is None]
        return np.concatenate([self.world(piece)(self[piece].outline[:, None]) for piece in pieces])

    def bottom(self, key: str) -> Array:
        return self.outline(key).imag.min(0)

    def middle(self, puppet: str) -> Array:
        return self.world(puppet)(self.scene_data.cast[puppet].photo_bounds.middle)

    def add(self, name: str, sprite: Sprite, parent: str = "", depth: float = 0.0) -> Part:
        """A new object, which must be added in every stretch, even in those where it is hidden."""
        part = self.parts[self.key_of(name)] = Part.at(RestTransform(depth=depth), len(self.times), parent)
        part.sprite = sprite
        return part

    def key_of(self, name: str) -> str:
        return f"{self.author}/{name}"

    def wear(self, puppet: str, drawing: str, when: Array) -> None:
        """Show another puppet's drawing in a puppet's place."""
        for other in self.parts.values():
            if other.parent == puppet and isinstance(other.sprite, Drawing):
                other.visible = other.visible & ~when
        if drawing == puppet:
            self[puppet].bare = self[puppet].bare | when
            return
        self[puppet].bare = self[puppet].bare & ~when
        key = f"{puppet}/{drawing}"
        if key not in self.parts:
            own, new = (self.scene_data.cast[one].photo_bounds for one in (puppet, drawing))
            # Pictures that were drawn on one canvas keep their places on it. Photos meet at their middles.
            on_one_canvas = own.canvas == new.canvas != (0, 0)
            is_alike = any(own.canvas) == any(new.canvas)
            size = own.size / new.size * (max(new.canvas) or 1) / (max(own.canvas) or 1) if is_alike else 1.0
            place = own.centre - size * new.centre if on_one_canvas else own.middle - size * new.middle
            self.parts[key] = Part.at(
                RestTransform(place, 0.0, 0.0, size, size, False), len(self.times), puppet
            )
            self[key].sprite = Drawing(drawing)
            self[key].outline = self[drawing].outline
        self[key].visible = self[key].visible | when

    def change_backdrop(self, picture: str, since: Array) -> None:
        """`since` is when it was last asked for, or -inf. The latest request wins."""
        self.backdrop = np.where(since > self._backdrop_since, picture, self.backdrop)
        self._backdrop_since = np.maximum(since, self._backdrop_since)
        self.backdrops.add(picture)

    def play(self, sound: str, when: Array, volume: float = 1.0) -> None:
        self.sounds += [(time, sound, volume) for time in self.times[when].tolist()]

    def loudness(self, puppet: str) -> Array:
        """How far a character's voice opens its mouth, from 0 to 1."""
        levels = [voice.openness_at(self.times, self.scene_data.rate) for voice in self._voices(puppet)]
        live = max(self.live_voices.get(key, 0.0) for key in self.lineage(puppet))
        return np.max([np.full(len(self.times), live), *levels], axis=0)

    def mouth_shapes(self, puppet: str) -> Array:
        """Rhubarb's letters, and "" where the character has no cue."""
        shapes = np.full(len(self.times), "")
        for voice in self._voices(puppet):
            cued = voice.shapes_at(self.times, self.scene_data.rate)
            shapes = np.where(cued == "", shapes, cued)
        return shapes

    def _voices(self, puppet: str) -> list[Voice]:
        return [voice for voice in self.scene_data.voices if voice.puppet_id in self.lineage(puppet)]
