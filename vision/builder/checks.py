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

_RINGS = 12
_SPOKES = 48


def warning_for(cutout: Cutout, signatures: Mapping[str, bytes], load: Callable[[str], Cutout]) -> str:
    """Why a puppet may not track well beside the others, which are given by name. Empty if it will."""
    if warning := detail_warning(cutout):
        return warning
    twin = find_lookalike(cutout, signatures, load)
    return "" if twin is None else f'Looks like "{twin}", and may be taken for it. Mark or leave out one'


def detail_warning(cutout: Cutout) -> str:
    model = Model(cutout)
    if model.resolution < 28:
        return "Too small to track well. Draw it larger, or bring the camera closer"
    look = model.look(min(100, model.resolution))
    fit = align(Frame(model.resample(model.grey, look), 0), model, look.to_pixels, 0)
    if fit.matches.sum() < 20 or fit.doubt > 0.7 or len(np.unique(model_features(model).points)) < 12:
        return "Too little detail to track well. Add a face, a pattern or bolder lines"
    return ""


def signature(cutout: Cutout) -> bytes:
    """A tiny polar picture of the character, to compare whole casts quickly at any turn."""
    grey = cv2.cvtColor(shrink(cutout.photo, 256), cv2.COLOR_BGR2GRAY)
    matte = resize_like(cutout.matte, grey)
    centre, radius = centre_and_radius(matte)
    shown = cv2.GaussianBlur((300 - grey.astype(np.float32)) * matte / 300, (0, 0), radius / 12)
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    return (
        cv2.warpPolar(shown, (_RINGS, _SPOKES), (centre.real, centre.imag), 2 * radius, flags)
        .astype(np.uint8)
        .tobytes()
    )


def find_lookalike(
    cutout: Cutout, signatures: Mapping[str, bytes], load: Callable[[str], Cutout]
) -> str | None:
    """The puppet that the tracker would take this one for. `load` is asked for the likeliest only."""
    own = _spectrum(signature(cutout))
    by_turn = {
        name: np.fft.irfft(own * _spectrum(other).conj(), axis=0).sum(1) for name, other in signatures.items()
    }
    small = _reduced(cutout)
    frame = Frame(small.photo, 0)
    centre, radius = centre_and_radius(small.matte)
    likeliest = sorted(by_turn, key=lambda name: -by_turn[name].max())[:2]
    for name in likeliest:
        if by_turn[name].max() < max(0.75, by_turn[likeliest[0]].max() - 0.05):
            break
        other = Model(load(name))
        size = radius * other.resolution / centre_and_radius(other.matte)[1]
        fit = verify(
            frame, other, similarity(size * np.exp(2j * np.pi * by_turn[name].argmax() / _SPOKES), centre)
        )
        if fit is not None:
            return name
    return None


def line_up(art: Cutout, photo: Cutout) -> tuple[complex, complex, bool]:
    """The gain and shift from a pixel of the art to one of the photo, and whether the drawings matched.

    Art that is not the same drawing is centred on it, at its size.
    """
    small = _reduced(photo)
    frame = Frame(small.photo, 0)
    model = Model(art)
    for _, found in Recogniser({"art": model}).recognise(frame, frame, frame_features(frame, 400), [], 0):
        gain, shift = model.pose(found.fit.placement)
        ratio = photo.photo.shape[1] / small.photo.shape[1]
        return gain * ratio, (shift + 0.5 + 0.5j) * ratio - (0.5 + 0.5j), True
    start, old = centre_and_radius(art.matte)
    end, new = centre_and_radius(photo.matte)
    return complex(new / old), end - new / old * start, False


def _reduced(cutout: Cutout) -> Cutout:
    return Cutout(*(shrink(picture, 400) for picture in (cutout.photo, cutout.paper, cutout.matte)))


def _spectrum(packed: bytes) -> Array:
    polar = np.frombuffer(packed, np.uint8).reshape(_SPOKES, _RINGS).astype(float)
    polar = (polar - polar.mean()) * np.sqrt(np.arange(_RINGS) + 0.5)
    return np.fft.rfft(polar / (np.linalg.norm(polar) + 1e-9), axis=0)
