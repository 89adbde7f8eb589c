"""A face as the user marks it: first the mouth, and then each eye. Everything is in a picture's pixels."""

import cmath
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from ..builder import masks
from ..builder.masks import mask_of
from ..face_records import Feature, FeatureKind, Mood, MouthStyle
from .ink import Ink, ink_at, ink_in_box, is_line_art_at

MOST_EYES = 8
_STEEPEST = 0.9  # radians by which a mouth's own slant, or its place under the eyes, may be off
_ROOM_BELOW = 0.54  # of its width, which a mouth needs to open in


@dataclass(frozen=True)
class FaceMark:
    """One feature, with the strokes that it was found from."""

    feature: Feature
    ink: Ink | None = None
    is_boxed: bool = False


@dataclass(frozen=True)
class MarkedFace:
    """BGRA art, with its mouth first among the marks."""

    art: Array
    marks: tuple[FaceMark, ...] = ()
    is_line_art: bool = False  # the face itself is transparent. That is known once its mouth is marked

    def with_click(self, pixel: complex) -> "MarkedFace":
        """Return the face with the next feature marked. A mouth may be put where none is drawn."""
        face = self._looked_at(pixel, pixel)
        ink = ink_at(self.art, pixel, [mark.feature.centre for mark in self.marks], face.is_line_art)
        if ink is not None:
            return face._with(FaceMark(self._feature_of(ink), ink))
        if self.marks:
            raise PuppetryError("No eye stands apart there. Drag a box round it instead")
        return face._with(FaceMark(self._new_mouth(pixel, 0.35 * self._face_width(pixel))))

    def with_box(self, corner: complex, opposite: complex) -> "MarkedFace":
        """Return the face with what is drawn in a box as its next feature."""
        face = self._looked_at(corner, opposite)
        ink = ink_in_box(self.art, corner, opposite, face.is_line_art)
        if ink is not None:
            return face._with(FaceMark(self._feature_of(ink), ink, is_boxed=True))
        if self.marks:
            raise PuppetryError("Nothing is drawn in that box")
        mouth = self._new_mouth((corner + opposite) / 2, abs((opposite - corner).real))
        return face._with(FaceMark(mouth, is_boxed=True))

    @property
    def features(self) -> list[Feature]:
        """The features, which lean as the line through the eyes does, with a mouth that fits the face."""
        features = [mark.feature for mark in self.marks]
        if not features:
            return []
        mouth, *eyes = features
        lean = cmath.phase(mouth.span)
        eye_gap = 0.0
        if len(eyes) == 2:
            across = eyes[1].centre - eyes[0].centre
            down = mouth.centre - (eyes[0].centre + eyes[1].centre) / 2
            across *= 1 if (down / across).imag > 0 else -1
            if abs(cmath.phase(down / across / 1j)) < _STEEPEST:
                lean = cmath.phase(across)
                eye_gap = 0 if self.marks[0].is_boxed else abs(across)
        width = max(self._width(self.marks[0], lean), 0.55 * eye_gap)
        if self.marks[0].ink is None:
            mouth = replace(mouth, ink=eyes[0].ink, stroke=eyes[0].stroke) if eyes else mouth
            width = 0.9 * eye_gap or width
        else:
            room = self._room_below(lean, width)
            lift = float(np.clip(_ROOM_BELOW * width - room, 0, 0.08 * width))
            mouth = replace(mouth, centre=mouth.centre - 1j * cmath.rect(lift, lean))
            width = float(np.clip((room + lift) / _ROOM_BELOW, 0.6 * width, width))
        eyes = [
            replace(mark.feature, span=cmath.rect(self._width(mark, lean), lean), stroke=mouth.stroke)
            for mark in self.marks[1:]
        ]
        return [replace(mouth, span=cmath.rect(width, lean)), *eyes]

    @property
    def style(self) -> MouthStyle:
        """The stock set that is most like the drawing."""
        mark = next((mark for mark in self.marks if mark.ink), None)
        if mark is None or mark.ink is None:
            return MouthStyle.MARKER
        core = mark.ink.contrast[mark.ink.strokes > 0]
        is_bold = mark.feature.stroke > 0.055 * abs(self.features[0].span)
        # Ink on paper is uneven, where a paint program's has one exact colour.
        if (
            np.unique(self.art[mark.ink.strokes > 0].view(np.uint32), return_counts=True)[1].max()
            > len(core) / 4
        ):
            return MouthStyle.CLEAN
        middle = mark.ink.contrast[masks.trim(masks.grow(mark.ink.strokes, 2), 3) > 0]
        is_even = len(middle) > 0 and middle.std() < 0.26 * middle.mean()  # a pencil skips on the paper
        return MouthStyle.MARKER if is_bold and is_even else MouthStyle.PENCIL

    @property
    def mood(self) -> Mood:
        """Sad if the drawn mouth's corners turn down."""
        ink = self.marks[0].ink
        if ink is None:
            return Mood.HAPPY
        mouth = self.features[0]
        upright = (_pixels(ink.area) - mouth.centre) / mouth.span
        curvature = np.linalg.lstsq(np.vander(upright.real, 3), upright.imag, rcond=None)[0][0]
        return Mood.SAD if curvature > 0.25 else Mood.HAPPY

    def _looked_at(self, corner: complex, opposite: complex) -> "MarkedFace":
        """Return the face, knowing from the place of its first mark whether it is line art."""
        return self if self.marks else replace(self, is_line_art=is_line_art_at(self.art, corner, opposite))

    def _with(self, mark: FaceMark) -> "MarkedFace":
        if len(self.marks) > MOST_EYES:
            raise PuppetryError(f"A face can have at most {MOST_EYES} eyes")
        if mark.ink and any(old.ink and (old.ink.strokes & mark.ink.strokes).any() for old in self.marks):
            raise PuppetryError("That is marked already")
        return replace(self, marks=(*self.marks, mark))

    def _feature_of(self, ink: Ink) -> Feature:
        """Measure the next feature from its strokes."""
        pixels = _pixels(ink.strokes)
        variances, axes = np.linalg.eigh(np.cov(pixels.real, pixels.imag, ddof=0))
        axis = complex(*axes[:, 1]) * (1 if axes[0, 1] > 0 else -1)
        is_level = variances[1] > 3 * variances[0] and abs(cmath.phase(axis)) < _STEEPEST
        axis = axis if is_level else 1
        along = pixels / axis
        centre = axis * complex(along.real.min() + along.real.max(), along.imag.min() + along.imag.max()) / 2
        width = max(np.ptp(along.real), 3)
        contrast = ink.contrast[ink.strokes > 0]
        core = ink.strokes & mask_of(ink.contrast >= 0.5 * np.percentile(contrast, 90))
        stroke = 2 * core.sum() / max(sum(cv2.arcLength(line, True) for line in _contours(core)), 2) + 0.5
        colours = self.art[ink.strokes > 0][:, :3].astype(int)
        darkness = -colours.sum(1)
        ink_colour = np.median(colours[darkness >= np.percentile(darkness, 75)], axis=0)
        return Feature(
            FeatureKind.EYE if self.marks else FeatureKind.MOUTH,
            centre,
            axis * width,
            float(min(stroke, 0.16 * width)),
            _outline(ink, min(stroke, 0.1 * width)),
            tuple(ink_colour.astype(int).tolist()),
        )

    def _width(self, mark: FaceMark, lean: float) -> float:
        """Return a feature's width across a face that leans by some radians."""
        if mark.ink is None:
            return abs(mark.feature.span)
        upright = _pixels(mark.ink.strokes) * cmath.rect(1, -lean)
        return float(max(np.ptp(upright.real), 0.8 * np.ptp(upright.imag), 3))

    def _new_mouth(self, centre: complex, width: float) -> Feature:
        width = max(width, 4)
        return Feature(FeatureKind.MOUTH, centre, width, 0.08 * width)

    def _face_width(self, pixel: complex) -> float:
        """Return the figure's width at a pixel, or raise if that is off the figure."""
        row, column = masks.nearest_pixel(self.art, pixel)
        is_solid = self.art[row, :, 3] > 16
        if not (is_solid[: column + 1].any() and is_solid[column:].any()):
            raise PuppetryError("That is off the drawing. Click on its mouth")
        changes = np.flatnonzero(np.diff(np.r_[False, is_solid, False]))
        index = np.searchsorted(changes, column, side="right")
        return float(changes[index] - changes[index - 1])

    def _room_below(self, lean: float, width: float) -> float:
        """Return the distance from the middle of the drawn mouth to the chin, or to the next line."""
        mouth = self.marks[0].feature
        ink = self.marks[0].ink
        assert ink is not None
        steps = np.arange(1, width)
        path = mouth.centre + steps * cmath.rect(1, lean) * 1j
        # Specks on the stroke's own soft edge are no chin.
        blocked = ink.others > masks.grow(ink.area, 2)
        is_blocked = [blocked[masks.nearest_pixel(self.art, point)] for point in path]
        return float(steps[np.argmax(is_blocked)]) if any(is_blocked) else width


def _pixels(mask: Array) -> Array:
    rows, columns = np.nonzero(mask)
    return columns + 1j * rows


def _contours(mask: Array) -> list[Array]:
    return list(cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0])


def _outline(ink: Ink, stroke: float) -> tuple[complex, ...]:
    """Return points round some strokes, with their soft edges and without the lines beside them."""
    area = ink.area
    if len(masks.outlines(area)) > 1:
        area = masks.hull(area)
    reach = 1.5 + 0.5 * stroke
    margin = masks.grow(area, reach) & mask_of(masks.distance_to(area) < masks.distance_to(ink.others))
    line = cv2.approxPolyDP(max(masks.outlines(area | margin), key=len), 0.5, True)
    return tuple((line[:, 0] @ [1, 1j]).tolist())
