"""Which puppets of a cast look alike, such as the expressions of one character, and how they line up."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from ...common.arrays import Array
from ..images import resize_like, shrink
from .align import Fit, align
from .differences import Differences, find_differences
from .follow import believable, settle
from .frame import Frame
from .geometry import gain_of, similarity
from .identify import Recogniser
from .model import SHARP, Model
from .search import search
from .threads import pause_for_late_frame

LEAST_CORRELATION = 0.85  # of the signatures of two drawings that are worth lining up
LEAST_PROOF = 0.6  # of one drawing in the other's photo, once that is bent to suit it
_RESOLUTION = 40  # pixels a unit at which photos are lined up
_BEND = 0.14  # units over which a bend is smoothed
_MOST_FAILURES = 2  # for one puppet, among the guesses of each kind
# The size of a signature, in radii and in angles.
_RINGS = 12
_SPOKES = 48


class Lookalikes:
    """The groups of look-alikes in a cast. A puppet's group is worked out when it is first asked for."""

    def __init__(self, recogniser: Recogniser) -> None:
        self.models = recogniser.models
        self._recogniser = recogniser
        self._spectra = {
            puppet_id: spectrum_of(signature_of(model.grey, model.matte))
            for puppet_id, model in self.models.items()
        }
        # For each puppet, its group: the placement of every member in units that they share.
        self._groups: dict[str, dict[str, Array]] = {
            puppet_id: {puppet_id: np.eye(3)} for puppet_id in self.models
        }
        self._searched: set[str] = set()
        self._differences: dict[tuple[str, str, int], Differences] = {}

    def of(self, puppet_id: str) -> list[str]:
        """Return a puppet's look-alikes, as far as they have been found."""
        return [other for other in self._groups[puppet_id] if other != puppet_id]

    def are_alike(self, puppet_id: str, other: str) -> bool:
        """Return whether two puppets are in one group of look-alikes. One without any is in no group."""
        group = self._groups[puppet_id]
        return len(group) > 1 and other in group

    def between(self, puppet_id: str, other: str) -> Array:
        """Return the homography from a puppet's units to those of a look-alike."""
        group = self._groups[puppet_id]
        return np.linalg.inv(group[other]) @ group[puppet_id]

    def differences(self, puppet_id: str, other: str, resolution: float) -> Differences:
        """Return where a puppet differs from a look-alike, at about `resolution` pixels a unit."""
        step = round(1.5 * math.log2(resolution))
        key = puppet_id, other, step
        if key not in self._differences:
            self._differences[key] = find_differences(
                self.models[puppet_id], self.models[other], self.between(puppet_id, other), 2 ** (step / 1.5)
            )
        return self._differences[key]

    def find(self, puppet_id: str) -> None:
        """Search the cast for a puppet's look-alikes, and for theirs, unless that has been done."""
        while waiting := [member for member in self._groups[puppet_id] if member not in self._searched]:
            member = waiting[0]
            for guesses in (self._recogniser.resembling(member), self._similar_outlines(member)):
                failures = 0
                for other, placement in guesses:
                    failures += not self.link(member, other, placement)
                    if failures == _MOST_FAILURES:
                        break
            self._searched.add(member)

    def link(self, puppet_id: str, other: str, guess: Array) -> bool:
        """Group two puppets if they line up, and return whether they do. `guess` is as for `match_photos`."""
        group = self._groups[puppet_id]
        if other in group:
            return True
        pause_for_late_frame()
        placement = match_photos(self.models[puppet_id], self.models[other], guess)
        if placement is None:
            return False
        to_shared = group[puppet_id] @ placement
        # A new dictionary, since another thread may be reading the old ones.
        joined = group | {member: to_shared @ self.between(member, other) for member in self._groups[other]}
        self._groups.update(dict.fromkeys(joined, joined))
        return True

    def _similar_outlines(self, puppet_id: str) -> Iterator[tuple[str, Array]]:
        """Yield the puppets whose signatures are like a puppet's, best first, each with a placement."""
        spectrum = self._spectra[puppet_id]
        turns = {
            other: best_turn(spectrum, self._spectra[other]) for other in self.models if other != puppet_id
        }
        for other, (correlation, turn) in sorted(turns.items(), key=lambda item: -item[1][0]):
            if correlation > LEAST_CORRELATION:
                yield other, centred(self.models[puppet_id], self.models[other], turn)


