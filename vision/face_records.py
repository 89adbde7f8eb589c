"""The mouth and eyes that are marked on a drawing. It has no OpenCV, so that the film can use it."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

# What animators call each of Rhubarb's shapes.
SOUNDS = {
    "A": "M B P",
    "B": "EE S T",
    "C": "EH",
    "D": "AH",
    "E": "AW",
    "F": "OO W",
    "G": "F V",
    "H": "L",
    "X": "Rest",
}


class FeatureKind(StrEnum):
    """What a marked part of a face does."""

    MOUTH = "MOUTH"  # it is painted out, and a mouth set takes its place
    IN_MOUTH = "IN_MOUTH"  # more of the mouth, on another piece. It is only painted out
    EYE = "EYE"  # it blinks
    IN_EYE = "IN_EYE"  # more of an eye, such as a pupil on another piece. It blinks, but has no lid


class MouthStyle(StrEnum):
    """Which mouths a face speaks with."""

    PENCIL = "PENCIL"
    MARKER = "MARKER"
    CLEAN = "CLEAN"
    OWN = "OWN"


class Mood(StrEnum):
    """Which way the corners of a mouth turn."""

    HAPPY = "HAPPY"
    SAD = "SAD"


@dataclass(frozen=True)
class Feature:
    """A mouth or an eye. Its points and lengths are in one space, such as a picture's pixels."""

    kind: FeatureKind
    centre: complex
    span: complex  # from its left corner to its right, which gives its width and its tilt
    stroke: float  # the width of the line that it is drawn with
    outline: tuple[complex, ...] = ()  # round what was drawn, if anything was
    ink: tuple[int, ...] = (40, 40, 40)  # BGR

    @property
    def is_eye(self) -> bool:
        """Whether it blinks."""
        return self.kind in (FeatureKind.EYE, FeatureKind.IN_EYE)

    def mapped(self, convert: Callable[[complex], Any]) -> "Feature":
        """Return the feature in another space, given a function that converts one point."""
        centre = complex(convert(self.centre))
        span = complex(convert(self.centre + self.span)) - centre
        outline = tuple(complex(convert(point)) for point in self.outline)
        stroke = self.stroke * abs(span / self.span)
        return replace(self, centre=centre, span=span, stroke=stroke, outline=outline)


def features_as_text(features: Sequence[Feature]) -> str:
    """Return features as JSON, or "" if there are none."""
    rows = [
        {
            "kind": feature.kind,
            "stroke": round(feature.stroke, 2),
            "ink": feature.ink,
            "points": [
                (round(point.real, 2), round(point.imag, 2))
                for point in (feature.centre, feature.span, *feature.outline)
            ],
        }
        for feature in features
    ]
    return json.dumps(rows) if rows else ""


def features_from_text(text: str) -> list[Feature]:
    """Undo `features_as_text`."""
    features = []
    for row in json.loads(text or "[]"):
        centre, span, *outline = (complex(*point) for point in row["points"])
        kind = FeatureKind(row["kind"])
        features.append(Feature(kind, centre, span, row["stroke"], tuple(outline), tuple(row["ink"])))
    return features
