"""Warnings about drawings that will not track well, and lining sharper art up with a photo."""

from collections.abc import Callable, Mapping

import cv2
import numpy as np

from ..images import shrink
from ..records import Cutout
from ..tracking.align import align
from ..tracking.differences import find_differences
from ..tracking.frame import Frame
from ..tracking.identify import Recogniser, frame_features, model_features
from ..tracking.lookalikes import best_turn, centred, match_photos, signature_of, spectrum_of
from ..tracking.model import Model
from .masks import centre_and_radius

_MOST_COMPARED = 4  # puppets
_COMPARED_AT = 128  # pixels a unit, at most: about the size of a puppet under a webcam


def warning_for(cutout: Cutout, signatures: Mapping[str, bytes], load: Callable[[str], Cutout]) -> str:
    """Return why a puppet may not track well, or "". `signatures` and `load` give the others by name."""
    if warning := detail_warning(cutout):
        return warning
    twin = find_lookalike(cutout, signatures, load)
    return "" if twin is None else f'Looks like "{twin}", and may be taken for it. Mark or leave out one'


def detail_warning(cutout: Cutout) -> str:
    """Return a warning if a drawing is too small or too plain to track, or else ""."""
    model = Model(cutout)
    if model.resolution < 28:
        return "Too small to track well. Draw it larger, or bring the camera closer"
    look = model.look(min(100, model.resolution))
    fit = align(Frame(model.resample(model.grey, look), 0), model, look.to_pixels, 0)
    if fit.matches.sum() < 20 or fit.doubt > 0.7 or len(np.unique(model_features(model).points)) < 12:
        return "Too little detail to track well. Add a face, a pattern or bolder lines"
    return ""


def signature(cutout: Cutout) -> bytes:
    """Return a tiny polar picture of the drawing, to compare whole casts quickly at any turn."""
    return signature_of(cv2.cvtColor(cutout.photo, cv2.COLOR_BGR2GRAY), cutout.matte)


def find_lookalike(
    cutout: Cutout, signatures: Mapping[str, bytes], load: Callable[[str], Cutout]
) -> str | None:
    """Name a puppet that the tracker cannot tell from this one, if any. Only the likeliest are loaded.

    Drawings that differ anywhere, if only in the face, can be told apart.
    """
    spectrum = spectrum_of(signature(cutout))
    turns = {name: best_turn(spectrum, spectrum_of(other)) for name, other in signatures.items()}
    likeliest = sorted(turns, key=lambda name: -turns[name][0])[:_MOST_COMPARED]
    model = Model(cutout)
    for name in likeliest:
        correlation, turn = turns[name]
        if correlation < max(0.75, turns[likeliest[0]][0] - 0.05):
            break
        other = Model(load(name))
        placement = match_photos(model, other, centred(model, other, turn))
        if placement is None:
            continue
        resolution = min(model.resolution, other.resolution, _COMPARED_AT)
        if len(find_differences(model, other, np.linalg.inv(placement), resolution).centres) == 0:
            return name
    return None


def line_up(art: Cutout, photo: Cutout) -> tuple[complex, complex, bool]:
    """Return the gain and shift from a pixel of the art to one of the photo, and whether they matched.

    Art that is not the same drawing is centred on it, at its size.
    """
    small = _reduced(photo)
    frame = Frame(small.photo, 0)
    model = Model(art)
    recogniser = Recogniser({"art": model})
    for _, sighting in recogniser.recognise(frame, frame, frame_features(frame, 400), [], 0):
        gain, shift = model.pose(sighting.fit.placement)
        ratio = photo.photo.shape[1] / small.photo.shape[1]
        return gain * ratio, (shift + 0.5 + 0.5j) * ratio - (0.5 + 0.5j), True
    art_centre, art_radius = centre_and_radius(art.matte)
    photo_centre, photo_radius = centre_and_radius(photo.matte)
    scale = photo_radius / art_radius
    return complex(scale), photo_centre - scale * art_centre, False


def _reduced(cutout: Cutout) -> Cutout:
    """Return a cutout scaled down to at most 400 pixels a side."""
    return Cutout(*(shrink(picture, 400) for picture in (cutout.photo, cutout.paper, cutout.matte)))
