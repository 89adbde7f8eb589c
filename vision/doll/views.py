"""One look at the doll with both cameras: its joints in space, without their sides."""

import itertools
from collections.abc import Sequence

import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from .anatomy import LIMB_BONES, DollMeasurements, Mark, Marks, fitting, gap
from .blobs import Blob
from .stereo import StereoCalibration

Blobs = Sequence[Sequence[Blob]]  # by paint

_MOVED = "A camera has moved since calibration, or they are swapped. Calibrate again"
_EPIPOLAR = 2.5  # pixels by which two rays may miss, and more for a large or partly hidden ball


def triangulate(rig: StereoCalibration, left: Blobs, right: Blobs, build: DollMeasurements | None) -> Marks:
    """Without a build, the doll must stand straight and face the cameras."""
    for side, blobs in (("left", left), ("right", right)):
        if sum(map(bool, blobs)) < 3:
            raise PuppetryError(
                f"No doll is in view of the {side} camera. Light it well, or learn its colors again"
            )
    rays = [
        rig.rays(side, np.array([blob[:2] for own in blobs for blob in own]))
        for side, blobs in enumerate((left, right))
    ]
    places, misses = rig.meetings(*rays)
    starts = [np.cumsum([0, *map(len, blobs)]) for blobs in (left, right)]
    options = []
    for paint, (ours, theirs) in enumerate(zip(left, right, strict=True)):
        found = {}
        for (i, one), (j, other) in itertools.product(enumerate(ours), enumerate(theirs)):
            at = starts[0][paint] + i, starts[1][paint] + j
            if misses[at] < _EPIPOLAR + 0.15 * max(one.area, other.area) ** 0.5:
                found[i, j] = _mark(
                    rig, places[at], one, other, misses[at], build.balls[paint] if build else 0
                )
        pairs = [(a, b) for a, b in itertools.combinations(found, 2) if a[0] != b[0] and a[1] != b[1]]
        # Where both pairings are possible, the one that keeps the order from left to right comes first.
        pairs.sort(
            key=lambda pair: (ours[0].x - ours[1].x) * (theirs[pair[0][1]].x - theirs[pair[1][1]].x) < 0
        )
        options.append([*([found[a], found[b]] for a, b in pairs), *([mark] for mark in found.values()), []])
    in_both = sum(bool(ours and theirs) for ours, theirs in zip(left, right, strict=True))
    if in_both >= 4 and sum(len(own) > 1 for own in options) < 0.45 * in_both:
        raise PuppetryError(_MOVED)
    plain = [own[0] for own in options]
    if build is not None and _is_out_of_scale(plain, build):
        raise PuppetryError(f"{_MOVED}, or if it is another doll, measure it")
    return plain if build is None else fitting(options, build)


def _mark(rig: StereoCalibration, place: Array, one: Blob, other: Blob, miss: float, ball: float) -> Mark:
    """A ball that is partly hidden, or runs into its twin, is found off its centre, and is trusted less."""
    ways = place - rig.origins
    pixel = np.linalg.norm(ways, axis=1) / rig.matrices[:, 0, 0]  # millimetres, at that distance
    areas = np.array([one.area, other.area]) * pixel**2
    shares = areas / (ball or areas.max())
    errors = pixel * (0.5 + 0.5 * miss) + 0.35 * np.sqrt(ball) * np.minimum(np.abs(1 - shares), 1)
    whole = max(1 - np.abs(1 - shares).max(), 0.05)
    across = np.eye(3) - ways[:, :, None] * ways[:, None] / (ways**2).sum(1)[:, None, None]
    return Mark(place, (across / errors[:, None, None] ** 2).sum(0), float(whole if ball else areas.mean()))


def _is_out_of_scale(marks: Marks, build: DollMeasurements) -> bool:
    """A camera that has been turned sideways still has its rays meet, but at the wrong distance."""
    ratios = [
        min((gap(mark, other) / length for other in marks[far]), key=lambda ratio: abs(ratio - 1))
        for (near, far), length in zip(LIMB_BONES, build.bones, strict=True)
        for mark in marks[near]
        if len(marks[far]) == 2
    ]
    return len(ratios) >= 5 and abs(float(np.median(ratios)) - 1) > 0.12
