"""Warnings about drawings that will not track well, and lining sharper art up with a photo."""

from collections.abc import Callable, Mapping

import cv2
import numpy as np

from ...common.arrays import Array
from ..images import resize_like, shrink
from ..records import Cutout
from ..tracking.align import align
from ..tracking.frame import Frame
from ..tracking.geometry import similarity
from ..tracking.identify import Recogniser, frame_features, model_features, verify
from ..tracking.model import Model
from .masks import centre_and_radius

# The size of a signature, in radii and in angles.
_RINGS = 12
_SPOKES = 48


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
    grey = cv2.cvtColor(shrink(cutout.photo, 256), cv2.COLOR_BGR2GRAY)
    matte = resize_like(cutout.matte, grey)
    centre, radius = centre_and_radius(matte)
    darkness = (300 - grey.astype(np.float32)) * matte / 300
    blurred = cv2.GaussianBlur(darkness, (0, 0), radius / 12)
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    polar = cv2.warpPolar(blurred, (_RINGS, _SPOKES), (centre.real, centre.imag), 2 * radius, flags)
    return polar.astype(np.uint8).tobytes()


def find_lookalike(
    cutout: Cutout, signatures: Mapping[str, bytes], load: Callable[[str], Cutout]
) -> str | None:
    """Name the puppet that the tracker would take this one for, if any. Only the likeliest are loaded."""
    spectrum = _spectrum(signature(cutout))
    # For each puppet, its correlation with this one at every turn.
    correlations = {
        name: np.fft.irfft(spectrum * _spectrum(other).conj(), axis=0).sum(1)
        for name, other in signatures.items()
    }
    small = _reduced(cutout)
    frame = Frame(small.photo, 0)
    centre, radius = centre_and_radius(small.matte)
    likeliest = sorted(correlations, key=lambda name: -correlations[name].max())[:2]
    for name in likeliest:
        if correlations[name].max() < max(0.75, correlations[likeliest[0]].max() - 0.05):
            break
        other = Model(load(name))
        _, other_radius = centre_and_radius(other.matte)
        size = radius * other.resolution / other_radius
        turn = np.exp(2j * np.pi * correlations[name].argmax() / _SPOKES)
        if verify(frame, other, similarity(size * turn, centre)) is not None:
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


def _spectrum(packed: bytes) -> Array:
    """Return a normalised signature's Fourier transform round each ring, with rings weighted by area."""
    polar = np.frombuffer(packed, np.uint8).reshape(_SPOKES, _RINGS).astype(float)
    polar = (polar - polar.mean()) * np.sqrt(np.arange(_RINGS) + 0.5)
    return np.fft.rfft(polar / (np.linalg.norm(polar) + 1e-9), axis=0)
