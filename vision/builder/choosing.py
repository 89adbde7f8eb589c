"""The drawings that were found in a picture, for the user to untick, merge or box."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...common.arrays import Array, Point
from ..images import on_white, resize_like, shrink
from . import art, masks
from .build import Box, BuiltPuppet, find_puppets, merged
from .masks import mask_of

_TICKED = (110, 240, 90)  # BGR
_UNTICKED = (150, 150, 150)
_REACH = 0.03  # of the picture. A click this near to a drawing is on it


@dataclass(frozen=True, eq=False)
class _Found:
    puppet: BuiltPuppet
    figure: Array  # its mask at the preview's size
    is_ticked: bool = True


@dataclass(frozen=True)
class Choice:
    """Which drawings of a picture are to become puppets. Places are fractions from the picture's top left."""

    picture: Array
    name: str
    small: Array  # BGR, at the preview's size
    found: tuple[_Found, ...] = ()

    @staticmethod
    def among(puppets: list[BuiltPuppet], picture: Array, name: str, longest: int) -> "Choice":
        """Return a choice with every puppet ticked, whose preview is at most `longest` pixels a side."""
        empty = Choice(picture, name, shrink(on_white(picture), longest))
        return replace(empty, found=tuple(map(empty._placed, puppets)))

    @property
    def ticked(self) -> list[BuiltPuppet]:
        """The puppets that are to be made."""
        return [one.puppet for one in self.found if one.is_ticked]

    def toggled(self, place: Point) -> "Choice":
        """Return the choice with the drawing at a place ticked or unticked."""
        height, width = self.small.shape[:2]
        x = min(int(place[0] * width), width - 1)
        y = min(int(place[1] * height), height - 1)
        distances = [masks.distance_to(one.figure)[y, x] for one in self.found]
        if not distances or min(distances) > _REACH * max(height, width):
            return self
        nearest = self.found[int(np.argmin(distances))]
        found = (replace(one, is_ticked=one.is_ticked != (one is nearest)) for one in self.found)
        return replace(self, found=tuple(found))

    def with_ticked_merged(self) -> "Choice":
        """Return the choice with all the ticked drawings made one."""
        return self._replacing([one for one in self.found if one.is_ticked], merged(self.ticked))

    def boxed(self, corner: Point, opposite: Point) -> "Choice":
        """Return the choice with what is in a box as one drawing, in place of those that it overlaps."""
        box = box_in(self.picture, corner, opposite)
        puppet = find_puppets(self.picture, name=self.name, box=box)[0]
        figure = self._placed(puppet).figure
        overlapped = [
            one
            for one in self.found
            if (one.figure & figure).sum() > 0.3 * min(one.figure.sum(), figure.sum())
        ]
        return self._replacing(overlapped, puppet)

    def preview(self) -> Array:
        """Return the BGR picture with the ticked drawings bright, and a box round every drawing."""
        kept = np.zeros(self.small.shape[:2], np.uint8)
        for one in self.found:
            kept |= one.figure * one.is_ticked
        picture = art.dimmed_outside(self.small, 255 * kept)
        for one in self.found:
            left, top, width, height = cv2.boundingRect(masks.grow(one.figure, 5))
            colour = _TICKED if one.is_ticked else _UNTICKED
            cv2.rectangle(picture, (left, top), (left + width - 1, top + height - 1), colour, 2)
            cv2.rectangle(picture, (left, top), (left + 24, top + 24), colour, cv2.FILLED)
            if one.is_ticked:
                tick = np.array([(5, 13), (10, 19), (20, 6)]) + np.array([left, top])
                cv2.polylines(picture, [tick], False, (30, 30, 30), 2, cv2.LINE_AA)
        return picture

    def _placed(self, puppet: BuiltPuppet) -> _Found:
        return _Found(puppet, mask_of(resize_like(puppet.matte_in_picture(), self.small) > 64))

    def _replacing(self, old: list[_Found], puppet: BuiltPuppet) -> "Choice":
        return replace(self, found=(self._placed(puppet), *(one for one in self.found if one not in old)))


def box_in(picture: Array, corner: Point, opposite: Point) -> Box:
    """Convert two corners of a box from fractions of a picture to its pixels."""
    height, width = picture.shape[:2]
    return (
        round(corner[0] * width),
        round(corner[1] * height),
        round(opposite[0] * width),
        round(opposite[1] * height),
    )