def centred(model: Model, other: Model, turn: complex) -> Array:
    """Return the placement in a puppet's units of another drawing, turned, at the same centre and size."""
    return similarity(turn * model.probes.std() / other.probes.std())


def match_photos(model: Model, other: Model, guess: Array) -> Array | None:
    """Fit another drawing to a puppet's photo. Return None unless the tracker could mistake them.

    `guess` and the result take the other's units to the puppet's.
    """
    if not 0.6 < abs(gain_of(guess)) < 1.7:
        return None
    frame, to_pixels = _photo_as_frame(model, _RESOLUTION)
    starts = to_pixels @ guess, search(frame, other, to_pixels @ guess, SHARP, reach=0.25, turns=1)[0]
    fit = max((settle(frame, other, start, SHARP) for start in starts), key=lambda fit: fit.support)
    if fit.support < 0.15 or (fit.proof < LEAST_PROOF and _proof_when_bent(frame, other, fit) < LEAST_PROOF):
        return None
    placement = np.linalg.inv(to_pixels) @ fit.placement
    frame, to_pixels = _photo_as_frame(model, min(model.resolution, 128))
    for _ in range(2):  # one fit may only tilt a drawing a little
        fit = settle(frame, other, to_pixels @ placement, SHARP, above=1)
        if believable(fit):
            placement = np.linalg.inv(to_pixels) @ fit.placement
    return placement


def _proof_when_bent(frame: Frame, model: Model, fit: Fit) -> float:
    """Return a fit's proof after bending the frame smoothly toward the drawing, as a copy by hand is bent."""
    look = model.look(fit.radius)
    drawn = model.resample(model.grey, look)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    to_frame = fit.placement @ np.linalg.inv(look.to_pixels)
    seen = cv2.warpPerspective(frame.grey, to_frame, look.size, None, flags, cv2.BORDER_REPLICATE)
    weights = (np.abs(cv2.Laplacian(look.grey, -1)) * look.near + 1e-3)[..., None]
    sigma = _BEND * look.resolution
    total = cv2.GaussianBlur(weights, (0, 0), sigma)[..., None]
    places = np.dstack(np.meshgrid(*map(np.arange, look.size))).astype(np.float32)
    bent = seen
    for _ in range(3):
        flow = cv2.calcOpticalFlowFarneback(drawn, bent, None, 0.5, 2, 11, 2, 5, 1.1, 0)
        places += cv2.GaussianBlur(flow * weights, (0, 0), sigma) / total
        bent = cv2.remap(seen, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return align(Frame(bent, 0), model, look.to_pixels, 0).proof


def _photo_as_frame(model: Model, resolution: float) -> tuple[Frame, Array]:
    """Return a puppet's photo as a frame at about some pixels a unit, and the puppet's placement in it."""
    look = model.look(resolution)
    return Frame(model.resample(model.grey, look), 0), look.to_pixels


def signature_of(grey: Array, matte: Array) -> bytes:
    """Return a tiny polar picture of the drawing in a grey photo, to compare casts quickly at any turn."""
    grey = shrink(grey, 256)
    matte = resize_like(matte, grey)
    moments = cv2.moments(matte)
    centre = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    radius = max(math.sqrt((moments["mu20"] + moments["mu02"]) / moments["m00"]), 1.0)
    darkness = (300 - grey.astype(np.float32)) * matte / 300
    blurred = cv2.GaussianBlur(darkness, (0, 0), radius / 12)
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    return cv2.warpPolar(blurred, (_RINGS, _SPOKES), centre, 2 * radius, flags).astype(np.uint8).tobytes()


def spectrum_of(signature: bytes) -> Array:
    """Return a normalised signature's Fourier transform round each ring, with rings weighted by area."""
    polar = np.frombuffer(signature, np.uint8).reshape(_SPOKES, _RINGS).astype(float)
    polar = (polar - polar.mean()) * np.sqrt(np.arange(_RINGS) + 0.5)
    return np.fft.rfft(polar / (np.linalg.norm(polar) + 1e-9), axis=0)


def best_turn(spectrum: Array, other: Array) -> tuple[float, complex]:
    """Return two drawings' highest correlation at any turn, and that turn of `other`, as a gain."""
    correlations = np.fft.irfft((spectrum * other.conj()).sum(1))
    return float(correlations.max()), complex(np.exp(2j * np.pi * correlations.argmax() / _SPOKES))
