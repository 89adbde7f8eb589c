"""Triangulates one view of the doll from both cameras: its joints in space, without their sides."""

import itertools
from collections.abc import Sequence

import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from .anatomy import LIMB_BONES, DollMeasurements, Mark, Marks, best_fitting, gap
from .blobs import Blob
from .stereo import StereoCalibration

Blobs = Sequence[Sequence[Blob]]  # by paint

_MOVED = "A camera has moved since calibration, or they are swapped. Calibrate again"
_EPIPOLAR = 2.5  # pixels by which two rays may miss, and more for a large or partly hidden ball


def triangulate(rig: StereoCalibration, left: Blobs, right: Blobs, build: DollMeasurements | None) -> Marks:
    """Return each paint's marks, in millimetres in the left camera's space, from both pictures' blobs.

    Without the doll's measurements, `build`, it must stand straight and face the cameras.
    """
    for side, blobs in (("left", left), ("right", right)):
        if sum(map(bool, blobs)) < 3:
            raise PuppetryError(
                f"No doll is in view of the {side} camera. Light it well, or learn its colors again"
            )
    places, misses = rig.triangulate(rig.rays(0, _centres(left)), rig.rays(1, _centres(right)))
    # Where each paint's blobs start, in the rows and in the columns of those two tables.
    left_starts = np.cumsum([0, *map(len, left)])
    right_starts = np.cumsum([0, *map(len, right)])
    options = []
    paints_in_both = 0
    for paint, (left_blobs, right_blobs) in enumerate(zip(left, right, strict=True)):
        if left_blobs and right_blobs:
            paints_in_both += 1
        ball_area = build.balls[paint] if build else 0
        marks = {}
        for (i, left_blob), (j, right_blob) in itertools.product(
            enumerate(left_blobs), enumerate(right_blobs)
        ):
            cell = left_starts[paint] + i, right_starts[paint] + j
            if misses[cell] < _EPIPOLAR + 0.15 * max(left_blob.area, right_blob.area) ** 0.5:
                marks[i, j] = _mark(rig, places[cell], left_blob, right_blob, misses[cell], ball_area)
        options.append(_options(marks, left_blobs, right_blobs))
    paints_matched = sum(len(paint_options) > 1 for paint_options in options)
    if paints_in_both >= 4 and paints_matched < 0.45 * paints_in_both:
        raise PuppetryError(_MOVED)
    likeliest = [paint_options[0] for paint_options in options]
    if build is None:
        return likeliest
    if _is_out_of_scale(likeliest, build):
        raise PuppetryError(f"{_MOVED}, or if it is another doll, measure it")
    return best_fitting(options, build)


def _centres(blobs: Blobs) -> Array:
    """Return the centres of all the blobs, paint by paint, as (N, 2) pixels."""
    return np.array([(blob.x, blob.y) for paint_blobs in blobs for blob in paint_blobs])


def _options(
    marks: dict[tuple[int, int], Mark], left: Sequence[Blob], right: Sequence[Blob]
) -> list[list[Mark]]:
    """Return one paint's possible sets of marks: pairs that share no blob, then single marks, then none.

    `marks` is keyed by the indices of the left and the right blob.
    """

    def is_crossed(pair: tuple[tuple[int, int], tuple[int, int]]) -> bool:
        (_, first_right), (_, second_right) = pair
        return (left[0].x - left[1].x) * (right[first_right].x - right[second_right].x) < 0

    pairs = [(a, b) for a, b in itertools.combinations(marks, 2) if a[0] != b[0] and a[1] != b[1]]
    # Where both pairings are possible, the one that keeps the order from left to right comes first.
    pairs.sort(key=is_crossed)
    doubles = [[marks[a], marks[b]] for a, b in pairs]
    singles = [[mark] for mark in marks.values()]
    return [*doubles, *singles, []]


def _mark(
    rig: StereoCalibration, place: Array, left: Blob, right: Blob, miss: float, ball_area: float
) -> Mark:
    """Make the mark for two blobs whose rays pass `miss` pixels apart at `place`.

    `ball_area` is a whole ball's in square millimetres. If it is 0, the mark's worth is the area seen.
    A ball that is partly hidden, or runs into its twin, is found off its centre, and is trusted less.
    """
    rays = place - rig.origins
    pixel_size = np.linalg.norm(rays, axis=1) / rig.matrices[:, 0, 0]  # millimetres, at that distance
    areas = np.array([left.area, right.area]) * pixel_size**2
    area_errors = np.abs(1 - areas / (ball_area or areas.max()))
    errors = pixel_size * (0.5 + 0.5 * miss) + 0.35 * np.sqrt(ball_area) * np.minimum(area_errors, 1)
    # Each camera fixes the place only across its ray.
    across = np.eye(3) - rays[:, :, None] * rays[:, None] / (rays**2).sum(1)[:, None, None]
    sureness = (across / errors[:, None, None] ** 2).sum(0)
    worth = max(1 - area_errors.max(), 0.05) if ball_area else areas.mean()
    return Mark(place, sureness, float(worth))


def _is_out_of_scale(marks: Marks, measurements: DollMeasurements) -> bool:
    """Return whether the limbs are, on the whole, longer or shorter than was measured.

    A camera that has been turned sideways still has its rays meet, but at the wrong distance.
    """
    ratios = [
        min((gap(mark, other) / length for other in marks[far]), key=lambda ratio: abs(ratio - 1))
        for (near, far), length in zip(LIMB_BONES, measurements.bones, strict=True)
        for mark in marks[near]
        if len(marks[far]) == 2
    ]
    return len(ratios) >= 5 and abs(float(np.median(ratios)) - 1) > 0.12
